/* Use an earlier result in place of an instruction that computes it again.
 *
 * The earlier one has to dominate, and have the same decorations. Derivatives,
 * implicit-LOD samples, phis and handles are shared only within a block, though
 * an equal handle of an earlier block counts as the same operand.
 * Loads are shared only from memory that cannot change during the draw, and
 * subgroup operations never.
 */
#include "simplify/simplify.h"

#include "ir/motion.h"
#include "ir/pointers.h"

/* Once the table is larger than the cache, an instruction is first looked for at a place that
 * follows its operands' ids, so that neighbours share cache lines. They also fill long runs of it,
 * so later probes take strides. */
enum { NEARBY_PROBES = 2, CACHED_ENTRIES = 1 << 15 };

struct entry {
    uint32_t hash;
    uint32_t inst; /* plus 1 */
};

struct sharer {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const struct sl_graph *graph;
    struct entry *table;
    uint32_t *first_handle;   /* by id: the equal handle that dominates it; NULL until one does */
    struct sl_id_set renamed; /* replaced, or in `first_handle` */
    uint32_t mask, first_probe;
    bool shares_chains; /* other than into inputs */
    enum { UNKNOWN, UNWRITTEN, WRITTEN } buffers;
};

/* Whether the code may change a buffer, or wait for another invocation to. */
static bool may_write_buffers(const struct sl_module *m)
{
    sl_for_each_inst (inst, m) {
        if (inst->flags & (SL_PURE | SL_TERMINATOR | SL_DEBUG | SL_WRITES_QUERY))
            continue;
        const uint32_t storage = sl_arg(sl_type_of(m, sl_arg_def(m, inst, 0)), SL_STORAGE);
        switch (inst->op) {
        case SpvOpStore:
            if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
                storage != SpvStorageClassOutput)
                return true;
            break;
        case SpvOpNop:
        case SpvOpLabel:
        case SpvOpSelectionMerge:
        case SpvOpLoopMerge:
        case SpvOpFunction:
        case SpvOpFunctionEnd:
        case SpvOpFunctionCall:
        case SpvOpEmitVertex:
        case SpvOpEndPrimitive:
        case SpvOpDemoteToHelperInvocation:
            break;
        default:
            return true;
        }
    }
    return false;
}

static bool loads_constant_memory(struct sharer *s, const struct sl_inst *load)
{
    const struct sl_module *m = s->m;
    const struct sl_inst *base = sl_base_of(m, load->args[0]);
    if (base->op != SpvOpVariable || load->count > 1 || sl_is_volatile(m, load))
        return false;
    const struct sl_inst *block = sl_without_arrays(m, sl_pointee(m, base));

    switch (base->args[SL_STORAGE]) {
    case SpvStorageClassInput:
        return sl_lane_type(m, block)->op != SpvOpTypeBool ||
               sl_decoration(m, base->id, SL_WHOLE, SpvDecorationBuiltIn) !=
                   SpvBuiltInHelperInvocation;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
        return true;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        if (base->args[SL_STORAGE] == SpvStorageClassUniform &&
            sl_has_decoration(m, block->id, SpvDecorationBlock))
            return true;
        if (s->buffers == UNKNOWN)
            s->buffers = may_write_buffers(m) ? WRITTEN : UNWRITTEN;
        return s->buffers == UNWRITTEN && !sl_has_decoration(m, base->id, SpvDecorationCoherent) &&
               !sl_any_member_has(m, block->id, SpvDecorationCoherent);
    default:
        return false;
    }
}

/* What an operand is compared as. */
static uint32_t key_of(const struct sharer *s, const struct sl_inst *inst, uint32_t at)
{
    const uint32_t arg = sl_arg(inst, at);
    const bool may_be_handle = s->first_handle && at < 2 && sl_is_id(inst, at);
    return may_be_handle && arg < s->m->ids.count && s->first_handle[arg] ? s->first_handle[arg]
                                                                          : arg;
}

static bool same_operands(const struct sharer *s, const struct sl_inst *a, const struct sl_inst *b)
{
    if ((a->flags & SL_COMMUTES) && a->args[0] == b->args[1] && a->args[1] == b->args[0])
        return true;
    for (uint32_t at = 0; at < a->count; at++)
        if (a->args[at] != b->args[at] && key_of(s, a, at) != key_of(s, b, at))
            return false;
    return true;
}

static bool is_same(const struct sharer *s, const struct sl_inst *a, const struct sl_inst *b)
{
    return a->op == b->op && a->type == b->type && a->count == b->count && same_operands(s, a, b) &&
           sl_has_decorations_of(s->m, a->id, b->id) && sl_has_decorations_of(s->m, b->id, a->id);
}

/* The entry that holds an equal instruction of that scope, or the free one where it belongs. */
static SL_INLINE struct entry *find_entry(const struct sharer *s, const struct sl_inst *inst,
                                          uint32_t scope)
{
    const uint32_t *present = sl_id_masks[(1U << SL_MIN(inst->count, SL_READABLE_ARGS)) - 1];
    uint32_t keys[SL_READABLE_ARGS];
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++)
        keys[at] = inst->args[at] & present[at];
    if (s->first_handle &&
        (s->renamed.has[keys[0] & s->renamed.mask] | s->renamed.has[keys[1] & s->renamed.mask])) {
        keys[0] = key_of(s, inst, 0);
        keys[1] = key_of(s, inst, 1);
    }
    /* The first two operands may commute. No product waits for another. */
    const uint64_t pair = (uint64_t)SL_MIN(keys[0], keys[1]) << 24 ^ SL_MAX(keys[0], keys[1]);
    const uint64_t rest = (uint64_t)keys[2] << 24 ^ keys[3];
    const uint64_t kind = (uint64_t)scope << 16 | inst->op;
    const uint64_t sum =
        pair * 0x9E3779B97F4A7C15U + rest * 0xC2B2AE3D27D4EB4FU + kind * 0x165667B19E3779F9U;
    uint32_t hash = (uint32_t)(sum >> 32);
    for (uint32_t at = SL_READABLE_ARGS; at < inst->count; at++)
        hash = sl_hash(hash, inst->args[at]);

    const uint32_t nearby = SL_MAX(SL_MAX(keys[0], keys[1]), keys[2]) * NEARBY_PROBES;
    const uint32_t stride = hash >> 12 | 1;
    for (uint32_t probe = s->first_probe;; probe++) {
        const uint32_t place = probe < NEARBY_PROBES ? nearby + probe : hash + probe * stride;
        struct entry *entry = &s->table[place & s->mask];
        if (!entry->inst ||
            (entry->hash == hash && is_same(s, &s->m->code.items[entry->inst - 1], inst))) {
            entry->hash = hash;
            return entry;
        }
    }
}

/* The earlier instruction that may stand for this one, or NULL. Blocks come in the dominator
 * tree's preorder, so an entry that does not dominate now never will again, and can make room. */
static SL_INLINE const struct sl_inst *find_earlier(struct sharer *s, const struct sl_inst *inst,
                                                    uint32_t block, bool within_block)
{
    struct entry *entry = find_entry(s, inst, within_block ? block + 1 : 0);
    const uint32_t home = entry->inst ? s->cfg->block_of[entry->inst - 1] : SL_NONE;
    if (home == block || (entry->inst && !within_block && sl_dominates(s->graph, home, block)))
        return inst->op != SpvOpLoad || loads_constant_memory(s, inst)
                   ? &s->m->code.items[entry->inst - 1]
                   : NULL;
    entry->inst = sl_index(s->m, inst) + 1;
    return NULL;
}

static void share(struct sharer *s, struct sl_inst *inst, uint32_t block, enum sl_motion motion)
{
    struct sl_module *m = s->m;
    const struct sl_inst *earlier = find_earlier(s, inst, block, motion == SL_WITHIN_BLOCK);
    if (earlier) {
        s->renamed.has[inst->id] = true;
        s->shares_chains |=
            sl_is_chain(inst) && sl_arg(sl_type_of(m, inst), SL_STORAGE) != SpvStorageClassInput;
        sl_replace(m, inst, earlier->id);
    } else if (sl_is_handle(m, inst) && inst->op != SpvOpPhi &&
               (earlier = find_earlier(s, inst, block, false)) && earlier != inst) {
        if (!s->first_handle)
            s->first_handle = sl_zeroed(&m->context->scratch, uint32_t, m->ids.count);
        s->first_handle[inst->id] = earlier->id;
        s->renamed.has[inst->id] = true;
    }
}

/* A loop's phis come before some of their operands, and may have become equal since. */
static bool passed_a_changing_phi(const struct sharer *s)
{
    for (const struct sl_block *block = s->cfg->blocks;
         block < s->cfg->blocks + s->cfg->block_count; block++)
        for (uint32_t at = block->first + 1; sl_is_loop(block) && at <= block->last_phi; at++)
            for (uint32_t i = 0; i < s->m->code.items[at].count; i++)
                if (sl_resolve(s->m, s->m->code.items[at].args[i]) != s->m->code.items[at].args[i])
                    return true;
    return false;
}

bool sl_share_expressions(struct sl_view *view)
{
    struct sl_module *m = view->m;
    /* Removing values makes no others equal. */
    if (m->shared_at == 1 + m->revision - m->removals)
        return false;
    /* A handle has two entries. */
    const uint32_t size = sl_table_size((size_t)m->code.count * 2);
    struct sharer s = {
        .m = m, .cfg = sl_cfg_of(view), .graph = sl_graph_of(view), .mask = size - 1};
    s.table = sl_zeroed(&m->context->scratch, struct entry, size);
    s.renamed = sl_start_id_set(m);
    s.first_probe = size > CACHED_ENTRIES ? 0 : NEARBY_PROBES;

    for (uint32_t i = 0; i < s.graph->reached; i++) {
        const uint32_t block = s.graph->preorder[i];
        const struct sl_inst *end = sl_terminator(s.cfg, block);
        for (struct sl_inst *inst = sl_label(s.cfg, block) + 1; inst <= end; inst++) {
            if (sl_may_name_any(inst, s.renamed))
                sl_update_operands(inst, m->ids.items, m->ids.count);
            const enum sl_motion motion = sl_motion_of(m, inst);
            if (motion != SL_IMMOVABLE)
                share(&s, inst, block, motion);
        }
    }
    const bool is_final = !passed_a_changing_phi(&s);
    const bool changed = s.cfg->has_stray_blocks ? sl_commit(m) : sl_commit_walk(m);
    m->shared_at = is_final ? 1 + m->revision - m->removals : 0;
    return sl_progress_in_lanes(view, changed, SL_LANES | (s.shares_chains ? 0 : SL_ACCESSES));
}
