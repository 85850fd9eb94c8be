# <spvlink/vulkan.h>. Static, and it calls Vulkan only through pointers that it is given.
add_library(spvlink_vulkan STATIC layout.c link.c pipeline.c result.c shaders.c state.c targets.c)
add_library(spvlink::vulkan ALIAS spvlink_vulkan)
set_target_properties(spvlink_vulkan PROPERTIES OUTPUT_NAME spvlink-vulkan EXPORT_NAME vulkan)
target_link_libraries(spvlink_vulkan PUBLIC spvlink::spvlink $<BUILD_INTERFACE:Vulkan::Headers>)
target_link_libraries(spvlink_vulkan PRIVATE $<BUILD_INTERFACE:SPIRV::Headers>)

configure_file(spvlink-vulkan.pc.in spvlink-vulkan.pc @ONLY)
install(TARGETS spvlink_vulkan EXPORT spvlink-targets)
install(FILES ../../include/spvlink/vulkan.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/spvlink)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spvlink-vulkan.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
