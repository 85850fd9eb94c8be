#include "times.h"

#include "present.h"
#include "report/report.h"

static const unsigned char template_bytes[] = {
#include "times.inc"
    0};

static const char *const way_names[MEASURE_WAYS] = {"whole", "libraries"};
static const char *const task_names[MEASURE_TASKS] = {"create", "dense", "coarse"};

static json_t *list_times(const measure_report *report)
{
    json_t *list = json_array();
    for (size_t task = 0; task < MEASURE_TASKS; task++) {
        for (size_t way = 0; way < MEASURE_WAYS; way++) {
            const measure_time *time = &report->times[way][task];
            if (time->is_measured)
                json_array_append_new(list, json_pack("{ss ss sf sf sf sf sb}", "task",
                                                      task_names[task], "way", way_names[way],
                                                      "before", time->before, "after", time->after,
                                                      "change", time->change, "noise", time->noise,
                                                      "within_noise", time->is_within_noise));
        }
    }
    return list;
}

static json_t *list_statistics(const measure_report *report)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < report->statistic_count; i++) {
        const measure_statistic *item = &report->statistics[i];
        json_array_append_new(
            list, json_pack("{ss so so so* so*}", "way", way_names[item->way], "executable",
                            report_string(item->executable), "name", report_string(item->name),
                            "before", item->is_given[0] ? json_real(item->values[0]) : NULL,
                            "after", item->is_given[1] ? json_real(item->values[1]) : NULL));
    }
    return list;
}

static json_t *list_caveats(const measure_report *report)
{
    const measure_facts *facts = &report->facts;
    bool draws = report->times[MEASURE_WHOLE][MEASURE_COARSE].is_measured && !facts->is_compute;
    const struct {
        bool holds;
        const char *text;
    } caveats[] = {{facts->is_cpu, "the device is a CPU, so these times say little about a GPU"},
                   {!facts->has_libraries && !facts->is_compute,
                    "the pipeline cannot be fast-linked from libraries on this device"},
                   {!facts->has_timestamps, "the device has no timestamps, so no draw is timed"},
                   {!facts->has_statistics, "the driver gives no statistics"},
                   {draws && !facts->takes_mesh,
                    "the stages make their own vertices, so there is no dense mesh"},
                   {draws && facts->counts_samples && !facts->samples[MEASURE_COARSE],
                    "the draws covered no pixel, so the fragment stage is not timed"}};
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(caveats); i++) {
        if (caveats[i].holds && (!*report->problem || !i))
            json_array_append_new(list, json_string(caveats[i].text));
    }
    return list;
}

json_t *times_of(const char *name, const measure_report *report)
{
    return checked(json_pack(
        "{so so sb si so* so so so}", "name", report_string(name), "device",
        report_string(report->device), "cpu", report->facts.is_cpu, "rounds", (int)report->rounds,
        "problem", *report->problem ? report_string(report->problem) : NULL, "caveats",
        list_caveats(report), "times", list_times(report), "statistics", list_statistics(report)));
}

static double real_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void print_time(FILE *stream, const json_t *time)
{
    double before = real_at(time, "before"), change = real_at(time, "change");
    double percent = before > 0 ? 100 / before : 0;
    say(stream, "  %-7s %-10s %12.1f %12.1f %+8.1f%% %7.1f%%  %s\n", string_at(time, "task"),
        string_at(time, "way"), before, real_at(time, "after"), change * percent,
        real_at(time, "noise") * percent,
        json_is_true(json_object_get(time, "within_noise")) ? "within the noise"
        : change < 0                                        ? "faster"
                                                            : "slower");
}

void print_times(FILE *stream, const json_t *times, bool verbose)
{
    size_t i;
    const json_t *item;
    say(stream, "%s [%s], %zu rounds\n", string_at(times, "name"), string_at(times, "device"),
        number_at(times, "rounds"));
    if (json_array_size(json_object_get(times, "times")))
        say(stream, "  %-18s %12s %12s %9s %8s\n", "microseconds", "before", "after", "change",
            "noise");
    json_array_foreach (json_object_get(times, "times"), i, item)
        print_time(stream, item);
    json_array_foreach (json_object_get(times, "statistics"), i, item) {
        if (verbose || !json_equal(json_object_get(item, "before"), json_object_get(item, "after")))
            say(stream, "  %s, %s: %s: %g -> %g\n", string_at(item, "executable"),
                string_at(item, "way"), string_at(item, "name"), real_at(item, "before"),
                real_at(item, "after"));
    }
    json_array_foreach (json_object_get(times, "caveats"), i, item)
        say(stream, "  note: %s\n", json_string_value(item));
    if (json_object_get(times, "problem"))
        say(stream, "  cannot measure: %s\n", string_at(times, "problem"));
    fflush(stream);
}

struct text times_page(const json_t *document)
{
    return page_of((const char *)template_bytes, document);
}
