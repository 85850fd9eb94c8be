/* See through copies, extracts, inserts, constructs and shuffles.
 *
 * These only move bits, so each lane can be taken from where it was computed.
 * An instruction is replaced by at most one other. A value that is decorated
 * NonUniform is not looked through, since its uses must keep seeing that.
 */
#include "simplify/simplify.h"

#include "ir/evaluate.h"
#include "ir/limits.h"

enum { LONGEST_WALK = 64, LONGEST_EXTRACTION = 256, LARGEST_REBUILT = 16 };

/* What is known of one lane. */
struct source {
    uint32_t vector, lane; /* the deepest vector that has it; 0 for none */
    uint32_t scalar;       /* a value that is it alone; 0 for none */
    bool is_undefined, is_constant;
    uint64_t bits;
};

static bool is_transparent(const struct sl_module *m, const struct sl_inst *inst)
{
    return !sl_has_decoration(m, inst->id, SpvDecorationNonUniform);
}

static bool is_vector(const struct sl_module *m, const struct sl_inst *value)
{
    return sl_type_of(m, value)->op == SpvOpTypeVector;
}

/* The operand that a lane is copied from, and the lane there; NULL if it is computed. */
static SL_INLINE const struct sl_inst *step_back(const struct sl_module *m,
                                                 const struct sl_inst *inst, uint32_t *lane)
{
    const struct sl_inst *first = NULL;
    switch (inst->op) {
    case SpvOpCompositeExtract:
        first = sl_arg_def(m, inst, 0);
        *lane = sl_arg(inst, 1);
        return inst->count == 2 && is_vector(m, first) ? first : NULL;
    case SpvOpCompositeInsert:
        if (*lane != sl_arg(inst, SL_INSERT_PATH))
            return sl_arg_def(m, inst, SL_INSERT_INTO);
        *lane = 0;
        return sl_arg_def(m, inst, SL_INSERT_OBJECT);
    case SpvOpVectorShuffle:
        first = sl_arg_def(m, inst, 0);
        *lane = sl_arg(inst, SL_SHUFFLE_LANES + *lane);
        if (*lane < first->leaves)
            return first;
        *lane -= first->leaves;
        return sl_arg_def(m, inst, 1);
    case SpvOpCompositeConstruct:
        for (uint32_t at = 0; at < inst->count; at++) {
            if (*lane < sl_arg_def(m, inst, at)->leaves)
                return sl_arg_def(m, inst, at);
            *lane -= sl_arg_def(m, inst, at)->leaves;
        }
        return NULL;
    default:
        return NULL;
    }
}

/* For a lane of `inst`, a vector or a scalar, but never `inst` itself. */
static void find_source(const struct sl_module *m, const struct sl_inst *inst, uint32_t lane,
                        struct source *source)
{
    *source = (struct source){0};
    for (int step = 0; step < LONGEST_WALK && (!step || is_transparent(m, inst)); step++) {
        inst = step_back(m, inst, &lane);
        if (!inst || !inst->id)
            break;
        if (inst->op == SpvOpUndef || lane >= inst->leaves) {
            *source = (struct source){.is_undefined = true};
            break;
        }
        if (inst->flags & SL_CONSTANT) {
            *source = (struct source){0};
            source->is_constant = sl_constant_leaf(m, inst, lane, &source->bits);
            break;
        }
        if (is_vector(m, inst)) {
            source->vector = inst->id;
            source->lane = lane;
        } else if (sl_is_scalar(sl_type_of(m, inst))) {
            *source = (struct source){.scalar = inst->id};
        } else {
            break;
        }
    }
}

static bool is_free(const struct source *source)
{
    return source->is_undefined || source->is_constant;
}

static bool rewrite_if_new(struct sl_module *m, struct sl_inst *inst, uint32_t op,
                           const uint32_t *args, uint32_t count)
{
    if (inst->op == op && inst->count == count && !memcmp(inst->args, args, count * sizeof *args))
        return false;
    sl_rewrite(m, inst, op, args, count);
    return true;
}

/* The constant lanes as a vector of the instruction's type. */
static uint32_t constant_lanes(struct sl_module *m, const struct sl_inst *inst,
                               const struct source *sources)
{
    uint64_t lanes[4] = {0};
    for (uint32_t i = 0; i < inst->leaves; i++)
        lanes[i] = sources[i].is_constant ? sources[i].bits : 0;
    return sl_vector_constant(m, inst->type, lanes);
}

/* Fills `args` for a shuffle; false if the lanes are not from two vectors. */
static bool as_shuffle(struct sl_module *m, const struct sl_inst *inst,
                       const struct source *sources, uint32_t *args)
{
    bool has_constants = false;
    args[0] = args[1] = 0;
    for (uint32_t i = 0; i < inst->leaves; i++) {
        const uint32_t vector = sources[i].vector;
        has_constants |= sources[i].is_constant;
        if (is_free(&sources[i]))
            continue;
        uint32_t *operand = &args[args[0] && args[0] != vector];
        if (!vector || (*operand && *operand != vector))
            return false;
        *operand = vector;
    }
    /* Constants read better, and translate better, as scalars. */
    if (has_constants && (args[1] || inst->op != SpvOpVectorShuffle))
        return false;
    if (!args[1])
        args[1] = has_constants ? constant_lanes(m, inst, sources) : args[0];

    const uint32_t width = sl_def(m, args[0])->leaves;
    for (uint32_t i = 0; i < inst->leaves; i++) {
        const struct source *source = &sources[i];
        args[SL_SHUFFLE_LANES + i] = source->is_undefined        ? SL_MIN(i, width - 1)
                                     : source->is_constant       ? width + i
                                     : source->vector == args[0] ? source->lane
                                                                 : width + source->lane;
    }
    return true;
}

/* The length of the whole vector that starts at that lane; 0 if none does. */
static uint32_t whole_vector_at(const struct sl_module *m, const struct source *sources,
                                uint32_t first, uint32_t count)
{
    const uint32_t width = sl_def(m, sources[first].vector)->leaves;
    for (uint32_t i = 0; i < width; i++)
        if (first + i >= count ||
            (!sources[first + i].is_undefined &&
             (sources[first + i].vector != sources[first].vector || sources[first + i].lane != i)))
            return 0;
    return width;
}

/* Fills `args` for a construct of scalars and whole vectors; 0 if there is none. */
static uint32_t as_construct(struct sl_module *m, const struct sl_inst *inst,
                             const struct source *sources, uint32_t *args, bool *needs_shuffle)
{
    uint32_t lanes[4];
    uint32_t count = 0;
    for (uint32_t i = 0; i < inst->leaves; count++) {
        const struct source *source = &sources[i];
        const uint32_t width = whole_vector_at(m, sources, i, inst->leaves);
        *needs_shuffle |= !width && source->vector;
        if (!width && !source->scalar && !is_free(source)) {
            *needs_shuffle = true;
            return 0;
        }
        lanes[count] = i;
        args[count] = width ? source->vector : source->scalar;
        i += SL_MAX(width, 1);
    }
    const uint32_t scalar = sl_lane_type(m, sl_type_of(m, inst))->id;
    for (uint32_t i = 0; i < count; i++)
        if (!args[i])
            args[i] = sources[lanes[i]].is_constant
                          ? sl_scalar_constant(m, scalar, sources[lanes[i]].bits)
                          : sl_stand_in(m, scalar);
    return count;
}

static bool fold_vector(struct sl_module *m, struct sl_inst *inst)
{
    struct source sources[4];
    bool all_free = true;
    bool all_undefined = true;
    for (uint32_t i = 0; i < inst->leaves; i++) {
        find_source(m, inst, i, &sources[i]);
        all_free &= is_free(&sources[i]);
        all_undefined &= sources[i].is_undefined;
    }
    if (all_free)
        return sl_fold_to(
            m, inst, all_undefined ? sl_stand_in(m, inst->type) : constant_lanes(m, inst, sources));

    uint32_t parts[4];
    uint32_t shuffle[6];
    bool needs_shuffle = false;
    const uint32_t count = as_construct(m, inst, sources, parts, &needs_shuffle);
    if (count == 1)
        return sl_fold_to(m, inst, parts[0]);
    if (needs_shuffle && as_shuffle(m, inst, sources, shuffle)) {
        bool is_identity = true;
        for (uint32_t i = 0; i < inst->leaves; i++)
            is_identity &= shuffle[SL_SHUFFLE_LANES + i] == i;
        if (is_identity && sl_def(m, shuffle[0])->type == inst->type)
            return sl_fold_to(m, inst, shuffle[0]);
        return rewrite_if_new(m, inst, SpvOpVectorShuffle, shuffle, 2U + inst->leaves);
    }
    return count && rewrite_if_new(m, inst, SpvOpCompositeConstruct, parts, count);
}

static bool fold_lane(struct sl_module *m, struct sl_inst *inst)
{
    struct source source;
    find_source(m, inst, 0, &source);
    if (source.is_undefined)
        return sl_fold_to(m, inst, sl_stand_in(m, inst->type));
    if (source.is_constant)
        return sl_fold_to(m, inst, sl_scalar_constant(m, inst->type, source.bits));
    if (source.scalar)
        return sl_fold_to(m, inst, source.scalar);
    return source.vector &&
           rewrite_if_new(m, inst, SpvOpCompositeExtract, SL_ARGS(source.vector, source.lane));
}

/* An extract's operands, which grow and shrink at their front. */
struct extraction {
    uint32_t *args; /* the composite, then the path */
    uint32_t *end;
    uint32_t storage[SL_MAX_TYPE_DEPTH + 1];
};

static bool through_insert(struct extraction *e, const struct sl_inst *insert)
{
    const uint32_t length = insert->count - (uint32_t)SL_INSERT_PATH;
    for (uint32_t i = 0; i < length; i++) {
        if (e->args + 1 + i == e->end)
            return false; /* it changes only some of what is extracted */
        if (e->args[1 + i] != insert->args[SL_INSERT_PATH + i]) {
            e->args[0] = insert->args[SL_INSERT_INTO];
            return true;
        }
    }
    e->args += length;
    e->args[0] = insert->args[SL_INSERT_OBJECT];
    return true;
}

static bool step_into(const struct sl_module *m, struct extraction *e, const struct sl_inst *inst)
{
    const struct sl_inst *from = sl_def(m, e->args[0]);
    const uint32_t result_op = sl_type_of(m, inst)->op;
    if (!is_transparent(m, from) || (is_vector(m, from) && from->op != SpvOpCompositeExtract))
        return false;
    switch (from->op) {
    case SpvOpCompositeConstruct:
    case SpvOpConstantComposite:
        if (e->args[1] >= from->count)
            return false;
        e->args++;
        e->args[0] = from->args[e->args[0]];
        return true;
    case SpvOpCompositeInsert:
        return through_insert(e, from);
    case SpvOpCompositeExtract:
        if (from->count - 1 > e->args - e->storage)
            return false;
        e->args -= from->count - 1;
        memcpy(e->args, from->args, from->count * sizeof *e->args);
        return true;
    case SpvOpCopyLogical:
        if (result_op == SpvOpTypeStruct || result_op == SpvOpTypeArray)
            return false;
        e->args[0] = from->args[0];
        return true;
    default:
        return false;
    }
}

/* Most extracts are from such a value, and nothing can be seen through it. */
static bool is_computed(const struct sl_inst *value)
{
    return (value->flags & SL_LOCAL) && value->op != SpvOpUndef && value->op != SpvOpCopyLogical &&
           !sl_op_is_in(value, SpvOpVectorShuffle, SpvOpCompositeInsert);
}

static bool fold_extract(struct sl_module *m, struct sl_inst *inst)
{
    struct extraction e;
    if (inst->count > SL_COUNT(e.storage) || is_computed(sl_arg_def(m, inst, 0)))
        return false;
    e.end = e.storage + SL_COUNT(e.storage);
    e.args = memcpy(e.end - inst->count, inst->args, inst->count * sizeof *e.args);
    /* Half a walk is not kept: going on from there, round after round, would be quadratic. */
    for (int step = 0; e.args + 1 < e.end && step_into(m, &e, inst); step++)
        if (step == LONGEST_EXTRACTION)
            return false;

    const struct sl_inst *from = sl_def(m, e.args[0]);
    if (e.args + 1 == e.end)
        return sl_fold_to(m, inst, from->id);
    if ((from->op == SpvOpUndef || from->op == SpvOpConstantNull) && (inst->flags & SL_PLAIN))
        return sl_fold_to(m, inst, (from->op == SpvOpUndef ? sl_stand_in : sl_zero)(m, inst->type));
    return rewrite_if_new(m, inst, SpvOpCompositeExtract, e.args, (uint32_t)(e.end - e.args)) ||
           (is_vector(m, from) && (inst->flags & SL_PLAIN) && fold_lane(m, inst));
}

/* Whether a part of a construct is what `whole` has at that index. */
static bool is_part_of(const struct sl_module *m, const struct sl_inst *part,
                       const struct sl_inst *first, uint32_t index)
{
    return part->op == SpvOpCompositeExtract && part->count == 2 && is_transparent(m, part) &&
           part->args[0] == first->args[0] && part->args[1] == index;
}

static bool fold_aggregate(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *first = sl_arg_def(m, inst, 0);
    bool is_constant = inst->count && (inst->flags & SL_PLAIN);
    bool is_rebuilt = inst->count > 0 && !sl_is_cooperative(sl_type_of(m, inst));
    for (uint32_t at = 0; at < inst->count && (is_constant || is_rebuilt); at++) {
        is_constant &= (sl_arg_def(m, inst, at)->flags & SL_CONSTANT) != 0;
        is_rebuilt = is_rebuilt && is_part_of(m, sl_arg_def(m, inst, at), first, at);
    }
    if (is_constant)
        return sl_fold_to(
            m, inst, sl_intern(m, SpvOpConstantComposite, inst->type, inst->args, inst->count));
    return is_rebuilt && sl_fold_to(m, inst, first->args[0]);
}

static bool fold_aggregate_insert(struct sl_module *m, struct sl_inst *inst)
{
    const struct sl_inst *into = sl_arg_def(m, inst, SL_INSERT_INTO);
    const struct sl_inst *type = sl_type_of(m, inst);
    const uint32_t count = sl_part_count(m, type);
    const uint32_t index = sl_arg(inst, SL_INSERT_PATH);
    if (sl_arg_def(m, inst, SL_INSERT_OBJECT)->op == SpvOpUndef)
        return sl_fold_to(m, inst, into->id);
    const bool has_parts =
        (into->op == SpvOpCompositeConstruct || into->op == SpvOpConstantComposite) &&
        into->count == count && is_transparent(m, into);
    if (inst->count != SL_INSERT_PATH + 1 || count > LARGEST_REBUILT || index >= count ||
        !(has_parts || into->op == SpvOpUndef || into->op == SpvOpConstantNull))
        return false;

    uint32_t parts[LARGEST_REBUILT];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t part = sl_part_type(m, type, i)->id;
        parts[i] = i == index               ? inst->args[SL_INSERT_OBJECT]
                   : has_parts              ? into->args[i]
                   : into->op == SpvOpUndef ? sl_stand_in(m, part)
                                            : sl_zero(m, part);
    }
    sl_rewrite(m, inst, SpvOpCompositeConstruct, parts, count);
    return true;
}

/* Older SPIRV-Cross cannot translate a switch on a specialization expression, so one that a
 * switch comes to read goes through a copy just before it. */
static bool shields_selector(const struct sl_module *m, const struct sl_inst *copy)
{
    return sl_arg_def(m, copy, 0)->op == SpvOpSpecConstantOp && copy[1].op == SpvOpSelectionMerge &&
           copy[2].op == SpvOpSwitch && copy[2].args[0] == copy->id;
}

static bool shield_selector(struct sl_module *m, struct sl_inst *branch)
{
    const struct sl_inst *selector = sl_arg_def(m, branch, 0);
    if (selector->op != SpvOpSpecConstantOp || !sl_is_merge(branch - 1))
        return false;
    branch->args[0] =
        sl_emit(m, branch - 1, SpvOpCopyObject, selector->type, SL_ARGS(selector->id));
    return true;
}

bool sl_fold_composite(struct sl_module *m, struct sl_inst *inst)
{
    const bool is_plain = inst->flags & SL_PLAIN;
    switch (inst->op) {
    case SpvOpCopyObject:
        return !shields_selector(m, inst) && sl_fold_to(m, inst, inst->args[0]);
    case SpvOpSwitch:
        return shield_selector(m, inst);
    case SpvOpCompositeExtract:
        return fold_extract(m, inst);
    case SpvOpCompositeConstruct:
        return is_vector(m, inst) ? is_plain && fold_vector(m, inst) : fold_aggregate(m, inst);
    case SpvOpCompositeInsert:
        return is_plain &&
               (is_vector(m, inst) ? fold_vector(m, inst) : fold_aggregate_insert(m, inst));
    case SpvOpVectorShuffle:
        return is_plain && is_vector(m, inst) && fold_vector(m, inst);
    default:
        return false;
    }
}
