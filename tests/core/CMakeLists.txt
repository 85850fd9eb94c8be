# A Check suite for each examples/<pass>.txt and each <topic>_test.c.
add_library(core_test_glsl SHARED glsl/glsl.c)
target_include_directories(core_test_glsl PRIVATE ${PROJECT_SOURCE_DIR}/include ${GLSLANG_INCLUDE_DIRS})
target_link_libraries(core_test_glsl PRIVATE -Wl,--exclude-libs,ALL -Wl,--start-group ${GLSLANG_LDFLAGS}
                      glslang-default-resource-limits -Wl,--end-group stdc++ m)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(core_test_support STATIC ${support_sources})
target_link_libraries(core_test_support PUBLIC spvlink::spvlink PkgConfig::CHECK SPIRV::Headers
                      PRIVATE SPIRV::Tools core_test_glsl)
target_compile_definitions(core_test_support PUBLIC _POSIX_C_SOURCE=200809L
                           PRIVATE SPIRV_CROSS="${SPVLINK_SPIRV_CROSS}"
                           GRAMMAR_DIR="${SPIRV_HEADERS_INCLUDE_DIR}/spirv/unified1"
                           CORPUS_DIR="${SPVLINK_CORPUS_DIR}"
                           SCRATCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(core_test_support spvlink_corpus)

add_executable(run_examples run_examples.c)
target_link_libraries(run_examples PRIVATE core_test_support)
file(GLOB example_files CONFIGURE_DEPENDS examples/*.txt)
foreach(file ${example_files})
  cmake_path(GET file STEM name)
  add_test(NAME core.${name} COMMAND run_examples ${file})
endforeach()

if(TARGET spvlink_verify AND SPVLINK_LAVAPIPE)
  add_executable(draw_examples draw_examples.c)
  target_link_libraries(draw_examples PRIVATE core_test_support spvlink_verify)
  add_test(NAME drawn_examples COMMAND draw_examples ${example_files})
  set_tests_properties(drawn_examples PROPERTIES LABELS slow ENVIRONMENT
                       "VK_ICD_FILENAMES=${SPVLINK_LAVAPIPE};GALLIVM_PERF=nopt")
endif()

file(GLOB suite_sources CONFIGURE_DEPENDS *_test.c)
foreach(source ${suite_sources})
  cmake_path(GET source STEM stem)
  string(REGEX REPLACE "(.*)_test" "core.\\1" name ${stem})
  add_executable(core_${stem} ${source})
  target_link_libraries(core_${stem} PRIVATE core_test_support Threads::Threads)
  target_include_directories(core_${stem} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  add_test(NAME ${name} COMMAND core_${stem})
endforeach()
set_tests_properties(core.threads PROPERTIES LABELS threads)
