/* Use an earlier result in place of an instruction that computes it again.
 *
 * The earlier one has to dominate, and have the same decorations. Derivatives,
 * implicit-LOD samples, phis and sampled images are shared only within a block.
 * Loads are shared only from memory that cannot change during the draw, and
 * subgroup operations never.
 */
#include "simplify/simplify.h"

#include "ir/notes.h"
#include "ir/types.h"

/* An instruction is first looked for at a place that follows its operands' ids. Neighbours then
 * share cache lines, which matters once the table is larger than the cache. They also fill long
 * runs of it, so later probes take strides. */
enum { NEARBY_PROBES = 2 };

struct entry {
    uint32_t hash;
    uint32_t inst; /* plus 1 */
};

struct sharer {
    struct sl_module *m;
    const struct sl_cfg *cfg;
    const struct sl_graph *graph;
    struct entry *table;
    uint32_t mask;
    bool writes_buffers;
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

static bool loads_constant_memory(const struct sharer *s, const struct sl_inst *load)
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
        return true;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        if (base->args[SL_STORAGE] == SpvStorageClassUniform &&
            sl_has_decoration(m, block->id, SpvDecorationBlock))
            return true;
        return !s->writes_buffers && !sl_has_decoration(m, base->id, SpvDecorationCoherent) &&
               !sl_any_member_has(m, block->id, SpvDecorationCoherent);
    default:
        return false;
    }
}

static bool stays_in_block(const struct sl_inst *inst)
{
    return (inst->flags & SL_DERIVATIVE) || inst->op == SpvOpPhi || inst->op == SpvOpSampledImage;
}

static bool same_operands(const struct sl_inst *a, const struct sl_inst *b)
{
    if ((a->flags & SL_COMMUTES) && a->args[0] == b->args[1] && a->args[1] == b->args[0])
        return true;
    for (uint32_t at = 0; at < a->count; at++)
        if (a->args[at] != b->args[at])
            return false;
    return true;
}

static bool is_same(const struct sl_module *m, const struct sl_inst *a, const struct sl_inst *b)
{
    return a->op == b->op && a->type == b->type && a->count == b->count && same_operands(a, b) &&
           sl_has_decorations_of(m, a->id, b->id) && sl_has_decorations_of(m, b->id, a->id);
}

static uint32_t hash_of(const struct sl_inst *inst, uint32_t block)
{
    uint32_t hash = (uint32_t)inst->op << 20 ^ (stays_in_block(inst) ? block : 0);
    if (inst->flags & SL_COMMUTES)
        return sl_hash(sl_hash(hash, inst->args[0] + inst->args[1]), inst->args[0] ^ inst->args[1]);
    for (uint32_t at = 0; at < inst->count; at++)
        hash = sl_hash(hash, inst->args[at]);
    return hash;
}

static uint32_t newest_operand(const struct sl_inst *inst)
{
    const uint32_t first = sl_first_operand(inst);
    return SL_MAX(sl_arg(inst, first), sl_arg(inst, first + 1));
}

/* Blocks come in the dominator tree's preorder, so an entry that does not
 * dominate now never will again, and can make room. */
static void share(const struct sharer *s, struct sl_inst *inst, uint32_t block)
{
    const uint32_t hash = hash_of(inst, block);
    const uint32_t nearby = newest_operand(inst) * NEARBY_PROBES;
    const uint32_t stride = hash >> 12 | 1;
    for (uint32_t probe = 0;; probe++) {
        const uint32_t place = probe < NEARBY_PROBES ? nearby + probe : hash + probe * stride;
        struct entry *entry = &s->table[place & s->mask];
        if (entry->inst) {
            const struct sl_inst *earlier = &s->m->code.items[entry->inst - 1];
            if (entry->hash != hash || !is_same(s->m, earlier, inst))
                continue;
            const uint32_t home = s->cfg->block_of[entry->inst - 1];
            if (home == block || (!stays_in_block(inst) && sl_dominates(s->graph, home, block))) {
                if (inst->op != SpvOpLoad || loads_constant_memory(s, inst))
                    sl_replace(s->m, inst, earlier->id);
                return;
            }
        }
        *entry = (struct entry){hash, sl_index(s->m, inst) + 1};
        return;
    }
}

bool sl_share_expressions(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const uint32_t size = sl_table_size((size_t)m->code.count * 3 / 2);
    struct sharer s = {
        .m = m, .cfg = sl_cfg_of(view), .graph = sl_graph_of(view), .mask = size - 1};
    s.table = sl_zeroed(&m->context->scratch, struct entry, size);
    s.writes_buffers = may_write_buffers(m);

    for (uint32_t i = 0; i < s.graph->reached; i++) {
        const uint32_t block = s.graph->preorder[i];
        const struct sl_inst *end = sl_terminator(s.cfg, block);
        for (struct sl_inst *inst = sl_label(s.cfg, block) + 1; inst < end; inst++) {
            if (!(inst->flags & SL_STABLE) && !stays_in_block(inst) && inst->op != SpvOpLoad)
                continue;
            sl_resolve_args(m, inst);
            share(&s, inst, block);
        }
    }
    return sl_commit(m);
}
