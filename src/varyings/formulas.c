/* Traces outputs back through arithmetic, for as long as that is uniform or, if asked, affine in
 * one value with uniform coefficients. Where the trace stops, the value is opaque. */
#include "varyings/formulas.h"

#include "analyze/view.h"
#include "ir/evaluate.h"
#include "ir/motion.h"
#include "ir/types.h"
#include "varyings/readings.h"
#include "varyings/uniforms.h"

enum { DEEPEST_TRACE = 12 };

struct tracer {
    struct sl_terms *terms;
    const struct sl_stage *stage;
    const struct sl_module *m;
    struct sl_inquiry inquiry;
    bool with_affine;
    uint32_t depth;
};

static uint32_t trace(struct tracer *t, struct sl_origin origin, struct sl_term_type type);

static struct sl_term_type scalar_of(struct sl_term_type type)
{
    type.lanes = type.columns = 1;
    return type;
}

static uint32_t trace_leaf(struct tracer *t, uint32_t node, const struct sl_inst *operand,
                           uint32_t leaf)
{
    const uint32_t instance = t->inquiry.values->flow->nodes[node].instance;
    return trace(t, sl_value_origin(&t->inquiry, instance, operand->id, leaf),
                 scalar_of(sl_term_type_of(t->m, sl_type_of(t->m, operand))));
}

/* An operand, or its column from `leaf` on; 0 unless it is uniform. */
static uint32_t trace_whole(struct tracer *t, uint32_t node, const struct sl_inst *operand,
                            struct sl_term_type type, uint32_t leaf)
{
    struct sl_term_key key = {.op = SpvOpCompositeConstruct,
                              .count = type.columns > 1 ? type.columns : type.lanes,
                              .type = type};
    type.columns = 1;
    for (uint32_t i = 0; i < key.count; i++) {
        key.args[i] = key.type.columns > 1 ? trace_whole(t, node, operand, type, i * type.lanes)
                                           : trace_leaf(t, node, operand, leaf + i);
        if (!key.args[i] || sl_term_at(t->terms, key.args[i])->base)
            return 0;
    }
    return key.count == 1 ? key.args[0] : sl_make_term(t->terms, key);
}

static bool mixes_lanes(const struct sl_term_key *key)
{
    return key->op == SpvOpDot || key->op == SpvOpMatrixTimesVector ||
           key->op == SpvOpVectorTimesMatrix || key->glsl_op == GLSLstd450Length ||
           key->glsl_op == GLSLstd450Distance || key->glsl_op == GLSLstd450Normalize ||
           key->glsl_op == GLSLstd450Cross;
}

static uint32_t trace_mixing(struct tracer *t, uint32_t node, struct sl_term_key key, uint32_t leaf)
{
    const struct sl_inst *inst = sl_inst_of(t->inquiry.values->flow, node);
    for (uint32_t i = 0; i < key.count; i++) {
        /* The vector first: it is the one that usually varies. */
        const uint32_t at = key.op == SpvOpMatrixTimesVector ? key.count - 1 - i : i;
        const struct sl_inst *operand = sl_arg_def(t->m, inst, sl_first_operand(inst) + at);
        key.args[at] =
            trace_whole(t, node, operand, sl_term_type_of(t->m, sl_type_of(t->m, operand)), 0);
        if (!key.args[at])
            return 0;
    }
    const uint32_t whole = sl_make_term(t->terms, key);
    if (key.type.lanes == 1)
        return whole;
    return sl_make_term(t->terms, (struct sl_term_key){.op = SpvOpCompositeExtract,
                                                       .count = 1,
                                                       .type = scalar_of(key.type),
                                                       .args = {whole, leaf}});
}

static bool is_affine_in(const struct sl_term_key *key, uint32_t at)
{
    if (key->type.kind != SL_FLOAT || key->type.width != 32 || key->is_precise)
        return false;
    return key->op == SpvOpFAdd || key->op == SpvOpFSub || key->op == SpvOpFMul ||
           key->op == SpvOpFNegate || (key->op == SpvOpFDiv && at == 0) ||
           key->glsl_op == GLSLstd450Fma || key->glsl_op == GLSLstd450FMix;
}

static uint32_t trace_lanewise(struct tracer *t, uint32_t node, struct sl_term_key key,
                               uint32_t leaf)
{
    const struct sl_inst *inst = sl_inst_of(t->inquiry.values->flow, node);
    bool may_vary = t->with_affine;
    key.type = scalar_of(key.type);
    if (key.op == SpvOpVectorTimesScalar)
        key.op = SpvOpFMul;
    for (uint32_t at = 0; at < key.count; at++) {
        const struct sl_inst *operand = sl_arg_def(t->m, inst, sl_first_operand(inst) + at);
        if (key.op == SpvOpBitcast && operand->leaves != inst->leaves)
            return 0;
        key.args[at] = trace_leaf(t, node, operand, operand->leaves == 1 ? 0 : leaf);
        const bool varies = sl_term_at(t->terms, key.args[at])->base;
        if (!key.args[at] || (varies && !(may_vary && is_affine_in(&key, at))))
            return 0;
        may_vary &= !varies;
    }
    return sl_make_term(t->terms, key);
}

/* An ordered output's value was surely computed if its consumer runs; a shared one's may not be. */
static bool may_move(const struct tracer *t, const struct sl_inst *inst)
{
    return sl_motion_of(t->m, inst) >=
               (sl_kind_has(t->m, SL_SHARES_OUTPUTS) ? SL_ANYWHERE : SL_UNDER_GUARD) &&
           !sl_has_other_decorations(t->m, inst->id, SpvDecorationRelaxedPrecision,
                                     SpvDecorationNoContraction);
}

static uint32_t trace_node(struct tracer *t, uint32_t node, uint32_t leaf)
{
    const struct sl_module *m = t->m;
    const struct sl_inst *inst = sl_inst_of(t->inquiry.values->flow, node);
    if (inst->op == SpvOpLoad)
        return sl_uniform_term(t->terms, m, inst, leaf);
    const uint32_t count = inst->count - sl_first_operand(inst);
    if (count - 1 >= SL_MOST_OPERANDS || !may_move(t, inst))
        return 0;
    const struct sl_term_key key = {.op = inst->op,
                                    .glsl_op = (uint8_t)sl_glsl_op(m, inst),
                                    .count = (uint8_t)count,
                                    .type = sl_term_type_of(m, sl_type_of(m, inst)),
                                    .is_relaxed = sl_is_relaxed(m, inst),
                                    .is_precise =
                                        sl_has_decoration(m, inst->id, SpvDecorationNoContraction)};
    struct sl_operation operation;
    if (mixes_lanes(&key))
        return trace_mixing(t, node, key, leaf);
    return sl_as_operation(m, inst, &operation) ? trace_lanewise(t, node, key, leaf) : 0;
}

static uint32_t trace(struct tracer *t, struct sl_origin origin, struct sl_term_type type)
{
    struct sl_term_key key = {.op = SL_TERM_CONSTANT,
                              .type = type,
                              .args = {(uint32_t)origin.bits, (uint32_t)(origin.bits >> 32)}};
    if (origin.kind != SL_ORIGIN_VALUE)
        return origin.kind == SL_ORIGIN_CONSTANT ? sl_make_term(t->terms, key) : 0;
    key.op = SL_TERM_OPAQUE;
    key.args[2] = t->stage->index;
    const uint32_t opaque = sl_make_term(t->terms, key);
    if (sl_term_at(t->terms, opaque)->traced_as)
        return sl_term_at(t->terms, opaque)->traced_as;

    uint32_t leaf = 0;
    const uint32_t node = sl_origin_node(origin, &leaf);
    t->depth++;
    const uint32_t found =
        node != SL_NONE && type.kind && t->depth < DEEPEST_TRACE ? trace_node(t, node, leaf) : 0;
    t->depth--;
    return t->terms->all.items[opaque].traced_as = found ? found : opaque;
}

static struct sl_formula trace_readings(struct tracer *t, const struct sl_variable *output,
                                        const struct sl_readings *readings, uint32_t leaf)
{
    if (!readings->each || readings->count > SL_MOST_READINGS)
        return (struct sl_formula){0};
    const struct sl_inst *scalar = sl_def(t->m, output->type);
    uint32_t path[SL_MAX_TYPE_DEPTH];
    (void)sl_leaf_path(t->m, &scalar, leaf, 0, path);
    const struct sl_formula formula = {sl_array(t->terms->arena, uint32_t, readings->count),
                                       readings->count, readings->segment, readings->vertex};
    for (uint32_t i = 0; i < readings->count; i++)
        formula.terms[i] = trace(t, readings->each[i], sl_term_type_of(t->m, scalar));
    return formula;
}

struct sl_formula *sl_find_formulas(struct sl_stage *producer, struct sl_terms *terms,
                                    bool with_affine)
{
    const struct sl_interface *outputs = producer->sides[SL_OUTPUTS];
    struct sl_formula *formulas = sl_zeroed(terms->arena, struct sl_formula, outputs->slots.count);
    struct sl_view view = sl_open_view(producer);
    struct tracer t = {terms,       producer, producer->m, {.values = sl_values_of(&view)},
                       with_affine, 0};

    sl_for_each (struct sl_variable *output, outputs->variables) {
        const struct sl_readings *of_leaf = sl_find_readings(producer, &t.inquiry, output, true);
        for (uint32_t i = 0; of_leaf && i < output->slot_count; i++) {
            const struct sl_slot *slot = &sl_slots_of(outputs, output)[i];
            formulas[output->first_slot + i] =
                trace_readings(&t, output, &of_leaf[slot->leaf], slot->leaf);
        }
    }
    sl_close_view(&view);
    return formulas;
}
