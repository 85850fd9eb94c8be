# VK_LAYER_SPVLINK_optimize. Its manifest for the build tree lies beside it, in this folder.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(spvlink_layer MODULE ${sources})
target_link_libraries(spvlink_layer PRIVATE spvlink::vulkan spvlink_report spvlink_platform
                      uthash::uthash xxHash::xxhash)
# The generator expression keeps multi-configuration generators from adding a folder.
set_target_properties(spvlink_layer PROPERTIES OUTPUT_NAME VkLayer_SPVLINK_optimize
                      LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
if(WIN32)
  target_sources(spvlink_layer PRIVATE exports.def)
elseif(NOT APPLE)
  # Staying loaded keeps reports numbered apart when a program makes one instance after another.
  target_link_options(spvlink_layer PRIVATE LINKER:-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

file(STRINGS ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h has_layer_settings
     REGEX "define VK_EXT_layer_settings ")
if(has_layer_settings)
  set(instance_extensions [[{"name": "VK_EXT_layer_settings", "spec_version": "2"}]])
endif()

function(spvlink_layer_manifest folder library_folder)
  set(name ${CMAKE_SHARED_MODULE_PREFIX}VkLayer_SPVLINK_optimize${CMAKE_SHARED_MODULE_SUFFIX})
  set(library_path ${library_folder}/${name})
  if(WIN32)
    string(REPLACE "/" [[\\]] library_path ${library_path})
  endif()
  configure_file(VkLayer_SPVLINK_optimize.json.in ${folder}/VkLayer_SPVLINK_optimize.json @ONLY)
endfunction()

# The installed manifest names the library by a relative path, so that the tree can move.
set(manifest_folder vulkan/explicit_layer.d)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/${manifest_folder}
           OUTPUT_VARIABLE manifest_to_library)
spvlink_layer_manifest(${CMAKE_CURRENT_BINARY_DIR} .)
spvlink_layer_manifest(${CMAKE_CURRENT_BINARY_DIR}/installed ${manifest_to_library})

install(TARGETS spvlink_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/VkLayer_SPVLINK_optimize.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/${manifest_folder})
