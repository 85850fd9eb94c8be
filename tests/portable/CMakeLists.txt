# The core's tests on machines that cannot build them: record.c notes their calls on the host, and
# replay.c, which needs only libc, repeats them. For such a machine this is a project of its own.
if(NOT TARGET spvlink::spvlink)
  cmake_minimum_required(VERSION 3.21)
  project(spvlink_portable LANGUAGES C)
  set(SPVLINK_CORE_ONLY ON)
  add_subdirectory(../.. spvlink)
  set(CMAKE_C_STANDARD 11)
else()
  add_library(portable_record STATIC record.c call.c)
  target_link_libraries(portable_record PRIVATE spvlink::spvlink xxHash::xxhash Threads::Threads)
  target_link_options(portable_record INTERFACE LINKER:--wrap=spvlink_link,--wrap=spvlink_link_set)
  target_link_libraries(core_test_support PUBLIC portable_record)
endif()

add_executable(replay replay.c call.c)
target_link_libraries(replay PRIVATE spvlink::spvlink)
