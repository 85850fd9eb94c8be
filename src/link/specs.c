/* Decides which specialization constants are fixed, and at what. A constant of a
 * shared stage is fixed only if every pipeline gives it the same bits. */
#include "link/link.h"

#include "eliminate/eliminate.h"
#include "ir/notes.h"
#include "stage/spec_values.h"

enum agreement { UNASKED, AGREED, OPEN };

struct constant {
    struct sl_inst *inst;
    uint32_t id;        /* SL_NONE without a SpecId */
    bool stays_special; /* only its default changes */
    enum agreement agreement;
    uint64_t bits;
};

struct stage_specs {
    SL_VECTOR(struct constant) constants;
    spvlink_stage_options options;
};

static void find_constants(const struct sl_link *link, uint32_t index, struct stage_specs *specs)
{
    const struct sl_module *m = link->stages[index].m;
    specs->options = sl_checked_stage_options(link->context, &link->request->stages[index]);
    if (specs->options.spec_count && !specs->options.specs)
        sl_fail_link(link, SPVLINK_ERROR_ARGUMENT, "%s: a count without its array", m->name);
    sl_for_each_value (struct sl_inst *inst, m->globals) {
        if (inst->op < SpvOpSpecConstantTrue || inst->op > SpvOpSpecConstant ||
            !sl_is_scalar(sl_type_of(m, inst)))
            continue;
        sl_push(&link->context->scratch, specs->constants,
                (struct constant){.inst = inst,
                                  .id = sl_decoration(m, inst->id, SL_WHOLE, SpvDecorationSpecId)});
    }
}

static void vote(const struct sl_link *link, const struct sl_module *m,
                 const spvlink_options *options, const struct stage_specs *specs,
                 struct constant *constant)
{
    const struct sl_inst *type = sl_type_of(m, constant->inst);
    const spvlink_spec *spec =
        sl_find_spec(specs->options.specs, specs->options.spec_count, m->stage, constant->id);
    if (!spec)
        spec = sl_find_spec(options->specs, options->spec_count, m->stage, constant->id);
    if (!sl_has_decoration(m, constant->inst->id, SpvDecorationSpecId))
        spec = NULL;
    uint64_t bits = sl_default_bits(m, constant->inst);

    if (spec && !sl_convert_spec(type, spec, &bits))
        sl_fail_link(link, SPVLINK_ERROR_OPTION,
                     "%s: specialization constant %u is of type %s, which cannot hold that value",
                     m->name, constant->id, sl_type_name(&link->context->scratch, m, type));
    if (spec && spec->kind != SPVLINK_VALUE_BITS && m->left_alone)
        sl_fail_link(link, SPVLINK_ERROR_OPTION,
                     "%s: specialization constant %u cannot be fixed: %s", m->name, constant->id,
                     m->left_alone);
    const bool is_given = spec || (options->flags & SPVLINK_FIX_SPEC_DEFAULTS);
    const bool agrees =
        constant->agreement == UNASKED || (constant->agreement == AGREED && constant->bits == bits);
    constant->agreement = is_given && agrees ? AGREED : OPEN;
    constant->bits = bits;
    constant->stays_special |= (options->flags & SPVLINK_SET_SPEC_DEFAULTS) &&
                               !(options->flags & SPVLINK_FIX_SPEC_DEFAULTS);
}

static bool has_id(const struct stage_specs *specs, uint32_t id)
{
    for (uint32_t i = 0; i < specs->constants.count; i++)
        if (specs->constants.items[i].id == id)
            return true;
    return false;
}

static void check_ids(const struct sl_link *link, const struct sl_pipeline *pipeline,
                      const struct stage_specs *specs)
{
    for (size_t i = 0; i < pipeline->options.spec_count; i++) {
        const spvlink_spec *spec = &pipeline->options.specs[i];
        bool is_found = spec->kind == SPVLINK_VALUE_BITS;
        for (uint32_t kind = 1; kind < SL_STAGE_KINDS; kind++)
            if (pipeline->stages[kind] && (!spec->stage || spec->stage == kind))
                is_found |= has_id(&specs[pipeline->stages[kind]->index], spec->id);
        if (!is_found)
            sl_fail_link(link, SPVLINK_ERROR_OPTION, "no %s%sstage has specialization constant %u",
                         spvlink_stage_name(spec->stage), spec->stage ? " " : "", spec->id);
    }
}

static void fix_agreed(const struct sl_link *link, struct sl_stage *stage,
                       const struct stage_specs *specs)
{
    for (size_t i = 0; i < specs->options.spec_count; i++) {
        const spvlink_spec *spec = &specs->options.specs[i];
        if (spec->kind != SPVLINK_VALUE_BITS && !has_id(specs, spec->id))
            sl_fail_link(link, SPVLINK_ERROR_OPTION, "%s has no specialization constant %u",
                         stage->m->name, spec->id);
    }
    SL_VECTOR(struct sl_fixed_constant) fixed = {0};
    sl_for_each (const struct constant *constant, specs->constants) {
        if (constant->agreement == AGREED && constant->stays_special && !stage->m->left_alone)
            sl_set_scalar(stage->m, constant->inst, constant->bits, true);
        else if (constant->agreement == AGREED)
            sl_push(&link->context->scratch, fixed,
                    (struct sl_fixed_constant){constant->inst, constant->bits});
    }
    if (!stage->m->left_alone && sl_specialize(stage->m, fixed.items, fixed.count))
        sl_after_pass(link, stage, "specialize");
}

static bool is_asked_for(const struct sl_link *link)
{
    for (uint32_t i = 0; i < link->pipeline_count; i++) {
        const spvlink_options *options = &link->pipelines[i].options;
        if (options->spec_count || (options->flags & SPVLINK_FIX_SPEC_DEFAULTS))
            return true;
    }
    for (uint32_t i = 0; i < link->stage_count; i++)
        if (link->request->stages[i].options)
            return true;
    return false;
}

void sl_fix_constants(struct sl_link *link)
{
    if (!is_asked_for(link))
        return;
    const struct sl_mark mark = sl_mark(&link->context->scratch);
    struct stage_specs *specs =
        sl_zeroed(&link->context->scratch, struct stage_specs, link->stage_count);
    for (uint32_t i = 0; i < link->stage_count; i++)
        find_constants(link, i, &specs[i]);

    for (uint32_t p = 0; p < link->pipeline_count; p++) {
        const struct sl_pipeline *pipeline = &link->pipelines[p];
        check_ids(link, pipeline, specs);
        for (uint32_t kind = 1; kind < SL_STAGE_KINDS; kind++) {
            const struct sl_stage *stage = pipeline->stages[kind];
            for (uint32_t i = 0; stage && i < specs[stage->index].constants.count; i++)
                vote(link, stage->m, &pipeline->options, &specs[stage->index],
                     &specs[stage->index].constants.items[i]);
        }
    }
    for (uint32_t i = 0; i < link->stage_count; i++)
        fix_agreed(link, &link->stages[i], &specs[i]);
    sl_rewind(&link->context->scratch, mark);
}
