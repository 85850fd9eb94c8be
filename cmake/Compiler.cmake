# Language level, warnings and sanitizers for everything under this project's folder.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
if(can_share)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(MSVC) # clang-cl too, to which -Wall means every warning there is
  add_compile_options(/W3 /utf-8 $<$<BOOL:${SPVLINK_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
elseif(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # Folded constants must not depend on whether the host can fuse a multiplication and an addition.
  add_compile_options(-ffp-contract=off)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wformat=2 -Wundef
                      "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                      $<$<BOOL:${SPVLINK_WERROR}>:-Werror>)
  if(MINGW) # whose isnan and signbit narrow their argument on a path that is not taken
    add_compile_options(-Wno-float-conversion)
  endif()
  if(SPVLINK_SANITIZE)
    add_compile_options(-fsanitize=${SPVLINK_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SPVLINK_SANITIZE})
  endif()
endif()

# Intel's Skylake family decodes a loop anew on every turn if one of its jumps touches a 32-byte
# boundary. Padding for that makes the core about 6% faster there, and costs other processors little.
# GCC also gathers a record's fields in vector registers to store them, which costs about 2%.
# Unaligned, the same functions run up to 3% slower, depending on where the linker puts them.
function(spvlink_tune_code)
  include(CheckCCompilerFlag)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-tree-slp-vectorize> -falign-functions=64)
    set(flag -Wa,-mbranches-within-32B-boundaries)
  elseif(CMAKE_C_COMPILER_ID MATCHES "Clang")
    set(flag -mbranches-within-32B-boundaries)
  else()
    return()
  endif()
  set(CMAKE_REQUIRED_QUIET ON)
  check_c_compiler_flag("-Werror ${flag}" SPVLINK_CAN_ALIGN_BRANCHES)
  if(SPVLINK_CAN_ALIGN_BRANCHES)
    add_compile_options(${flag})
  endif()
endfunction()

# Makes a DLL export what the public headers declare. Its objects also serve the static library, so
# they cannot mark that themselves.
function(spvlink_export_api target)
  set(exports EXPORTS)
  foreach(name ${ARGN})
    set(header ${PROJECT_SOURCE_DIR}/include/spvlink/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nSPVLINK_API [^(]*" functions "${text}")
    list(TRANSFORM functions REPLACE ".*[ *\n]" "")
    list(APPEND exports ${functions})
  endforeach()
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT ${target}.def CONTENT "${exports}\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
endfunction()
