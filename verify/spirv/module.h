/* One stage of a pipeline: a SPIR-V module, indexed by id, and its chosen entry point.
 * An accessor gives a harmless answer for an id that is not defined. */
#ifndef VERIFY_MODULE_H
#define VERIFY_MODULE_H

#include "numbers.h"
#include "process/worker.h"

#include <spirv/unified1/spirv.h>

enum { VF_HEADER_WORDS = 5, VF_MAX_TYPE_DEPTH = 255, VF_MAX_STAGES = 5 };

enum vf_mark {
    VF_LISTED = 1 << 0,   /* in the entry point's interface */
    VF_USED = 1 << 1,     /* a variable or function that the entry point reaches */
    VF_SAMPLED = 1 << 2,  /* an image that meets a sampler */
    VF_COMPARED = 1 << 3, /* an image or sampler of a depth comparison */
    VF_FORWARD = 1 << 4,  /* a pointer type that is declared ahead */
    VF_TRACED = 1 << 5
};

struct vf_id {
    const uint32_t *definition;
    uint32_t type;
    uint32_t last_decoration; /* index + 1 */
    uint32_t used_members;    /* of a block variable, a bit each */
    uint8_t marks, depth;
};

struct vf_decoration {
    uint32_t kind, member, value;
    uint32_t previous; /* index + 1 */
};

struct vf_spec_value {
    uint32_t id;
    uint64_t bits;
};

struct vf_module {
    spvlink_stage_kind kind;
    const char *entry;
    const uint32_t *entry_point;
    const uint32_t *words, *globals, *functions, *end;
    uint32_t bound;
    struct vf_id *ids;
    struct vf_decoration *decorations;
    uint32_t *variables; /* the global ones */
    struct vf_spec_value *pins;
    uint32_t decoration_count, variable_count, pin_count;
    bool computes_outputs; /* stores more than constants at its output locations */
    bool emits_vertices;
    bool makes_pointers; /* out of integers */
};

/* In pipeline order. */
struct vf_stages {
    struct vf_module modules[VF_MAX_STAGES];
    uint32_t count;
};

static inline SpvOp vf_opcode(const uint32_t *inst)
{
    return (SpvOp)(inst[0] & SpvOpCodeMask);
}

static inline uint32_t vf_length(const uint32_t *inst)
{
    return inst[0] >> SpvWordCountShift;
}

/* 0 past the instruction's end. */
static inline uint32_t vf_word(const uint32_t *inst, uint32_t index)
{
    return index < vf_length(inst) ? inst[index] : 0;
}

static inline const uint32_t *vf_next(const uint32_t *inst)
{
    return inst + vf_length(inst);
}

static inline uint32_t vf_entry_function(const struct vf_module *m)
{
    return m->entry_point[2];
}

static inline struct vf_id *vf_id(const struct vf_module *m, uint32_t id)
{
    return &m->ids[id < m->bound ? id : 0];
}

static inline const uint32_t *vf_definition(const struct vf_module *m, uint32_t id)
{
    static const uint32_t nop = 1U << SpvWordCountShift;
    const uint32_t *inst = vf_id(m, id)->definition;

    return inst ? inst : &nop;
}

static inline SpvOp vf_op(const struct vf_module *m, uint32_t id)
{
    return vf_opcode(vf_definition(m, id));
}

static inline uint32_t vf_operand(const struct vf_module *m, uint32_t id, uint32_t index)
{
    return vf_word(vf_definition(m, id), index);
}

static inline bool vf_is_marked(const struct vf_module *m, uint32_t id, enum vf_mark mark)
{
    return vf_id(m, id)->marks & mark;
}

static inline void vf_mark(struct vf_module *m, uint32_t id, uint32_t marks)
{
    vf_id(m, id)->marks |= (uint8_t)marks;
}

static inline bool vf_is_access_chain(SpvOp op)
{
    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain;
}

/* read.c */
void vf_read_module(struct vf_module *m, const spvlink_stage *stage);

/* module.c */
const char *vf_string(const uint32_t *inst, uint32_t first); /* NULL unless it ends in time */
void vf_decorate(struct vf_module *m, uint32_t id, uint32_t member, uint32_t kind, uint32_t value);
/* The first operand (0 if there is none), or VF_NONE. `member` may be VF_NONE. */
uint32_t vf_member_decoration(const struct vf_module *m, uint32_t id, uint32_t member,
                              uint32_t kind);
uint32_t vf_execution_mode(const struct vf_module *m, SpvExecutionMode mode); /* likewise */
bool vf_has_capability(const struct vf_module *m, SpvCapability capability);
bool vf_is_import(const struct vf_module *m, uint32_t set, const char *prefix);

static inline uint32_t vf_decoration(const struct vf_module *m, uint32_t id, uint32_t kind)
{
    return vf_member_decoration(m, id, VF_NONE, kind);
}

static inline bool vf_is_decorated(const struct vf_module *m, uint32_t id, uint32_t kind)
{
    return vf_decoration(m, id, kind) != VF_NONE;
}

static inline uint32_t vf_or(uint32_t value, uint32_t otherwise)
{
    return value == VF_NONE ? otherwise : value;
}

/* types.c */
bool vf_is_array(const struct vf_module *m, uint32_t type);
uint32_t vf_without_arrays(const struct vf_module *m, uint32_t type);
uint32_t vf_pointee(const struct vf_module *m, uint32_t pointer);
SpvStorageClass vf_storage(const struct vf_module *m, uint32_t pointer);
struct vf_scalar vf_scalar_of(const struct vf_module *m, uint32_t type);
uint32_t vf_lane_count(const struct vf_module *m, uint32_t type);
/* Members, elements, columns or lanes; 0 for other types and for lengths that are not known. */
uint32_t vf_part_count(const struct vf_module *m, uint32_t type);
uint32_t vf_part_type(const struct vf_module *m, uint32_t type, uint32_t index);
/* An integer or boolean constant, with pinned values or else defaults; VF_NONE if not known. */
uint32_t vf_constant(const struct vf_module *m, uint32_t id);
const struct vf_spec_value *vf_find_pin(const struct vf_module *m, uint32_t constant);

/* usage.c */
struct vf_builtin {
    uint32_t variable; /* 0: there is none */
    uint32_t member;   /* VF_NONE outside a block */
    uint32_t type;
    bool is_used;
};

void vf_find_uses(struct vf_module *m);
/* The variable or parameter that a pointer, image or sampler comes from. */
uint32_t vf_origin_of(const struct vf_module *m, uint32_t id);
struct vf_builtin vf_find_builtin(const struct vf_module *m, SpvStorageClass storage,
                                  SpvBuiltIn builtin);

#endif
