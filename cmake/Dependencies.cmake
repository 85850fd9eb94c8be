# What the command and the layer need. A prefix in CMAKE_PREFIX_PATH wins over the system.
#
# Targets: SPIRV::Headers, SPIRV::Tools, Jansson::Jansson, PNG::PNG, Vulkan::Headers,
# Threads::Threads, uthash::uthash, xxHash::xxhash.

# Imports a library by its header and name. The packages' own CMake files differ from one
# distribution to the next, and Debian's for SPIRV-Tools fails without a C++ compiler.
function(spvlink_import target variable header package)
  find_path(${variable}_INCLUDE_DIR ${header})
  find_library(${variable}_LIBRARY NAMES ${ARGN} NAMES_PER_DIR)
  if(NOT ${variable}_INCLUDE_DIR OR NOT ${variable}_LIBRARY)
    message(FATAL_ERROR "${header} or its library is missing. Install ${package} "
                        "(scripts/setup does), or set SPVLINK_CORE_ONLY=ON for the library alone.")
  endif()
  if(NOT TARGET ${target})
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
                          IMPORTED_LOCATION ${${variable}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${${variable}_INCLUDE_DIR})
  endif()
endfunction()

# Likewise, for a library that is used as a header alone.
function(spvlink_import_header target variable header package)
  find_path(${variable}_INCLUDE_DIR ${header})
  if(NOT ${variable}_INCLUDE_DIR)
    message(FATAL_ERROR "${header} is missing. Install ${package} (scripts/setup does), "
                        "or set SPVLINK_CORE_ONLY=ON for the library alone.")
  endif()
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${variable}_INCLUDE_DIR})
    target_compile_definitions(${target} INTERFACE ${ARGN})
  endif()
endfunction()

add_library(SPIRV::Headers INTERFACE IMPORTED)
target_include_directories(SPIRV::Headers INTERFACE ${SPIRV_HEADERS_INCLUDE_DIR})

spvlink_import(SPIRV::Tools SPIRV_TOOLS spirv-tools/libspirv.h spirv-tools SPIRV-Tools)
if(SPIRV_TOOLS_LIBRARY MATCHES "\\.a$")
  target_link_libraries(SPIRV::Tools INTERFACE stdc++ m)
endif()

file(READ ${SPIRV_TOOLS_INCLUDE_DIR}/spirv-tools/libspirv.h tools_header)
if(tools_header MATCHES SetAllowOffsetTextureOperand)
  target_compile_definitions(SPIRV::Tools INTERFACE HAS_MAINTENANCE8_OPTION)
endif()
if(tools_header MATCHES SetAllowVulkan32BitBitwise)
  target_compile_definitions(SPIRV::Tools INTERFACE HAS_MAINTENANCE9_OPTION)
endif()

spvlink_import(Jansson::Jansson JANSSON jansson.h libjansson-dev jansson)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)

# The loader is opened at run time, so only its headers are needed.
spvlink_import_header(Vulkan::Headers Vulkan vulkan/vulkan_core.h libvulkan-dev)
spvlink_import_header(uthash::uthash UTHASH uthash.h uthash-dev)
spvlink_import_header(xxHash::xxhash XXHASH xxhash.h libxxhash-dev XXH_INLINE_ALL)
