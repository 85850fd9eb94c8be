/* Put a ticket in place of every resource that is stored, chosen or part of a composite.
 *
 * Variables and composites get types that hold tickets, and the instructions that only move
 * values move those. Any other instruction is handed the resource from a booth, just before it.
 * Descriptors do not change during a draw, so that is the one that the ticket was issued for.
 * Functions that pass resources have been inlined by now. See resources.h.
 */
#include "legalize/legalize.h"

#include "edit/debug.h"
#include "ir/pointers.h"
#include "legalize/resources.h"

enum { MOST_TICKETS = 1 << 14 }; /* for one array that is copied whole */

/* What is known of an id that the input had. */
struct entry {
    uint32_t lowered;  /* of a type: the same with tickets; 0 until that is needed */
    uint32_t old_type; /* of a value or a pointer that has been given tickets */
    uint32_t holder;   /* the named variable that it came out of, for messages */
    uint32_t stores;   /* of a variable */
};

struct issuer {
    struct sl_module *m;
    struct sl_stage *stage;
    const bool *holders;
    struct entry *entries;
    uint32_t id_count, ticket_type;
};

static struct entry *entry_of(const struct issuer *s, uint32_t id)
{
    return &s->entries[id < s->id_count ? id : 0];
}

static bool holds(const struct issuer *s, uint32_t type)
{
    return type < s->id_count && s->holders[type];
}

static uint32_t lowered(struct issuer *s, uint32_t id)
{
    struct sl_module *m = s->m;
    const struct sl_inst *type = sl_def(m, id);
    if (!holds(s, id))
        return id;
    if (!s->ticket_type)
        s->ticket_type = sl_add_global(m, SpvOpTypeStruct, 0, sl_new_id(m),
                                       SL_ARGS(sl_int_type(m), sl_int_type(m)))
                             ->id;
    if (!sl_is_aggregate(type))
        return s->ticket_type;
    if (!s->entries[id].lowered) {
        uint32_t *parts = sl_array(&m->context->scratch, uint32_t, type->count);
        for (uint32_t at = 0; at < type->count; at++)
            parts[at] = lowered(s, type->args[at]);
        const uint32_t made = sl_add_global(m, type->op, 0, sl_new_id(m), parts, type->count)->id;
        for (uint32_t at = 0; type->op == SpvOpTypeStruct && at < type->count; at++)
            if (*sl_name(&m->context->scratch, m, id, at))
                sl_copy_note(m, *sl_find_note(m, id, at, SL_NAME), made, at);
        s->entries[id].lowered = made;
    }
    return s->entries[id].lowered;
}

static _Noreturn void refuse(const struct issuer *s, const struct sl_inst *value, const char *cause)
{
    sl_refuse(s->m, SPVLINK_ERROR_MODULE, "cannot be made legal: %s %s",
              sl_quoted_name(s->m, value->id), cause);
}

/* A ticket, or an array of them that counts on from `*next` past `first`. */
static uint32_t emit_tickets(struct issuer *s, const struct sl_inst *before,
                             const struct sl_inst *type, const uint32_t first[2], uint32_t *next)
{
    struct sl_module *m = s->m;
    if (!sl_is_aggregate(type)) {
        const uint32_t index =
            sl_emit(m, before, SpvOpIAdd, sl_int_type(m),
                    SL_ARGS(first[SL_TICKET_INDEX], sl_index_constant(m, *next)));
        ++*next;
        return sl_emit(m, before, SpvOpCompositeConstruct, lowered(s, type->id),
                       SL_ARGS(first[SL_TICKET_TAG], index));
    }
    const uint32_t count = sl_part_count(m, type);
    uint32_t *parts = sl_array(&m->context->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = emit_tickets(s, before, sl_part_type(m, type, i), first, next);
    return sl_emit(m, before, SpvOpCompositeConstruct, lowered(s, type->id), parts, count);
}

static bool can_list(const struct sl_module *m, const struct sl_inst *type)
{
    uint64_t count = 1;
    for (; sl_is_array(type) && count <= MOST_TICKETS; type = sl_part_type(m, type, 0))
        count *= sl_part_count(m, type);
    return count && count <= MOST_TICKETS && type->op != SpvOpTypeStruct;
}

/* For a pointer to a descriptor, or for what is loaded through one. */
static uint32_t issue(struct issuer *s, const struct sl_inst *before, const struct sl_inst *value,
                      bool is_nonuniform)
{
    struct sl_module *m = s->m;
    const struct sl_inst *pointer = value->op == SpvOpLoad ? sl_arg_def(m, value, 0) : value;
    const struct sl_route route = sl_route_of(m, pointer->id);
    const struct sl_inst *type = sl_pointee(m, route.base);
    const bool is_booth = sl_is_booth(s->stage, route.base);
    uint32_t at = 0;
    if (!sl_is_bound(route.base))
        refuse(s, route.base, "is stored or chosen like a resource, but no descriptor holds it");
    if (is_booth) {
        type = sl_part_type(m, sl_part_type(m, type, 0), 0);
        at = SL_BOOTH_REST - 1;
    }
    uint32_t first[] = {
        is_booth
            ? route.indices.items[SL_TICKET_TAG]
            : sl_index_constant(m, sl_tag(route.base->id, is_nonuniform || route.is_nonuniform)),
        sl_emit_flat_index(m, before, type, &route.indices, &at)};
    if (is_booth)
        first[SL_TICKET_INDEX] =
            sl_emit(m, before, SpvOpIAdd, sl_int_type(m),
                    SL_ARGS(first[SL_TICKET_INDEX], route.indices.items[SL_TICKET_INDEX]));

    const bool is_row = value == pointer && sl_is_array(sl_pointee(m, pointer)) &&
                        sl_is_array(sl_part_type(m, type, 0));
    if (at < route.indices.count || is_row)
        refuse(s, route.base, "has a part that is stored or chosen like a whole resource");
    if (!can_list(m, sl_type_of(m, value)))
        refuse(s, route.base, "is copied whole, but is not a short array of resources");
    uint32_t next = 0;
    return emit_tickets(s, before, sl_type_of(m, value), first, &next);
}

/* What an instruction that moves values takes in place of this one. */
static uint32_t with_tickets(struct issuer *s, const struct sl_inst *before, uint32_t id)
{
    struct sl_module *m = s->m;
    const struct sl_inst *value = sl_def(m, id);
    if (!holds(s, value->type))
        return id;
    bool is_nonuniform = sl_has_decoration(m, id, SpvDecorationNonUniform);
    while (value->op == SpvOpCopyObject && sl_arg_def(m, value, 0)->id != value->id) {
        value = sl_arg_def(m, value, 0);
        is_nonuniform |= sl_has_decoration(m, value->id, SpvDecorationNonUniform);
    }
    if (value->op == SpvOpUndef || value->op == SpvOpConstantNull)
        return sl_intern(m, SpvOpConstantNull, lowered(s, value->type), NULL, 0);
    return issue(s, before, value, is_nonuniform);
}

static uint32_t emit_booth_pointer(struct issuer *s, const struct sl_inst *before, uint32_t ticket,
                                   uint32_t holder, uint32_t pointer_type)
{
    struct sl_module *m = s->m;
    const uint32_t storage = sl_def(m, pointer_type)->args[SL_STORAGE];
    uint32_t type = sl_def(m, pointer_type)->args[SL_POINTEE];
    for (int level = 0; level < 2; level++)
        type = sl_intern(m, SpvOpTypeArray, 0, SL_ARGS(type, sl_index_constant(m, INT32_MAX)));
    type = sl_pointer_type(m, storage, type);
    const uint32_t booth = sl_add_global(m, SpvOpVariable, type, sl_new_id(m), &storage, 1)->id;
    s->stage->legalizing.end_booth = booth + 1;
    sl_set_name(m, booth, sl_name(&m->context->scratch, m, holder, SL_WHOLE));
    /* It may stand for a buffer whose loads must not be shared. */
    sl_decorate(m, booth, SpvDecorationCoherent, SL_NONE);

    uint32_t args[SL_BOOTH_REST] = {booth};
    for (uint32_t i = 0; i < 2; i++)
        args[SL_BOOTH_TAG + i] =
            sl_emit(m, before, SpvOpCompositeExtract, sl_int_type(m), SL_ARGS(ticket, i));
    return sl_emit(m, before, SpvOpAccessChain, pointer_type, args, SL_BOOTH_REST);
}

static uint32_t handle_pointer_type(struct sl_module *m, uint32_t handle)
{
    return sl_pointer_type(m, SpvStorageClassUniformConstant, handle);
}

/* The resource itself, for an instruction that uses it. */
static uint32_t without_ticket(struct issuer *s, const struct sl_inst *user, uint32_t id)
{
    struct sl_module *m = s->m;
    const struct entry *entry = entry_of(s, id);
    const struct sl_inst *type = sl_def(m, entry->old_type);
    if (user->op == SpvOpImageTexelPointer && sl_storage_of(m, sl_def(m, id)) != SL_NONE &&
        entry->old_type) {
        const uint32_t ticket = sl_emit(m, user, SpvOpLoad, s->ticket_type, SL_ARGS(id));
        return emit_booth_pointer(s, user, ticket, entry_of(s, sl_base_of(m, id)->id)->holder,
                                  handle_pointer_type(m, type->args[SL_POINTEE]));
    }
    if (!entry->old_type || sl_def(m, id)->type != s->ticket_type)
        return id;
    const bool is_pointer = type->op == SpvOpTypePointer;
    const uint32_t pointer = emit_booth_pointer(
        s, user, id, entry->holder, is_pointer ? type->id : handle_pointer_type(m, type->id));
    if (sl_has_decoration(m, id, SpvDecorationNonUniform))
        sl_decorate(m, pointer, SpvDecorationNonUniform, SL_NONE);
    return is_pointer ? pointer : sl_emit(m, user, SpvOpLoad, type->id, SL_ARGS(pointer));
}

static void lower_result(struct issuer *s, struct sl_inst *inst, uint32_t holder)
{
    if (!holds(s, inst->type))
        return;
    *entry_of(s, inst->id) = (struct entry){.old_type = inst->type, .holder = holder};
    sl_retype(s->m, inst, lowered(s, inst->type));
}

/* For a variable, or a pointer into one. */
static uint32_t lower_pointer(struct issuer *s, const struct sl_inst *pointer)
{
    const uint32_t pointee = sl_pointee(s->m, pointer)->id;
    if (!holds(s, pointee))
        return pointer->type;
    entry_of(s, pointer->id)->old_type = pointer->type;
    return sl_pointer_type(s->m, sl_storage_of(s->m, pointer), lowered(s, pointee));
}

/* It starts with no resource set. */
static void lower_variable(struct issuer *s, struct sl_inst *variable)
{
    struct sl_module *m = s->m;
    const uint32_t id = variable->id;
    const uint32_t storage = variable->args[SL_STORAGE];
    if (!sl_is_own_storage(storage) || !holds(s, sl_pointee(m, variable)->id))
        return;
    const uint32_t type = lower_pointer(s, variable);
    const uint32_t args[] = {
        storage, sl_intern(m, SpvOpConstantNull, sl_def(m, type)->args[SL_POINTEE], NULL, 0)};
    const bool is_set =
        variable->count > SL_INITIALIZER && sl_is_bound(sl_arg_def(m, variable, SL_INITIALIZER));
    if (is_set)
        refuse(s, variable, "is initialized with a resource");
    entry_of(s, id)->holder = id;
    sl_remove_decorations(m, id);
    if (variable->flags & SL_LOCAL) {
        variable->type = type;
        sl_rewrite(m, variable, SpvOpVariable, args, 2);
        return;
    }
    if (sl_record_of(m, id))
        sl_kill(m, sl_record_of(m, id));
    sl_kill(m, variable);
    (void)sl_add_global(m, SpvOpVariable, type, id, args, 2);
}

/* A message should name the user's variable, not the parameters that it was passed through. */
static void lower_store(struct issuer *s, struct sl_inst *store)
{
    struct entry *variable = entry_of(s, sl_base_of(s->m, store->args[0])->id);
    const uint32_t holder = entry_of(s, store->args[SL_STORE_VALUE])->holder;
    if (variable->stores == 1 && sl_find_note(s->m, holder, SL_WHOLE, SL_NAME))
        variable->holder = holder;
    sl_set_operand(s->m, store, SL_STORE_VALUE,
                   with_tickets(s, store, store->args[SL_STORE_VALUE]));
}

/* An element of a loaded array of handles is loaded by itself. */
static void load_element(struct sl_module *m, struct sl_inst *extract)
{
    const uint32_t pointer =
        sl_point_at_part(m, extract, extract, handle_pointer_type(m, extract->type));
    sl_rewrite(m, extract, SpvOpLoad, SL_ARGS(pointer));
}

/* Before SPIR-V 1.4 only scalars and vectors can be selected. */
static void select_members(struct issuer *s, struct sl_inst *select)
{
    struct sl_module *m = s->m;
    uint32_t members[2];
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t args[3] = {select->args[0]};
        for (uint32_t at = 1; at < 3; at++)
            args[at] = sl_emit(m, select, SpvOpCompositeExtract, sl_int_type(m),
                               SL_ARGS(select->args[at], i));
        members[i] = sl_emit(m, select, SpvOpSelect, sl_int_type(m), args, 3);
    }
    sl_rewrite(m, select, SpvOpCompositeConstruct, members, 2);
}

static void lower_composite(struct issuer *s, struct sl_inst *inst)
{
    uint32_t holder = 0;
    if (inst->op == SpvOpCompositeExtract && sl_arg_def(s->m, inst, 0)->op == SpvOpLoad &&
        holds(s, sl_arg_def(s->m, inst, 0)->type)) {
        load_element(s->m, inst);
        return;
    }
    sl_for_each_id (at, inst) {
        holder = holder ? holder : entry_of(s, inst->args[at])->holder;
        sl_set_operand(s->m, inst, at, with_tickets(s, inst, inst->args[at]));
    }
    lower_result(s, inst, holder);
    if (inst->op == SpvOpSelect && inst->type == s->ticket_type)
        select_members(s, inst);
}

static void lower_use(struct issuer *s, struct sl_inst *inst)
{
    sl_for_each_id (at, inst) {
        if (!(inst->flags & SL_DEBUG)) {
            sl_set_operand(s->m, inst, at, without_ticket(s, inst, inst->args[at]));
        } else if (entry_of(s, inst->args[at])->old_type) {
            sl_kill(s->m, inst);
            return;
        }
    }
}

static void lower(struct issuer *s, struct sl_inst *inst)
{
    struct sl_module *m = s->m;
    const struct sl_inst *first = sl_arg_def(m, inst, 0);
    const bool has_tickets = sl_is_id(inst, 0) && entry_of(s, first->id)->old_type;
    const bool points_at_tickets = has_tickets && sl_storage_of(m, first) != SL_NONE;
    switch (inst->op) {
    case SpvOpVariable:
        lower_variable(s, inst);
        break;
    case SpvOpUndef:
    case SpvOpPhi:
        lower_result(s, inst, 0);
        break;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpCopyLogical:
    case SpvOpSelect:
        lower_composite(s, inst);
        break;
    default:
        if (points_at_tickets && inst->op == SpvOpLoad)
            lower_result(s, inst, entry_of(s, sl_base_of(m, first->id)->id)->holder);
        else if (points_at_tickets && inst->op == SpvOpStore)
            lower_store(s, inst);
        else if (points_at_tickets && (sl_is_chain(inst) || inst->op == SpvOpCopyObject))
            sl_retype(m, inst, lower_pointer(s, inst));
        else if (has_tickets && inst->op == SpvOpCopyObject)
            lower_result(s, inst, entry_of(s, first->id)->holder);
        else
            lower_use(s, inst);
    }
}

/* Phis come last, since they may name what comes after them. */
static void finish(struct issuer *s, const struct sl_cfg *cfg, struct sl_inst *inst)
{
    if (!entry_of(s, inst->id)->old_type)
        return;
    sl_remove_decorations(s->m, inst->id);
    for (uint32_t at = 0; inst->op == SpvOpPhi && at < inst->count; at += 2)
        sl_set_operand(s->m, inst, at,
                       with_tickets(s, sl_block_end(cfg, sl_block_named(cfg, inst->args[at + 1])),
                                    inst->args[at]));
}

bool sl_issue_tickets(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const struct sl_cfg *cfg = sl_cfg_of(view);
    struct issuer s = {.m = m,
                       .stage = view->stage,
                       .holders = sl_find_holders(m),
                       .entries = sl_zeroed(&m->context->scratch, struct entry, m->ids.count),
                       .id_count = m->ids.count};
    view->stage->legalizing.first_booth = m->ids.count;
    for (uint32_t i = 0, count = m->globals.count; i < count; i++)
        if (m->globals.items[i]->op == SpvOpVariable)
            lower_variable(&s, m->globals.items[i]);
    sl_for_each_inst (inst, m)
        if (inst->op == SpvOpStore)
            entry_of(&s, sl_base_of(m, inst->args[0])->id)->stores++;
    sl_for_each_inst (inst, m)
        lower(&s, inst);
    sl_for_each_inst (inst, m)
        finish(&s, cfg, inst);
    return sl_commit(m) || s.ticket_type;
}
