# The headers, the manual, and what pkg-config and find_package read.
include(CMakePackageConfigHelpers)

install(FILES include/spvlink/spvlink.h include/spvlink/describe.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/spvlink)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spvlink)
install(EXPORT spvlink-targets NAMESPACE spvlink:: DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/spvlink-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/spvlink-config.cmake cmake/AddPipeline.cmake
              ${PROJECT_BINARY_DIR}/spvlink-config-version.cmake
        DESTINATION ${package_dir})

# Paths start from the .pc file, so that an installation can be moved or unpacked anywhere.
file(RELATIVE_PATH libdir_to_includedir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/spvlink.pc.in spvlink.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/spvlink.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
