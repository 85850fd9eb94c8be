# Compiles <pipeline>/<name>.<stage>[.spvasm] to ${SPVLINK_CORPUS_DIR}/<pipeline>/<name>.<stage>.spv.
set(patterns */*.vert */*.tesc */*.tese */*.geom */*.task */*.mesh */*.frag */*.spvasm)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})

file(GLOB includes CONFIGURE_DEPENDS *.glsl)

set(modules)
foreach(source ${sources})
  string(REGEX REPLACE "\\.spvasm$" "" name ${source})
  cmake_path(GET source PARENT_PATH pipeline)
  file(MAKE_DIRECTORY ${SPVLINK_CORPUS_DIR}/${pipeline})
  if(name STREQUAL source)
    set(compiler ${SPVLINK_GLSLANG} -V --quiet)
  else()
    set(compiler ${SPVLINK_SPIRV_AS})
  endif()
  set(module ${SPVLINK_CORPUS_DIR}/${name}.spv)
  add_custom_command(OUTPUT ${module}
                     COMMAND ${compiler} --target-env vulkan1.2 ${source} -o ${module}
                     DEPENDS ${source} ${includes}
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  list(APPEND modules ${module})
endforeach()

add_custom_target(spvlink_corpus ALL DEPENDS ${modules})
configure_file(manifest.json ${SPVLINK_CORPUS_DIR}/manifest.json COPYONLY)
