/* A recipe holds at every emit of every producer. It is a uniform term, or an affine function of
 * another input, which then survives. Of inputs that could be computed from each other, the one
 * with the least arithmetic behind it survives.
 */
#include "varyings/recipes.h"

#include "ir/evaluate.h"
#include "varyings/substitute.h"

enum {
    MOST_COST = 8,  /* of one lane */
    MOST_READS = 8, /* of one variable: each gets its own copy of the code */
    MOST_SLOTS = 128
};

/* Undoing a step magnifies the survivor's rounding error by about its constant. */
static const double largest_undone = 16;

struct finder {
    struct sl_recipes *recipes;
    struct sl_terms *terms;
    const struct sl_stage *consumer;
    struct sl_formula *const *formulas;
};

/* A driver may fuse what arrives with what is there, so positions and Invariant outputs would
 * depend on whether it moved. */
static bool takes_arithmetic(const struct sl_stage *consumer)
{
    return sl_kind_has(consumer->m, SL_RUNS_PER_FRAGMENT) &&
           !sl_has_invariant(consumer->sides[SL_OUTPUTS]);
}

bool sl_allows_affine(const struct sl_stage *consumer)
{
    uint32_t flags = consumer->flags;
    sl_for_each_value (struct sl_stage *partner, consumer->facing[SL_INPUTS].partners)
        flags &= partner->flags;
    return (flags & SPVLINK_FAST_MATH) && takes_arithmetic(consumer);
}

/* NULL if the producer has none, or its output has any of those qualifiers. */
static const struct sl_formula *formula_for(const struct finder *f, uint32_t partner,
                                            const struct sl_slot *input, uint32_t unwanted)
{
    const struct sl_stage *producer = f->consumer->facing[SL_INPUTS].partners.items[partner];
    const struct sl_interface *outputs = producer->sides[SL_OUTPUTS];
    const struct sl_slot *output = sl_facing_slot(outputs, input);
    const struct sl_formula *all = f->formulas[producer->facing[SL_OUTPUTS].index];
    if (!output || !all || (output->qualifiers & unwanted))
        return NULL;
    const struct sl_formula *formula = &all[output - outputs->slots.items];
    return formula->count ? formula : NULL;
}

static bool can_read_all(const struct finder *f, uint32_t number)
{
    const struct sl_term_key *key = &sl_term_at(f->terms, number)->key;
    for (uint32_t i = 0; i < key->count; i++)
        if (!can_read_all(f, key->args[i]))
            return false;
    return key->op != SL_TERM_UNIFORM || sl_can_read_uniform(&f->recipes->uniforms, key);
}

static bool is_practical(const struct finder *f, uint32_t number)
{
    const struct sl_term *term = sl_term_at(f->terms, number);
    return number && term->cost <= MOST_COST &&
           (!term->key.count || takes_arithmetic(f->consumer)) && can_read_all(f, number);
}

static uint32_t uniform_recipe(const struct finder *f, const struct sl_slot *slot)
{
    uint32_t agreed = 0;
    for (uint32_t p = 0; p < f->consumer->facing[SL_INPUTS].partners.count; p++) {
        const struct sl_formula *formula = formula_for(f, p, slot, SL_INVARIANT);
        if (!formula)
            return 0;
        agreed = p ? agreed : formula->terms[0];
        for (uint32_t i = 0; i < formula->count; i++)
            if (formula->terms[i] != agreed)
                return 0;
    }
    const struct sl_term *term = sl_term_at(f->terms, agreed);
    /* The constants that can cross have done so. */
    const bool is_uniform = !term->base && term->key.op != SL_TERM_CONSTANT;
    return is_uniform && !(slot->qualifiers & SL_SAMPLE) && is_practical(f, agreed) ? agreed : 0;
}

static uint32_t apply(struct sl_terms *terms, uint32_t op, uint32_t a, uint32_t b)
{
    return sl_make_term(terms, (struct sl_term_key){.op = (uint16_t)op,
                                                    .count = op == SpvOpFNegate ? 1 : 2,
                                                    .type = {SL_FLOAT, 32, 1, 1},
                                                    .args = {a, b}});
}

/* Negative unless the term is a finite constant. */
static double magnitude(const struct sl_term *term)
{
    double value = 0;
    if (term->key.op != SL_TERM_CONSTANT || !sl_decode_float(term->key.args[0], 32, &value))
        return -1;
    return value < 0 ? -value : value;
}

/* The varying operand of `step`, given its result; 0 if it cannot be had back. */
static uint32_t undo(struct sl_terms *terms, const struct sl_term *step, uint32_t result)
{
    const uint32_t at = sl_varying_operand(terms, step);
    const uint32_t other = step->key.args[!at];
    const double size = magnitude(sl_term_at(terms, other));
    const bool is_offset = size >= 0 && size <= largest_undone;
    const bool is_scale = is_offset && size >= 1 / largest_undone;
    switch (step->key.is_relaxed ? SpvOpNop : step->key.op) {
    case SpvOpFNegate:
        return apply(terms, SpvOpFNegate, result, 0);
    case SpvOpFAdd:
        return is_offset ? apply(terms, SpvOpFSub, result, other) : 0;
    case SpvOpFSub:
        if (!is_offset)
            return 0;
        return at ? apply(terms, SpvOpFSub, other, result) : apply(terms, SpvOpFAdd, result, other);
    case SpvOpFMul:
        return is_scale ? apply(terms, SpvOpFDiv, result, other) : 0;
    case SpvOpFDiv:
        return is_scale ? apply(terms, SpvOpFMul, result, other) : 0;
    default:
        return 0;
    }
}

/* `wanted` in terms of `input`, which holds `known`. Both have the same base. */
static uint32_t express(struct sl_terms *terms, uint32_t wanted, uint32_t known, uint32_t input)
{
    if (wanted == known || !input)
        return input;
    const struct sl_term *outer = sl_term_at(terms, wanted);
    const struct sl_term *inner = sl_term_at(terms, known);
    if (inner->steps > outer->steps)
        return express(terms, wanted, inner->key.args[sl_varying_operand(terms, inner)],
                       undo(terms, inner, input));
    struct sl_term_key key = outer->key;
    const uint32_t at = sl_varying_operand(terms, outer);
    key.args[at] = express(terms, key.args[at], known, input);
    return sl_make_term(terms, key);
}

static bool arrive_alike(const struct sl_slot *slot, const struct sl_slot *survivor)
{
    return slot->scalar == survivor->scalar &&
           !((slot->qualifiers ^ survivor->qualifiers) & (SL_INTERPOLATION | SL_RATE)) &&
           !(survivor->qualifiers & (SL_RELAXED | SL_PER_VERTEX));
}

static uint32_t affine_recipe(const struct finder *f, const struct sl_slot *slot, uint32_t from)
{
    struct sl_terms *terms = f->terms;
    const struct sl_slot *survivor = &f->consumer->sides[SL_INPUTS]->slots.items[from];
    uint32_t agreed = 0;
    if (!arrive_alike(slot, survivor))
        return 0;
    for (uint32_t p = 0; p < f->consumer->facing[SL_INPUTS].partners.count; p++) {
        const struct sl_formula *wanted = formula_for(f, p, slot, SL_INVARIANT);
        const struct sl_formula *known = formula_for(f, p, survivor, SL_RELAXED);
        if (!wanted || !known || wanted->count != known->count || wanted->segment == SL_NONE ||
            wanted->segment != known->segment || wanted->vertex != known->vertex)
            return 0;
        for (uint32_t i = 0; i < wanted->count; i++) {
            const uint32_t base = sl_term_at(terms, wanted->terms[i])->base;
            if (!base || base != sl_term_at(terms, known->terms[i])->base)
                return 0;
            const struct sl_term_key input = {
                .op = SL_TERM_INPUT, .type = sl_term_at(terms, base)->key.type, .args = {from}};
            const uint32_t recipe =
                express(terms, wanted->terms[i], known->terms[i], sl_make_term(terms, input));
            if (!recipe || (agreed && recipe != agreed))
                return 0;
            agreed = recipe;
        }
    }
    const struct sl_term *term = sl_term_at(terms, agreed);
    return term->steps && !term->has_precise && is_practical(f, agreed) ? agreed : 0;
}

/* SL_NONE for a slot that takes no part in affine recipes. */
static uint32_t rank_of(const struct finder *f, const struct sl_slot *slot)
{
    const struct sl_formula *formula = formula_for(f, 0, slot, 0);
    if (!formula || !sl_is_replaceable(f->consumer, slot))
        return SL_NONE;
    const struct sl_term *term = sl_term_at(f->terms, formula->terms[0]);
    return term->base ? (uint32_t)term->cost << 16 | term->steps : SL_NONE;
}

static void find_affine_recipes(const struct finder *f, const bool *may_go)
{
    const struct sl_interface *inputs = f->consumer->sides[SL_INPUTS];
    const uint32_t count = inputs->slots.count;
    uint32_t *of_slot = f->recipes->of_slot;
    uint32_t *ranks = sl_array(&f->consumer->m->context->scratch, uint32_t, count);
    uint32_t *survivors = sl_array(&f->consumer->m->context->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = rank_of(f, &inputs->slots.items[i]);

    for (uint32_t survivor_count = 0;;) {
        uint32_t next = 0;
        for (uint32_t i = 1; i < count; i++)
            next = ranks[i] < ranks[next] ? i : next;
        if (ranks[next] == SL_NONE)
            return;
        ranks[next] = SL_NONE;
        const struct sl_slot *slot = &inputs->slots.items[next];
        for (uint32_t i = 0; may_go[slot->variable] && i < survivor_count; i++) {
            const uint32_t recipe = affine_recipe(f, slot, survivors[i]);
            if (recipe && (!of_slot[next] || sl_term_at(f->terms, recipe)->cost <
                                                 sl_term_at(f->terms, of_slot[next])->cost))
                of_slot[next] = recipe;
        }
        if (!of_slot[next])
            survivors[survivor_count++] = next;
    }
}

/* By input variable. */
static bool *find_seldom_read(struct sl_stage *consumer)
{
    struct sl_arena *scratch = &consumer->m->context->scratch;
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    bool *is_seldom_read = sl_array(scratch, bool, inputs->variables.count);
    const struct sl_mark mark = sl_mark(scratch);
    uint32_t *leaves_read = sl_zeroed(scratch, uint32_t, inputs->variables.count);
    const sl_use_list uses = sl_ensure_scanned(consumer);
    sl_for_each (const struct sl_use *use, uses)
        if (use->side == SL_INPUTS && !sl_is_chain(use->inst))
            leaves_read[use->variable - inputs->variables.items] += use->inst->leaves;
    for (uint32_t v = 0; v < inputs->variables.count; v++)
        is_seldom_read[v] = leaves_read[v] <= MOST_READS * inputs->variables.items[v].leaves;
    sl_rewind(scratch, mark);
    return is_seldom_read;
}

void sl_find_recipes(struct sl_recipes *recipes, struct sl_formula *const *formulas)
{
    struct sl_stage *consumer = recipes->consumer;
    const struct finder f = {recipes, recipes->terms, consumer, formulas};
    const struct sl_interface *inputs = consumer->sides[SL_INPUTS];
    const bool *may_go = find_seldom_read(consumer);
    recipes->of_slot = sl_zeroed(&consumer->m->context->scratch, uint32_t, inputs->slots.count);
    for (uint32_t i = 0; i < inputs->slots.count; i++) {
        const struct sl_slot *slot = &inputs->slots.items[i];
        if (may_go[slot->variable] && sl_is_replaceable(consumer, slot))
            recipes->of_slot[i] = uniform_recipe(&f, slot);
    }
    if (sl_allows_affine(consumer) && inputs->slots.count <= MOST_SLOTS)
        find_affine_recipes(&f, may_go);

    for (uint32_t i = 0; i < inputs->slots.count; i++)
        if (recipes->of_slot[i])
            return;
    recipes->of_slot = NULL;
}
