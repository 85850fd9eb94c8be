/* Writes terms as instructions. Lanes that are computed alike become one vector instruction. */
#include "varyings/recipes.h"

#include "edit/import.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "varyings/substitute.h"

/* A term's value, if it was made for the present reader. */
struct made {
    const struct sl_inst *reader;
    uint32_t value;
};

struct writer {
    struct sl_recipes *recipes;
    struct sl_module *m;
    const struct sl_inst *reader;
    struct made *made; /* by term */
};

static const struct sl_term_key *key_of(const struct writer *w, uint32_t term)
{
    return &sl_term_at(w->recipes->terms, term)->key;
}

static uint32_t declare_type(struct sl_module *m, struct sl_term_type type)
{
    const uint32_t scalar =
        type.kind == SL_BOOL
            ? sl_intern(m, SpvOpTypeBool, 0, NULL, 0)
            : sl_number_type(m, type.kind == SL_FLOAT ? SpvOpTypeFloat : SpvOpTypeInt, type.width,
                             type.kind == SL_SIGNED);
    const uint32_t vector = sl_vector_type(m, scalar, type.lanes);
    return type.columns > 1 ? sl_intern(m, SpvOpTypeMatrix, 0, SL_ARGS(vector, type.columns))
                            : vector;
}

static uint32_t write_operation(const struct writer *w, const struct sl_term_key *key,
                                uint32_t type, const uint32_t *operands)
{
    uint32_t args[SL_EXT_FIRST + SL_COUNT(key->args)] = {0, key->glsl_op};
    const uint32_t first = key->op == SpvOpExtInst ? SL_EXT_FIRST : 0;
    uint32_t count = first + key->count;
    if (first)
        args[SL_EXT_SET] = sl_glsl_set(w->m);
    memcpy(args + first, operands, key->count * sizeof *args);
    if (key->op == SpvOpCompositeExtract)
        args[count++] = key->args[1];
    const uint32_t value = sl_emit(w->m, w->reader, key->op, type, args, count);
    if (key->is_relaxed)
        sl_decorate(w->m, value, SpvDecorationRelaxedPrecision, SL_NONE);
    if (key->is_precise)
        sl_decorate(w->m, value, SpvDecorationNoContraction, SL_NONE);
    return value;
}

static uint32_t write_term(struct writer *w, uint32_t term);

static uint32_t write_anew(struct writer *w, const struct sl_term_key *key)
{
    struct sl_module *m = w->m;
    const uint32_t type = declare_type(m, key->type);
    if (key->op == SL_TERM_CONSTANT)
        return sl_scalar_constant(m, type, key->args[0] | (uint64_t)key->args[1] << 32);
    if (key->op == SL_TERM_INPUT) {
        const struct sl_stage *consumer = w->recipes->consumer;
        return sl_read_slot(consumer, w->reader,
                            &consumer->sides[SL_INPUTS]->slots.items[key->args[0]], 0);
    }
    if (key->op == SL_TERM_UNIFORM) {
        const uint32_t value = sl_read_uniform(&w->recipes->uniforms, w->reader, key);
        return sl_def(m, value)->type == type
                   ? value
                   : sl_emit(m, w->reader, SpvOpBitcast, type, SL_ARGS(value));
    }
    uint32_t operands[SL_COUNT(key->args)] = {0};
    for (uint32_t i = 0; i < key->count; i++)
        operands[i] = write_term(w, key->args[i]);
    return write_operation(w, key, type, operands);
}

static uint32_t write_term(struct writer *w, uint32_t term)
{
    if (w->made[term].reader != w->reader)
        w->made[term] = (struct made){w->reader, write_anew(w, key_of(w, term))};
    return w->made[term].value;
}

/* Whether two scalars could be lanes of one instruction. */
static bool are_parallel(const struct writer *w, uint32_t first, uint32_t second)
{
    const struct sl_term_key *a = key_of(w, first);
    const struct sl_term_key *b = key_of(w, second);
    const bool is_scalar_only = a->glsl_op == GLSLstd450Length ||
                                a->glsl_op == GLSLstd450Distance ||
                                a->glsl_op == GLSLstd450Normalize;
    if (!a->count || is_scalar_only || a->op != b->op || a->glsl_op != b->glsl_op ||
        a->count != b->count || a->is_relaxed != b->is_relaxed || a->is_precise != b->is_precise ||
        !sl_same_term_type(a->type, b->type))
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const struct sl_term_type type = key_of(w, a->args[i])->type;
        if (type.lanes > 1 || !sl_same_term_type(type, key_of(w, b->args[i])->type))
            return false;
    }
    return true;
}

/* Of two to four scalars of one type. */
static uint32_t write_vector(struct writer *w, const uint32_t *lanes, uint32_t count)
{
    const struct sl_term_key *key = key_of(w, lanes[0]);
    struct sl_term_type vector = key->type;
    vector.lanes = (uint8_t)count;
    const uint32_t type = declare_type(w->m, vector);
    uint32_t operands[4] = {0};
    bool is_parallel = true;
    bool is_splat = true;
    for (uint32_t i = 1; i < count; i++) {
        is_parallel &= are_parallel(w, lanes[0], lanes[i]);
        is_splat &= lanes[i] == lanes[0];
    }
    if (is_splat || !is_parallel) {
        for (uint32_t i = 0; i < count; i++)
            operands[i] = write_term(w, lanes[i]);
        return sl_emit(w->m, w->reader, SpvOpCompositeConstruct, type, operands, count);
    }
    for (uint32_t at = 0; at < key->count; at++) {
        uint32_t inner[4] = {0};
        for (uint32_t i = 0; i < count; i++)
            inner[i] = key_of(w, lanes[i])->args[at];
        operands[at] = write_vector(w, inner, count);
    }
    return write_operation(w, key, type, operands);
}

/* Makes the slot's value together with those of the like lanes that follow it in its vector. */
static void write_neighbours(struct writer *w, const struct sl_slot *slot)
{
    const struct sl_interface *inputs = w->recipes->consumer->sides[SL_INPUTS];
    const uint32_t first = (uint32_t)(slot - inputs->slots.items);
    uint32_t lanes[4] = {w->recipes->of_slot[first]};
    uint32_t count = 1;
    for (uint32_t i = first + 1; i < SL_MIN(first + 4 - slot->index % 4, inputs->slots.count);
         i++) {
        const uint32_t term = w->recipes->of_slot[i];
        if (inputs->slots.items[i].variable == slot->variable &&
            inputs->slots.items[i].index / 4 == slot->index / 4 && are_parallel(w, lanes[0], term))
            lanes[count++] = term;
    }
    const uint32_t vector = count > 1 ? write_vector(w, lanes, count) : 0;
    const uint32_t scalar = declare_type(w->m, key_of(w, lanes[0])->type);
    for (uint32_t i = 0; vector && i < count; i++)
        w->made[lanes[i]] = (struct made){
            w->reader, sl_emit(w->m, w->reader, SpvOpCompositeExtract, scalar, SL_ARGS(vector, i))};
}

static uint32_t compute(void *user, const struct sl_inst *reader, const struct sl_slot *slot)
{
    struct writer *w = user;
    const uint32_t term =
        w->recipes->of_slot[slot - w->recipes->consumer->sides[SL_INPUTS]->slots.items];
    w->reader = reader;
    if (reader->leaves > 1 && w->made[term].reader != reader)
        write_neighbours(w, slot);
    return write_term(w, term);
}

bool sl_follow_recipes(struct sl_recipes *recipes)
{
    struct sl_stage *consumer = recipes->consumer;
    struct sl_arena *scratch = &consumer->m->context->scratch;
    const uint32_t count = consumer->sides[SL_INPUTS]->slots.count;
    struct writer w = {.recipes = recipes,
                       .m = consumer->m,
                       .made = sl_zeroed(scratch, struct made, recipes->terms->all.count)};
    struct sl_substitute *substitutes = sl_zeroed(scratch, struct sl_substitute, count);
    for (uint32_t i = 0; i < count; i++)
        if (recipes->of_slot[i])
            substitutes[i] = (struct sl_substitute){.compute = compute, .user = &w};
    return sl_apply_substitutes(consumer, substitutes);
}
