# An interpreter that judges links; tests/generated/run.py gives it pipelines.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(meaning ${sources})
target_link_libraries(meaning PRIVATE spvlink::spvlink spvlink_platform SPIRV::Headers SPIRV::Tools
                      uthash::uthash xxHash::xxhash m)

spvlink_add_project_test(meaning.interpreter test_meaning.py)
set_property(TEST meaning.interpreter APPEND PROPERTY ENVIRONMENT SPVLINK_GLSLC=${SPVLINK_GLSLC})
