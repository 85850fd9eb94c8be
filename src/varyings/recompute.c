/* Let a consumer compute a varying itself, where that frees a location and the code is short.
 *
 * A varying that depends only on uniforms and constants is the same at every vertex, so
 * interpolation changes at most its last bits; the same operations then run in the consumer. Under
 * SPVLINK_FAST_MATH so does a * v + b, for uniform a and b and a varying v that is interpolated
 * alike, since the weights of interpolation sum to one.
 *
 * Left alone: Invariant outputs; stages with float controls, which may preserve infinities;
 * specialization constants, of which each stage has its own; and storage buffers, which may
 * change. Only the fragment stage takes arithmetic, so no position depends on this pass.
 */
#include "varyings/layout.h"
#include "varyings/recipes.h"
#include "varyings/varyings.h"

/* What every fragment may pay for each location that goes, in simple arithmetic instructions.
 * To interpolate a location takes eight on AMD's GPUs. */
enum { COST_PER_LOCATION = 16 };

struct planner {
    const struct sl_boundary *boundary;
    struct sl_arena *scratch;
    struct sl_terms terms;
    struct sl_recipes *recipes;     /* by consumer */
    const struct sl_layout *layout; /* as things are */
    uint32_t *location_of;          /* by move: where it is, if all its consumers have a recipe */
    bool *is_chosen;                /* by location */
    uint32_t *counted;              /* by term: the last `count` that included it */
    uint32_t count;
};

static bool may_take_work(const struct sl_stage *consumer)
{
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    const sl_stage_list *producers = &consumer->facing[SL_INPUTS].partners;
    bool is_possible = (consumer->flags & SPVLINK_OPTIMIZE) &&
                       !consumer->facing[SL_INPUTS].is_open && !consumer->m->has_float_controls &&
                       inputs->slots.count && !inputs->grows;
    sl_for_each_value (struct sl_stage *producer, *producers)
        is_possible &= !producer->m->has_float_controls;
    return is_possible;
}

static bool find_recipes(struct planner *p)
{
    const sl_stage_list *stages = p->boundary->stages;
    struct sl_formula **formulas =
        sl_zeroed(p->scratch, struct sl_formula *, stages[SL_OUTPUTS].count);
    bool found = false;
    p->recipes = sl_zeroed(p->scratch, struct sl_recipes, stages[SL_INPUTS].count);
    for (uint32_t c = 0; c < stages[SL_INPUTS].count; c++) {
        struct sl_stage *consumer = stages[SL_INPUTS].items[c];
        const sl_stage_list *producers = &consumer->facing[SL_INPUTS].partners;
        if (!may_take_work(consumer))
            continue;
        const struct sl_uniforms uniforms = sl_find_uniforms(consumer, producers->items[0]->m);
        if (!sl_shares_uniforms(&uniforms) && !sl_allows_affine(consumer))
            continue;
        if (!p->terms.arena)
            p->terms = sl_start_terms(&consumer->m->context->lasting);
        sl_for_each_value (struct sl_stage *producer, *producers)
            if (!formulas[producer->facing[SL_OUTPUTS].index])
                formulas[producer->facing[SL_OUTPUTS].index] =
                    sl_find_formulas(producer, &p->terms, producer->flags & SPVLINK_FAST_MATH);
        p->recipes[c] = (struct sl_recipes){consumer, &p->terms, uniforms, NULL};
        sl_find_recipes(&p->recipes[c], formulas);
        found |= p->recipes[c].of_slot != NULL;
        consumer->depends_on_layout |= found;
    }
    return found;
}

/* The slot's entry in `location_of`; NULL if its varying cannot change. */
static uint32_t *entry_of(const struct planner *p, enum sl_side side, uint32_t stage_at,
                          const struct sl_slot *slot)
{
    const struct sl_varying *varying = sl_varying_of(p->layout, side, stage_at, slot->variable);
    return varying && !varying->keeps_type ? &p->location_of[varying->first_move + slot->leaf]
                                           : NULL;
}

/* SL_NONE if the slot has to stay. */
static uint32_t chosen_location(const struct planner *p, enum sl_side side, uint32_t stage_at,
                                const struct sl_slot *slot)
{
    const uint32_t *entry = entry_of(p, side, stage_at, slot);
    return entry && *entry != SL_NONE && p->is_chosen[*entry] ? *entry : SL_NONE;
}

/* Chooses every leaf that no consumer would still need. */
static void choose_all(struct planner *p)
{
    const sl_stage_list *consumers = &p->boundary->stages[SL_INPUTS];
    p->location_of = sl_array(p->scratch, uint32_t, p->layout->move_count);
    memset(p->location_of, 0xFF, p->layout->move_count * sizeof *p->location_of);
    for (int blocks = 0; blocks < 2; blocks++) {
        for (uint32_t c = 0; c < consumers->count; c++) {
            const struct sl_interface *inputs = consumers->items[c]->sides[SL_INPUTS];
            for (uint32_t i = 0; i < inputs->slots.count; i++) {
                const struct sl_slot *slot = &inputs->slots.items[i];
                const bool has_recipe = p->recipes[c].of_slot && p->recipes[c].of_slot[i];
                uint32_t *entry = entry_of(p, SL_INPUTS, c, slot);
                if (!entry || !sl_slot_is_live(inputs, slot) || sl_is_upper_half(inputs, slot))
                    continue;
                if (!blocks && has_recipe)
                    *entry = slot->index / 4U;
                else if (blocks && !has_recipe)
                    *entry = SL_NONE;
            }
        }
    }
    p->is_chosen = sl_zeroed(p->scratch, bool, SL_MAX_LOCATIONS);
    for (uint32_t i = 0; i < p->layout->move_count; i++)
        if (p->location_of[i] != SL_NONE)
            p->is_chosen[p->location_of[i]] = true;
}

/* Gives a stage a copy of its variables in which the chosen leaves are dead. */
static void pretend(const struct planner *p, enum sl_side side, uint32_t stage_at)
{
    const struct sl_stage *stage = p->boundary->stages[side].items[stage_at];
    struct sl_interface *interface = stage->sides[side];
    struct sl_variable *copies =
        sl_array(p->scratch, struct sl_variable, interface->variables.count);
    for (uint32_t v = 0; v < interface->variables.count; v++)
        copies[v] = interface->variables.items[v];
    sl_for_each (const struct sl_slot *slot, interface->slots) {
        struct sl_variable *copy = &copies[slot->variable];
        if (chosen_location(p, side, stage_at, slot) == SL_NONE)
            continue;
        copy->live = sl_without(copy->live, sl_leaf(slot->leaf));
        copy->gone = !sl_any(sl_needed_by(stage, copy));
    }
    interface->variables.items = copies;
}

/* The locations that the producers would be left with, once they are narrowed and packed. */
static uint32_t count_locations_left(const struct planner *p)
{
    const sl_stage_list *stages = p->boundary->stages;
    const struct sl_mark mark = sl_mark(p->scratch);
    struct sl_variable **real[2];
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++) {
        real[side] = sl_array(p->scratch, struct sl_variable *, stages[side].count);
        for (uint32_t i = 0; i < stages[side].count; i++) {
            real[side][i] = stages[side].items[i]->sides[side]->variables.items;
            pretend(p, side, i);
        }
    }
    const uint32_t count = sl_count_packed_locations(sl_start_layout(p->boundary));
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
        for (uint32_t i = 0; i < stages[side].count; i++)
            stages[side].items[i]->sides[side]->variables.items = real[side][i];
    sl_rewind(p->scratch, mark);
    return count;
}

/* What has not been counted yet. */
static uint32_t added_cost(const struct planner *p, uint32_t term)
{
    const struct sl_term_key *key = &sl_term_at(&p->terms, term)->key;
    if (p->counted[term] == p->count)
        return 0;
    p->counted[term] = p->count;
    uint32_t cost = sl_own_cost(&p->terms, key);
    for (uint32_t i = 0; i < key->count; i++)
        cost += added_cost(p, key->args[i]);
    return cost;
}

/* The most that a consumer pays for one chosen location or, given SL_NONE, for all of them. */
static uint32_t cost_of(struct planner *p, uint32_t location)
{
    uint32_t most = 0;
    for (uint32_t c = 0; c < p->boundary->stages[SL_INPUTS].count; c++) {
        const struct sl_recipes *recipes = &p->recipes[c];
        const struct sl_interface *inputs =
            p->boundary->stages[SL_INPUTS].items[c]->sides[SL_INPUTS];
        uint32_t cost = 0;
        p->count++;
        for (uint32_t i = 0; recipes->of_slot && i < inputs->slots.count; i++) {
            const uint32_t chosen = chosen_location(p, SL_INPUTS, c, &inputs->slots.items[i]);
            if (chosen != SL_NONE && (location == SL_NONE || location == chosen))
                cost += added_cost(p, recipes->of_slot[i]);
        }
        most = SL_MAX(most, cost);
    }
    return most;
}

/* The chosen locations, dearest first. Each is in the low half of a word, below its cost. */
static sl_words list_chosen(struct planner *p)
{
    sl_words list = {0};
    for (uint32_t location = 0; location < SL_MAX_LOCATIONS; location++) {
        if (!p->is_chosen[location])
            continue;
        const uint32_t word = cost_of(p, location) << 16 | location;
        sl_push(p->scratch, list, word);
        for (uint32_t at = list.count - 1; at && list.items[at - 1] < word; at--) {
            list.items[at] = list.items[at - 1];
            list.items[at - 1] = word;
        }
    }
    return list;
}

/* Gives up the dearest locations until the rest pay their way, and any that frees nothing. */
static bool choose_worthwhile(struct planner *p, uint32_t before)
{
    enum { MOST_CHOICES = 32 };
    const sl_words list = list_chosen(p);
    for (uint32_t first = list.count - SL_MIN(list.count, MOST_CHOICES); first < list.count;
         first++) {
        for (uint32_t i = 0; i < list.count; i++)
            p->is_chosen[list.items[i] & 0xFFFF] = i >= first;
        const uint32_t after = count_locations_left(p);
        if (after >= before)
            return false;
        for (uint32_t i = first; i < list.count && first + 1 < list.count; i++) {
            bool *is_chosen = &p->is_chosen[list.items[i] & 0xFFFF];
            *is_chosen = false;
            *is_chosen = count_locations_left(p) > after;
        }
        const uint32_t producers = p->boundary->stages[SL_OUTPUTS].count;
        if (cost_of(p, SL_NONE) <= (before - after + producers - 1) / producers * COST_PER_LOCATION)
            return true;
    }
    return false;
}

bool sl_recompute_varyings(const struct sl_boundary *boundary)
{
    struct planner p = {.boundary = boundary,
                        .scratch = &boundary->stages[SL_OUTPUTS].items[0]->m->context->scratch};
    if (!find_recipes(&p))
        return false;
    struct sl_layout *layout = sl_start_layout(boundary);
    p.layout = layout;
    p.counted = sl_zeroed(p.scratch, uint32_t, p.terms.all.count);
    choose_all(&p);
    if (!choose_worthwhile(&p, sl_count_packed_locations(layout)))
        return false;

    bool changed = false;
    for (uint32_t c = 0; c < boundary->stages[SL_INPUTS].count; c++) {
        struct sl_recipes *recipes = &p.recipes[c];
        if (!recipes->of_slot)
            continue;
        const struct sl_interface *inputs = recipes->consumer->sides[SL_INPUTS];
        for (uint32_t i = 0; i < inputs->slots.count; i++)
            if (chosen_location(&p, SL_INPUTS, c, &inputs->slots.items[i]) == SL_NONE)
                recipes->of_slot[i] = 0;
        const struct sl_mark mark = sl_mark(p.scratch);
        changed |= sl_follow_recipes(recipes);
        sl_rewind(p.scratch, mark);
    }
    return changed;
}
