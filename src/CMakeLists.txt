# The core library: libc and SPIRV-Headers only.
find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS
     base/*.c ir/*.c analyze/*.c eliminate/*.c simplify/*.c varyings/*.c link/*.c)

add_library(spvlink_objects OBJECT ${core_sources})
target_include_directories(spvlink_objects PRIVATE . ../include)
target_include_directories(spvlink_objects SYSTEM PRIVATE ${SPIRV_HEADERS_INCLUDE_DIR})

add_library(spvlink STATIC $<TARGET_OBJECTS:spvlink_objects>)
add_library(spvlink_shared SHARED $<TARGET_OBJECTS:spvlink_objects>)
set_target_properties(spvlink_shared PROPERTIES OUTPUT_NAME spvlink EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library spvlink spvlink_shared)
  target_include_directories(${library} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(spvlink::spvlink ALIAS spvlink)
add_library(spvlink::shared ALIAS spvlink_shared)
