# Draws on lavapipe. Without it the tests skip, unless CI is set in the environment.
foreach(suite command corpus differences agreement no_verdict lone_stages)
  add_test(NAME verify_${suite}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set(environment SPVLINK=$<TARGET_FILE:spvlink_cli> GLSLANG=${SPVLINK_GLSLANG}
                  LAVAPIPE=${SPVLINK_LAVAPIPE} CORPUS=${SPVLINK_CORPUS_DIR}
                  CORPUS_SOURCE=${SPVLINK_CORPUS_SOURCE_DIR}
                  MESA_SHADER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/shader-cache)
  set_tests_properties(verify_${suite} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(verify_corpus PROPERTIES LABELS slow)

foreach(suite blame steady)
  add_executable(verify_${suite}_test ${suite}_test.c)
  target_link_libraries(verify_${suite}_test PRIVATE core_test_support spvlink_verify)
  target_include_directories(verify_${suite}_test PRIVATE ${PROJECT_SOURCE_DIR}/verify)
  add_test(NAME verify_${suite} COMMAND verify_${suite}_test)
endforeach()
