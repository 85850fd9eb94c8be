#include "stages.h"

#include "interface.h"

#define BIT(kind) (1U << SPVLINK_STAGE_##kind)

const struct vf_module *vf_find_stage(const struct vf_stages *stages, spvlink_stage_kind kind)
{
    for (uint32_t i = 0; i < stages->count; i++)
        if (stages->modules[i].kind == kind)
            return &stages->modules[i];
    return NULL;
}

uint32_t vf_last_geometry_stage(const struct vf_stages *stages)
{
    return stages->count - (vf_find_stage(stages, SPVLINK_STAGE_FRAGMENT) ? 2 : 1);
}

bool vf_uses_builtin(const struct vf_stages *stages, SpvStorageClass storage, SpvBuiltIn builtin)
{
    for (uint32_t i = 0; i < stages->count; i++)
        if (vf_find_builtin(&stages->modules[i], storage, builtin).is_used)
            return true;
    return false;
}

spvlink_stage_kind vf_lone_kind(const struct vf_stages *stages)
{
    spvlink_stage_kind last = stages->modules[stages->count - 1].kind;

    if (last <= SPVLINK_STAGE_FRAGMENT)
        return SPVLINK_STAGE_ANY;
    if (stages->count > 1)
        vf_fail("has a %s stage among others; verify it alone",
                vf_stage_name(&stages->modules[stages->count - 1]));
    return last;
}

bool vf_can_draw(const struct vf_stages *stages)
{
    uint32_t kinds = 0;

    for (uint32_t i = 0; i < stages->count; i++)
        kinds |= 1U << stages->modules[i].kind;
    kinds &= ~BIT(FRAGMENT);
    if (kinds & BIT(MESH))
        return (kinds & ~BIT(TASK)) == BIT(MESH);
    kinds &= ~BIT(GEOMETRY);
    return kinds == BIT(VERTEX) ||
           kinds == (BIT(VERTEX) | BIT(TESS_CONTROL) | BIT(TESS_EVALUATION));
}

/* The linked side must take the values that the original was given. */
static void adopt_pins(struct vf_module *m, const struct vf_stages *original)
{
    const struct vf_module *counterpart = vf_find_stage(original, m->kind);

    if (!counterpart)
        vf_fail("has a %s stage, which the original lacks", vf_stage_name(m));
    if (strcmp(m->entry, counterpart->entry) != 0)
        vf_fail("names its %s entry point differently", vf_stage_name(m));
    m->pins = counterpart->pins;
    m->pin_count = counterpart->pin_count;
}

void vf_add_stage(struct vf_stages *stages, const struct vf_module *m)
{
    uint32_t place = stages->count++;

    if (place == VF_MAX_STAGES)
        vf_fail("has more than %d stages", VF_MAX_STAGES);
    for (; place > 0 && stages->modules[place - 1].kind > m->kind; place--)
        stages->modules[place] = stages->modules[place - 1];
    stages->modules[place] = *m;
}

void vf_read_stages(struct vf_stages *stages, const verify_request *request,
                    const struct vf_stages *original)
{
    for (size_t i = 0; i < request->stage_count; i++) {
        const spvlink_stage *given = (original ? request->linked : request->original) + i;
        struct vf_module m;

        vf_read_module(&m, given);
        if (vf_find_stage(stages, m.kind))
            vf_fail("has two %s stages", vf_stage_name(&m));
        if (original)
            adopt_pins(&m, original);
        else
            vf_pin_constants(&m, request->options, given->options);
        vf_add_stage(stages, &m);
    }
}
