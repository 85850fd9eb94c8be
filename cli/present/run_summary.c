#include "run_summary.h"

#include <stdlib.h>
#include <string.h>

enum { INSTRUCTIONS, BYTES, COMPONENTS, LOCATIONS, MEASURE_COUNT };
enum { WORST_SHOWN = 5, REPORT_SIZE_LIMIT = 64 << 20 };

static const struct {
    const char *label, *list, *key;
} measures[MEASURE_COUNT] = {
    [INSTRUCTIONS] = {"instructions", "stages", "instructions"},
    [BYTES] = {"bytes", "stages", "bytes"},
    [COMPONENTS] = {"varying components", "boundaries", "components"},
    [LOCATIONS] = {"varying locations", "boundaries", "locations"},
};

struct amount {
    long long before, after;
};

struct waste {
    char name[32];
    bool changed;
    struct amount amounts[MEASURE_COUNT];
};

static void note_report(void *names, const char *name)
{
    const char *extension = strrchr(name, '.');

    if (extension && strcmp(extension, ".json") == 0)
        json_object_set_new(names, name, json_null());
}

json_t *run_list_reports(const char *folder)
{
    json_t *names = checked(json_object());

    os_list_folder(folder, note_report, names);
    return names;
}

static long long sum_up(const json_t *list, const char *when, const char *key)
{
    long long sum = 0;

    for (size_t i = 0; i < json_array_size(list); i++)
        sum += json_integer_value(
            json_object_get(json_object_get(json_array_get(list, i), when), key));
    return sum;
}

static bool read_waste(const char *path, struct waste *waste)
{
    void *text = NULL;
    size_t size = 0;
    json_t *report = os_read_file(path, REPORT_SIZE_LIMIT, &text, &size) == 0
                         ? json_loadb(text, size, 0, NULL)
                         : NULL;
    const char *name = json_string_value(json_object_get(report, "name"));
    bool is_report = name != NULL;

    snprintf(waste->name, sizeof waste->name, "%s", is_report ? name : "");
    waste->changed = json_is_true(json_object_get(report, "changed"));
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        const json_t *list = json_object_get(report, measures[i].list);

        waste->amounts[i] = (struct amount){sum_up(list, "before", measures[i].key),
                                            sum_up(list, "after", measures[i].key)};
    }
    json_decref(report);
    free(text);
    return is_report;
}

static long long wasted(const struct waste *waste, size_t measure)
{
    return waste->amounts[measure].before - waste->amounts[measure].after;
}

static int worst_first(const void *left, const void *right)
{
    const struct waste *a = left, *b = right;
    long long difference = wasted(b, INSTRUCTIONS) - wasted(a, INSTRUCTIONS);

    return difference ? (difference > 0) - (difference < 0) : strcmp(a->name, b->name);
}

static void print_totals(const char *program, const struct waste *wastes, size_t count)
{
    struct waste total = {0};
    size_t changed = 0;

    for (size_t i = 0; i < count; i++) {
        changed += wastes[i].changed;
        for (size_t j = 0; j < MEASURE_COUNT; j++) {
            total.amounts[j].before += wastes[i].amounts[j].before;
            total.amounts[j].after += wastes[i].amounts[j].after;
        }
    }
    say(stderr, "spvlink: %s: %zu pipeline%s linked, %zu changed\n", program, count, plural(count),
        changed);
    say(stderr, "  %-18s %10s %10s %10s\n", "", "before", "after", "wasted");
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        struct amount amount = total.amounts[i];
        double share = amount.before ? (double)wasted(&total, i) / (double)amount.before : 0;

        say(stderr, "  %-18s %10lld %10lld %10lld %5.1f%%\n", measures[i].label, amount.before,
            amount.after, wasted(&total, i), 100 * share);
    }
}

static void print_worst(struct waste *wastes, size_t count)
{
    size_t shown = 0;

    qsort(wastes, count, sizeof *wastes, worst_first);
    for (size_t i = 0; i < count && shown < WORST_SHOWN && wasted(&wastes[i], INSTRUCTIONS) > 0;
         i++) {
        const struct amount *amounts = wastes[i].amounts;

        if (i && strcmp(wastes[i].name, wastes[i - 1].name) == 0)
            continue;
        say(stderr, "%s    %s  %lld -> %lld instructions, %lld -> %lld components\n",
            shown++ ? "" : "  most waste:\n", wastes[i].name, amounts[INSTRUCTIONS].before,
            amounts[INSTRUCTIONS].after, amounts[COMPONENTS].before, amounts[COMPONENTS].after);
    }
}

void run_print_summary(const char *program, const char *folder, const json_t *earlier,
                       struct messages *messages)
{
    json_t *names = run_list_reports(folder), *unused;
    struct waste *wastes = allocate(json_object_size(names) + 1, sizeof *wastes);
    size_t count = 0;
    const char *name;

    json_object_foreach (names, name, unused) {
        if (json_object_get(earlier, name))
            continue;

        char *path = format("%s/%s", folder, name);
        if (read_waste(path, &wastes[count]))
            count++;
        else
            messages_add(messages, SEVERITY_WARNING, path, "not one of the layer's reports");
        free(path);
    }
    if (count)
        print_totals(program, wastes, count);
    else
        say(stderr, "spvlink: %s: no pipeline was linked; --log shows whether the layer saw any\n",
            program);
    if (count > 1)
        print_worst(wastes, count);
    free(wastes);
    json_decref(names);
}
