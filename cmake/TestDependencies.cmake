# What the tests, examples and benchmarks need besides.
#
# Targets: PkgConfig::CHECK, Vulkan::Vulkan, Python3::Interpreter.
# Programs: SPVLINK_GLSLANG, SPVLINK_SPIRV_AS, SPVLINK_SPIRV_DIS, SPVLINK_SPIRV_OPT,
# SPVLINK_SPIRV_VAL. SPVLINK_LAVAPIPE is the driver manifest that tests draw with.

find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
# The system's Python comes first: it is the one that Debian's python3-* packages serve.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
spvlink_import(Vulkan::Vulkan Vulkan vulkan/vulkan_core.h libvulkan-dev vulkan vulkan-1)

find_program(SPVLINK_GLSLANG NAMES glslangValidator glslang REQUIRED)
find_program(SPVLINK_SPIRV_AS spirv-as REQUIRED)
find_program(SPVLINK_SPIRV_DIS spirv-dis REQUIRED)
find_program(SPVLINK_SPIRV_OPT spirv-opt REQUIRED)
find_program(SPVLINK_SPIRV_VAL spirv-val REQUIRED)

find_file(SPVLINK_LAVAPIPE NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATHS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH ${CMAKE_SYSTEM_PREFIX_PATH}
          PATH_SUFFIXES share/vulkan/icd.d NO_DEFAULT_PATH)

set(SPVLINK_CORPUS_DIR ${PROJECT_BINARY_DIR}/corpus)
set(SPVLINK_CORPUS_SOURCE_DIR ${PROJECT_SOURCE_DIR}/corpus)
