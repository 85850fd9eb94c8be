/* Finds what the device can measure, and asks it for its statistics of both sides. */
#include "session.h"

#include <stdio.h>

enum { MOST_EXECUTABLES = 16 };

static double value_of(const VkPipelineExecutableStatisticKHR *statistic)
{
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        return statistic->value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        return (double)statistic->value.i64;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
        return (double)statistic->value.u64;
    default:
        return statistic->value.f64;
    }
}

/* The sides' figures are paired by name, since their executables need not be the same. */
static void add_statistic(measure_report *report, measure_statistic wanted, enum vf_side side,
                          double value)
{
    measure_statistic *row = report->statistics;
    const measure_statistic *end = row + report->statistic_count;

    while (row < end &&
           (row->way != wanted.way || row->is_given[side] ||
            strcmp(row->executable, wanted.executable) != 0 || strcmp(row->name, wanted.name) != 0))
        row++;
    if (row == report->statistics + MEASURE_MOST_STATISTICS || !isfinite(value))
        return;
    if (row == end)
        report->statistics[report->statistic_count++] = wanted;
    row->is_given[side] = true;
    row->values[side] = value;
}

static void add_executable(measure_report *report, const VkPipelineExecutableInfoKHR *executable,
                           measure_statistic row, enum vf_side side)
{
    uint32_t count = 0;

    VF_CALL(vkGetPipelineExecutableStatisticsKHR, vf_gpu.device, executable, &count, NULL);

    VkPipelineExecutableStatisticKHR *statistics = vf_allocate(count, sizeof *statistics);

    for (uint32_t i = 0; i < count; i++)
        statistics[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    VF_CALL(vkGetPipelineExecutableStatisticsKHR, vf_gpu.device, executable, &count, statistics);
    for (uint32_t i = 0; i < count; i++) {
        snprintf(row.name, sizeof row.name, "%.*s", MEASURE_NAME_SIZE - 1, statistics[i].name);
        add_statistic(report, row, side, value_of(&statistics[i]));
    }
}

static void add_pipeline(const struct vf_bench *bench, measure_way way, enum vf_side side)
{
    const VkPipelineInfoKHR pipeline = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                        .pipeline = vf_create_side(bench, way, side)};
    VkPipelineExecutablePropertiesKHR *executables =
        vf_allocate(MOST_EXECUTABLES, sizeof *executables);
    uint32_t count = MOST_EXECUTABLES;

    for (uint32_t i = 0; i < count; i++)
        executables[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
    VF_CALL(vkGetPipelineExecutablePropertiesKHR, vf_gpu.device, &pipeline, &count, executables);
    for (uint32_t i = 0; i < count; i++) {
        const VkPipelineExecutableInfoKHR executable = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
            .pipeline = pipeline.pipeline,
            .executableIndex = i};
        measure_statistic row = {.way = way};

        snprintf(row.executable, sizeof row.executable, "%.*s", MEASURE_NAME_SIZE - 1,
                 executables[i].name);
        add_executable(&bench->session->report, &executable, row, side);
    }
}

void vf_survey(const verify_request *request, verify_report *report)
{
    struct vf_bench *bench = vf_open_bench(request, report, false);
    const measure_facts *facts = &bench->session->report.facts;

    bench->variant.flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    for (uint32_t way = 0; facts->has_statistics && way < vf_way_count(facts); way++) {
        for (uint32_t side = VF_ORIGINAL; side <= VF_LINKED; side++) {
            vf_begin_step((enum vf_side)side);
            add_pipeline(bench, (measure_way)way, (enum vf_side)side);
        }
    }
    vf_close_bench();
}
