# Labels: `slow` tests are left out under the sanitizers, `packaging` tests build or install the
# project again, `clients` drive other programs, `threads` run under TSan, `fuzz` under libFuzzer.

# Adds a unittest file that finds the build through project.py.
function(spvlink_add_project_test name file)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(environment PYTHONPATH=${PROJECT_SOURCE_DIR}/tests
                  SPVLINK=$<TARGET_FILE:spvlink_cli>
                  SPVLINK_BUILD=${PROJECT_BINARY_DIR}
                  SPVLINK_CMAKE=${CMAKE_COMMAND}
                  SPVLINK_SPIRV_DIS=${SPVLINK_SPIRV_DIS}
                  SPVLINK_SPIRV_VAL=${SPVLINK_SPIRV_VAL}
                  VK_ICD_FILENAMES=${SPVLINK_LAVAPIPE})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${ARGN}")
endfunction()

foreach(folder core portable corpus cli verify meaning generated fuzz layer install docs bench structure)
  add_subdirectory(${folder})
endforeach()
