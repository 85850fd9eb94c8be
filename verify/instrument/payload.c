#include "payload.h"

/* Stirred integers stay small, since they may count bounces or index arrays. */
enum { INTEGER_LIMIT = 7 };

struct scalars {
    uint32_t pointers[VF_MOST_SCALARS], types[VF_MOST_SCALARS];
    uint32_t count;
    uint32_t path[VF_MAX_TYPE_DEPTH];
};

uint32_t vf_listed_variable(const struct vf_module *m, SpvStorageClass storage)
{
    for (uint32_t i = 0; i < m->variable_count; i++)
        if (vf_storage(m, m->variables[i]) == storage &&
            vf_is_marked(m, m->variables[i], VF_LISTED))
            return m->variables[i];
    return 0;
}

struct vf_payload vf_payload_of(const struct vf_module *m, uint32_t variable)
{
    return (struct vf_payload){variable, vf_pointee(m, variable), vf_storage(m, variable)};
}

static void find_scalars(struct vf_editor *e, struct vf_payload payload, uint32_t type,
                         uint32_t depth, struct scalars *found)
{
    SpvOp op = vf_op(e->m, type);

    if (op == SpvOpTypeBool || op == SpvOpTypeInt || op == SpvOpTypeFloat) {
        found->types[found->count] = type;
        found->pointers[found->count++] =
            vf_pointer_to(e, payload.storage, payload.variable, type, found->path, depth);
    }
    for (uint32_t i = 0;
         i < vf_min(vf_part_count(e->m, type), VF_MOST_SCALARS) && found->count < VF_MOST_SCALARS;
         i++) {
        found->path[depth] = i;
        find_scalars(e, payload, vf_part_type(e->m, type, i), depth + 1, found);
    }
}

static struct scalars *scalars_of(struct vf_editor *e, struct vf_payload payload)
{
    struct scalars *found = vf_allocate(1, sizeof *found);

    find_scalars(e, payload, payload.type, 0, found);
    return found;
}

static bool is_real(const struct vf_editor *e, uint32_t type)
{
    return vf_op(e->m, type) == SpvOpTypeFloat;
}

/* The type in which a scalar is worked on: a float or an unsigned integer of 32 bits. */
static uint32_t working_type(struct vf_editor *e, uint32_t type)
{
    return is_real(e, type) ? vf_real_type(e) : vf_uint_type(e);
}

/* Between a number's own type and its working type, either way. */
static uint32_t convert(struct vf_editor *e, uint32_t value, uint32_t own, uint32_t wanted)
{
    if (own == working_type(e, own))
        return value;
    if (vf_scalar_of(e->m, own).width == 32)
        return VF_COMPUTE(e, SpvOpBitcast, wanted, value);
    return VF_COMPUTE(e, is_real(e, own) ? SpvOpFConvert : SpvOpSConvert, wanted, value);
}

static uint32_t load(struct vf_editor *e, uint32_t pointer, uint32_t type)
{
    uint32_t value = VF_COMPUTE(e, SpvOpLoad, type, pointer);

    if (vf_op(e->m, type) == SpvOpTypeBool)
        return VF_COMPUTE(e, SpvOpSelect, vf_uint_type(e), value, vf_uint(e, 1), vf_uint(e, 0));
    return convert(e, value, type, working_type(e, type));
}

static void store(struct vf_editor *e, uint32_t pointer, uint32_t type, uint32_t value)
{
    value = vf_op(e->m, type) == SpvOpTypeBool
                ? VF_COMPUTE(e, SpvOpUGreaterThan, type, value, vf_uint(e, INTEGER_LIMIT / 2))
                : convert(e, value, type, type);
    VF_EMIT(&e->code, SpvOpStore, pointer, value);
}

void vf_clear(struct vf_editor *e, struct vf_payload payload)
{
    const struct scalars *scalars = scalars_of(e, payload);

    for (uint32_t i = 0; i < scalars->count; i++)
        VF_EMIT(&e->code, SpvOpStore, scalars->pointers[i],
                vf_define(e, &e->globals, SpvOpConstantNull, scalars->types[i], NULL, 0));
}

void vf_stir(struct vf_editor *e, struct vf_payload payload, struct vf_seeds seeds)
{
    const struct scalars *scalars = scalars_of(e, payload);

    for (uint32_t i = 0; i < scalars->count; i++) {
        uint32_t type = working_type(e, scalars->types[i]);
        uint32_t value = load(e, scalars->pointers[i], scalars->types[i]);

        if (is_real(e, scalars->types[i])) {
            value = vf_scale_and_add(
                e, value, 0.5F,
                vf_scale_and_add(e, seeds.real, 0.1F + 0.07F * (float)(i % 9), vf_real(e, 0.3F)));
        } else {
            value = VF_COMPUTE(e, SpvOpIAdd, type, value, seeds.integer);
            value = VF_COMPUTE(e, SpvOpIAdd, type, value, vf_uint(e, i));
            value = VF_COMPUTE(e, SpvOpUMod, type, value, vf_uint(e, INTEGER_LIMIT));
        }
        store(e, scalars->pointers[i], scalars->types[i], value);
    }
}

void vf_read_words(struct vf_editor *e, struct vf_payload payload, uint32_t most,
                   struct vf_words *words)
{
    const struct scalars *scalars = scalars_of(e, payload);

    for (uint32_t i = 0; i < vf_min(scalars->count, most); i++) {
        uint32_t type = scalars->types[i];
        uint32_t word = vf_as_uint(e, load(e, scalars->pointers[i], type), working_type(e, type));

        vf_append(words, &word, 1);
    }
}
