/* A pointer into a buffer holds a made-up byte address; any other, an index into the frames. */
#include "machine.h"

#include <spirv/unified1/GLSL.std.450.h>

struct pointer {
    const struct instruction *type; /* of what it points to */
    bool is_external, is_known;
    uint64_t address;
    uint64_t matrix; /* the stride, times two, plus one if it is row-major */
};

static struct pointer pointer_of(const struct frame *f, uint32_t id)
{
    const struct instruction *inst = def(f->program, id);
    const struct leaf *value = value_of(f, id);
    return (struct pointer){pointee(f->program, inst),
                            is_external(def(f->program, inst->type)->args[0]), value->is_known,
                            value[0].bits, value[1].bits};
}

static uint64_t bytes_to_child(const struct program *p, struct pointer *to, uint32_t index)
{
    const struct instruction *type = to->type;
    const uint64_t scalar = type->scalar.width / 8, stride = to->matrix / 2;
    if (type->op == SpvOpTypeVector)
        return index * (to->matrix & 1 ? stride : scalar);
    if (type->op == SpvOpTypeMatrix)
        return index * (to->matrix & 1 ? scalar : stride);
    if (type->op != SpvOpTypeStruct)
        return (uint64_t)index * decoration(p, type, ABSENT, SpvDecorationArrayStride);
    const uint64_t matrix_stride = decoration(p, type, index, SpvDecorationMatrixStride);
    const bool is_row_major = decoration(p, type, index, SpvDecorationRowMajor) != ABSENT;
    to->matrix = matrix_stride == ABSENT ? 0 : matrix_stride * 2 + is_row_major;
    return decoration(p, type, index, SpvDecorationOffset);
}

static struct pointer step(const struct program *p, struct pointer to, struct leaf index)
{
    if (!index.is_known || index.bits >= child_count(p, to.type)) {
        to.is_known = false;
        index.bits = 0;
    }
    const uint32_t child = (uint32_t)index.bits;
    const uint64_t offset =
        to.is_external ? bytes_to_child(p, &to, child) : child_start(p, to.type, child);
    to.address += offset;
    to.type = child_type(p, to.type, child);
    return to;
}

static void transfer(struct machine *m, struct pointer at, struct leaf *value, bool stores)
{
    if (!at.is_external) {
        struct leaf *contents = &m->memory[at.address];
        memmove(stores ? contents : value, stores ? value : contents,
                at.type->leaves * sizeof *value);
        return;
    }
    const uint32_t children = child_count(m->program, at.type);
    for (uint32_t i = 0; i < children; i++)
        transfer(m, step(m->program, at, known(i)), value + child_start(m->program, at.type, i),
                 stores);
    if (children || !at.type->leaves)
        return;
    if (stores) {
        put_cell(&m->world->buffers, at.address, without_zero_sign(*value, at.type->scalar));
        return;
    }
    const struct cell *stored = find_cell(m->world->buffers, at.address);
    value[at.type->leaves - 1] = known(0);
    value[0] = stored ? stored->leaf : data_for(m->world, at.address, at.type->scalar);
}

static enum outcome transfer_at(struct machine *m, const struct frame *f, uint32_t pointer,
                                struct leaf *value, bool stores)
{
    const struct pointer at = pointer_of(f, pointer);
    if (!at.is_known || at.type->leaves == MOST_LEAVES)
        return UNDEFINED;
    transfer(m, at, value, stores);
    return DONE;
}

static enum outcome copy_memory(struct machine *m, const struct frame *f,
                                const struct instruction *inst)
{
    struct leaf *value = allocate(pointer_of(f, inst->args[1]).type->leaves, sizeof *value);
    enum outcome outcome = transfer_at(m, f, inst->args[1], value, false);
    if (outcome == DONE)
        outcome = transfer_at(m, f, inst->args[0], value, true);
    free(value);
    return outcome;
}

static enum outcome update_atomically(struct machine *m, const struct frame *f,
                                      const struct instruction *inst)
{
    struct leaf *old = &f->slots[inst->slot];
    if (transfer_at(m, f, inst->args[0], old, false) != DONE)
        return UNDEFINED;
    const struct leaf change = hash_operands(f, inst, 1);
    struct leaf updated = data_for(m->world, mix(old->bits, change.bits), inst->scalar);
    updated.is_known = old->is_known && change.is_known;
    add_effect(m->world, change);
    return transfer_at(m, f, inst->args[0], &updated, true);
}

static enum outcome give_pointer(const struct frame *f, const struct instruction *inst,
                                 struct leaf address, uint64_t matrix)
{
    f->slots[inst->slot] = address;
    f->slots[inst->slot + 1] = known(matrix);
    return DONE;
}

enum outcome access_memory(struct machine *m, const struct frame *f, const struct instruction *inst)
{
    const uint32_t *args = inst->args;
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: {
        struct pointer to = pointer_of(f, args[0]);
        for (uint32_t at = 1; at < inst->count; at++)
            to = step(f->program, to, *value_of(f, args[at]));
        return give_pointer(f, inst, (struct leaf){to.address, to.is_known}, to.matrix);
    }
    case SpvOpConvertUToPtr:
    case SpvOpImageTexelPointer:
        return give_pointer(f, inst, hash_operands(f, inst, 0), 0);
    case SpvOpLoad:
    case SpvOpAtomicLoad:
        return transfer_at(m, f, args[0], &f->slots[inst->slot], false);
    case SpvOpStore:
        return transfer_at(m, f, args[0], value_of(f, args[1]), true);
    case SpvOpAtomicStore:
        return transfer_at(m, f, args[0], value_of(f, args[3]), true);
    case SpvOpCopyMemory:
        return copy_memory(m, f, inst);
    case SpvOpExtInst:
        if (args[1] < GLSLstd450InterpolateAtCentroid || args[1] > GLSLstd450InterpolateAtOffset ||
            def(f->program, def(f->program, args[2])->type)->op != SpvOpTypePointer)
            return UNSUPPORTED;
        return transfer_at(m, f, args[2], &f->slots[inst->slot], false);
    default:
        return inst->op >= SpvOpAtomicExchange && inst->op <= SpvOpAtomicXor
                   ? update_atomically(m, f, inst)
                   : UNSUPPORTED;
    }
}

static bool is_shared(const struct machine *m, uint32_t storage)
{
    return storage == SpvStorageClassWorkgroup ||
           storage == SpvStorageClassTaskPayloadWorkgroupEXT ||
           (storage == SpvStorageClassOutput && m->model != SpvExecutionModelGeometry);
}

void declare_variable(struct machine *m, const struct frame *f, const struct instruction *variable)
{
    const struct program *p = f->program;
    if (is_external(variable->args[0])) {
        const uint64_t address = mix(decoration(p, variable, ABSENT, SpvDecorationDescriptorSet),
                                     decoration(p, variable, ABSENT, SpvDecorationBinding));
        (void)give_pointer(f, variable, known(address), 0);
        return;
    }
    const uint64_t frame = is_shared(m, variable->args[0]) ? 0 : (uint64_t)(f->slots - m->memory);
    (void)give_pointer(f, variable, known(frame + variable->slot + POINTER_LEAVES), 0);
    const size_t size = pointee(p, variable)->leaves * sizeof(struct leaf);
    if (variable->count > 1)
        memcpy(contents_of(m, f, variable), value_of(f, variable->args[1]), size);
    else
        memset(contents_of(m, f, variable), 0, size);
}
