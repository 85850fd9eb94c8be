# The whole product for Windows, tested under Wine. A project of its own: HOST_BUILD names a build
# with the tests for this machine, which supplies the shaders and the expected results.
cmake_minimum_required(VERSION 3.21)
project(spvlink_windows LANGUAGES C)
cmake_path(SET top NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
add_subdirectory(${top} spvlink)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
enable_testing()

# Through the DLL, which has to lie beside it.
add_executable(replay ../replay.c ../call.c)
target_link_libraries(replay PRIVATE spvlink::shared)
set_target_properties(spvlink_shared PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_library(CHECK_LIBRARY check REQUIRED)
find_file(VULKAN_DLL vulkan-1.dll PATHS /usr/lib/x86_64-linux-gnu/wine/x86_64-windows
          NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(layer ${top}/tests/layer)
add_library(layer_support STATIC ${top}/examples/headless.c ${layer}/shader_files.c
            ${layer}/support.c ${layer}/mock_driver.c)
target_include_directories(layer_support PUBLIC ${top} ${top}/examples)
target_compile_definitions(layer_support PRIVATE SHADER_FOLDER="${HOST_BUILD}/tests/layer"
                           LAYER_FILE="$<TARGET_FILE:spvlink_layer>")
target_link_libraries(layer_support PUBLIC spvlink::vulkan spvlink_platform
                      ${CHECK_LIBRARY} pthread ${VULKAN_DLL})
foreach(name hook calls threads)
  add_executable(layer_${name} ${layer}/${name}.c)
  target_link_libraries(layer_${name} PRIVATE layer_support)
  add_test(NAME layer_${name} COMMAND layer_${name})
endforeach()

file(GENERATE OUTPUT spvlink.sh CONTENT "#!/bin/sh\nexec wine '$<TARGET_FILE:spvlink_cli>' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
load_cache(${HOST_BUILD} READ_WITH_PREFIX ""
           Python3_EXECUTABLE SPVLINK_LAVAPIPE SPVLINK_SPIRV_DIS SPVLINK_SPIRV_VAL)
set(environment PYTHONPATH=${top}/tests:${top}/tests/cli SPVLINK=${PROJECT_BINARY_DIR}/spvlink.sh
                SPVLINK_UNDER_WINE=1 SPVLINK_BUILD=${HOST_BUILD} SPVLINK_CMAKE=${CMAKE_COMMAND}
                SPVLINK_SPIRV_DIS=${SPVLINK_SPIRV_DIS} SPVLINK_SPIRV_VAL=${SPVLINK_SPIRV_VAL}
                VK_ICD_FILENAMES=${SPVLINK_LAVAPIPE})
foreach(suite cli/test_link cli/test_bad_input cli/test_report cli/test_build cli/test_manifest
              portable/windows/test_windows)
  cmake_path(GET suite FILENAME name)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${top}/tests/${suite}.py)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
