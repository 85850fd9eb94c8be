/* spvlink measure: times the original and the linked stages on a device. */
#include "cli/build/selection.h"
#include "cli/files/outputs.h"
#include "cli/link/drawing.h"
#include "cli/present/present.h"
#include "cli/present/times.h"
#include "commands.h"
#include "report/report.h"

#include <stdlib.h>

static char *label_of(const struct listed_pipeline *listed, const spvlink_stage *first)
{
    const struct pipeline *pipeline = &listed->pipeline;
    struct text label = {0};
    for (size_t i = 0; !listed->name && i < pipeline->input_count; i++)
        text_add(&label, "%s%s", i ? " + " : "", pipeline->inputs[i].module->path);
    text_add(&label, "%s", listed->name ? listed->name : "");
    if (drawing_count(pipeline) > 1)
        text_add(&label, ":%s=%s", spvlink_stage_name(first->kind), first->entry);
    return label.data;
}

/* Adds to `measured`, and returns whether all of the pipeline could be timed. */
static bool measure_pairing(struct pairing *pairing, const struct listed_pipeline *listed,
                            const struct arguments *arguments, verify_settings settings,
                            json_t *measured)
{
    bool is_whole = true;
    for (size_t i = 0; i < drawing_count(&listed->pipeline); i++) {
        drawing_choose(&listed->pipeline, i, pairing->original.items, pairing->linked);
        verify_request request = {pairing->original.items, pairing->linked, pairing->original.count,
                                  &pairing->options, settings};
        measure_report *report = checked(measure_pipeline(&request));
        char *label = label_of(listed, pairing->linked);
        json_t *times = times_of(label, report);
        if (!arguments->quiet)
            print_times(summary_stream(arguments), times, arguments->verbose);
        else if (*report->problem)
            say(stderr, "%s: cannot measure: %s\n", label, report->problem);
        json_array_append_new(measured, times);
        is_whole &= !*report->problem;
        free(label);
        free(report);
    }
    return is_whole;
}

static int write_documents(const struct arguments *arguments, struct outputs *outputs,
                           json_t *measured)
{
    struct messages messages = {0};
    json_t *document = json_pack("{si so sO}", "format", REPORT_FORMAT, "against",
                                 report_string(arguments->against), "measurements", measured);
    if (arguments->html && json_array_size(measured))
        outputs_add_named(outputs, arguments->html, times_page(document));
    if (arguments->report && json_array_size(measured))
        outputs_add_json(outputs, arguments->report, json_incref(document));
    json_decref(document);
    outputs_commit(outputs, &messages);
    return messages_flush(&messages);
}

int command_measure(const struct arguments *arguments)
{
    verify_settings settings;
    if (!arguments->against)
        return usage_error("measure needs --against DIR, the folder of the stages to compare with");
    if (!drawing_settings(arguments, &settings))
        return EXIT_USAGE;

    struct selection selection;
    struct outputs outputs = {0};
    json_t *measured = json_array();
    bool is_whole = true;
    int status =
        selection_open(&selection, arguments, arguments->operands, arguments->operand_count);
    outputs_expect(&outputs, arguments->report);
    outputs_expect(&outputs, arguments->html);
    for (size_t i = 0; status == EXIT_DONE && !outputs_have_failed(&outputs) && i < selection.count;
         i++) {
        struct pairing pairing;
        if (pairing_open(&pairing, &selection, selection.chosen[i]))
            is_whole &=
                measure_pairing(&pairing, selection.chosen[i], arguments, settings, measured);
        pairing_close(&pairing);
    }
    int closed = selection_close(&selection),
        written = write_documents(arguments, &outputs, measured);
    json_decref(measured);
    if (status != EXIT_DONE)
        return status;
    if (closed != EXIT_DONE || written != EXIT_DONE)
        return EXIT_REFUSED;
    return is_whole ? EXIT_DONE : EXIT_CANNOT_JUDGE;
}
