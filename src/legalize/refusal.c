/* Says what could not be made legal, in terms of the source's variables. */
#include "legalize/flaws.h"
#include "legalize/legalize.h"
#include "legalize/tags.h"

enum { LONGEST_SEARCH = 64 };

/* The variable that a value was read from, by way of each instruction's first local operand. */
static uint32_t source_variable(const struct sl_module *m, uint32_t id)
{
    const struct sl_inst *inst = sl_def(m, id);
    for (int step = 0; step < LONGEST_SEARCH; step++) {
        if (inst->op == SpvOpVariable || inst->op == SpvOpFunctionParameter ||
            inst->op == SpvOpFunction)
            return inst->id;
        const struct sl_inst *next = inst;
        sl_for_each_id (at, inst) {
            const struct sl_inst *operand = sl_arg_def(m, inst, at);
            if (next == inst && operand->type && !sl_is_fixed(operand))
                next = operand;
        }
        inst = next;
    }
    return id;
}

static const char *name_of(const struct sl_module *m, uint32_t id)
{
    return sl_quoted_name(m, source_variable(m, id));
}

static const char *describe_choice(const struct sl_module *m, const struct sl_inst *chain)
{
    struct sl_arena *arena = &m->context->scratch;
    const struct sl_tags tags = sl_find_tags(sl_start_tag_finder(m), sl_arg(chain, SL_BOOTH_TAG));
    const char *holder = sl_find_note(m, chain->args[0], SL_WHOLE, SL_NAME)
                             ? sl_format(arena, "the resource in %s", name_of(m, chain->args[0]))
                             : "a resource";
    if (tags.second)
        return sl_format(arena,
                         "%s may be %s or %s, by a choice made at run time; use each under its own "
                         "branch, or make them elements of one array",
                         holder, name_of(m, tags.first), name_of(m, tags.second));
    return sl_format(arena,
                     tags.is_unknown ? "%s cannot be traced to a global variable"
                                     : "%s is used but never set",
                     holder);
}

static const char *describe(const struct sl_module *m, const struct sl_cfg *cfg,
                            const struct sl_inst *inst, struct sl_flaw flaw)
{
    struct sl_arena *arena = &m->context->scratch;
    const char *name = name_of(m, flaw.culprit);
    const uint32_t f = cfg->blocks[sl_block_at(cfg, inst)].function;
    if (cfg->functions[f].callers)
        return sl_format(arena, "%s needs the function %s inlined, and that cannot be done", name,
                         sl_quoted_name(m, m->code.items[cfg->functions[f].first].id));
    switch (flaw.kind) {
    case SL_UNKNOWN_TAG:
        return describe_choice(m, inst);
    case SL_VARYING_OFFSET:
        return sl_format(arena,
                         "%s is read with an offset or component that is not constant; it "
                         "comes from %s",
                         name_of(m, inst->args[0]), name);
    case SL_NOT_AN_INPUT:
        return sl_format(arena, "what is interpolated comes from %s, but is not just an input",
                         name);
    case SL_LOCAL_ATOMIC:
        return sl_format(arena, "%s is used atomically, but is neither shared nor in a buffer",
                         name);
    case SL_LOADS_UNSIZED:
        return sl_format(arena, "%s is copied whole, but its length is not known", name);
    case SL_WRONG_POINTER:
        return sl_format(arena, "%s is used as something that its type does not fit", name);
    default:
        return sl_format(arena, "%s holds a resource where Vulkan allows none", name);
    }
}

void sl_refuse_flaws(const struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    const struct sl_cfg *cfg = sl_build_cfg(m);
    const bool *holders = sl_find_holders(m);
    sl_for_each_value (const struct sl_inst *variable, m->globals)
        if (!sl_is_booth(stage, variable) && sl_has_unbindable_type(m, holders, variable))
            sl_refuse(m, SPVLINK_ERROR_MODULE,
                      "cannot be made legal: no descriptor can have the type of %s; declare its "
                      "parts apart",
                      sl_quoted_name(m, variable->id));
    /* Last to first, so that a function that was not inlined is named before its call. */
    for (uint32_t i = m->code.count; i--;) {
        const struct sl_inst *inst = &m->code.items[i];
        const struct sl_flaw flaw = sl_flaw_of(m, stage, holders, inst);
        const bool in_entry = !cfg->functions[cfg->blocks[cfg->block_of[i]].function].callers;
        if (flaw.kind != SL_NO_FLAW && (flaw.kind != SL_INTERLOCK || !in_entry))
            sl_refuse(m, SPVLINK_ERROR_MODULE, "cannot be made legal: %s",
                      describe(m, cfg, inst, flaw));
    }
    sl_rewind(&m->context->scratch, mark);
}
