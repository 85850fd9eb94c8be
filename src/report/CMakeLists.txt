# A link's result as JSON. Include "report/report.h".
add_library(spvlink_report STATIC report.c state.c)
target_include_directories(spvlink_report PUBLIC ..)
target_link_libraries(spvlink_report PUBLIC spvlink::spvlink Jansson::Jansson)
