# Programs are linked as mingw-w64 links them.
set(CMAKE_C_LINK_EXECUTABLE
    "clang --target=x86_64-w64-mingw32 -fuse-ld=lld <OBJECTS> <LINK_LIBRARIES> -lucrt -o <TARGET>")
set(CMAKE_C_STANDARD_LIBRARIES_INIT "")
