# The core library: libc and SPIRV-Headers only.
find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS
     base/*.c ir/*.c words/*.c stage/*.c analyze/*.c edit/*.c
     eliminate/*.c simplify/*.c legalize/*.c varyings/*.c link/*.c)

spvlink_tune_code()
add_library(spvlink_objects OBJECT ${core_sources})
add_library(spvlink STATIC $<TARGET_OBJECTS:spvlink_objects>)
if(WIN32)
  # A DLL's objects mark their exports, which a static library's must not.
  add_library(spvlink_shared SHARED ${core_sources})
  target_compile_definitions(spvlink_shared PRIVATE SPVLINK_BUILDING_SHARED)
  if(MSVC)
    set_target_properties(spvlink_shared PROPERTIES ARCHIVE_OUTPUT_NAME spvlink_shared)
  endif()
else()
  add_library(spvlink_shared SHARED $<TARGET_OBJECTS:spvlink_objects>)
endif()
foreach(target spvlink_objects spvlink_shared)
  target_include_directories(${target} PRIVATE . ../include)
  target_include_directories(${target} SYSTEM PRIVATE ${SPIRV_HEADERS_INCLUDE_DIR})
endforeach()
set_target_properties(spvlink_shared PROPERTIES OUTPUT_NAME spvlink EXPORT_NAME shared
                      VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library spvlink spvlink_shared)
  target_include_directories(${library} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(spvlink::spvlink ALIAS spvlink)
add_library(spvlink::shared ALIAS spvlink_shared)
