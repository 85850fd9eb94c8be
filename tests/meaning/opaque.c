#include "machine.h"

static bool has_coordinate(SpvOp op)
{
    return (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageWrite) ||
           (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather) ||
           op == SpvOpImageQueryLod;
}

/* A coordinate may be longer than it has to be. */
static uint32_t coordinate_lanes(const struct program *p, const struct instruction *inst)
{
    const struct instruction *image = def(p, def(p, inst->args[0])->type);
    if (image->op == SpvOpTypeSampledImage)
        image = def(p, image->args[0]);
    const SpvDim dim = image->args[1];
    const bool projects = inst->op >= SpvOpImageSampleProjImplicitLod &&
                          inst->op <= SpvOpImageSampleProjDrefExplicitLod;
    const uint32_t axes = dim == SpvDim1D || dim == SpvDimBuffer ? 1
                          : dim == SpvDim3D || dim == SpvDimCube ? 3
                                                                 : 2;
    return axes + projects + (image->args[3] && inst->op != SpvOpImageQueryLod);
}

static uint32_t lanes_read(const struct program *p, const struct instruction *inst, uint32_t at)
{
    return at == 1 && has_coordinate(inst->op) ? coordinate_lanes(p, inst) : MOST_LEAVES;
}

/* With a `lane`, only that of each vector counts. */
static struct leaf hash_lanes(const struct frame *f, const struct instruction *inst, uint32_t first,
                              uint32_t lane)
{
    struct leaf hash = known(inst->op);
    for (uint32_t at = first; at < inst->count; at++) {
        const struct instruction *operand =
            inst->is_id[at] ? def(f->program, inst->args[at]) : NULL;
        if (!operand)
            hash.bits = mix(hash.bits, inst->args[at]);
        if (!operand || !operand->type)
            continue;
        const uint32_t most = lane == ABSENT ? lanes_read(f->program, inst, at) : 1;
        for (uint32_t i = 0; i < operand->leaves && i < most; i++) {
            struct leaf leaf =
                f->slots[operand->slot + (lane == ABSENT ? i : lane % operand->leaves)];
            leaf = without_zero_sign(leaf, operand->scalar);
            hash = (struct leaf){mix(hash.bits, leaf.bits), hash.is_known && leaf.is_known};
        }
    }
    return hash;
}

struct leaf hash_operands(const struct frame *f, const struct instruction *inst, uint32_t first)
{
    return hash_lanes(f, inst, first, ABSENT);
}

static bool is_lanewise(const struct instruction *inst)
{
    return inst->op == SpvOpGroupNonUniformBroadcast ||
           inst->op == SpvOpGroupNonUniformBroadcastFirst ||
           (inst->op >= SpvOpGroupNonUniformShuffle && inst->op <= SpvOpGroupNonUniformQuadSwap) ||
           (inst->op >= SpvOpBitFieldInsert && inst->op <= SpvOpBitReverse) ||
           inst->op == SpvOpQuantizeToF16;
}

static void fill(const struct machine *m, const struct instruction *type, struct leaf hash,
                 struct leaf *value)
{
    const uint32_t children = child_count(m->program, type);
    for (uint32_t i = 0; i < children; i++)
        fill(m, child_type(m->program, type, i), (struct leaf){mix(hash.bits, i), hash.is_known},
             value + child_start(m->program, type, i));
    if (children || !type->leaves)
        return;
    *value = data_for(m->world, hash.bits, type->scalar);
    value->is_known = hash.is_known;
}

static bool names_own_memory(const struct program *p, const struct instruction *inst)
{
    for (uint32_t at = 0; at < inst->count; at++) {
        const struct instruction *type =
            inst->is_id[at] ? def(p, def(p, inst->args[at])->type) : NULL;
        if (type && type->op == SpvOpTypePointer && !is_external(type->args[0]))
            return true;
    }
    return false;
}

enum outcome imitate(struct machine *m, const struct frame *f, const struct instruction *inst)
{
    /* That one names the payload. */
    const struct instruction counts = {inst->op, .count = 3, .args = inst->args,
                                       .is_id = inst->is_id};
    if (inst->op == SpvOpEmitMeshTasksEXT)
        inst = &counts;
    if (names_own_memory(f->program, inst) || def(f->program, inst->type)->op == SpvOpTypePointer)
        return UNSUPPORTED;
    struct leaf hash = hash_operands(f, inst, 0);
    m->world->image_writes += inst->op == SpvOpImageWrite;
    if (!inst->type) {
        add_effect(m->world, hash);
        return DONE;
    }
    if (inst->op == SpvOpImageRead)
        hash.bits = mix(hash.bits, m->world->image_writes);
    fill(m, def(f->program, inst->type), hash, &f->slots[inst->slot]);
    for (uint32_t i = 0; is_lanewise(inst) && i < inst->leaves; i++)
        fill(m, &(struct instruction){.scalar = inst->scalar, .leaves = 1},
             hash_lanes(f, inst, 0, i), &f->slots[inst->slot + i]);
    if (inst->op == SpvOpImageQuerySize || inst->op == SpvOpImageQuerySizeLod)
        for (uint32_t i = 0; i < inst->leaves; i++)
            f->slots[inst->slot + i].bits++;
    return DONE;
}
