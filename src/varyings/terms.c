#include "varyings/terms.h"

#include "ir/types.h"

enum { LARGEST_TERM = 128 };

/* Desktop GPUs run transcendental functions at a quarter of the rate, and doubles slower still. */
enum { FREE = 0, SIMPLE = 1, COMPOUND = 2, TRANSCENDENTAL = 4, DOUBLE_FACTOR = 4 };

static uint32_t glsl_cost(uint32_t op, uint32_t lanes)
{
    switch (op) {
    case GLSLstd450FAbs:
        return FREE;
    case GLSLstd450Trunc:
    case GLSLstd450RoundEven:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Fract:
    case GLSLstd450Radians:
    case GLSLstd450Degrees:
    case GLSLstd450FMin:
    case GLSLstd450UMin:
    case GLSLstd450SMin:
    case GLSLstd450FMax:
    case GLSLstd450UMax:
    case GLSLstd450SMax:
    case GLSLstd450Fma:
        return SIMPLE;
    case GLSLstd450SAbs:
    case GLSLstd450FSign:
    case GLSLstd450SSign:
    case GLSLstd450FClamp:
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
    case GLSLstd450FMix:
    case GLSLstd450Step:
        return COMPOUND;
    case GLSLstd450Sin:
    case GLSLstd450Cos:
    case GLSLstd450Exp:
    case GLSLstd450Log:
    case GLSLstd450Exp2:
    case GLSLstd450Log2:
    case GLSLstd450Sqrt:
    case GLSLstd450InverseSqrt:
        return TRANSCENDENTAL;
    case GLSLstd450Length:
        return lanes + TRANSCENDENTAL;
    case GLSLstd450Distance:
    case GLSLstd450Normalize:
        return 2 * lanes + TRANSCENDENTAL;
    case GLSLstd450Cross:
        return 2 * lanes;
    default:
        return SL_NONE;
    }
}

static uint32_t operation_cost(const struct sl_term_key *key, struct sl_term_type first)
{
    switch (key->op) {
    case SpvOpExtInst:
        return glsl_cost(key->glsl_op, first.lanes);
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpBitcast:
    case SpvOpFNegate:
        return FREE;
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpFConvert:
    case SpvOpSNegate:
    case SpvOpIAdd:
    case SpvOpFAdd:
    case SpvOpISub:
    case SpvOpFSub:
    case SpvOpIMul:
    case SpvOpFMul:
        return SIMPLE;
    case SpvOpFDiv:
        return TRANSCENDENTAL;
    case SpvOpDot:
        return first.lanes;
    case SpvOpVectorTimesMatrix:
        return (uint32_t)first.lanes * key->type.lanes;
    case SpvOpMatrixTimesVector:
        return (uint32_t)first.lanes * first.columns;
    default: /* Logic, selection and comparisons; then shifts and bitwise operations. */
        return (key->op >= SpvOpLogicalEqual && key->op <= SpvOpFUnordGreaterThanEqual) ||
                       (key->op >= SpvOpShiftRightLogical && key->op <= SpvOpNot)
                   ? SIMPLE
                   : SL_NONE;
    }
}

uint32_t sl_own_cost(const struct sl_terms *terms, const struct sl_term_key *key)
{
    if (!key->count)
        return FREE;
    const struct sl_term_key *first = &sl_term_at(terms, key->args[0])->key;
    if (key->op == SpvOpFDiv && sl_term_at(terms, key->args[1])->key.op == SL_TERM_CONSTANT)
        return SIMPLE;
    const uint32_t cost = operation_cost(key, first->type);
    const bool is_wide = key->type.width == 64 || first->type.width == 64;
    return cost != SL_NONE && is_wide ? cost * DOUBLE_FACTOR : cost;
}

static uint32_t *find_entry(const struct sl_terms *terms, const struct sl_term_key *key)
{
    uint32_t hash = (uint32_t)key->op << 8 | key->glsl_op;
    for (size_t i = 0; i < SL_COUNT(key->args); i++)
        hash = sl_hash(hash, key->args[i]);
    for (;; hash++) {
        uint32_t *entry = &terms->table[hash & (terms->table_size - 1)];
        if (!*entry || !memcmp(&sl_term_at(terms, *entry)->key, key, sizeof *key))
            return entry;
    }
}

static void grow_table(struct sl_terms *terms)
{
    terms->table_size = sl_table_size((size_t)terms->all.count * 4);
    terms->table = sl_zeroed(terms->arena, uint32_t, terms->table_size);
    for (uint32_t term = 1; term < terms->all.count; term++)
        *find_entry(terms, &sl_term_at(terms, term)->key) = term;
}

struct sl_terms sl_start_terms(struct sl_arena *arena)
{
    struct sl_terms terms = {.arena = arena};
    sl_push(arena, terms.all, (struct sl_term){0});
    return terms;
}

uint32_t sl_make_term(struct sl_terms *terms, struct sl_term_key key)
{
    const bool varies = key.op == SL_TERM_OPAQUE || key.op == SL_TERM_INPUT;
    struct sl_term term = {.key = key,
                           .base = varies ? terms->all.count : 0,
                           .size = 1,
                           .has_precise = key.is_precise};
    uint32_t cost = sl_own_cost(terms, &key);
    if (cost == SL_NONE || (!key.type.kind && !varies))
        return 0;
    for (uint32_t i = 0; i < key.count; i++) {
        const struct sl_term *operand = sl_term_at(terms, key.args[i]);
        if (!key.args[i])
            return 0;
        cost += operand->cost;
        term.size += operand->size;
        term.has_precise |= operand->has_precise;
        if (operand->base) {
            term.base = operand->base;
            term.steps = operand->steps + 1;
        }
    }
    if (term.size > LARGEST_TERM)
        return 0;
    if (key.op == SpvOpCompositeExtract) {
        const uint32_t lanes = sl_term_at(terms, key.args[0])->key.type.lanes;
        cost = (cost + lanes - 1) / lanes;
    }
    term.cost = (uint16_t)cost;

    if (terms->all.count * 2 > terms->table_size)
        grow_table(terms);
    uint32_t *entry = find_entry(terms, &key);
    if (!*entry) {
        *entry = terms->all.count;
        sl_push(terms->arena, terms->all, term);
    }
    return *entry;
}

struct sl_term_type sl_term_type_of(const struct sl_module *m, const struct sl_inst *type)
{
    const uint32_t columns = type->op == SpvOpTypeMatrix ? type->args[SL_LENGTH] : 1;
    if (type->op == SpvOpTypeMatrix)
        type = sl_part_type(m, type, 0);
    const uint32_t lanes = type->op == SpvOpTypeVector ? type->args[SL_LENGTH] : 1;
    const struct sl_inst *scalar = sl_lane_type(m, type);
    const uint32_t width = sl_width(scalar);
    if (lanes - 1 > 3 || columns - 1 > 3 ||
        (scalar->op != SpvOpTypeBool && width != 32 && width != 64))
        return (struct sl_term_type){0};
    const enum sl_number_kind kind = scalar->op == SpvOpTypeBool    ? SL_BOOL
                                     : scalar->op == SpvOpTypeFloat ? SL_FLOAT
                                     : sl_arg(scalar, 1)            ? SL_SIGNED
                                                                    : SL_UNSIGNED;
    return (struct sl_term_type){(uint8_t)kind, (uint8_t)width, (uint8_t)lanes, (uint8_t)columns};
}
