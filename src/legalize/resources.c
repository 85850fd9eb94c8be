#include "legalize/resources.h"
#include "ir/pointers.h"

bool sl_is_bound(const struct sl_inst *variable)
{
    const uint32_t storage = variable->op == SpvOpVariable ? variable->args[SL_STORAGE] : SL_NONE;
    return storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
           storage == SpvStorageClassStorageBuffer;
}

bool sl_allows_pointer_values(const struct sl_module *m, uint32_t storage)
{
    if (storage == SpvStorageClassStorageBuffer &&
        sl_has_capability(m, SpvCapabilityVariablePointersStorageBuffer))
        return true;
    if (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassWorkgroup)
        return sl_has_capability(m, SpvCapabilityVariablePointers);
    return storage == SpvStorageClassPhysicalStorageBuffer;
}

static bool is_resource_type(const struct sl_module *m, const struct sl_inst *type)
{
    if (type->op == SpvOpTypePointer)
        return !sl_allows_pointer_values(m, type->args[SL_STORAGE]);
    return type->op == SpvOpTypeImage || type->op == SpvOpTypeSampler ||
           type->op == SpvOpTypeSampledImage || type->op == SpvOpTypeAccelerationStructureKHR;
}

bool *sl_find_holders(const struct sl_module *m)
{
    bool *holds = sl_zeroed(&m->context->scratch, bool, m->ids.count);
    sl_for_each_value (const struct sl_inst *type, m->globals) {
        if (!(type->flags & SL_TYPE))
            continue;
        holds[type->id] = is_resource_type(m, type);
        for (uint32_t at = 0; sl_is_aggregate(type) && at < type->count; at++)
            holds[type->id] |= holds[sl_arg_def(m, type, at)->id];
    }
    return holds;
}

struct sl_route sl_route_of(const struct sl_module *m, uint32_t pointer)
{
    struct sl_route route = {.base = sl_base_of(m, pointer)};
    for (const struct sl_inst *link = sl_def(m, pointer); link != route.base;
         link = sl_arg_def(m, link, 0)) {
        route.is_nonuniform |= sl_has_decoration(m, link->id, SpvDecorationNonUniform);
        for (uint32_t at = link->count; --at;) {
            route.is_nonuniform |= sl_has_decoration(m, link->args[at], SpvDecorationNonUniform);
            sl_push(&m->context->scratch, route.indices, link->args[at]);
        }
    }
    uint32_t *indices = route.indices.items;
    for (uint32_t low = 0, high = route.indices.count; low + 1 < high; low++) {
        const uint32_t index = indices[low];
        indices[low] = indices[--high];
        indices[high] = index;
    }
    return route;
}

static uint32_t as_int(struct sl_module *m, const struct sl_inst *before, uint32_t index)
{
    const struct sl_inst *type = sl_type_of(m, sl_def(m, index));
    const uint32_t known = sl_constant_index(m, index);
    if (type->id == sl_int_type(m))
        return index;
    if (known != SL_NONE)
        return sl_index_constant(m, known);
    return sl_emit(m, before, sl_width(type) == 32 ? SpvOpBitcast : SpvOpSConvert, sl_int_type(m),
                   SL_ARGS(index));
}

uint32_t sl_emit_flat_index(struct sl_module *m, const struct sl_inst *before,
                            const struct sl_inst *type, const sl_words *indices, uint32_t *at)
{
    uint32_t flat = 0;
    for (; sl_is_array(type); type = sl_part_type(m, type, 0)) {
        if (flat && type->op == SpvOpTypeArray)
            flat = sl_emit(m, before, SpvOpIMul, sl_int_type(m),
                           SL_ARGS(flat, as_int(m, before, type->args[SL_LENGTH])));
        if (*at >= indices->count)
            continue;
        const uint32_t index = as_int(m, before, indices->items[(*at)++]);
        flat = flat ? sl_emit(m, before, SpvOpIAdd, sl_int_type(m), SL_ARGS(flat, index)) : index;
    }
    return flat ? flat : sl_index_constant(m, 0);
}

const char *sl_quoted_name(const struct sl_module *m, uint32_t id)
{
    struct sl_arena *arena = &m->context->scratch;
    const char *name = sl_name(arena, m, id, SL_WHOLE);
    if (!*name)
        name = sl_name(arena, m, sl_pointee(m, sl_def(m, id))->id, SL_WHOLE);
    if (*name)
        return sl_format(arena, "\"%s\"", name);
    if (sl_has_decoration(m, id, SpvDecorationBinding))
        return sl_format(arena, "binding %u of set %u",
                         sl_decoration(m, id, SL_WHOLE, SpvDecorationBinding),
                         sl_decoration(m, id, SL_WHOLE, SpvDecorationDescriptorSet));
    return sl_format(arena, "%%%u", id);
}

void sl_retype(struct sl_module *m, struct sl_inst *inst, uint32_t type)
{
    if (inst->type == type)
        return;
    inst->type = type;
    sl_rewrite(m, inst, inst->op, inst->args, inst->count);
}
