/* Under SPVLINK_PORTABLE, give names by which the stages link in GLSL ES.
 *
 * A varying has one name on its whole boundary, and so have the structs in it and their members. A
 * translator calls a resource that has no name after its id, and two stages may have different
 * resources under one id; so those are named too, after their stage. Names mean nothing to Vulkan.
 * A varying keeps a name that all its stages agree on, unless names are to be stripped.
 */
#include "varyings/varyings.h"

#include "edit/edit.h"
#include "ir/limits.h"

static void drop_names(struct sl_module *m, uint32_t id)
{
    for (struct sl_inst *note = sl_first_note(m, id); note; note = sl_next_note(m, note))
        if (sl_is_name(note))
            sl_kill(m, note);
}

static void give_name(struct sl_stage *stage, uint32_t id, const char *name)
{
    drop_names(stage->m, id);
    sl_set_name(stage->m, id, name);
    sl_push(&stage->m->context->lasting, stage->matched, id);
}

static uint32_t shape_of(const struct sl_module *m, const struct sl_inst *type)
{
    uint32_t hash = sl_hash(sl_hash(type->op, sl_width(type)), sl_part_count(m, type));
    for (uint32_t i = 0; type->depth && i < (type->op == SpvOpTypeStruct ? type->count : 1); i++)
        hash = sl_hash(hash, sl_part_type(m, type, i)->op == SpvOpTypeStruct
                                 ? sl_part_type(m, type, i)->leaves
                                 : shape_of(m, sl_part_type(m, type, i)));
    return hash;
}

/* A struct may serve both sides of a stage, so it is named after its shape. */
static void name_structs(struct sl_stage *stage, const struct sl_inst *type, const char *name,
                         bool *is_named)
{
    struct sl_module *m = stage->m;
    struct sl_arena *scratch = &m->context->scratch;
    type = sl_without_arrays(m, type);
    if (type->op != SpvOpTypeStruct || is_named[type->id])
        return;
    is_named[type->id] = true;
    give_name(stage, type->id,
              sl_has_decoration(m, type->id, SpvDecorationBlock)
                  ? sl_format(scratch, "%s_block", name)
                  : sl_format(scratch, "varying_%08x", shape_of(m, type)));
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t words[SL_NAME_WORDS] = {0};
        const uint32_t count = sl_encode_string(words, sl_format(scratch, "m%u", i));
        uint32_t *args = sl_new_note(m, SpvOpMemberName, type->id, 2 + count);
        args[1] = i;
        memcpy(args + 2, words, count * sizeof *words);
        name_structs(stage, sl_part_type(m, type, i), name, is_named);
    }
}

/* The name that a variable may keep; "" if none. A translator would rename one of two alike. */
static const char *own_name(const struct sl_stage *stage, const struct sl_variable *variable)
{
    const struct sl_module *m = stage->m;
    const struct sl_inst *own = sl_find_note(m, variable->id, SL_WHOLE, SL_NAME);
    if (!own || !sl_is_name(own) || (stage->flags & SPVLINK_STRIP_DEBUG) ||
        sl_without_arrays(m, sl_def(m, variable->type))->op == SpvOpTypeStruct)
        return "";
    sl_for_each (const struct sl_inst *note, m->notes) {
        const struct sl_inst *target = sl_arg_def(m, note, 0);
        if (note != own && note->op == SpvOpName && target->id && !(target->flags & SL_LOCAL) &&
            note->count == own->count &&
            !memcmp(note->args + 1, own->args + 1, (own->count - 1U) * sizeof *own->args))
            return "";
    }
    return sl_name(&m->context->scratch, m, variable->id, SL_WHOLE);
}

static const char **name_in(const char **names, const struct sl_slot *slot)
{
    return &names[slot->index * 2 + !!(slot->qualifiers & SL_PATCH)];
}

static void vote(const struct sl_stage *stage, enum sl_side side, const char **names)
{
    const struct sl_interface *interface = stage->sides[side];
    sl_for_each (const struct sl_variable *variable, interface->variables) {
        if (variable->gone || !variable->slot_count)
            continue;
        const char **agreed = name_in(names, sl_slots_of(interface, variable));
        const char *own = own_name(stage, variable);
        *agreed = !*agreed || !strcmp(*agreed, own) ? own : "";
    }
}

static bool rename_side(struct sl_stage *stage, enum sl_side side, const char **names,
                        const char *prefix)
{
    struct sl_module *m = stage->m;
    struct sl_arena *scratch = &m->context->scratch;
    const struct sl_interface *interface = stage->sides[side];
    const struct sl_mark mark = sl_mark(scratch);
    bool *is_named = sl_zeroed(scratch, bool, m->ids.count);
    bool changed = false;
    sl_for_each (const struct sl_variable *variable, interface->variables) {
        if (variable->gone || !variable->slot_count)
            continue;
        const struct sl_slot *slot = sl_slots_of(interface, variable);
        if (**name_in(names, slot))
            continue;
        const char *name =
            sl_format(scratch, "%s_%s_%u%c", prefix, slot->qualifiers & SL_PATCH ? "patch" : "out",
                      slot->index / 4U, "\0yzw"[slot->index % 4]);
        give_name(stage, variable->id, name);
        name_structs(stage, sl_def(m, variable->type), name, is_named);
        changed = true;
    }
    sl_rewind(scratch, mark);
    return changed;
}

bool sl_match_names(const struct sl_boundary *boundary)
{
    if (!sl_is_portable(boundary))
        return false;
    const struct sl_module *first = boundary->stages[SL_OUTPUTS].items[0]->m;
    const char **names = sl_zeroed(&first->context->scratch, const char *, SL_MAX_LOCATIONS * 8);
    bool changed = false;
    sl_for_each_stage (stage, side, boundary)
        vote(stage, side, names);
    sl_for_each_stage (stage, side, boundary)
        changed |= rename_side(stage, side, names, sl_kinds[first->stage].name);
    return changed;
}

static bool name_if_nameless(struct sl_module *m, uint32_t id, const char *name)
{
    if (*sl_name(&m->context->scratch, m, id, SL_WHOLE))
        return false;
    drop_names(m, id);
    sl_set_name(m, id, name);
    return true;
}

bool sl_name_resources(struct sl_view *view)
{
    struct sl_module *m = view->m;
    struct sl_arena *scratch = &m->context->scratch;
    const char *kind = sl_kinds[m->stage].name;
    for (uint32_t i = 0; (view->stage->flags & SPVLINK_PORTABLE) && i < m->globals.count; i++) {
        const struct sl_inst *inst = m->globals.items[i];
        if (inst->op != SpvOpVariable)
            continue;
        const uint32_t binding = sl_decoration(m, inst->id, SL_WHOLE, SpvDecorationBinding);
        const uint32_t set = sl_decoration(m, inst->id, SL_WHOLE, SpvDecorationDescriptorSet);
        if (binding == SL_NONE && inst->args[SL_STORAGE] != SpvStorageClassPushConstant)
            continue;
        const char *name = binding == SL_NONE ? sl_format(scratch, "%s_push", kind)
                                              : sl_format(scratch, "%s_set%u_binding%u", kind,
                                                          set == SL_NONE ? 0 : set, binding);
        const struct sl_inst *type = sl_without_arrays(m, sl_pointee(m, inst));
        /* A block that has a name is linked by it, and then needs no other. */
        if (type->op != SpvOpTypeStruct ||
            name_if_nameless(m, type->id, sl_format(scratch, "%s_block", name)))
            (void)name_if_nameless(m, inst->id, name);
    }
    return sl_has_changed(view);
}
