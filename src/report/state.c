/* Pipeline state, spelt as a manifest spells it. */
#include "report.h"

#include <inttypes.h>

const char *report_letters(unsigned mask, const char *letters, char out[5])
{
    size_t length = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (mask >> i & 1)
            out[length++] = letters[i];
    }
    out[length] = 0;
    return out;
}

const char *report_topology_name(spvlink_topology topology)
{
    static const char *const names[] = {NULL, "points", "lines", "triangles"};
    return topology <= SPVLINK_TOPOLOGY_TRIANGLES ? names[topology] : NULL;
}

/* JSON has no number for an infinity or a NaN. */
static json_t *real_value(double real)
{
    json_t *number = json_real(real);
    return number ? number : json_sprintf("%f", real);
}

static json_t *spec_value(const spvlink_spec *spec)
{
    switch (spec->kind) {
    case SPVLINK_VALUE_BOOL:
        return json_boolean(spec->as.bits);
    case SPVLINK_VALUE_SIGNED:
        return json_integer(spec->as.integer);
    case SPVLINK_VALUE_UNSIGNED:
        return spec->as.bits <= INT64_MAX ? json_integer(spec->as.integer)
                                          : json_sprintf("%" PRIu64, spec->as.bits);
    case SPVLINK_VALUE_FLOAT:
        return real_value(spec->as.real);
    default:
        return json_sprintf("bits:0x%" PRIx64, spec->as.bits);
    }
}

static json_t *specs(const spvlink_options *options)
{
    json_t *values = options->spec_count ? json_object() : NULL;
    for (size_t i = 0; i < options->spec_count; i++) {
        const spvlink_spec *spec = &options->specs[i];
        char key[32];
        snprintf(key, sizeof key, "%s%s%" PRIu32, spvlink_stage_name(spec->stage),
                 spec->stage ? ":" : "", spec->id);
        json_object_set_new(values, key, spec_value(spec));
    }
    return values;
}

static json_t *keeps(const spvlink_options *options)
{
    json_t *outputs = options->keep_count ? json_array() : NULL;
    for (size_t i = 0; i < options->keep_count; i++) {
        const spvlink_keep *keep = &options->keeps[i];
        json_array_append_new(
            outputs, json_sprintf("%s:%" PRIu32, spvlink_stage_name(keep->stage), keep->location));
    }
    return outputs;
}

static json_t *color_targets(const spvlink_options *options)
{
    if (!(options->flags & SPVLINK_KNOWN_TARGETS))
        return NULL;
    json_t *targets = json_array();
    for (size_t i = 0; i < options->color_target_count; i++) {
        const spvlink_color_target *target = &options->color_targets[i];
        char channels[5];
        report_letters(target->write_mask, "rgba", channels);
        json_array_append_new(targets, json_sprintf("%s%s", *channels ? channels : "none",
                                                    target->blends ? "+blend" : ""));
    }
    return targets;
}

static json_t *true_if_set(const spvlink_options *options, uint32_t flag)
{
    return options->flags & flag ? json_true() : NULL;
}

json_t *report_state(const spvlink_options *options)
{
    /* clang-format off */
    return json_pack("{so* ss* so* so* so* so* so*}",
                     "no_fragment", true_if_set(options, SPVLINK_NO_FRAGMENT),
                     "topology", report_topology_name(options->topology),
                     "spec", specs(options),
                     "fix_spec_defaults", true_if_set(options, SPVLINK_FIX_SPEC_DEFAULTS),
                     "keep", keeps(options),
                     "color_targets", color_targets(options),
                     "alpha_to_coverage", true_if_set(options, SPVLINK_ALPHA_TO_COVERAGE));
    /* clang-format on */
}
