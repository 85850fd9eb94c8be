# Programs are linked as mingw-w64 links them.
execute_process(COMMAND x86_64-w64-mingw32-gcc -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
set(CMAKE_C_LINK_EXECUTABLE "clang --target=x86_64-w64-mingw32 -fuse-ld=lld -L${gcc_folder} \
<OBJECTS> <LINK_LIBRARIES> -lucrt -o <TARGET>")
set(CMAKE_C_STANDARD_LIBRARIES_INIT "")
