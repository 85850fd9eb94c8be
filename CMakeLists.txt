cmake_minimum_required(VERSION 3.21)

file(STRINGS include/spvlink/spvlink.h version_line REGEX "define SPVLINK_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(spvlink VERSION ${version} LANGUAGES C
        DESCRIPTION "Link-time optimizer for SPIR-V graphics pipelines")

option(SPVLINK_CORE_ONLY "Build only the library, which needs nothing but SPIRV-Headers" OFF)
get_property(can_share GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
option(SPVLINK_SHARED "Build the shared library too" ${can_share})
if(PROJECT_IS_TOP_LEVEL)
  set(SPVLINK_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO if they can be built")
endif()
option(SPVLINK_WERROR "Treat warnings as errors" OFF)
set(SPVLINK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/AddPipeline.cmake)

# An installed program keeps finding libraries that came from a prefix of their own.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_subdirectory(src)

if(NOT SPVLINK_CORE_ONLY)
  include(cmake/Dependencies.cmake)
  include(src/options/Options.cmake)
  foreach(folder src/platform src/report src/vulkan verify cli layer)
    add_subdirectory(${folder})
  endforeach()

  if(SPVLINK_TESTS)
    include(cmake/TestDependencies.cmake)
  endif()
  if(SPVLINK_TESTS AND NOT missing_for_tests)
    enable_testing()
    foreach(folder corpus examples bench tests)
      add_subdirectory(${folder})
    endforeach()
  endif()
endif()

include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
