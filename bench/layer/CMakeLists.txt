# The timer takes the layer's file name and manifest, so this folder serves as a layer path.
if(NOT UNIX)
  return()
endif()

add_library(spvlink_layer_timer MODULE timer.c)
target_compile_definitions(spvlink_layer_timer PRIVATE LAYER_FILE="$<TARGET_FILE:spvlink_layer>")
target_link_libraries(spvlink_layer_timer PRIVATE spvlink_platform Vulkan::Headers)
set_target_properties(spvlink_layer_timer PROPERTIES OUTPUT_NAME VkLayer_SPVLINK_optimize)
add_dependencies(spvlink_layer_timer spvlink_layer)
configure_file(${PROJECT_BINARY_DIR}/layer/VkLayer_SPVLINK_optimize.json . COPYONLY)
add_dependencies(spvlink_bench spvlink_layer_timer spvlink_cli)
