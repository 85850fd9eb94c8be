# A link's result as JSON: <spvlink/report.h> for users, and "report/report.h" within the project.
add_library(spvlink_report STATIC api.c linked.c report.c state.c)
add_library(spvlink::report ALIAS spvlink_report)
set_target_properties(spvlink_report PROPERTIES OUTPUT_NAME spvlink-report EXPORT_NAME report)
target_include_directories(spvlink_report PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_link_libraries(spvlink_report
                      PUBLIC spvlink::spvlink $<BUILD_INTERFACE:Jansson::Jansson>
                      PRIVATE $<BUILD_INTERFACE:SPIRV::Headers> $<BUILD_INTERFACE:xxHash::xxhash>
                              $<INSTALL_INTERFACE:jansson>)

configure_file(spvlink-report.pc.in spvlink-report.pc @ONLY)
install(TARGETS spvlink_report EXPORT spvlink-targets)
install(FILES ../../include/spvlink/report.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/spvlink)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spvlink-report.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
