/* Drop the members of built-in blocks that no stage at a boundary touches.
 *
 * A member that is never written counts as absent already. Blocks must match
 * between stages, so all of them lose the same members, or none does. Captured
 * members stay, and so does a Position that the rasterizer reads.
 */
#include "eliminate/eliminate.h"

enum { MOST_MEMBERS = 16 };

/* Only these are dropped, each as bit 1 << its number. */
static uint32_t bit_of(uint32_t builtin)
{
    return builtin <= SpvBuiltInViewportIndex ? 1U << builtin : 0;
}

static bool is_member(const struct sl_interface *interface, const struct sl_builtin *builtin)
{
    return builtin->member != SL_WHOLE && !interface->variables.items[builtin->variable].gone;
}

static bool has_block(const struct sl_interface *interface)
{
    sl_for_each (const struct sl_builtin *builtin, interface->builtins)
        if (is_member(interface, builtin))
            return true;
    return false;
}

/* The members that this side needs; all of them if it cannot be changed. */
static uint32_t needed_members(struct sl_stage *stage, enum sl_side side)
{
    const struct sl_interface *interface = stage->sides[side];
    if (!has_block(interface))
        return 0;
    if (stage->facing[side].is_open ||
        (stage->demands.absent_consumer && !stage->demands.rasterizes))
        return UINT32_MAX;
    sl_ensure_scanned(stage);
    uint32_t needed = 0;
    sl_for_each (const struct sl_builtin *builtin, interface->builtins) {
        const struct sl_variable *block = &interface->variables.items[builtin->variable];
        const struct sl_inst *type = sl_def(stage->m, block->type);
        if (!is_member(interface, builtin))
            continue;
        if (block->use.escapes || block->use.as_whole || block->use.initialized ||
            type->op != SpvOpTypeStruct || type->count > MOST_MEMBERS || type->depth > 2)
            return UINT32_MAX;
        if (sl_any(sl_slice(block->use.touched, builtin->first_leaf, builtin->leaves)) ||
            (builtin->qualifiers & SL_CAPTURED) ||
            (builtin->builtin == SpvBuiltInPosition &&
             sl_any(sl_builtin_lanes(interface, builtin))))
            needed |= bit_of(builtin->builtin);
    }
    return needed;
}

/* `numbers` is by old member: its new number, or SL_NONE. */
static uint32_t make_struct(struct sl_module *m, const struct sl_inst *old, const uint32_t *numbers,
                            uint32_t count)
{
    uint32_t members[MOST_MEMBERS];
    for (uint32_t i = 0; i < old->count; i++)
        if (numbers[i] != SL_NONE)
            members[numbers[i]] = old->args[i];
    const uint32_t id = sl_add_global(m, SpvOpTypeStruct, 0, sl_new_id(m), members, count)->id;

    SL_VECTOR(struct sl_inst) notes = {0};
    for (const struct sl_inst *note = sl_first_note(m, old->id); note; note = sl_next_note(m, note))
        sl_push(&m->context->scratch, notes, *note);
    while (notes.count--) {
        const struct sl_inst *note = &notes.items[notes.count];
        const uint32_t member = sl_note_member(note);
        if (member == SL_WHOLE || (member < old->count && numbers[member] != SL_NONE))
            sl_copy_note(m, *note, id, member == SL_WHOLE ? SL_WHOLE : numbers[member]);
    }
    return id;
}

static void renumber_chains(struct sl_stage *stage, const struct sl_variable *block,
                            const uint32_t *numbers, uint32_t old_count)
{
    struct sl_module *m = stage->m;
    const sl_use_list uses = sl_ensure_scanned(stage);
    const uint32_t at = block->arrayed ? 2 : 1;
    sl_for_each (const struct sl_use *use, uses) {
        struct sl_inst *chain = use->inst;
        if (!sl_is_chain(chain) || chain->args[0] != block->id)
            continue;
        const uint32_t member = sl_constant_index(m, chain->args[at]);
        if (member < old_count && numbers[member] != member)
            sl_set_operand(m, chain, at, sl_index_constant(m, numbers[member]));
    }
}

static bool trim_block(struct sl_stage *stage, enum sl_side side, uint32_t v, uint32_t needed)
{
    struct sl_module *m = stage->m;
    const struct sl_interface *interface = stage->sides[side];
    const struct sl_variable *block = &interface->variables.items[v];
    const struct sl_inst *old = sl_def(m, block->type);
    uint32_t numbers[MOST_MEMBERS];
    uint32_t count = 0;
    bool moves = false;

    memset(numbers, 0xFF, sizeof numbers);
    sl_for_each (const struct sl_builtin *builtin, interface->builtins) {
        if (builtin->variable != v || builtin->member >= MOST_MEMBERS ||
            (bit_of(builtin->builtin) & ~needed))
            continue;
        moves |= builtin->member != count;
        numbers[builtin->member] = count++;
    }
    if (!count || count >= old->count)
        return false;
    if (moves)
        renumber_chains(stage, block, numbers, old->count);

    const struct sl_inst *variable = sl_def(m, block->id);
    uint32_t type = make_struct(m, old, numbers, count);
    if (block->arrayed)
        type = sl_intern(m, SpvOpTypeArray, 0,
                         SL_ARGS(type, sl_pointee(m, variable)->args[SL_LENGTH]));
    sl_redeclare(m, block->id, variable->args[SL_STORAGE], type);
    return true;
}

bool sl_trim_builtin_blocks(const struct sl_boundary *boundary)
{
    uint32_t needed = 0;
    sl_for_each_stage (stage, side, boundary)
        needed |= needed_members(stage, side);

    bool changed = false;
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS && needed != UINT32_MAX; side++) {
        sl_for_each_value (struct sl_stage *stage, boundary->stages[side]) {
            const struct sl_interface *interface = stage->sides[side];
            sl_for_each (const struct sl_builtin *first, interface->builtins)
                if (first->member == 0 && is_member(interface, first))
                    changed |= trim_block(stage, side, first->variable, needed);
        }
    }
    return changed;
}
