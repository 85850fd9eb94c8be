# The command, run as a user runs it. The shaders keep their lines, for the diagnostics.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shaders shaders/*)
set(modules)
foreach(source ${sources})
  string(REGEX REPLACE "\\.spvasm$" "" name ${source})
  if(name STREQUAL source)
    set(compiler ${SPVLINK_GLSLANG} -V -g --quiet)
  else()
    set(compiler ${SPVLINK_SPIRV_AS})
  endif()
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  add_custom_command(OUTPUT ${module}
                     COMMAND ${compiler} --target-env vulkan1.1 ${source} -o ${module}
                     DEPENDS shaders/${source}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/shaders VERBATIM)
  list(APPEND modules ${module})
endforeach()
add_custom_target(spvlink_cli_shaders ALL DEPENDS ${modules})

foreach(suite link ids bad_input nothing_lost report check diagnose build sharing manifest usage
              opt lone rebuild diff header arguments portable)
  spvlink_add_project_test(cli_${suite} test_${suite}.py)
endforeach()
spvlink_add_project_test(cli_build_verify test_build_verify.py slow)
spvlink_add_project_test(cli_measure test_measure.py slow)
spvlink_add_project_test(cli_glslang_example test_glslang_example.py)
spvlink_add_project_test(cli_legalize test_legalize.py slow)
spvlink_add_project_test(cli_page test_page.py clients)
spvlink_add_project_test(cli_device_features test_device_features.py)
