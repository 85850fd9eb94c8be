/* Compares what a consumer declares with what its producer does. */
#include "link/link.h"

#include "analyze/uses.h"
#include "ir/types.h"

struct pair {
    struct sl_link *link;
    struct sl_stage *stages[2]; /* by the side that they turn to each other */
};

/* "frag.spv (frag) reads vec2 uv". */
static const char *phrase(const struct pair *pair, enum sl_side side, const char *verb,
                          const struct sl_slot *slot)
{
    struct sl_arena *arena = &pair->link->context->lasting;
    const struct sl_module *m = pair->stages[side]->m;
    const char *who = sl_format(arena, "%s (%s) %s", m->name, spvlink_stage_name(m->stage), verb);
    if (!slot)
        return who;
    const struct sl_variable *variable = sl_variable_of(pair->stages[side]->sides[side], slot);
    const char *name = sl_variable_name(arena, m, variable);
    const char *rate = slot->qualifiers & SL_PATCH           ? "patch "
                       : slot->qualifiers & SL_PER_PRIMITIVE ? "PerPrimitiveEXT "
                                                             : "";
    return sl_format(arena, "%s %s%s%s%s", who, rate,
                     sl_type_name(arena, m, sl_def(m, variable->type)), *name ? " " : "", name);
}

static void report(const struct pair *pair, spvlink_diagnostic_kind kind,
                   const struct sl_slot *input, const char *producer_does)
{
    const struct sl_stage *consumer = pair->stages[SL_INPUTS];
    const uint32_t location = input->index / 4U;
    const uint32_t variable = sl_variable_of(consumer->sides[SL_INPUTS], input)->id;
    const char *message =
        sl_format(&pair->link->context->result, "%s at location %u, but %s",
                  phrase(pair, SL_INPUTS, "reads", input), location, producer_does);
    sl_add_diagnostic(pair->link,
                      (spvlink_diagnostic){.kind = kind,
                                           .message = message,
                                           .stage = consumer->index,
                                           .producer = pair->stages[SL_OUTPUTS]->index,
                                           .location = location,
                                           .source = sl_variable_source(consumer->m, variable)});
}

static void report_mismatch(const struct pair *pair, const struct sl_slot *input)
{
    const struct sl_interface *outputs = pair->stages[SL_OUTPUTS]->sides[SL_OUTPUTS];
    const struct sl_slot *nearest = sl_facing_slot(outputs, input);
    for (uint32_t i = 0; !nearest && i < 8; i++)
        nearest = sl_find_slot(outputs, input->index / 4U * 4 + i % 4,
                               input->qualifiers ^ (i < 4 ? 0U : SL_PATCH));
    report(pair, SPVLINK_DIAGNOSTIC_MISMATCH, input,
           phrase(pair, SL_OUTPUTS, nearest ? "writes" : "declares no output there", nearest));
}

/* A longer output vector counts as alike. */
static bool declared_alike(const struct pair *pair, const struct sl_variable *input,
                           const struct sl_slot *slots, uint32_t count)
{
    const struct sl_module *consumer = pair->stages[SL_INPUTS]->m;
    const struct sl_module *producer = pair->stages[SL_OUTPUTS]->m;
    const struct sl_interface *outputs = pair->stages[SL_OUTPUTS]->sides[SL_OUTPUTS];
    const struct sl_slot *first = sl_facing_slot(outputs, slots);
    const struct sl_variable *output = sl_variable_of(outputs, first);
    for (uint32_t i = 0; i < count; i++) {
        const struct sl_slot *facing = sl_facing_slot(outputs, &slots[i]);
        if (facing != sl_slots_of(outputs, output) + i ||
            ((facing->qualifiers ^ slots[i].qualifiers) & SL_PER_PRIMITIVE) ||
            facing->variable != first->variable)
            return false;
    }
    if (sl_width(sl_lane_type(consumer, sl_def(consumer, input->type))) &&
        sl_width(sl_lane_type(producer, sl_def(producer, output->type))))
        return true;
    return sl_same_shape(consumer, input->type, producer, output->type);
}

static bool match_variable(const struct pair *pair, struct sl_variable *input)
{
    const struct sl_interface *outputs = pair->stages[SL_OUTPUTS]->sides[SL_OUTPUTS];
    const struct sl_slot *slots = sl_slots_of(pair->stages[SL_INPUTS]->sides[SL_INPUTS], input);
    uint32_t count = 0;
    for (; count < input->slot_count; count++) {
        const struct sl_slot *facing = sl_facing_slot(outputs, &slots[count]);
        if (facing && facing->scalar == slots[count].scalar)
            continue;
        /* Default lengths prove nothing. */
        if (count &&
            (input->grows || sl_variable_of(outputs, sl_facing_slot(outputs, slots))->grows))
            break;
        report_mismatch(pair, &slots[count]);
        return false;
    }
    if (declared_alike(pair, input, slots, count))
        return true;

    report(pair, SPVLINK_DIAGNOSTIC_BENT_MATCH, slots,
           sl_format(&pair->link->context->lasting, "%s; both declarations are left as they are",
                     phrase(pair, SL_OUTPUTS, "writes", sl_facing_slot(outputs, slots))));
    sl_freeze(pair->stages[SL_INPUTS], input);
    for (uint32_t i = 0; i < count; i++)
        sl_freeze(pair->stages[SL_OUTPUTS],
                  sl_variable_of(outputs, sl_facing_slot(outputs, &slots[i])));
    return true;
}

bool sl_match(struct sl_link *link, struct sl_stage *producer, struct sl_stage *consumer)
{
    const struct pair pair = {link, {[SL_INPUTS] = consumer, [SL_OUTPUTS] = producer}};
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    bool matches = true;
    sl_for_each (struct sl_variable *variable, inputs->variables)
        if (variable->slot_count)
            matches &= match_variable(&pair, variable);
    return matches;
}

static void report_unwritten(const struct pair *pair, const struct sl_variable *input)
{
    const struct sl_interface *inputs = pair->stages[SL_INPUTS]->sides[SL_INPUTS];
    const struct sl_interface *outputs = pair->stages[SL_OUTPUTS]->sides[SL_OUTPUTS];
    const struct sl_slot *slots = sl_slots_of(inputs, input);
    for (uint32_t i = 0; i < input->slot_count; i++) {
        const struct sl_slot *facing = sl_facing_slot(outputs, &slots[i]);
        if (!facing || !sl_slot_is_live(inputs, &slots[i]) ||
            sl_has(sl_variable_of(outputs, facing)->use.written, facing->leaf))
            continue;
        const char *verb = sl_format(&pair->link->context->lasting, "never writes component %c of",
                                     "xyzw"[facing->index % 4]);
        report(pair, SPVLINK_DIAGNOSTIC_UNWRITTEN, &slots[i],
               phrase(pair, SL_OUTPUTS, verb, facing));
        return;
    }
}

void sl_report_unwritten(struct sl_link *link, struct sl_stage *consumer)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    sl_for_each_value (struct sl_stage *producer, consumer->facing[SL_INPUTS].partners) {
        const struct pair pair = {link, {[SL_INPUTS] = consumer, [SL_OUTPUTS] = producer}};
        sl_ensure_scanned(producer);
        sl_for_each (struct sl_variable *variable, inputs->variables)
            report_unwritten(&pair, variable);
    }
}
