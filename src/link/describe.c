/* Fills in <spvlink/describe.h>: names and sizes before the passes, fates after them. */
#include "link/link.h"

#include "ir/notes.h"
#include "ir/types.h"

static uint32_t span_of(const struct sl_interface *interface)
{
    uint32_t span = 0;
    sl_for_each (const struct sl_slot *slot, interface->slots)
        if (!sl_variable_of(interface, slot)->gone)
            span = SL_MAX(span, slot->index / 4U + 1);
    return span;
}

static spvlink_sizes measure(const struct sl_stage *stage, size_t words)
{
    spvlink_sizes sizes = {.bytes = words * sizeof(uint32_t),
                           .instructions = sl_count_instructions(stage->m),
                           .input_span = span_of(stage->sides[SL_INPUTS]),
                           .output_span = span_of(stage->sides[SL_OUTPUTS])};
    sizes.input_locations = sl_count_locations(stage->sides[SL_INPUTS], &sizes.input_components);
    sizes.output_locations = sl_count_locations(stage->sides[SL_OUTPUTS], &sizes.output_components);
    return sizes;
}

static spvlink_variable common_fields(const struct sl_module *m, enum sl_side side,
                                      const struct sl_variable *variable, uint32_t type,
                                      uint32_t qualifiers)
{
    return (spvlink_variable){.name = sl_variable_name(&m->context->result, m, variable),
                              .type = sl_type_name(&m->context->result, m, sl_def(m, type)),
                              .is_output = side == SL_OUTPUTS,
                              .patch = qualifiers & SL_PATCH,
                              .per_primitive = qualifiers & SL_PER_PRIMITIVE,
                              .location = SPVLINK_NONE,
                              .source = sl_variable_source(m, variable->id)};
}

/* Variables with slots come first, then built-ins; finish_side keeps to that order. */
static void list_side(struct sl_stage *stage, enum sl_side side, struct sl_stage_result *out)
{
    const struct sl_module *m = stage->m;
    struct sl_arena *arena = &m->context->result;
    const struct sl_interface *interface = stage->history[side].original = stage->sides[side];
    stage->history[side].outcomes =
        sl_array(&m->context->lasting, struct sl_outcome, interface->slots.count);
    for (uint32_t i = 0; i < interface->slots.count; i++)
        stage->history[side].outcomes[i] =
            (struct sl_outcome){SPVLINK_FATE_KEPT, interface->slots.items[i].index, 0};

    sl_for_each (const struct sl_variable *variable, interface->variables)
        if (variable->slot_count)
            sl_push(arena, out->variables,
                    common_fields(m, side, variable, variable->type, variable->qualifiers));
    sl_for_each (const struct sl_builtin *builtin, interface->builtins) {
        const struct sl_variable *variable = &interface->variables.items[builtin->variable];
        spvlink_variable listed =
            common_fields(m, side, variable, builtin->type, builtin->qualifiers);
        listed.builtin = sl_builtin_name(arena, builtin->builtin);
        if (builtin->member != SL_WHOLE)
            listed.name = sl_name(arena, m, variable->type, builtin->member);
        sl_push(arena, out->variables, listed);
    }
}

/* Those whose ids are at least `first_id`. */
static void list_bindings(const struct sl_module *m, struct sl_stage_result *out, uint32_t first_id)
{
    struct sl_arena *arena = &m->context->result;
    sl_for_each_value (const struct sl_inst *inst, m->globals) {
        if (!sl_is_variable(inst) || inst->id < first_id ||
            (inst->args[SL_STORAGE] != SpvStorageClassPushConstant &&
             !sl_has_decoration(m, inst->id, SpvDecorationBinding)))
            continue;
        const struct sl_variable named = {.id = inst->id, .type = sl_pointee(m, inst)->id};
        const uint32_t binding = sl_decoration(m, inst->id, SL_WHOLE, SpvDecorationBinding);
        const uint32_t set = sl_decoration(m, inst->id, SL_WHOLE, SpvDecorationDescriptorSet);
        sl_push(arena, out->bindings,
                (spvlink_binding){.name = sl_variable_name(arena, m, &named),
                                  .set = set == SL_NONE && binding != SL_NONE ? 0 : set,
                                  .binding = binding});
        sl_push(arena, out->binding_ids, inst->id);
    }
}

static void find_used_bindings(const struct sl_module *m, const struct sl_stage_result *out,
                               bool is_linked)
{
    const struct sl_mark mark = sl_mark(&m->context->scratch);
    bool *used = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_inst (inst, m)
        sl_for_each_id (at, inst)
            if (!(inst->flags & SL_DEBUG) && inst->args[at] < m->ids.count)
                used[inst->args[at]] = true;
    for (uint32_t i = 0; i < out->bindings.count; i++) {
        spvlink_binding *binding = &out->bindings.items[i];
        const bool is_used = m->left_alone || used[out->binding_ids.items[i]];
        binding->gained = is_linked && is_used && !binding->used;
        binding->used = is_used;
    }
    sl_rewind(&m->context->scratch, mark);
}

void sl_describe_before(struct sl_link *link, struct sl_stage *stage)
{
    const struct sl_module *m = stage->m;
    struct sl_stage_result *out = &link->result->stages[stage->index];
    out->info =
        (spvlink_stage_info){.kind = m->stage,
                             .entry = sl_format(&link->context->result, "%s", m->entry_name),
                             .left_alone = m->left_alone,
                             .before = &out->before,
                             .after = &out->after};
    out->before = measure(stage, m->input_count);
    list_side(stage, SL_INPUTS, out);
    list_side(stage, SL_OUTPUTS, out);
    list_bindings(m, out, 0);
    find_used_bindings(m, out, false);
    out->first_new_id = m->ids.count;
}

/* An output that went because its consumer has a substitute shares that fate. */
static struct sl_outcome output_outcome(const struct sl_stage *stage, const struct sl_slot *slot)
{
    sl_for_each_value (const struct sl_stage *consumer, stage->facing[SL_OUTPUTS].partners) {
        const uint32_t entry =
            sl_slot_entry(consumer->history[SL_INPUTS].original, slot->index, slot->qualifiers);
        const struct sl_outcome *outcome =
            entry ? &consumer->history[SL_INPUTS].outcomes[entry - 1] : NULL;
        if (outcome &&
            (outcome->fate == SPVLINK_FATE_CONSTANT || outcome->fate == SPVLINK_FATE_DUPLICATE ||
             outcome->fate == SPVLINK_FATE_RECOMPUTED))
            return *outcome;
    }
    return (struct sl_outcome){SPVLINK_FATE_REMOVED, SL_NONE, 0};
}

static spvlink_component describe_slot(const struct sl_stage *stage, enum sl_side side, uint32_t at)
{
    const struct sl_slot *slot = &stage->history[side].original->slots.items[at];
    struct sl_outcome outcome = stage->history[side].outcomes[at];
    if (side == SL_OUTPUTS && outcome.fate == SPVLINK_FATE_REMOVED)
        outcome = output_outcome(stage, slot);
    /* Attributes and fragment outputs may share a slot, so an unmoved one speaks for itself. */
    const struct sl_slot *now =
        stage->sides[side] == stage->history[side].original && outcome.index == slot->index
            ? slot
            : sl_find_slot(stage->sides[side], outcome.index, slot->qualifiers);
    if (outcome.fate == SPVLINK_FATE_KEPT && outcome.index != slot->index)
        outcome.fate = SPVLINK_FATE_MOVED;
    return (spvlink_component){
        .location = slot->index / 4U,
        .component = slot->index % 4U,
        .live = now ? sl_slot_is_live(stage->sides[side], now)
                    : outcome.fate == SPVLINK_FATE_RECOMPUTED,
        .fate = outcome.fate,
        .new_location = outcome.index == SL_NONE ? SPVLINK_NONE : outcome.index / 4,
        .new_component = outcome.index == SL_NONE ? SPVLINK_NONE : outcome.index % 4,
        .constant = outcome.constant};
}

static spvlink_fate overall_fate(const spvlink_component *components, uint32_t count)
{
    uint32_t counts[SPVLINK_FATE_RECOMPUTED + 1] = {0};
    bool changes_location = false;
    for (uint32_t i = 0; i < count; i++) {
        counts[components[i].fate]++;
        changes_location |= components[i].fate == SPVLINK_FATE_MOVED &&
                            components[i].new_location != components[i].location;
    }
    const uint32_t present = counts[SPVLINK_FATE_KEPT] + counts[SPVLINK_FATE_MOVED];
    if (!present)
        return counts[SPVLINK_FATE_RECOMPUTED]  ? SPVLINK_FATE_RECOMPUTED
               : counts[SPVLINK_FATE_DUPLICATE] ? SPVLINK_FATE_DUPLICATE
               : counts[SPVLINK_FATE_CONSTANT]  ? SPVLINK_FATE_CONSTANT
                                                : SPVLINK_FATE_REMOVED;
    if (changes_location || (present == count && counts[SPVLINK_FATE_MOVED]))
        return SPVLINK_FATE_MOVED;
    return present == count ? SPVLINK_FATE_KEPT : SPVLINK_FATE_NARROWED;
}

static void finish_variable(const struct sl_stage *stage, enum sl_side side,
                            const struct sl_variable *variable, spvlink_variable *listed)
{
    spvlink_component *components =
        sl_array(&stage->m->context->result, spvlink_component, variable->slot_count);
    for (uint32_t i = 0; i < variable->slot_count; i++) {
        components[i] = describe_slot(stage, side, variable->first_slot + i);
        listed->live |= components[i].live;
        listed->location = SL_MIN(listed->location, components[i].location);
    }
    listed->components = components;
    listed->component_count = variable->slot_count;
    listed->fate = overall_fate(components, variable->slot_count);
}

static bool is_declared(const struct sl_module *m, const struct sl_variable *variable,
                        const struct sl_builtin *builtin)
{
    if (variable->gone || builtin->member == SL_WHOLE)
        return !variable->gone;
    const struct sl_inst *block = sl_pointee(m, sl_def(m, variable->id));
    if (variable->arrayed)
        block = sl_part_type(m, block, 0);
    for (uint32_t member = 0; member < block->count; member++)
        if (sl_decoration(m, block->id, member, SpvDecorationBuiltIn) == builtin->builtin)
            return true;
    return false;
}

static void finish_builtin(const struct sl_stage *stage, enum sl_side side, uint32_t which,
                           spvlink_variable *listed)
{
    const struct sl_interface *now = stage->sides[side];
    listed->fate = SPVLINK_FATE_REMOVED;
    sl_for_each (const struct sl_builtin *builtin, now->builtins) {
        if (builtin->builtin == which &&
            is_declared(stage->m, &now->variables.items[builtin->variable], builtin)) {
            listed->fate = SPVLINK_FATE_KEPT;
            listed->live |= sl_any(sl_builtin_lanes(now, builtin));
        }
    }
}

static spvlink_variable *finish_side(struct sl_stage *stage, enum sl_side side,
                                     spvlink_variable *listed)
{
    const struct sl_interface *original = stage->history[side].original;
    sl_for_each (struct sl_variable *variable, original->variables)
        if (variable->slot_count)
            finish_variable(stage, side, variable, listed++);
    sl_for_each (const struct sl_builtin *builtin, original->builtins)
        finish_builtin(stage, side, builtin->builtin, listed++);
    return listed;
}

void sl_describe_after(struct sl_link *link, struct sl_stage *stage)
{
    struct sl_stage_result *out = &link->result->stages[stage->index];
    out->after = measure(stage, out->words ? out->word_count : stage->m->input_count);
    sl_record_moves(stage, SL_INPUTS, NULL);
    sl_record_moves(stage, SL_OUTPUTS, NULL);
    sl_for_each_value (struct sl_stage *partner, stage->facing[SL_OUTPUTS].partners)
        sl_record_moves(partner, SL_INPUTS, NULL);
    (void)finish_side(stage, SL_OUTPUTS, finish_side(stage, SL_INPUTS, out->variables.items));
    list_bindings(stage->m, out, out->first_new_id);
    find_used_bindings(stage->m, out, true);
}
