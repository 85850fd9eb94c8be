# Judges a link by drawing. Include "verify/verify.h". It must not link the optimizer.
find_path(VOLK_INCLUDE_DIR volk.c PATH_SUFFIXES volk)
if(NOT VOLK_INCLUDE_DIR)
  message(FATAL_ERROR "volk.c is missing. Install libvulkan-volk-dev (scripts/setup does), "
                      "or set SPVLINK_CORE_ONLY=ON for the library alone.")
endif()

# Each folder uses only those before it: process, spirv, instrument, harness, then judge
# or measure.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/posix[.]c$")
else()
  list(FILTER sources EXCLUDE REGEX "/win32[.]c$")
endif()

add_library(spvlink_verify STATIC ${sources})
target_include_directories(spvlink_verify PUBLIC ../include INTERFACE ..
                           PRIVATE . ${VOLK_INCLUDE_DIR})
target_compile_definitions(spvlink_verify PRIVATE VK_NO_PROTOTYPES _DEFAULT_SOURCE _DARWIN_C_SOURCE)
target_link_libraries(spvlink_verify PRIVATE SPIRV::Headers Vulkan::Headers PNG::PNG
                      $<$<BOOL:${UNIX}>:m> ${CMAKE_DL_LIBS})
