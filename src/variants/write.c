/* Copies what is marked. A value that is named but no longer computed keeps its id, as a constant:
 * the one that it is known to be, or else a zero for lanes that nothing reads. */
#include "variants/variant.h"

#include "ir/binary.h"
#include "ir/types.h"

enum { LONGEST_CONSTANT = 5 };

static uint32_t first_word(uint32_t op, ptrdiff_t length)
{
    return (uint32_t)length << SpvWordCountShift | op;
}

static uint32_t *put_copy(uint32_t *out, const struct sl_plan *plan, uint32_t first, uint32_t end)
{
    const size_t count = plan->nodes[end].offset - plan->nodes[first].offset;
    memcpy(out, plan->words + plan->nodes[first].offset, count * sizeof *out);
    return out + count;
}

static uint32_t *put_constant(uint32_t *out, const struct sl_variant *v, uint32_t n)
{
    const struct sl_plan_node *node = &v->plan->nodes[n];
    const struct sl_plan_step *step = v->marks[n] & SL_KNOWN ? v->known_by[n] : NULL;
    uint32_t op = SpvOpConstantNull;
    uint32_t *end = out + 3;
    if (step && step->type_op == SpvOpTypeBool) {
        op = v->values[n] ? SpvOpConstantTrue : SpvOpConstantFalse;
    } else if (step && step->type_op) {
        const uint32_t width = step->type_args[0];
        const bool is_signed = step->type_op == SpvOpTypeInt && step->type_args[1];
        const uint64_t bits =
            is_signed ? (uint64_t)sl_sign_extend(v->values[n], width) : v->values[n];
        op = SpvOpConstant;
        *end++ = (uint32_t)bits;
        if (width > 32)
            *end++ = (uint32_t)(bits >> 32);
    } else if (step) {
        op = SpvOpConstantComposite;
        end = put_copy(out, v->plan, n, n + 1);
    }
    out[0] = first_word(op, end - out);
    out[1] = v->plan->nodes[node->lead].id;
    out[2] = node->id;
    return end;
}

static uint32_t label_of(const struct sl_variant *v, uint32_t block)
{
    return v->plan->nodes[v->plan->blocks.items[v->blocks[block].named].label].id;
}

static uint32_t *put_pairs(uint32_t *out, const struct sl_variant *v, uint32_t n)
{
    const struct sl_plan *plan = v->plan;
    const struct sl_plan_node *node = &plan->nodes[n];
    const struct sl_plan_pair *pair = &plan->pairs.items[node->first_pair];
    uint32_t *end = put_copy(out, plan, n, n + 1);
    if (node->kind != SL_PATCHED)
        end = out + (node->kind == SL_PHI_NODE ? 3 : pair->place);
    for (; pair < &plan->pairs.items[node[1].first_pair]; pair++) {
        const uint32_t id = plan->nodes[sl_stands_for(v, pair->node)].id;
        if (node->kind == SL_PATCHED) {
            out[pair->place] = id;
        } else if (node->kind == SL_ENTRY_NODE) {
            *end = id;
            end += sl_stays(v, pair->node);
        } else if (sl_branch_runs(v, pair->place, node->block)) {
            *end++ = id;
            *end++ = label_of(v, pair->place);
        }
    }
    *out = first_word(*out & SpvOpCodeMask, end - out);
    return end;
}

static uint32_t *put_changed(uint32_t *out, const struct sl_variant *v, uint32_t n)
{
    const struct sl_plan_node *node = &v->plan->nodes[n];
    if (sl_stays(v, n))
        return put_pairs(out, v, n);
    if ((v->marks[n] & (SL_KNOWN | SL_NEVER_RUNS)) != SL_KNOWN || !(v->marks[n] & SL_ALL_LANES))
        return out;
    if (!node->is_branch)
        return node->block == SL_NONE ? put_constant(out, v, n) : out;
    out[0] = first_word(SpvOpBranch, 2);
    out[1] = label_of(v, v->blocks[node->block].jump);
    return out + 2;
}

static uint32_t *put_nodes(uint32_t *out, const struct sl_variant *v, uint32_t first, uint32_t end)
{
    const struct sl_plan_node *nodes = v->plan->nodes;
    for (uint32_t n = first; n < end; n++) {
        const uint32_t start = n;
        while (n < end && sl_stays(v, n) && nodes[n].kind <= SL_CONSTANT_NODE)
            n++;
        if (n > start)
            out = put_copy(out, v->plan, start, n);
        if (n < end && (sl_stays(v, n) || (v->marks[n] & SL_KNOWN)))
            out = put_changed(out, v, n);
    }
    return out;
}

/* A fixed constant keeps all its notes but its SpecId. */
static void mark_notes(const struct sl_variant *v)
{
    const struct sl_plan *plan = v->plan;
    sl_for_each (const struct sl_plan_pair *note, plan->notes) {
        bool stays = sl_stays(v, note->place);
        if ((v->marks[note->place] & SL_KNOWN) && (v->marks[note->place] & SL_ALL_LANES)) {
            const uint32_t *words = plan->words + plan->nodes[note->node].offset;
            stays = plan->nodes[note->place].block == SL_NONE &&
                    ((*words & SpvOpCodeMask) != SpvOpDecorate || words[2] != SpvDecorationSpecId);
        }
        v->marks[note->node] = stays;
    }
}

static uint32_t *put_stage(uint32_t *out, const struct sl_variant *v,
                           const struct sl_plan_stage *stage)
{
    out = put_nodes(out, v, stage->first, stage->first_code);
    sl_for_each_value (const uint32_t n, v->homeless)
        if (n >= stage->first_code && n < stage->end && !sl_stays(v, n))
            out = put_constant(out, v, n);
    return put_nodes(out, v, stage->first_code, stage->end);
}

size_t sl_variant_size(const struct sl_plan *plan)
{
    return (plan->word_count + (size_t)plan->steps.count * LONGEST_CONSTANT) * sizeof(uint32_t);
}

bool sl_cut_variant(struct sl_context *context, const struct sl_plan *plan,
                    const spvlink_options *options, spvlink_stage *stages)
{
    struct sl_variant v = sl_start_variant(context, plan);
    if (!sl_fold_variant(&v, options))
        return false;
    sl_mark_variant(&v, options);
    mark_notes(&v);
    uint32_t *out = sl_alloc(&context->result, sl_variant_size(plan));
    for (uint32_t s = 0; s < plan->stage_count; s++) {
        stages[s].words = out;
        out = put_stage(out, &v, &plan->stages[s]);
        stages[s].word_count = (size_t)(out - stages[s].words);
    }
    return true;
}
