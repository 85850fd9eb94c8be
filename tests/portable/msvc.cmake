# clang with Microsoft's command line, language and ABI, over mingw-w64's headers and libraries.
set(CMAKE_SYSTEM_NAME Windows)
find_program(CMAKE_C_COMPILER NAMES clang-cl clang-cl-14 REQUIRED)
find_program(CMAKE_AR NAMES llvm-lib llvm-lib-14 REQUIRED)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_MSVC_RUNTIME_LIBRARY "")
set(CMAKE_C_FLAGS_INIT "/Zl /GS- /imsvc/usr/share/mingw-w64/include -Xclang -fgnuc-version=12")
string(APPEND CMAKE_C_FLAGS_INIT " /FI\"${CMAKE_CURRENT_LIST_DIR}/msvc.h\"")
set(CMAKE_USER_MAKE_RULES_OVERRIDE_C ${CMAKE_CURRENT_LIST_DIR}/msvc-link.cmake)
set(SPVLINK_SHARED OFF)
unset(ENV{CMAKE_C_COMPILER_LAUNCHER}) # ccache 4.7 loses the objects of this compiler
