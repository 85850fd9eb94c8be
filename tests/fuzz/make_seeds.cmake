# Joins the modules of each pipeline under CORPUS into one file in SEEDS, the first stage first,
# and lists those files in SEEDS.list.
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
list(JOIN files "," files)
file(WRITE ${SEEDS}.list "${files}")
