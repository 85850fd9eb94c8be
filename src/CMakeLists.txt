# The core library: libc and SPIRV-Headers only.
find_path(SPIRV_HEADERS_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)

file(GLOB core_sources CONFIGURE_DEPENDS
     base/*.c ir/*.c words/*.c stage/*.c analyze/*.c edit/*.c
     eliminate/*.c simplify/*.c legalize/*.c varyings/*.c variants/*.c link/*.c)

spvlink_tune_code()
add_library(spvlink_objects OBJECT ${core_sources})
add_library(spvlink STATIC $<TARGET_OBJECTS:spvlink_objects>)
add_library(spvlink::spvlink ALIAS spvlink)
set(libraries spvlink)

if(SPVLINK_SHARED)
  add_library(spvlink_shared SHARED $<TARGET_OBJECTS:spvlink_objects>)
  if(WIN32)
    spvlink_export_api(spvlink_shared spvlink.h describe.h)
  endif()
  if(MSVC) # or its import library would have the static one's name
    set_target_properties(spvlink_shared PROPERTIES ARCHIVE_OUTPUT_NAME spvlink_shared)
  endif()
  set_target_properties(spvlink_shared PROPERTIES OUTPUT_NAME spvlink EXPORT_NAME shared
                        VERSION ${PROJECT_VERSION} SOVERSION 0)
  add_library(spvlink::shared ALIAS spvlink_shared)
  list(APPEND libraries spvlink_shared)
endif()

foreach(target spvlink_objects ${libraries})
  target_include_directories(${target} PRIVATE . PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_include_directories(${target} SYSTEM PRIVATE ${SPIRV_HEADERS_INCLUDE_DIR})
endforeach()
install(TARGETS ${libraries} EXPORT spvlink-targets)
