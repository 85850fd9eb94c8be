# Judges a link by drawing. Include "verify/verify.h". It must not link the optimizer.
if(WIN32) # the driver runs in a forked process
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)

add_library(spvlink_verify STATIC ${sources})
target_include_directories(spvlink_verify PUBLIC ../include INTERFACE ..)
target_compile_definitions(spvlink_verify PRIVATE VK_NO_PROTOTYPES _DEFAULT_SOURCE _DARWIN_C_SOURCE)
target_link_libraries(spvlink_verify PRIVATE spvlink_platform SPIRV::Headers Vulkan::Headers PNG::PNG m)
