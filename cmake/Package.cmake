# `cpack` in the build folder makes a tarball and, where dpkg is installed, a .deb.
set(CPACK_GENERATOR TGZ)
find_program(SPVLINK_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(SPVLINK_DPKG_SHLIBDEPS AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_VENDOR spvlink)
set(CPACK_PACKAGE_CONTACT "The spvlink project" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_DESCRIPTION "Removes the varyings and code that the stages of a pipeline do not need.
Holds the command, the C library and the Vulkan layer.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
include(CPack)
