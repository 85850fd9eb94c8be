# Where `spvlink run` finds the layer's manifest: from the command's own folder, once installed
# and in the build tree.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATADIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE command_to_data)
get_target_property(command_folder spvlink_cli RUNTIME_OUTPUT_DIRECTORY)
if(NOT command_folder)
  set(command_folder ${CMAKE_CURRENT_BINARY_DIR})
endif()
cmake_path(RELATIVE_PATH PROJECT_BINARY_DIR BASE_DIRECTORY ${command_folder}
           OUTPUT_VARIABLE command_to_build)
set_property(SOURCE commands/run.c APPEND PROPERTY COMPILE_DEFINITIONS
             INSTALLED_LAYER_FOLDER="${command_to_data}/vulkan/explicit_layer.d"
             BUILT_LAYER_FOLDER="${command_to_build}/layer")
