# The spvlink command.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

add_executable(spvlink_cli ${sources})
add_executable(spvlink::cli ALIAS spvlink_cli)
set_target_properties(spvlink_cli PROPERTIES OUTPUT_NAME spvlink EXPORT_NAME cli
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(spvlink_cli PRIVATE spvlink_report spvlink_platform spvlink_verify
                      spvlink::spvlink SPIRV::Tools SPIRV::Headers uthash::uthash xxHash::xxhash)

# The same program under the name that makes it `spvlink opt`.
set(opt_name spvlink-opt${CMAKE_EXECUTABLE_SUFFIX})
if(WIN32)
  set(make_alias copy $<TARGET_FILE:spvlink_cli>)
else()
  set(make_alias create_symlink $<TARGET_FILE_NAME:spvlink_cli>)
endif()
add_custom_command(TARGET spvlink_cli POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E ${make_alias} $<TARGET_FILE_DIR:spvlink_cli>/${opt_name})
install(PROGRAMS $<TARGET_FILE_DIR:spvlink_cli>/${opt_name} TYPE BIN)

# The pages of --html, as the bytes of C arrays.
foreach(name page times)
  file(READ present/${name}.html page HEX)
  string(REGEX REPLACE "(..)" "0x\\1," page "${page}")
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${page}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS present/${name}.html)
endforeach()
target_include_directories(spvlink_cli PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

include(run.cmake)

install(TARGETS spvlink_cli EXPORT spvlink-targets)
configure_file(spvlink.1.in spvlink.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spvlink.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES spvlink.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME spvlink)
