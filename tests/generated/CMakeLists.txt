# A fixed batch of generated pipelines and sets; docs/testing.md says how to run more.
cmake_path(GET SPVLINK_GLSLC PARENT_PATH glslc_folder)
cmake_path(GET SPVLINK_SPIRV_VAL PARENT_PATH tools_folder)

function(add_generated_test name)
  add_test(NAME generated.${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                   $<TARGET_FILE:spvlink_cli> ${CMAKE_CURRENT_BINARY_DIR}/${name} ${ARGN})
  set_tests_properties(generated.${name} PROPERTIES ENVIRONMENT
    "PATH=${tools_folder}:${glslc_folder}:$ENV{PATH};VK_ICD_FILENAMES=${SPVLINK_LAVAPIPE}")
endfunction()

add_test(NAME generated.rules
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_rules.py)
set_tests_properties(generated.rules PROPERTIES ENVIRONMENT "PATH=${tools_folder}:$ENV{PATH}")

set(undrawn --properties valid matched sound deterministic stable)
add_generated_test(pipelines --count 40 ${undrawn})
add_generated_test(sets --kind set --count 8 ${undrawn})
foreach(kind pipeline compute counting flow moves entries affine)
  add_generated_test(interpreted_${kind} --kind ${kind} --count 12 --modes --mutants 40)
endforeach()
set(drawn --properties drawn "--verify=--fix-spec-defaults --trials 8")
# Few of these seeds need mesh stages or 16-bit varyings, which Debian's lavapipe lacks.
add_generated_test(drawn_pipelines --first 38 --count 16 --variants plain --modes default O ${drawn})
add_generated_test(drawn_sets --kind set --count 3 --variants optimized --modes O --sharing keep
                   ${drawn})
add_generated_test(compute --kind compute --count 10 --variants plain --modes default O
                   "--verify=--fix-spec-defaults --trials 4")

add_executable(variant variant.c)
target_link_libraries(variant PRIVATE spvlink::spvlink spvlink_platform)
set(all_but_stable --variants plain --properties valid matched sound deterministic drawn
                   "--verify=--fix-spec-defaults --trials 4")
add_generated_test(options --count 8 --modes shared fast both portable variant ${all_but_stable})
add_generated_test(shared_options --kind set --count 2 --modes shared fast both --sharing keep
                   ${all_but_stable})
set_tests_properties(generated.drawn_pipelines generated.drawn_sets generated.options
                     generated.shared_options generated.compute PROPERTIES LABELS slow)
