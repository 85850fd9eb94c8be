/* Resolves the pointers of each instance, and lists its accesses and effects. */
#include "analyze/conduct.h"
#include "analyze/scanner.h"
#include "ir/notes.h"
#include "ir/pointers.h"
#include "stage/kinds.h"

/* Emits read every output, as long as that makes no more accesses than nodes, plus these. */
enum { SPARE_OUTPUT_READS = 32768 };

/* An output that does not say which stream it is part of may be read by any emit. */
static bool is_in_stream(const struct sl_module *m, uint32_t variable, uint32_t stream)
{
    if (stream == SL_NONE)
        return true;
    const uint32_t own = sl_decoration(m, variable, SL_WHOLE, SpvDecorationStream);
    return own == SL_NONE || own == stream ||
           sl_any_member_has(m, sl_without_arrays(m, sl_pointee(m, sl_def(m, variable)))->id,
                             SpvDecorationStream);
}

/* `stream` is SL_NONE for all. */
static void read_outputs(struct sl_scanner *b, uint32_t node, uint32_t stream)
{
    const bool follows = b->output_reads_left >= b->outputs.count && !b->in_opaque;
    for (uint32_t i = 0; i < b->outputs.count; i++) {
        struct sl_root *root =
            &b->flow->roots.items[b->flow->places.items[b->outputs.items[i]].root];
        root->ordered &= follows;
        if (root->ordered && is_in_stream(b->m, root->variable->id, stream))
            sl_push(b->arena, b->flow->output_reads,
                    sl_add_access(b, SL_ACCESS_OUTPUT, node, b->outputs.items[i]));
    }
    if (follows)
        b->output_reads_left -= b->outputs.count;
    else
        b->outputs.count = 0;
}

static void add_effect(struct sl_scanner *b, uint32_t node)
{
    sl_push(b->arena, b->flow->effects, node);
}

static void begin_segment(struct sl_scanner *b, uint32_t segment, uint32_t block)
{
    b->segment = segment;
    b->first_edge[segment] = b->edge;
    b->flow->segments[segment] = (struct sl_segment){
        .instance = b->instance, .block = block, .first_access = b->flow->accesses.count};
}

static void scan_run(struct sl_scanner *b, const struct sl_inst *inst, uint32_t node, uint32_t end);

/* Not by copying one node to the next, which would wait for the first to be stored. */
static inline void leave_blank(struct sl_node *node, uint32_t instance)
{
    node->instance = instance;
    node->link = 0;
}

/* Starts on the current instance. Returns the offset of its first label. */
static inline uint32_t enter(struct sl_scanner *b, const struct sl_instance *instance)
{
    struct sl_node *nodes = b->flow->nodes + instance->first_node;
    uint32_t at = 1;
    b->next_callee = instance->first_callee;
    leave_blank(&nodes[0], b->instance);
    leave_blank(&nodes[instance->size - 1], b->instance);
    for (; instance->code[at].op == SpvOpFunctionParameter; at++) {
        const uint32_t place = instance->call == SL_NONE ? 0 : nodes[at].link; /* see scan_call */
        nodes[at] = (struct sl_node){b->instance, sl_define_pointer(b, &instance->code[at], place)};
    }
    return at;
}

static void scan_straight(struct sl_scanner *b, struct sl_instance *callee)
{
    const uint32_t instance = b->instance = b->next_callee;
    const uint32_t label = enter(b, callee);
    const uint32_t end = sl_node_in(callee, sl_only_return(callee));
    callee->first_segment = b->segment;
    leave_blank(&b->flow->nodes[callee->first_node + label], instance);
    leave_blank(&b->flow->nodes[end], instance);
    scan_run(b, &callee->code[label + 1], callee->first_node + label + 1, end);
    if (!(callee->code->flags & SL_PLAIN))
        sl_let_escape(b, sl_only_return(callee), 0);
    b->instance = callee->caller;
    b->next_callee = instance;
}

static SL_APART uint32_t scan_call(struct sl_scanner *b, const struct sl_inst *call, uint32_t node)
{
    const uint32_t function = sl_callee(b->cfg, call);
    if (b->flow->pools && b->flow->pools->by_function[function].is_pooled)
        return sl_scan_site(b, call, node, function);
    if (b->calls.opaque[function]) {
        sl_let_escape(b, call, 1);
        if (!b->calls.conduct || (b->calls.conduct[function] & SL_CHANGES_ANYTHING))
            add_effect(b, node);
        return 0;
    }
    struct sl_instance *callee = &b->flow->instances.items[b->next_callee];
    for (uint32_t at = 1; callee->code[at].op == SpvOpFunctionParameter; at++)
        b->flow->nodes[callee->first_node + at].link =
            at < call->count ? sl_operand_place(b, call, at) : 0;
    if (sl_is_straight(callee)) {
        scan_straight(b, callee);
    } else {
        b->targets[b->edge++] = callee->first_segment;
        begin_segment(b, b->segment + 1, sl_block_at(b->cfg, call));
    }
    return b->next_callee++;
}

static void scan_exit(struct sl_scanner *b, const struct sl_inst *inst, uint32_t node)
{
    const struct sl_instance *instance = &b->flow->instances.items[b->instance];
    if (sl_is_return(inst)) {
        b->targets[b->edge++] = instance->exit_segment;
        sl_let_escape(b, inst, 0);
        if (inst->count && instance->call == SL_NONE && !instance->in_pool)
            add_effect(b, node);
    } else if (inst->op != SpvOpUnreachable) {
        add_effect(b, node);
    }
}

/* Returns the access that reads through the pointer, if there is one. */
static uint32_t scan_update(struct sl_scanner *b, const struct sl_inst *inst, uint32_t node,
                            uint32_t pointer_at)
{
    const uint32_t place = sl_operand_place(b, inst, pointer_at);
    const uint32_t read =
        inst->flags & SL_READS_QUERY ? sl_add_access(b, SL_ACCESS_LOAD, node, place) : 0;
    if (!(inst->flags & SL_PURE) && !sl_add_access(b, SL_ACCESS_UPDATE, node, place))
        add_effect(b, node);
    return read;
}

static SL_APART uint32_t scan_other(struct sl_scanner *b, const struct sl_inst *inst, uint32_t node)
{
    const uint32_t glsl_op = sl_glsl_op(b->m, inst);
    if (sl_is_interpolation(b->m, inst) && sl_operand_place(b, inst, SL_EXT_FIRST))
        return sl_add_access(b, SL_ACCESS_LOAD, node, sl_operand_place(b, inst, SL_EXT_FIRST));
    if (glsl_op == GLSLstd450Modf || glsl_op == GLSLstd450Frexp)
        return scan_update(b, inst, node, SL_EXT_FIRST + 1);
    if (inst->flags & (SL_READS_QUERY | SL_WRITES_QUERY))
        return scan_update(b, inst, node, 0);
    if (inst->flags & SL_DEBUG)
        return 0;
    sl_let_escape(b, inst, 0);
    if (!(inst->flags & SL_PURE) || (!(inst->flags & SL_STABLE) && sl_is_volatile_read(b->m, inst)))
        add_effect(b, node);
    return 0;
}

static SL_INLINE bool is_volatile(const struct sl_scanner *b, const struct sl_inst *access,
                                  uint32_t plain_count)
{
    return (sl_arg(access, plain_count) || b->m->has_volatile) && sl_is_volatile(b->m, access);
}

static SL_INLINE uint32_t scan_load(struct sl_scanner *b, const struct sl_inst *load, uint32_t node)
{
    if (is_volatile(b, load, 1))
        add_effect(b, node);
    return sl_add_access(b, SL_ACCESS_LOAD, node, sl_operand_place(b, load, 0));
}

static SL_INLINE uint32_t scan_store(struct sl_scanner *b, const struct sl_inst *store,
                                     uint32_t node)
{
    const uint32_t access = sl_add_access(b, SL_ACCESS_STORE, node, sl_operand_place(b, store, 0));
    if (store->id_args > 3 || !(sl_def(b->m, store->args[SL_STORE_VALUE])->flags & SL_PLAIN))
        sl_let_escape(b, store, SL_STORE_VALUE);
    if (!access || is_volatile(b, store, 2))
        add_effect(b, node);
    return access;
}

/* Returns the node's link. */
static SL_INLINE uint32_t scan(struct sl_scanner *b, const struct sl_inst *inst, uint32_t node)
{
    if (inst->op == SpvOpLoad)
        return scan_load(b, inst, node);
    if (sl_is_arithmetic(inst))
        return 0;
    if (inst->op == SpvOpStore)
        return scan_store(b, inst, node);
    switch (inst->op) {
    case SpvOpVariable: {
        const uint32_t place = sl_add_root(b, inst, b->instance, true);
        if (inst->count > SL_INITIALIZER)
            (void)sl_add_access(b, SL_ACCESS_STORE, node, place);
        return sl_define_pointer(b, inst, place);
    }
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return sl_define_pointer(b, inst, sl_chain_place(b, inst));
    case SpvOpCopyObject:
        return sl_define_pointer(b, inst, sl_operand_place(b, inst, 0));
    case SpvOpFunctionCall:
        return scan_call(b, inst, node);
    case SpvOpEmitVertex:
    case SpvOpEmitStreamVertex:
        read_outputs(b, node, inst->count ? sl_constant_index(b->m, inst->args[0]) : SL_NONE);
        add_effect(b, node);
        return 0;
    default:
        return scan_other(b, inst, node);
    }
}

static SL_APART void scan_run(struct sl_scanner *b, const struct sl_inst *inst, uint32_t node,
                              uint32_t end)
{
    const uint32_t instance = b->instance;
    for (struct sl_node *made = &b->flow->nodes[node]; node < end; node++, inst++, made++) {
        b->sizes |= inst->leaves;
        made->instance = instance;
        made->link = scan(b, inst, node);
    }
}

static void scan_block(struct sl_scanner *b, const struct sl_instance *instance, uint32_t index)
{
    const struct sl_cfg *cfg = b->cfg;
    const struct sl_block *block = &cfg->blocks[index];
    const uint32_t first_edge = cfg->first_edge[index];
    const uint32_t end_edge = cfg->first_edge[index + 1];
    begin_segment(b, sl_first_segment(b->flow, b->instance, index), index);
    if (sl_is_pool(instance) && b->segment == instance->first_segment)
        sl_copy_arguments(b, instance);
    const uint32_t shift = instance->first_node - instance->first;
    const uint32_t end = block->last - (block->merge != SL_NONE) + shift;
    struct sl_node *nodes = b->flow->nodes;
    leave_blank(&nodes[block->first + shift], b->instance);
    leave_blank(&nodes[end], b->instance);
    leave_blank(&nodes[block->last + shift], b->instance);
    scan_run(b, sl_label(cfg, index) + 1, block->first + 1 + shift, end);

    /* No branch leads to a function's first block. */
    for (uint32_t edge = first_edge; edge < end_edge; edge++)
        b->targets[b->edge++] = sl_last_segment(b->flow, b->instance, cfg->targets[edge] - 1) + 1;
    if (first_edge == end_edge)
        scan_exit(b, sl_terminator(cfg, index), sl_node_in(instance, sl_terminator(cfg, index)));
}

static void scan_instance(struct sl_scanner *b)
{
    struct sl_flow *flow = b->flow;
    const struct sl_instance *instance = &flow->instances.items[b->instance];
    const struct sl_function *function = &b->cfg->functions[instance->function];
    b->in_opaque = instance->in_opaque;
    (void)enter(b, instance);
    for (uint32_t block = function->first_block; block < function->end_block; block++)
        scan_block(b, instance, block);

    begin_segment(b, instance->exit_segment, SL_NONE);
    if (instance->call != SL_NONE)
        b->targets[b->edge++] = SL_NONE; /* see link_returns */
    else if (function->is_entry &&
             (b->m->entries.count > 1 || !sl_kind_has(b->m, SL_EMITS_VERTICES)))
        read_outputs(b, SL_NONE, SL_NONE);
}

/* An instance returns to the segment after the one that enters it. */
static void link_returns(struct sl_scanner *b)
{
    const struct sl_flow *flow = b->flow;
    for (uint32_t s = 0; s + 1 < b->calls.segment_count; s++) {
        const struct sl_segment *segment = &flow->segments[s];
        if (segment->block == SL_NONE || segment[1].block != segment->block)
            continue;
        const uint32_t callee = flow->segments[b->targets[b->first_edge[s]]].instance;
        b->targets[b->first_edge[flow->instances.items[callee].exit_segment]] = s + 1;
    }
}

static void add_outputs(struct sl_scanner *b)
{
    sl_for_each_value (const struct sl_inst *inst, b->m->variables) {
        if (inst->op != SpvOpVariable)
            continue;
        if (inst->args[SL_STORAGE] == SpvStorageClassOutput) {
            const uint32_t place = sl_global_place(b, inst);
            sl_push(b->arena, b->outputs, place);
        } else if (inst->args[SL_STORAGE] == SpvStorageClassTaskPayloadWorkgroupEXT) {
            (void)sl_global_place(b, inst);
        }
    }
    b->flow->outward_roots = b->flow->roots.count;
    b->output_reads_left = (size_t)b->flow->node_count + SPARE_OUTPUT_READS;
}

/* A guess is quicker. Where calls multiply the code, its error would be most of the memory. */
static void reserve_tables(const struct sl_scanner *b)
{
    struct sl_flow *flow = b->flow;
    const bool counts = flow->node_count / 2 > b->m->code.count;
    size_t roots = counts ? 0 : (size_t)flow->instances.count * 3;
    size_t places = counts ? 0 : flow->node_count / 5;
    size_t accesses = counts ? b->calls.segment_count : places * 2; /* about a phi for each */
    for (uint32_t f = 0; counts && f < b->cfg->function_count; f++) {
        const size_t times = flow->instance_counts[f];
        for (uint32_t at = b->cfg->functions[f].first; at < b->cfg->functions[f].last; at++) {
            const struct sl_inst *inst = &b->m->code.items[at];
            roots += times * (inst->op == SpvOpVariable);
            places += times * (inst->op == SpvOpVariable || sl_is_chain(inst));
            accesses += times * (inst->op == SpvOpLoad || inst->op == SpvOpStore);
        }
    }
    if (counts && flow->pools) {
        roots += flow->pools->parameter_count;
        places += flow->pools->parameter_count;
        accesses += flow->pools->parameter_count + flow->pools->loads.capacity;
    }
    sl_reserve(b->arena, flow->roots, 32 + roots);
    sl_reserve(b->arena, flow->places, 48 + places);
    sl_reserve(b->arena, flow->accesses, 48 + accesses);
}

struct sl_flow *sl_build_flow(const struct sl_cfg *cfg, bool expand, const sl_words *unfit)
{
    static const sl_mask nowhere;
    const struct sl_module *m = cfg->m;
    struct sl_arena *arena = &m->context->scratch;
    struct sl_flow *flow = sl_zeroed(arena, struct sl_flow, 1);
    struct sl_scanner b = {.flow = flow, .m = m, .cfg = cfg, .arena = arena};
    flow->m = m;
    flow->cfg = cfg;
    if (sl_kind_has(m, SL_HAS_WORKGROUP))
        b.workgroup_is_opaque =
            sl_has_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR) ||
            sl_has_capability(m, SpvCapabilityVariablePointers);

    b.calls = sl_expand_calls(flow, expand, unfit);

    flow->nodes = sl_array(arena, struct sl_node, flow->node_count);
    flow->segments = sl_array(arena, struct sl_segment, b.calls.segment_count + 1);
    flow->pointer_place = sl_zeroed(arena, uint32_t, m->ids.count);
    b.first_edge = sl_array(arena, uint32_t, b.calls.segment_count + 1);
    b.targets = sl_array(arena, uint32_t, b.calls.edge_count);
    reserve_tables(&b);
    sl_push(arena, flow->places, (struct sl_place){.starts = &nowhere, .root = SL_NONE});
    sl_push(arena, flow->accesses, (struct sl_access){.kind = SL_ACCESS_INITIAL});
    add_outputs(&b);

    for (b.instance = 0; b.instance < flow->instances.count; b.instance++)
        if (!sl_is_straight(&flow->instances.items[b.instance]))
            scan_instance(&b);
    begin_segment(&b, b.calls.segment_count, SL_NONE);
    link_returns(&b);
    if (flow->pools)
        sl_finish_pools(flow);
    flow->is_wide = b.sizes >= 64;

    flow->graph = (struct sl_graph){
        .count = b.calls.segment_count, .first_edge = b.first_edge, .targets = b.targets};
    sl_analyze_graph(arena, &flow->graph, b.calls.starts.items, b.calls.starts.count);
    sl_find_reaching_stores(flow);
    return flow;
}
