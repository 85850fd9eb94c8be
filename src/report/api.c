/* <spvlink/report.h>. */
#include <spvlink/report.h>

#include "report.h"

#include <stdlib.h>

enum { LAYOUT = JSON_INDENT(2) };

char *spvlink_report_of_set(const spvlink_result *result, const spvlink_stage *stages,
                            const spvlink_pipeline *pipeline, const spvlink_options *options)
{
    if (!result || !stages || !pipeline || !pipeline->stage_count)
        return NULL;
    spvlink_pipeline view = *pipeline;
    view.options = view.options ? view.options : options;
    json_t *report = report_pipeline(result, stages, &view);

    /* Not json_dumps: the program may have given jansson an allocator of its own. */
    size_t size = report ? json_dumpb(report, NULL, 0, LAYOUT) : 0;
    char *text = size ? calloc(size + sizeof "\n", 1) : NULL;
    if (text && json_dumpb(report, text, size, LAYOUT) == size) {
        text[size] = '\n';
    } else {
        free(text);
        text = NULL;
    }
    json_decref(report);
    return text;
}

char *spvlink_report(const spvlink_result *result, const spvlink_stage *stages, size_t stage_count,
                     const spvlink_options *options)
{
    const spvlink_pipeline all = {.stage_count = stage_count};
    return spvlink_report_of_set(result, stages, &all, options);
}

void spvlink_report_free(char *report)
{
    free(report);
}
