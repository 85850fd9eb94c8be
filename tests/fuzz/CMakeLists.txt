# libFuzzer targets. Without SPVLINK_FUZZ their sources are only compiled, so that they keep building.
option(SPVLINK_FUZZ "Build the fuzzers; needs clang" OFF)
set(fuzzers reader link query optimize variant)

add_library(fuzz_common OBJECT input.c mutate.c)
target_link_libraries(fuzz_common PUBLIC SPIRV::Headers)
target_include_directories(fuzz_common PUBLIC ${PROJECT_SOURCE_DIR}/include)
if(NOT SPVLINK_FUZZ)
  list(TRANSFORM fuzzers APPEND _fuzzer.c)
  target_sources(fuzz_common PRIVATE ${fuzzers})
  return()
endif()

get_target_property(core_sources spvlink_objects SOURCES)
add_library(fuzz_core STATIC ${core_sources})
target_link_libraries(fuzz_core PRIVATE SPIRV::Headers)
target_include_directories(fuzz_core PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_options(fuzz_core PRIVATE -g -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_custom_target(spvlink_fuzz ALL
                  COMMAND ${CMAKE_COMMAND} -DCORPUS=${SPVLINK_CORPUS_DIR} -DSEEDS=${seeds}
                          -DGLSLANG=${SPVLINK_GLSLANG}
                          -P ${CMAKE_CURRENT_SOURCE_DIR}/make_seeds.cmake)
add_dependencies(spvlink_fuzz spvlink_corpus)

foreach(name ${fuzzers})
  add_executable(${name}_fuzzer ${name}_fuzzer.c)
  target_link_libraries(${name}_fuzzer PRIVATE fuzz_common fuzz_core)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(spvlink_fuzz ${name}_fuzzer)

  # The same run every time: seeds in a fixed order, and nothing taken from clocks or addresses.
  add_test(NAME fuzz.${name}
           COMMAND ${name}_fuzzer -seed=1 -runs=20000 -timeout=30 -reload=0 -use_cmp=0 -use_memmem=0
                   -verbosity=0 -seed_inputs=@${seeds}.list)
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endforeach()
