# Files, threads and processes for the front ends. Include "platform/platform.h".
find_package(Threads REQUIRED)

add_library(spvlink_platform STATIC crashes.c files.c interrupts.c parallel.c
            $<IF:$<PLATFORM_ID:Windows>,win32.c,posix.c>)
target_include_directories(spvlink_platform PUBLIC ..)
target_link_libraries(spvlink_platform PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
