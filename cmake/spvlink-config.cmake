include(${CMAKE_CURRENT_LIST_DIR}/spvlink-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddPipeline.cmake)
