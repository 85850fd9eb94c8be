/* The stages that make a lone ray-tracing stage run, and record what it leaves behind.
 *
 * Each is a new entry point in a copy of that stage's module, so it has the very same types.
 */
#include "instrument.h"
#include "payload.h"

enum { ALL_INSTANCES = 0xff, MOST_ATTRIBUTES = 16 };

struct tracer {
    struct vf_editor e;
    uint32_t word, real; /* types */
    uint32_t buffer, ray;
};

static uint32_t load_builtin(struct vf_editor *e, SpvBuiltIn builtin, uint32_t type)
{
    return VF_COMPUTE(e, SpvOpLoad, type, vf_add_builtin(e, SpvStorageClassInput, type, builtin));
}

static struct tracer begin(const struct vf_module *m, SpvExecutionModel model, uint32_t binding)
{
    struct tracer t = {.e = vf_begin_entry_point(m, model)};
    struct vf_editor *e = &t.e;

    t.word = vf_uint_type(e);
    t.real = vf_real_type(e);
    t.buffer = vf_add_word_buffer(e, binding);

    uint32_t place = load_builtin(e, SpvBuiltInLaunchIdKHR, vf_with_lanes(e, t.word, 3));
    uint32_t x = VF_COMPUTE(e, SpvOpCompositeExtract, t.word, place, 0);
    uint32_t y = VF_COMPUTE(e, SpvOpCompositeExtract, t.word, place, 1);

    t.ray = VF_COMPUTE(e, SpvOpIAdd, t.word, x,
                       VF_COMPUTE(e, SpvOpIMul, t.word, y, vf_uint(e, VF_LAUNCH_SIDE)));
    return t;
}

/* A pointer to `offset` words past this ray's item in a table whose items have `size` words. */
static uint32_t own_word(struct tracer *t, uint32_t size, uint32_t offset)
{
    struct vf_editor *e = &t->e;
    uint32_t start = VF_COMPUTE(e, SpvOpIMul, t->word, t->ray, vf_uint(e, size));

    return vf_word_pointer(e, t->buffer,
                           VF_COMPUTE(e, SpvOpIAdd, t->word, start, vf_uint(e, offset)));
}

static struct vf_module record_and_end(struct tracer *t, uint32_t offset, struct vf_words words)
{
    for (uint32_t i = 0; i < words.count; i++)
        VF_EMIT(&t->e.code, SpvOpStore, own_word(t, VF_RECORD_WORDS, VF_RECORDS_START + offset + i),
                words.data[i]);
    vf_end_function(&t->e);
    return vf_end_edit(&t->e);
}

/* A new variable, of the type that the module has in the storage class `like`. */
static struct vf_payload add_twin(struct tracer *t, SpvStorageClass storage, SpvStorageClass like)
{
    uint32_t model = vf_listed_variable(t->e.m, like);
    uint32_t type = model ? vf_pointee(t->e.m, model) : t->word;

    return (struct vf_payload){vf_add_variable(&t->e, storage, type, 0), type, storage};
}

/* From a point of the grid, which lies inside the scene, roughly along z. */
static void trace(struct tracer *t, const uint32_t *point, uint32_t payload)
{
    struct vf_editor *e = &t->e;
    uint32_t zero = vf_uint(e, 0);
    uint32_t vec3 = vf_with_lanes(e, t->real, 3);
    uint32_t address[2];

    for (uint32_t i = 0; i < 2; i++)
        address[i] = VF_COMPUTE(e, SpvOpLoad, t->word,
                                vf_word_pointer(e, t->buffer, vf_uint(e, VF_SCENE_ADDRESS + i)));

    uint32_t scene = VF_COMPUTE(
        e, SpvOpConvertUToAccelerationStructureKHR,
        vf_type(e, SpvOpTypeAccelerationStructureKHR, NULL, 0),
        vf_define(e, &e->code, SpvOpCompositeConstruct, vf_with_lanes(e, t->word, 2), address, 2));
    uint32_t origin = vf_define(e, &e->code, SpvOpCompositeConstruct, vec3, point, 3);
    uint32_t direction = VF_COMPUTE(e, SpvOpCompositeConstruct, vec3, point[1], point[0], point[3]);

    VF_EMIT(&e->code, SpvOpTraceRayKHR, scene, zero,
            vf_uint(e, e->m->kind == SPVLINK_STAGE_MISS ? 0 : ALL_INSTANCES), zero, zero, zero,
            origin, vf_real(e, 0.001F), direction, vf_real(e, 100), payload);
}

struct vf_module vf_make_tracer(const struct vf_module *m, uint32_t binding)
{
    struct tracer t = begin(m, SpvExecutionModelRayGenerationKHR, binding);
    struct vf_editor *e = &t.e;
    bool calls = m->kind == SPVLINK_STAGE_CALLABLE;
    struct vf_payload payload =
        calls ? add_twin(&t, SpvStorageClassCallableDataKHR, SpvStorageClassIncomingCallableDataKHR)
              : add_twin(&t, SpvStorageClassRayPayloadKHR, SpvStorageClassIncomingRayPayloadKHR);
    struct vf_words words = {0};
    uint32_t point[4];

    for (uint32_t i = 0; i < 4; i++)
        point[i] = VF_COMPUTE(e, SpvOpBitcast, t.real,
                              VF_COMPUTE(e, SpvOpLoad, t.word, own_word(&t, 4, VF_GRID_START + i)));
    vf_clear(e, payload);
    vf_stir(e, payload, (struct vf_seeds){point[0], t.ray});
    if (calls)
        VF_EMIT(&e->code, SpvOpExecuteCallableKHR, vf_uint(e, 0), payload.variable);
    else
        trace(&t, point, payload.variable);
    vf_read_words(e, payload, VF_MOST_SCALARS, &words);
    return record_and_end(&t, 0, words);
}

struct vf_module vf_make_hit_recorder(const struct vf_module *m, uint32_t binding)
{
    struct tracer t = begin(m, SpvExecutionModelClosestHitKHR, binding);
    struct vf_editor *e = &t.e;
    struct vf_words words = {0};
    uint32_t facts[3];

    facts[0] = vf_as_uint(e, load_builtin(e, SpvBuiltInRayTmaxKHR, t.real), t.real);
    facts[1] = load_builtin(e, SpvBuiltInHitKindKHR, t.word);
    facts[2] = load_builtin(e, SpvBuiltInPrimitiveId, t.word);
    vf_append(&words, facts, VF_COUNT(facts));
    if (m->kind == SPVLINK_STAGE_INTERSECTION)
        vf_read_words(e,
                      add_twin(&t, SpvStorageClassHitAttributeKHR, SpvStorageClassHitAttributeKHR),
                      MOST_ATTRIBUTES, &words);
    return record_and_end(&t, VF_RECORD_HIT, words);
}
