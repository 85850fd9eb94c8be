# Joins the modules of each pipeline under CORPUS into one file in SEEDS, the first stage first,
# compiles the lone modules of seeds/ beside them, and lists those files in SEEDS.list.
file(REMOVE_RECURSE ${SEEDS})
file(MAKE_DIRECTORY ${SEEDS})
file(GLOB pipelines LIST_DIRECTORIES true RELATIVE ${CORPUS} ${CORPUS}/*)
foreach(pipeline ${pipelines})
  file(GLOB modules ${CORPUS}/${pipeline}/*.spv)
  if(modules)
    list(REVERSE modules)
    execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${modules} OUTPUT_FILE ${SEEDS}/${pipeline}
                    COMMAND_ERROR_IS_FATAL ANY)
    list(APPEND files ${SEEDS}/${pipeline})
  endif()
endforeach()
file(GLOB sources ${CMAKE_CURRENT_LIST_DIR}/seeds/*)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  execute_process(COMMAND ${GLSLANG} -V -Od -e main --quiet --target-env vulkan1.2 ${source}
                          -o ${SEEDS}/${name} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND files ${SEEDS}/${name})
endforeach()
list(JOIN files "," files)
file(WRITE ${SEEDS}.list "${files}")
