/* A ray-tracing stage is judged alone, so nothing would answer the rays that it traces or the
 * shaders that it calls. Each such instruction becomes code that reads and writes the payload,
 * steered by all the other operands. So a change to any of them, or to the payload, shows.
 */
#include "instrument.h"
#include "payload.h"

/* Words of an OpTraceRayKHR, and of an OpExecuteCallableKHR. */
enum { FLAGS = 2, MISS_INDEX = 6, ORIGIN, NEAREST, DIRECTION, FARTHEST, PAYLOAD };
enum { CALLABLE_INDEX = 1, CALLABLE_DATA };

static uint32_t word_operand(struct vf_editor *e, const uint32_t *inst, uint32_t at)
{
    return vf_as_uint(e, vf_word(inst, at), vf_id(e->m, vf_word(inst, at))->type);
}

static struct vf_seeds seeds_of_ray(struct vf_editor *e, const uint32_t *inst)
{
    static const float weights[2][3] = {{0.13F, -0.21F, 0.17F}, {0.9F, -0.4F, 0.6F}};
    uint32_t word = vf_uint_type(e);
    struct vf_seeds seeds = {
        vf_scale_and_add(e, vf_word(inst, FARTHEST), 1e-5F, vf_word(inst, NEAREST)), vf_uint(e, 0)};

    for (uint32_t i = 0; i < 6; i++) {
        uint32_t lane = VF_COMPUTE(e, SpvOpCompositeExtract, vf_real_type(e),
                                   vf_word(inst, i < 3 ? ORIGIN : DIRECTION), i % 3);

        seeds.real = vf_scale_and_add(e, lane, weights[i / 3][i % 3], seeds.real);
    }
    for (uint32_t at = FLAGS; at <= MISS_INDEX; at++)
        seeds.integer = VF_COMPUTE(e, SpvOpIAdd, word, word_operand(e, inst, at),
                                   VF_COMPUTE(e, SpvOpIMul, word, seeds.integer, vf_uint(e, 3)));

    /* A payload of floats alone must show the integers too. */
    uint32_t few = VF_COMPUTE(e, SpvOpUMod, word, seeds.integer, vf_uint(e, 31));

    seeds.real = vf_scale_and_add(e, VF_COMPUTE(e, SpvOpConvertUToF, vf_real_type(e), few), 0.02F,
                                  seeds.real);
    return seeds;
}

static void echo_call(struct vf_editor *e, const uint32_t *inst)
{
    uint32_t index = word_operand(e, inst, CALLABLE_INDEX);

    vf_stir(e, vf_payload_of(e->m, vf_word(inst, CALLABLE_DATA)),
            (struct vf_seeds){VF_COMPUTE(e, SpvOpConvertUToF, vf_real_type(e), index), index});
}

/* What a stage hands on need not be set in full. */
static void clear_outgoing(struct vf_editor *e)
{
    const struct vf_module *m = e->m;

    for (uint32_t i = 0; i < m->variable_count; i++) {
        struct vf_payload payload = vf_payload_of(m, m->variables[i]);

        if (vf_is_marked(m, payload.variable, VF_LISTED) &&
            (payload.storage == SpvStorageClassRayPayloadKHR ||
             payload.storage == SpvStorageClassCallableDataKHR ||
             (payload.storage == SpvStorageClassHitAttributeKHR &&
              m->kind == SPVLINK_STAGE_INTERSECTION)))
            vf_clear(e, payload);
    }
}

/* The entry function's label, or its last variable. */
static const uint32_t *end_of_declarations(const struct vf_module *m)
{
    const uint32_t *last = NULL;

    for (const uint32_t *inst = vf_definition(m, vf_entry_function(m));
         inst < m->end && vf_opcode(inst) != SpvOpFunctionEnd; inst = vf_next(inst))
        if (vf_opcode(inst) == (last ? SpvOpVariable : SpvOpLabel))
            last = inst;
    return last;
}

struct vf_module vf_echo_rays(const struct vf_module *m)
{
    struct vf_editor e = vf_begin_edit(m);
    const uint32_t *start = end_of_declarations(m);

    for (const uint32_t *inst = m->functions; inst < m->end; inst = vf_next(inst)) {
        if (vf_opcode(inst) == SpvOpTraceRayKHR)
            vf_stir(&e, vf_payload_of(m, vf_word(inst, PAYLOAD)), seeds_of_ray(&e, inst));
        else if (vf_opcode(inst) == SpvOpExecuteCallableKHR)
            echo_call(&e, inst);
        else
            vf_copy(&e.code, inst);
        if (inst == start)
            clear_outgoing(&e);
    }
    return vf_end_edit(&e);
}
