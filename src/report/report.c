/* Turns what <spvlink/describe.h> returns into the JSON report. */
#include "report.h"

#include "linked.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each member of an object is written as one statement; jansson accepts NULL on either side. */
#define put json_object_set_new

/* The length of the well-formed UTF-8 sequence at `text`, or 0. */
static size_t sequence_length(const char *text)
{
    for (size_t length = 1; length <= 4 && text[length - 1]; length++) {
        json_t *accepted = json_stringn(text, length);
        if (accepted) {
            json_decref(accepted);
            return length;
        }
    }
    return 0;
}

json_t *report_string(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    char *mended = string || !text ? NULL : malloc(strlen(text) * 3 + 1);
    if (!mended)
        return string;
    size_t size = 0;
    while (*text) {
        size_t length = sequence_length(text);
        memcpy(mended + size, length ? text : "\xef\xbf\xbd", length ? length : 3);
        size += length ? length : 3;
        text += length ? length : 1;
    }
    string = json_stringn(mended, size);
    free(mended);
    return string;
}

static json_t *fate_name(spvlink_fate fate)
{
    static const char *const names[] = {"kept",      "narrowed", "removed",   "constant",
                                        "duplicate", "moved",    "recomputed"};
    return json_string(names[fate]);
}

static json_t *component_letter(uint32_t component)
{
    return json_stringn(&"xyzw"[component & 3], 1);
}

static void put_source(json_t *object, spvlink_source source)
{
    if (source.file) {
        put(object, "source",
            json_pack("{so sI}", "file", report_string(source.file), "line",
                      (json_int_t)source.line));
    }
}

static json_t *describe_component(const spvlink_component *component)
{
    json_t *object = json_object();
    put(object, "location", json_integer(component->location));
    put(object, "component", component_letter(component->component));
    put(object, "live", json_boolean(component->live));
    put(object, "fate", fate_name(component->fate));
    if (component->fate == SPVLINK_FATE_CONSTANT) {
        put(object, "bits", json_sprintf("0x%08" PRIx32, component->constant));
    } else if (component->fate != SPVLINK_FATE_KEPT && component->new_location != SPVLINK_NONE) {
        put(object, "to",
            json_pack("{sI so}", "location", (json_int_t)component->new_location, "component",
                      component_letter(component->new_component)));
    }
    return object;
}

static json_t *name_variable(const spvlink_variable *variable)
{
    json_t *object = json_object();
    put(object, "name", report_string(variable->name));
    put(object, "type", report_string(variable->type));
    if (variable->builtin)
        put(object, "builtin", report_string(variable->builtin));
    else
        put(object, "location", json_integer(variable->location));
    return object;
}

static json_t *describe_variable(const spvlink_variable *variable)
{
    json_t *object = name_variable(variable);
    if (variable->patch || variable->per_primitive)
        put(object, "rate", json_string(variable->patch ? "patch" : "primitive"));
    put(object, "live", json_boolean(variable->live));
    put(object, "fate", fate_name(variable->fate));
    put_source(object, variable->source);
    json_t *components = json_array();
    for (size_t i = 0; i < variable->component_count; i++)
        json_array_append_new(components, describe_component(&variable->components[i]));
    put(object, "components", components);
    return object;
}

struct slot {
    uint32_t location;
    unsigned declared, live;
};

static int by_location(const void *left, const void *right)
{
    const struct slot *a = left, *b = right;
    return (a->location > b->location) - (a->location < b->location);
}

/* The input components of a stage, sorted by location. */
static struct slot *input_slots(const spvlink_result *result, size_t stage, size_t *count)
{
    const spvlink_variable *variable;
    size_t room = 1;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++)
        room += variable->component_count;
    struct slot *slots = malloc(room * sizeof *slots);
    *count = 0;
    if (!slots)
        return NULL;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++) {
        if (variable->is_output || variable->builtin)
            continue;
        for (size_t j = 0; j < variable->component_count; j++) {
            const spvlink_component *component = &variable->components[j];
            unsigned bit = 1U << (component->component & 3);
            slots[(*count)++] = (struct slot){component->location, bit, component->live ? bit : 0};
        }
    }
    qsort(slots, *count, sizeof *slots, by_location);
    return slots;
}

static bool put_input_locations(json_t *object, const spvlink_result *result, size_t stage)
{
    size_t count;
    struct slot *slots = input_slots(result, stage, &count);
    if (!slots)
        return false;
    json_t *locations = json_array(), *live = json_object(), *declared = json_object();
    for (size_t i = 0; i < count;) {
        struct slot whole = {.location = slots[i].location};
        for (; i < count && slots[i].location == whole.location; i++) {
            whole.declared |= slots[i].declared;
            whole.live |= slots[i].live;
        }
        char key[16], letters[5];
        snprintf(key, sizeof key, "%" PRIu32, whole.location);
        put(declared, key, json_string(report_letters(whole.declared, "xyzw", letters)));
        if (whole.live) {
            put(live, key, json_string(report_letters(whole.live, "xyzw", letters)));
            json_array_append_new(locations, json_integer(whole.location));
        }
    }
    free(slots);
    put(object, "live_locations", locations);
    put(object, "live_components", live);
    put(object, "declared_components", declared);
    return true;
}

static void put_variables(json_t *object, const spvlink_result *result, size_t stage)
{
    bool has_attributes = spvlink_result_stage(result, stage)->kind == SPVLINK_STAGE_VERTEX;
    json_t *builtins = json_array(), *inputs = json_array(), *outputs = json_array();
    json_t *unused = json_array(), *dead_kept = json_array();
    const spvlink_variable *variable;
    for (size_t i = 0; (variable = spvlink_result_variable(result, stage, i)); i++) {
        json_array_append_new(variable->is_output ? outputs : inputs, describe_variable(variable));
        if (variable->builtin) {
            if (variable->live && !variable->is_output)
                json_array_append_new(builtins, report_string(variable->builtin));
        } else if (!variable->live) {
            if (variable->is_output && variable->fate == SPVLINK_FATE_KEPT)
                json_array_append_new(dead_kept, name_variable(variable));
            else if (!variable->is_output && has_attributes)
                json_array_append_new(unused, name_variable(variable));
        }
    }
    put(object, "live_builtins", builtins);
    put(object, "inputs", inputs);
    put(object, "outputs", outputs);
    put(object, "dead_outputs_kept", dead_kept);
    put(object, "unused_attributes", unused);
}

/* Those that the stage gained, or else those that it does not use. */
static json_t *list_bindings(const spvlink_result *result, size_t stage, bool gained)
{
    json_t *list = json_array();
    const spvlink_binding *binding;
    for (size_t i = 0; (binding = spvlink_result_binding(result, stage, i)); i++) {
        if (gained ? !binding->gained : binding->used)
            continue;
        json_t *object = json_pack("{so}", "name", report_string(binding->name));
        if (binding->binding == SPVLINK_NONE) {
            put(object, "push_constant", json_true());
        } else {
            put(object, "set", json_integer(binding->set));
            put(object, "binding", json_integer(binding->binding));
        }
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *describe_sizes(const spvlink_sizes *sizes)
{
    json_t *object = json_object();
    put(object, "bytes", json_integer((json_int_t)sizes->bytes));
    put(object, "instructions", json_integer(sizes->instructions));
    put(object, "input_locations", json_integer(sizes->input_locations));
    put(object, "input_components", json_integer(sizes->input_components));
    put(object, "output_locations", json_integer(sizes->output_locations));
    put(object, "output_components", json_integer(sizes->output_components));
    return object;
}

static json_t *stage_name(const spvlink_result *result, size_t stage)
{
    return json_string(spvlink_stage_name(spvlink_result_stage(result, stage)->kind));
}

static bool put_hashes(json_t *object, const spvlink_result *result, size_t stage)
{
    uint64_t hashes[2];
    if (!report_interface_hashes(result, stage, hashes))
        return false;
    put(object, "input_hash", json_sprintf("%016" PRIx64, hashes[0]));
    put(object, "output_hash", json_sprintf("%016" PRIx64, hashes[1]));
    return true;
}

static json_t *describe_stage(const spvlink_result *result, const spvlink_stage *given,
                              size_t stage)
{
    const spvlink_stage_info *info = spvlink_result_stage(result, stage);
    json_t *object = json_object();
    put(object, "stage", stage_name(result, stage));
    put(object, "entry", report_string(info->entry));
    if (given->options && given->options->name)
        put(object, "file", report_string(given->options->name));
    if (info->left_alone)
        put(object, "left_alone", report_string(info->left_alone));
    put(object, "before", describe_sizes(info->before));
    put(object, "after", describe_sizes(info->after));
    if (report_is_empty(result, stage))
        put(object, "empty", json_true());
    if (!put_hashes(object, result, stage) || !put_input_locations(object, result, stage)) {
        json_decref(object);
        return NULL;
    }
    put_variables(object, result, stage);
    put(object, "unused_bindings", list_bindings(result, stage, false));
    put(object, "gained_bindings", list_bindings(result, stage, true));
    return object;
}

static json_t *boundary_size(const spvlink_sizes *producer)
{
    return json_pack("{sI sI so*}", "locations", (json_int_t)producer->output_locations,
                     "components", (json_int_t)producer->output_components, "highest_location",
                     producer->output_span ? json_integer(producer->output_span - 1) : NULL);
}

static json_t *describe_boundary(const spvlink_stage_info *producer, const char *consumer)
{
    return json_pack("{ss ss so so}", "producer", spvlink_stage_name(producer->kind), "consumer",
                     consumer, "before", boundary_size(producer->before), "after",
                     boundary_size(producer->after));
}

static size_t stage_at(const spvlink_pipeline *pipeline, size_t position)
{
    return pipeline->stages ? pipeline->stages[position] : position;
}

static bool has_stage(const spvlink_pipeline *pipeline, size_t stage)
{
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        if (stage_at(pipeline, i) == stage)
            return true;
    }
    return false;
}

/* Whether a diagnostic of a linked set is about this pipeline. */
static bool concerns(const spvlink_pipeline *pipeline, const spvlink_diagnostic *diagnostic)
{
    return has_stage(pipeline, diagnostic->stage) &&
           (diagnostic->producer == SPVLINK_NONE || has_stage(pipeline, diagnostic->producer));
}

static json_t *warnings(const spvlink_result *result, const spvlink_pipeline *pipeline)
{
    static const char *const kinds[] = {"mismatch", "bent_match", "unwritten", "left_alone"};
    json_t *list = json_array();
    const spvlink_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = spvlink_result_diagnostic(result, i)); i++) {
        if (!concerns(pipeline, diagnostic))
            continue;
        json_t *object = json_pack("{ss so so}", "kind", kinds[diagnostic->kind], "stage",
                                   stage_name(result, diagnostic->stage), "message",
                                   report_string(diagnostic->message));
        if (diagnostic->location != SPVLINK_NONE)
            put(object, "location", json_integer(diagnostic->location));
        put_source(object, diagnostic->source);
        json_array_append_new(list, object);
    }
    return list;
}

json_t *report_pipeline(const spvlink_result *result, const spvlink_stage *stages,
                        const spvlink_pipeline *pipeline)
{
    uint32_t flags = pipeline->options ? pipeline->options->flags : 0;
    json_t *described = json_array(), *boundaries = json_array();
    const spvlink_stage_info *previous = NULL;

    for (spvlink_stage_kind kind = SPVLINK_STAGE_VERTEX; kind <= SPVLINK_STAGE_CALLABLE; kind++) {
        for (size_t i = 0; i < pipeline->stage_count; i++) {
            size_t stage = stage_at(pipeline, i);
            const spvlink_stage_info *info = spvlink_result_stage(result, stage);
            if (!info || info->kind != kind)
                continue;
            json_array_append_new(described, describe_stage(result, &stages[stage], stage));
            if (previous)
                json_array_append_new(boundaries,
                                      describe_boundary(previous, spvlink_stage_name(kind)));
            previous = info;
        }
    }
    if (previous && flags & SPVLINK_NO_FRAGMENT)
        json_array_append_new(boundaries, describe_boundary(previous, "rasterizer"));

    json_t *report =
        json_pack("{si sb so so so}", "format", REPORT_FORMAT, "optimized",
                  (flags & (SPVLINK_OPTIMIZE | SPVLINK_OPTIMIZE_SIZE)) != 0, "stages", described,
                  "boundaries", boundaries, "warnings", warnings(result, pipeline));
    if (report && json_array_size(described) != pipeline->stage_count) {
        json_decref(report);
        return NULL;
    }
    return report;
}
