# spvlink_add_pipeline(<target> STAGES <file>... | MANIFEST <file>
#                      [OUTPUT_DIR <dir>] [OUTPUTS <name>...] [OPTIONS <option>...]
#                      [DEPENDS <file or target>...])
#
# Adds <target> to the default build, and sets <target>_OUTPUTS to the files that it writes.
# docs/library.md describes the arguments.
cmake_policy(VERSION 3.21)

function(spvlink_add_pipeline target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MANIFEST;OUTPUT_DIR" "STAGES;OUTPUTS;OPTIONS;DEPENDS")
  set(call "spvlink_add_pipeline(${target})")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown argument ${arg_UNPARSED_ARGUMENTS}")
  elseif((arg_STAGES AND arg_MANIFEST) OR NOT (arg_STAGES OR arg_MANIFEST))
    message(FATAL_ERROR "${call}: give either STAGES or MANIFEST")
  endif()

  if(SPVLINK_EXECUTABLE)
    set(command ${SPVLINK_EXECUTABLE})
  elseif(TARGET spvlink::cli)
    set(command spvlink::cli)
  else()
    message(FATAL_ERROR "${call}: this spvlink is the library alone. "
                        "Set SPVLINK_EXECUTABLE to the path of the spvlink command.")
  endif()

  if(NOT arg_OUTPUT_DIR)
    set(arg_OUTPUT_DIR ${target}.linked)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIR BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)

  set(inputs)
  set(outputs)
  foreach(input IN LISTS arg_STAGES arg_MANIFEST)
    cmake_path(ABSOLUTE_PATH input NORMALIZE)
    cmake_path(GET input FILENAME name)
    list(APPEND inputs ${input})
    list(APPEND outputs ${name})
  endforeach()

  set(arguments ${inputs})
  set(depfile)
  if(arg_MANIFEST)
    set(outputs pipelines.json ${arg_OUTPUTS})
    set(depfile DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/${target}.d)
    set(arguments build ${inputs} --depfile ${CMAKE_CURRENT_BINARY_DIR}/${target}.d)
    if(arg_OUTPUTS) # which must not be their own dependencies
      list(APPEND arguments --depfile-inputs-only)
    endif()
  elseif(arg_OUTPUTS)
    set(outputs ${arg_OUTPUTS})
  endif()
  list(TRANSFORM outputs PREPEND ${arg_OUTPUT_DIR}/)

  # spvlink leaves an unchanged output alone, which Make would take as still out of date.
  set(touch)
  if(NOT CMAKE_GENERATOR MATCHES Ninja)
    set(touch COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${outputs})
  endif()

  add_custom_command(OUTPUT ${outputs}
                     COMMAND ${command} ${arguments} --quiet ${arg_OPTIONS} -o ${arg_OUTPUT_DIR}
                     ${touch}
                     DEPENDS ${command} ${inputs} ${arg_DEPENDS}
                     ${depfile}
                     COMMENT "Linking pipeline ${target}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${outputs})
  set(${target}_OUTPUTS ${outputs} PARENT_SCOPE)
endfunction()
