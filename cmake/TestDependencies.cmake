# What the tests, examples and benchmarks need besides. `missing_for_tests` lists what is not there.
#
# Targets: PkgConfig::CHECK, Vulkan::Vulkan, Python3::Interpreter.
# Programs: SPVLINK_GLSLANG, SPVLINK_GLSLC, SPVLINK_SPIRV_AS, _CROSS, _DIS, _OPT and _VAL.
# SPVLINK_LAVAPIPE is the driver manifest that tests draw with.

include(CheckLanguage)
check_language(CXX)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(CHECK QUIET IMPORTED_TARGET check)
  pkg_check_modules(GLSLANG QUIET glslang spirv)
endif()
# The system's Python comes first: it is the one that Debian's python3-* packages serve.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
find_library(Vulkan_LIBRARY NAMES vulkan vulkan-1 NAMES_PER_DIR)
cmake_path(GET SPIRV_TOOLS_LIBRARY PARENT_PATH spirv_tools_dir)
find_library(SPIRV_TOOLS_OPT_LIBRARY SPIRV-Tools-opt HINTS ${spirv_tools_dir})

find_program(SPVLINK_GLSLANG NAMES glslangValidator glslang)
find_program(SPVLINK_GLSLC glslc)
foreach(tool AS CROSS DIS OPT VAL)
  string(TOLOWER spirv-${tool} name)
  find_program(SPVLINK_SPIRV_${tool} ${name})
endforeach()

set(missing_for_tests)
foreach(need CMAKE_CXX_COMPILER=g++ PKG_CONFIG_FOUND=pkgconf CHECK_FOUND=check
             GLSLANG_FOUND=glslang-dev Python3_FOUND=python3 Vulkan_LIBRARY=libvulkan-dev
             SPIRV_TOOLS_OPT_LIBRARY=spirv-tools SPVLINK_SPIRV_AS=spirv-tools
             SPVLINK_GLSLANG=glslang-tools SPVLINK_GLSLC=glslc SPVLINK_SPIRV_CROSS=spirv-cross)
  string(REGEX MATCH "(.*)=(.*)" need ${need})
  if(NOT ${CMAKE_MATCH_1})
    list(APPEND missing_for_tests ${CMAKE_MATCH_2})
  endif()
endforeach()
if(missing_for_tests)
  list(JOIN missing_for_tests ", " packages)
  if(NOT SPVLINK_TESTS STREQUAL "AUTO")
    message(FATAL_ERROR "The tests need ${packages}. scripts/setup installs them.")
  endif()
  message(STATUS "The tests are left out. They need ${packages}.")
  if(NOT CMAKE_CXX_COMPILER)
    unset(CMAKE_CXX_COMPILER CACHE) # so that the next run looks again
  endif()
  return()
endif()
spvlink_import(Vulkan::Vulkan Vulkan vulkan/vulkan_core.h libvulkan-dev vulkan vulkan-1)

find_file(SPVLINK_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATHS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH ${CMAKE_SYSTEM_PREFIX_PATH}
          PATH_SUFFIXES share/vulkan/icd.d NO_DEFAULT_PATH)

set(SPVLINK_CORPUS_DIR ${PROJECT_BINARY_DIR}/corpus)
set(SPVLINK_CORPUS_SOURCE_DIR ${PROJECT_SOURCE_DIR}/corpus)
