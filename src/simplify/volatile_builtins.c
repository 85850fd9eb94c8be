/* Make the reads of built-ins volatile where Vulkan requires that (VUIDs 04678 and 04679).
 *
 * A ray-tracing invocation may resume in another subgroup, an intersection changes RayTmax, and
 * demotion changes HelperInvocation. A volatile read is always allowed in place of a plain one. The
 * Vulkan memory model forbids the decoration, so there the loads get the operand, in the functions
 * of the entry points that need it. HelperInvocation is left alone unless the stage is optimized.
 */
#include "ir/pointers.h"
#include "simplify/simplify.h"

/* The kinds of stage in which it must be volatile, as bits. */
static uint32_t kinds_that_need(const struct sl_stage *stage, uint32_t builtin)
{
    switch (builtin) {
    case SpvBuiltInSMIDNV:
    case SpvBuiltInWarpIDNV:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return 1U << SPVLINK_STAGE_RAY_GENERATION | 1U << SPVLINK_STAGE_CLOSEST_HIT |
               1U << SPVLINK_STAGE_MISS | 1U << SPVLINK_STAGE_INTERSECTION |
               1U << SPVLINK_STAGE_CALLABLE;
    case SpvBuiltInRayTmaxKHR:
        return 1U << SPVLINK_STAGE_INTERSECTION;
    case SpvBuiltInHelperInvocation:
        return stage->m->version >= SL_VERSION_1_6 &&
                       (stage->flags & (SPVLINK_OPTIMIZE | SPVLINK_SPREAD_VOLATILE))
                   ? 1U << SPVLINK_STAGE_FRAGMENT
                   : 0;
    default:
        return 0;
    }
}

/* The loads of the variable that an entry point can reach, and that are not volatile yet. */
static sl_inst_list find_plain_loads(const struct sl_module *m, const struct sl_entry *entry,
                                     uint32_t variable)
{
    struct sl_arena *scratch = &m->context->scratch;
    bool *is_reached = sl_zeroed(scratch, bool, m->ids.count);
    sl_words functions = {0};
    sl_inst_list loads = {0};
    sl_push(scratch, functions, entry->function);
    for (uint32_t f = 0; f < functions.count; f++) {
        struct sl_inst *inst = sl_def(m, functions.items[f]);
        if (inst->op != SpvOpFunction || is_reached[inst->id])
            continue;
        is_reached[inst->id] = true;
        for (; inst->op != SpvOpFunctionEnd; inst++) {
            if (inst->op == SpvOpFunctionCall)
                sl_push(scratch, functions, inst->args[0]);
            else if (inst->op == SpvOpLoad && sl_base_of(m, inst->args[0])->id == variable &&
                     !(sl_arg(inst, 1) & SpvMemoryAccessVolatileMask))
                sl_push(scratch, loads, inst);
        }
    }
    return loads;
}

static void mark_load(struct sl_module *m, struct sl_inst *load)
{
    if (load->count == 1)
        sl_rewrite(m, load, SpvOpLoad, SL_ARGS(load->args[0], 0));
    else
        sl_rewrite(m, load, SpvOpLoad, load->args, load->count);
    sl_set_operand(m, load, 1, load->args[1] | SpvMemoryAccessVolatileMask);
}

static _Noreturn void refuse_conflict(const struct sl_module *m, uint32_t builtin,
                                      const struct sl_entry *needs, const struct sl_entry *other)
{
    struct sl_arena *scratch = &m->context->scratch;
    sl_refuse(m, SPVLINK_ERROR_MODULE,
              "the built-in %s must be volatile for the entry point \"%s\", but not for \"%s\", "
              "which shares its variable; use the Vulkan memory model, or a variable for each",
              sl_find_enumerant(&sl_builtins, builtin)->name,
              sl_string(scratch, needs->inst, SL_ENTRY_NAME),
              sl_string(scratch, other->inst, SL_ENTRY_NAME));
}

static bool make_volatile(const struct sl_stage *stage, uint32_t variable, uint32_t builtin)
{
    struct sl_module *m = stage->m;
    const uint32_t kinds = kinds_that_need(stage, builtin) & m->kinds;
    if (!kinds || sl_has_decoration(m, variable, SpvDecorationVolatile))
        return false;
    const bool marks_loads = sl_has_capability(m, SpvCapabilityVulkanMemoryModel);
    const struct sl_entry *readers[2] = {NULL, NULL}; /* by whether they need it */
    sl_for_each (const struct sl_entry *entry, m->entries) {
        const bool needs = kinds >> entry->kind & 1;
        const struct sl_mark mark = sl_mark(&m->context->scratch);
        const sl_inst_list loads = find_plain_loads(m, entry, variable);
        if (loads.count || m->entries.count == 1)
            readers[needs] = entry;
        for (uint32_t i = 0; needs && marks_loads && i < loads.count; i++)
            mark_load(m, loads.items[i]);
        sl_rewind(&m->context->scratch, mark);
    }
    if (marks_loads || !readers[true])
        return sl_commit(m);
    if (readers[false] && (stage->flags & SPVLINK_SPREAD_VOLATILE))
        refuse_conflict(m, builtin, readers[true], readers[false]);
    sl_decorate(m, variable, SpvDecorationVolatile, SL_NONE);
    return m->has_volatile = true;
}

bool sl_mark_volatile_builtins(struct sl_view *view)
{
    const struct sl_module *m = view->m;
    const uint32_t plain_kinds = (1U << SPVLINK_STAGE_FRAGMENT) - 1;
    bool changed = false;
    for (uint32_t i = 0; (m->kinds & ~plain_kinds) && i < m->interface.count; i++) {
        const uint32_t variable = m->interface.items[i];
        changed |= make_volatile(view->stage, variable,
                                 sl_decoration(m, variable, SL_WHOLE, SpvDecorationBuiltIn));
    }
    return changed;
}
