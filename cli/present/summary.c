#include "present.h"

#include "cli/files/outputs.h"

size_t number_at(const json_t *object, const char *key)
{
    double number = json_number_value(json_object_get(object, key)); /* 7.0 is as good as 7 */
    return number > 0 && number < (double)SIZE_MAX ? (size_t)number : 0;
}

const char *string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

const char *variable_label(const json_t *variable)
{
    return *string_at(variable, "name") ? string_at(variable, "name") : string_at(variable, "type");
}

FILE *summary_stream(const struct arguments *arguments)
{
    bool is_taken = is_standard_output(arguments->report) || is_standard_output(arguments->html) ||
                    is_standard_output(arguments->depfile) ||
                    is_standard_output(arguments->output) || is_standard_output(arguments->sarif);
    return is_taken ? stderr : stdout;
}

void print_change(FILE *stream, size_t before, size_t after, const char *unit)
{
    say(stream, "%zu -> %zu %s", before, after, unit);
    if (before && after != before)
        say(stream, " (%+.1f%%)", 100.0 * ((double)after - (double)before) / (double)before);
}

static void print_measure(FILE *stream, const json_t *owner, const char *key)
{
    print_change(stream, number_at(json_object_get(owner, "before"), key),
                 number_at(json_object_get(owner, "after"), key), key);
}

void print_summary(FILE *stream, const json_t *report)
{
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(report, "boundaries"), i, item) {
        say(stream, "%s -> %s: ", string_at(item, "producer"), string_at(item, "consumer"));
        print_measure(stream, item, "locations");
        say(stream, ", ");
        print_measure(stream, item, "components");
        say(stream, "\n");
    }
    json_array_foreach (json_object_get(report, "stages"), i, item) {
        say(stream, "%s %s: ", string_at(item, "stage"), string_at(item, "file"));
        print_measure(stream, item, "bytes");
        say(stream, "%s%s\n", json_object_get(item, "left_alone") ? ", left alone" : "",
            json_object_get(item, "empty") ? ", empty: the pipeline can do without it" : "");
    }
}
