# A user's project. It gets spvlink from GIT_URL, from SUBDIRECTORY, or else from find_package.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(GIT_URL)
  include(FetchContent)
  set(SPVLINK_CORE_ONLY ON)
  FetchContent_Declare(spvlink GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(spvlink)
elseif(SUBDIRECTORY)
  add_subdirectory(${SUBDIRECTORY} spvlink EXCLUDE_FROM_ALL)
else()
  find_package(spvlink 0.1 REQUIRED)
endif()

configure_file(link.c link.cpp COPYONLY)
add_executable(from_c link.c)
add_executable(from_cpp ${CMAKE_CURRENT_BINARY_DIR}/link.cpp)
target_link_libraries(from_c PRIVATE spvlink::spvlink)
target_link_libraries(from_cpp PRIVATE spvlink::shared)

if(TARGET spvlink::cli OR SPVLINK_EXECUTABLE)
  add_custom_command(OUTPUT generated.vert.spv
                     COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/shader.vert.spv
                             generated.vert.spv
                     DEPENDS shader.vert.spv VERBATIM)
  spvlink_add_pipeline(pair STAGES ${PROJECT_BINARY_DIR}/generated.vert.spv shader.frag.spv)
  spvlink_add_pipeline(listed MANIFEST manifest.json OUTPUT_DIR "all shaders"
                       OPTIONS --strip-debug)
  file(WRITE ${PROJECT_BINARY_DIR}/outputs.txt "${pair_OUTPUTS}")
endif()
