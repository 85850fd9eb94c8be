# 32 bits, with the x87's wider arithmetic.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET i686-linux-gnu)
set(CMAKE_C_FLAGS_INIT -mno-sse)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -fuse-ld=lld")
