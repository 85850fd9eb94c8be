file(GLOB shaders CONFIGURE_DEPENDS shaders/* ${PROJECT_SOURCE_DIR}/examples/material.*)
spvlink_add_shaders(layer_test_shaders ${shaders})

add_library(layer_test_base STATIC shader_files.c)
target_compile_definitions(layer_test_base PRIVATE SHADER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(layer_test_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(layer_test_base PUBLIC spvlink::vulkan spvlink_headless spvlink_platform)
add_dependencies(layer_test_base layer_test_shaders)

# Check programs, which need no driver.
add_library(layer_test_support STATIC support.c mock_driver.c)
target_compile_definitions(layer_test_support PRIVATE LAYER_FILE="$<TARGET_FILE:spvlink_layer>")
target_link_libraries(layer_test_support PUBLIC layer_test_base PkgConfig::CHECK)
foreach(name hook calls threads)
  add_executable(layer_${name} ${name}.c)
  target_link_libraries(layer_${name} PRIVATE layer_test_support)
  add_dependencies(layer_${name} spvlink_layer)
  add_test(NAME layer_${name} COMMAND layer_${name})
endforeach()
set_tests_properties(layer_threads PROPERTIES LABELS threads)

add_executable(scenes scenes.c scenes_creation.c scenes_state.c)
target_link_libraries(scenes PRIVATE layer_test_base)

if(NOT SPVLINK_LAVAPIPE)
  message(WARNING "lavapipe was not found, so the layer's drawing tests are left out")
  return()
endif()

set(examples ${PROJECT_BINARY_DIR}/examples)
add_test(NAME layer_example
         COMMAND engine_hook ${examples}/material.vert.spv ${examples}/material.frag.spv)
set_tests_properties(layer_example PROPERTIES LABELS slow
                     ENVIRONMENT VK_ICD_FILENAMES=${SPVLINK_LAVAPIPE}
                     FAIL_REGULAR_EXPRESSION "not linked")

set(paths SPVLINK=$<TARGET_FILE:spvlink_cli> SPVLINK_SCENES=$<TARGET_FILE:scenes>
          SPVLINK_LAYER_FOLDER=$<TARGET_FILE_DIR:spvlink_layer> SPVLINK_DRIVER=${SPVLINK_LAVAPIPE})
foreach(name scenes settings clients)
  add_test(NAME layer_${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(layer_${name} PROPERTIES LABELS slow ENVIRONMENT "${paths}")
endforeach()
set_property(TEST layer_clients APPEND PROPERTY LABELS clients)
