# The programs that run.py and scaling.py time. Only the peer is C++.
enable_language(CXX)

add_executable(spvlink_measure measure.c)
target_link_libraries(spvlink_measure PRIVATE spvlink)

add_executable(spvlink_peer peer.cpp)
target_compile_features(spvlink_peer PRIVATE cxx_std_17)
target_link_libraries(spvlink_peer PRIVATE ${SPIRV_TOOLS_OPT_LIBRARY} SPIRV::Tools)
# A newer SPIRV-Tools may bring its own libstdc++.
target_link_directories(spvlink_peer PRIVATE ${spirv_tools_dir})

set_target_properties(spvlink_measure spvlink_peer PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_custom_target(spvlink_bench DEPENDS spvlink_measure spvlink_peer spvlink_corpus)

add_subdirectory(layer)
