#include "module.h"

enum { MAX_DECORATIONS = 1 << 22 };

const char *vf_string(const uint32_t *inst, uint32_t first)
{
    if (first >= vf_length(inst) ||
        !memchr(inst + first, 0, (vf_length(inst) - first) * sizeof *inst))
        return NULL;
    return (const char *)(inst + first);
}

void vf_decorate(struct vf_module *m, uint32_t id, uint32_t member, uint32_t kind, uint32_t value)
{
    struct vf_id *target = vf_id(m, id);

    if (m->decoration_count == MAX_DECORATIONS)
        vf_fail("has a module with too many decorations");
    m->decorations = vf_grow(m->decorations, m->decoration_count, sizeof *m->decorations);
    m->decorations[m->decoration_count++] =
        (struct vf_decoration){kind, member, value, target->last_decoration};
    target->last_decoration = m->decoration_count;
}

uint32_t vf_member_decoration(const struct vf_module *m, uint32_t id, uint32_t member,
                              uint32_t kind)
{
    for (uint32_t i = vf_id(m, id)->last_decoration; i; i = m->decorations[i - 1].previous)
        if (m->decorations[i - 1].kind == kind && m->decorations[i - 1].member == member)
            return m->decorations[i - 1].value;
    return VF_NONE;
}

uint32_t vf_execution_mode(const struct vf_module *m, SpvExecutionMode mode)
{
    for (const uint32_t *inst = m->words + VF_HEADER_WORDS; inst < m->globals; inst = vf_next(inst))
        if (vf_opcode(inst) == SpvOpExecutionMode && vf_word(inst, 1) == vf_entry_function(m) &&
            vf_word(inst, 2) == mode)
            return vf_word(inst, 3);
    return VF_NONE;
}

bool vf_has_capability(const struct vf_module *m, SpvCapability capability)
{
    for (const uint32_t *inst = m->words + VF_HEADER_WORDS; inst < m->entry_point;
         inst = vf_next(inst))
        if (vf_opcode(inst) == SpvOpCapability && vf_word(inst, 1) == capability)
            return true;
    return false;
}

bool vf_is_import(const struct vf_module *m, uint32_t set, const char *prefix)
{
    const char *name = vf_string(vf_definition(m, set), 2);

    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}
