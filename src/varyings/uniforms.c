/* A stage may read a block that it reads already. To merely declare one proves nothing: shared
 * headers declare blocks in stages to which the pipeline layout does not show them. Anything else
 * needs the caller's word, SPVLINK_SHARED_BINDINGS or a visible binding. */
#include "varyings/uniforms.h"

#include "edit/import.h"
#include "ir/notes.h"
#include "ir/pointers.h"
#include "ir/types.h"

/* A place in a block, on the way down to a scalar. */
struct cursor {
    const struct sl_module *m;
    const struct sl_inst *type;
    uint64_t offset;
    uint32_t matrix_stride;
    bool is_row_major, in_matrix, is_relaxed, is_volatile;
};

/* The way to a scalar. */
struct route {
    uint32_t indices[SL_MAX_TYPE_DEPTH + 1], count;
    const struct sl_inst *vector; /* that holds it; the scalar's own type if none does */
};

static uint32_t scalar_size(const struct cursor *at)
{
    const struct sl_inst *type = at->type;
    while (type->op == SpvOpTypeMatrix || type->op == SpvOpTypeVector)
        type = sl_part_type(at->m, type, 0);
    return sl_width(type) / 8;
}

/* Between the parts of an array, matrix or vector; 0 or SL_NONE if it is not known. */
static uint32_t stride_of(const struct cursor *at)
{
    if (at->type->op == SpvOpTypeArray)
        return sl_decoration(at->m, at->type->id, SL_WHOLE, SpvDecorationArrayStride);
    const bool is_far =
        at->type->op == SpvOpTypeMatrix ? !at->is_row_major : at->in_matrix && at->is_row_major;
    return is_far ? at->matrix_stride : scalar_size(at);
}

static bool descend(struct cursor *at, uint32_t index)
{
    const struct sl_module *m = at->m;
    const uint32_t id = at->type->id;
    if (index >= sl_part_count(m, at->type))
        return false;
    const bool is_struct = at->type->op == SpvOpTypeStruct;
    const uint32_t step =
        is_struct ? sl_decoration(m, id, index, SpvDecorationOffset) : stride_of(at);
    if (is_struct) {
        at->matrix_stride = sl_decoration(m, id, index, SpvDecorationMatrixStride);
        at->is_row_major = sl_find_note(m, id, index, SpvDecorationRowMajor);
        at->is_relaxed |= sl_find_note(m, id, index, SpvDecorationRelaxedPrecision) != NULL;
        at->is_volatile |= sl_find_note(m, id, index, SpvDecorationVolatile) != NULL;
    }
    at->offset += (uint64_t)step * (is_struct ? 1 : index);
    at->in_matrix = at->type->op == SpvOpTypeMatrix;
    at->type = sl_part_type(m, at->type, index);
    return step != SL_NONE && !at->is_volatile && at->offset < SL_NONE;
}

/* The last member that starts at or before `offset`, or SL_NONE. */
static uint32_t member_at(const struct cursor *at, uint32_t offset)
{
    uint32_t member = SL_NONE;
    uint32_t start = 0;
    for (const struct sl_inst *note = sl_first_note(at->m, at->type->id); note;
         note = sl_next_note(at->m, note)) {
        if (sl_note_kind(note) == SpvDecorationOffset && sl_note_value(note) <= offset &&
            sl_note_value(note) >= start) {
            member = sl_note_member(note);
            start = sl_note_value(note);
        }
    }
    return member;
}

static uint32_t part_at(const struct cursor *at, uint32_t offset)
{
    if (at->type->op == SpvOpTypeStruct)
        return member_at(at, offset);
    if (at->type->op == SpvOpTypeMatrix && at->is_row_major && at->matrix_stride)
        offset %= at->matrix_stride;
    const uint32_t stride = stride_of(at);
    return stride ? offset / stride : SL_NONE;
}

static bool find_route(const struct sl_module *m, const struct sl_resource *block,
                       const struct sl_term_key *uniform, struct route *route)
{
    const uint32_t offset = uniform->args[SL_UNIFORM_OFFSET];
    struct cursor at = {.m = m, .type = sl_pointee(m, sl_def(m, block->variable))};
    route->vector = NULL;
    for (route->count = 0; at.type->depth && route->count < SL_COUNT(route->indices);) {
        const uint32_t index = part_at(&at, offset - (uint32_t)at.offset);
        if (at.type->op == SpvOpTypeVector)
            route->vector = at.type;
        route->indices[route->count++] = index;
        if (!descend(&at, index))
            return false;
    }
    const struct sl_term_type found = sl_term_type_of(m, at.type);
    if (!route->vector)
        route->vector = at.type;
    return block->is_uniform && route->count && at.offset == offset &&
           found.width == uniform->type.width &&
           (found.kind == SL_FLOAT) == (uniform->type.kind == SL_FLOAT) &&
           (uniform->is_relaxed || !at.is_relaxed);
}

static bool as_resource(const struct sl_module *m, const struct sl_inst *variable,
                        struct sl_resource *resource)
{
    const uint32_t storage = variable->args[SL_STORAGE];
    if (variable->op != SpvOpVariable)
        return false;
    const uint32_t binding = sl_decoration(m, variable->id, SL_WHOLE, SpvDecorationBinding);
    const uint32_t set = sl_decoration(m, variable->id, SL_WHOLE, SpvDecorationDescriptorSet);
    const bool is_pushed = storage == SpvStorageClassPushConstant;
    *resource = (struct sl_resource){
        .variable = variable->id,
        .set = is_pushed        ? SL_NONE
               : set == SL_NONE ? 0
                                : set,
        .binding = is_pushed ? SL_NONE : binding,
        .is_uniform = (is_pushed || storage == SpvStorageClassUniform) &&
                      sl_has_decoration(m, sl_pointee(m, variable)->id, SpvDecorationBlock) &&
                      !sl_has_decoration(m, variable->id, SpvDecorationVolatile)};
    return is_pushed || binding != SL_NONE;
}

static bool follow_chain(struct cursor *at, const struct sl_inst *pointer, uint32_t links)
{
    if (!sl_is_chain(pointer))
        return pointer->op == SpvOpVariable;
    if (links > SL_MAX_TYPE_DEPTH || !follow_chain(at, sl_arg_def(at->m, pointer, 0), links + 1))
        return false;
    for (uint32_t i = 1; i < pointer->count; i++)
        if (!descend(at, sl_constant_index(at->m, pointer->args[i])))
            return false;
    return true;
}

uint32_t sl_uniform_term(struct sl_terms *terms, const struct sl_module *m,
                         const struct sl_inst *load, uint32_t leaf)
{
    const struct sl_inst *variable = sl_base_of(m, load->args[0]);
    struct cursor at = {.m = m, .type = sl_pointee(m, variable)};
    struct sl_resource block;
    if (!as_resource(m, variable, &block) || !block.is_uniform || sl_is_volatile(m, load) ||
        !follow_chain(&at, sl_arg_def(m, load, 0), 0))
        return 0;
    uint32_t path[SL_MAX_TYPE_DEPTH];
    const struct sl_inst *scalar = at.type;
    const uint32_t length = sl_leaf_path(m, &scalar, leaf, 0, path);
    for (uint32_t i = 0; i < length; i++)
        if (!descend(&at, path[i]))
            return 0;
    if (!sl_width(at.type))
        return 0;
    return sl_make_term(
        terms, (struct sl_term_key){.op = SL_TERM_UNIFORM,
                                    .type = sl_term_type_of(m, at.type),
                                    .is_relaxed = at.is_relaxed,
                                    .args = {block.set, block.binding, (uint32_t)at.offset}});
}

static sl_resource_list list_resources(const struct sl_module *m)
{
    struct sl_arena *scratch = &m->context->scratch;
    sl_resource_list list = {0};
    bool has_uniforms = false;
    sl_for_each_value (struct sl_inst *global, m->variables) {
        struct sl_resource resource;
        if (global->op == SpvOpVariable && as_resource(m, global, &resource)) {
            sl_push(scratch, list, resource);
            has_uniforms |= resource.is_uniform;
        }
    }
    if (!has_uniforms)
        return list;

    const struct sl_mark mark = sl_mark(scratch);
    const struct sl_id_set unread = sl_start_id_set(m);
    sl_for_each (const struct sl_resource *resource, list)
        unread.has[resource->variable] = true;
    sl_for_each_inst (inst, m)
        if (sl_may_name_any(inst, unread) && !(inst->flags & SL_DEBUG))
            sl_put_operands(unread, inst, false);
    sl_for_each (struct sl_resource *resource, list)
        resource->is_used = !unread.has[resource->variable];
    sl_rewind(scratch, mark);
    return list;
}

struct sl_uniforms sl_find_uniforms(const struct sl_stage *consumer,
                                    const struct sl_module *producer)
{
    return (struct sl_uniforms){consumer, producer, list_resources(consumer->m),
                                list_resources(producer)};
}

/* The bytes that the caller says the stage can see; none if it says nothing. */
static struct sl_byte_range visible_bytes(const struct sl_stage *stage, uint32_t set,
                                          uint32_t binding)
{
    /* In GLSL ES, two stages' blocks of one name must be declared alike. */
    if (stage->flags & SPVLINK_PORTABLE)
        return (struct sl_byte_range){0, 0};
    for (size_t i = 0; i < stage->visible_binding_count; i++) {
        const spvlink_visible_binding *visible = &stage->visible_bindings[i];
        if (visible->set == set && visible->binding == binding)
            return binding == SL_NONE ? (struct sl_byte_range){visible->offset, visible->size}
                                      : (struct sl_byte_range){0, SL_NONE};
    }
    return (struct sl_byte_range){0, stage->flags & SPVLINK_SHARED_BINDINGS ? SL_NONE : 0};
}

/* The first at that binding, and a used one before any other. NULL if there is none. */
static struct sl_resource *find_resource(const sl_resource_list *list, uint32_t set,
                                         uint32_t binding)
{
    struct sl_resource *found = NULL;
    sl_for_each (struct sl_resource *resource, *list)
        if (resource->set == set && resource->binding == binding &&
            (!found || (resource->is_used && !found->is_used)))
            found = resource;
    return found;
}

bool sl_shares_uniforms(const struct sl_uniforms *uniforms)
{
    sl_for_each (const struct sl_resource *block, uniforms->offered) {
        if (!block->is_uniform || !block->is_used)
            continue;
        const struct sl_resource *own = find_resource(&uniforms->own, block->set, block->binding);
        if ((own && own->is_used && own->is_uniform) ||
            visible_bytes(uniforms->consumer, block->set, block->binding).size)
            return true;
    }
    return false;
}

bool sl_can_read_uniform(const struct sl_uniforms *uniforms, const struct sl_term_key *uniform)
{
    const uint32_t set = uniform->args[SL_UNIFORM_SET];
    const uint32_t binding = uniform->args[SL_UNIFORM_BINDING];
    const struct sl_resource *own = find_resource(&uniforms->own, set, binding);
    const struct sl_resource *block = own ? own : find_resource(&uniforms->offered, set, binding);
    const struct sl_module *m = own ? uniforms->consumer->m : uniforms->producer;
    const struct sl_byte_range visible = visible_bytes(uniforms->consumer, set, binding);
    struct route route;
    if (!block || !find_route(m, block, uniform, &route))
        return false;
    if (own && own->is_used && (binding != SL_NONE || !visible.size))
        return true;

    const struct sl_inst *type = sl_pointee(m, sl_def(m, block->variable));
    if (!own)
        return sl_can_import_member(m, type, route.indices[0], visible);
    /* A block of push constants has to lie wholly in its stage's range. */
    for (uint32_t member = 0; binding == SL_NONE && !own->is_used && member < type->count; member++)
        if (!sl_member_lies_in(m, type, member, visible))
            return false;
    return sl_member_lies_in(m, type, route.indices[0], visible);
}

static struct sl_resource *own_block(struct sl_uniforms *uniforms, uint32_t set, uint32_t binding)
{
    struct sl_module *m = uniforms->consumer->m;
    if (!find_resource(&uniforms->own, set, binding)) {
        struct sl_resource block = *find_resource(&uniforms->offered, set, binding);
        block.variable = sl_import_block(m, uniforms->producer, block.variable,
                                         visible_bytes(uniforms->consumer, set, binding));
        sl_push(&m->context->scratch, uniforms->own, block);
    }
    struct sl_resource *own = find_resource(&uniforms->own, set, binding);
    sl_list_global(m, own->variable);
    return own;
}

uint32_t sl_read_uniform(struct sl_uniforms *uniforms, const struct sl_inst *before,
                         const struct sl_term_key *uniform)
{
    struct sl_module *m = uniforms->consumer->m;
    const struct sl_resource *block =
        own_block(uniforms, uniform->args[SL_UNIFORM_SET], uniform->args[SL_UNIFORM_BINDING]);
    struct route route;
    if (!find_route(m, block, uniform, &route))
        sl_refuse(m, SPVLINK_ERROR_MODULE, "the members of a uniform block overlap");

    /* The whole vector, so that the loads of its lanes become one. */
    const bool is_lane = route.vector->op == SpvOpTypeVector;
    uint32_t args[SL_MAX_TYPE_DEPTH + 2] = {block->variable};
    const uint32_t count = route.count - is_lane;
    for (uint32_t i = 0; i < count; i++)
        args[i + 1] = sl_index_constant(m, route.indices[i]);
    const uint32_t storage = sl_def(m, block->variable)->args[SL_STORAGE];
    const uint32_t pointer =
        sl_emit(m, before, SpvOpAccessChain, sl_pointer_type(m, storage, route.vector->id), args,
                count + 1);
    const uint32_t value = sl_emit(m, before, SpvOpLoad, route.vector->id, SL_ARGS(pointer));
    return is_lane ? sl_emit(m, before, SpvOpCompositeExtract, sl_lane_type(m, route.vector)->id,
                             SL_ARGS(value, route.indices[count]))
                   : value;
}
