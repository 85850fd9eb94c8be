# Part of spvlink's build, and a project of its own against an installed spvlink.
if(NOT TARGET spvlink::vulkan)
  cmake_minimum_required(VERSION 3.21)
  project(spvlink_examples LANGUAGES C)
  find_package(spvlink REQUIRED)
  find_package(Vulkan REQUIRED)
  find_program(SPVLINK_GLSLANG NAMES glslangValidator glslang REQUIRED)
endif()

# Adds a target that compiles each GLSL file to <its name>.spv in the calling build folder.
function(spvlink_add_shaders target)
  set(modules)
  foreach(source ${ARGN})
    cmake_path(GET source FILENAME name)
    cmake_path(ABSOLUTE_PATH source)
    add_custom_command(OUTPUT ${name}.spv DEPENDS ${source} VERBATIM
                       COMMAND ${SPVLINK_GLSLANG} -V --quiet --target-env vulkan1.2 ${source}
                               -o ${name}.spv)
    list(APPEND modules ${name}.spv)
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${modules})
endfunction()

add_library(spvlink_headless STATIC headless.c)
target_include_directories(spvlink_headless INTERFACE .)
target_link_libraries(spvlink_headless PUBLIC Vulkan::Vulkan)

spvlink_add_shaders(engine_hook_shaders material.vert material.frag)
add_executable(engine_hook engine_hook.c)
target_link_libraries(engine_hook PRIVATE spvlink::vulkan spvlink_headless)
add_dependencies(engine_hook engine_hook_shaders)

enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GLSLANG REQUIRED glslang spirv)
add_executable(glslang_link glslang_link.cpp)
target_compile_features(glslang_link PRIVATE cxx_std_17)
target_compile_options(glslang_link PRIVATE -fno-rtti -fno-sanitize=vptr) # as glslang is built
target_include_directories(glslang_link SYSTEM PRIVATE ${GLSLANG_INCLUDE_DIRS})
target_link_libraries(glslang_link PRIVATE spvlink::spvlink -Wl,--start-group ${GLSLANG_LDFLAGS}
                      glslang-default-resource-limits -Wl,--end-group)
