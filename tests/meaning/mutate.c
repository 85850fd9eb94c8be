#include "mutate.h"

#include <stdlib.h>
#include <string.h>

struct mutator {
    struct program *p;
    uint64_t *random;
    uint32_t *label_of;  /* by instruction: the index of its block's label, or 0 */
    uint32_t *dominator; /* by label: the branch that ends its immediate dominator, or 0 */
};

/* Opcodes that can stand for each other. */
static const struct {
    SpvOp first, last;
    uint32_t stride;
} families[] = {{SpvOpIAdd, SpvOpIMul, 2},
                {SpvOpFAdd, SpvOpFMul, 2},
                {SpvOpShiftRightLogical, SpvOpShiftLeftLogical, 1},
                {SpvOpBitwiseOr, SpvOpBitwiseAnd, 1},
                {SpvOpLogicalEqual, SpvOpLogicalAnd, 1},
                {SpvOpIEqual, SpvOpSLessThanEqual, 1},
                {SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual, 1}};

static bool is_branch(SpvOp op)
{
    return op >= SpvOpBranch && op <= SpvOpSwitch;
}

static uint32_t common_dominator(const struct mutator *m, uint32_t a, uint32_t b)
{
    while (a != b && a && b) {
        uint32_t *later = a > b ? &a : &b;
        *later = m->dominator[m->label_of[*later]];
    }
    return a == b ? a : 0;
}

/* Exact if only back edges lead to earlier blocks. */
static void find_dominators(const struct mutator *m)
{
    const struct program *p = m->p;
    for (uint32_t i = p->first_function, label = 0; i < p->length; i++) {
        const struct instruction *inst = &p->code[i];
        label = inst->op == SpvOpLabel ? i : inst->op == SpvOpFunctionEnd ? 0 : label;
        m->label_of[i] = label;
        for (uint32_t at = 0; is_branch(inst->op) && at < inst->count; at++) {
            const uint32_t target = inst->is_id[at] ? p->index_of[inst->args[at]] : 0;
            if (target > i && p->code[target].op == SpvOpLabel)
                m->dominator[target] =
                    m->dominator[target] ? common_dominator(m, m->dominator[target], i) : i;
        }
    }
}

/* The instruction that runs before this one on every path; parameters too. 0 for none. */
static uint32_t preceding(const struct mutator *m, uint32_t index)
{
    if (m->p->code[index].op == SpvOpLabel && m->dominator[index])
        return m->dominator[index];
    const SpvOp op = m->p->code[index - 1].op;
    return m->p->code[index].op == SpvOpLabel && op != SpvOpFunctionParameter ? 0
           : op == SpvOpFunction                                              ? 0
                                                                              : index - 1;
}

/* A value like `old` that is at hand before that instruction. Near ones are likeliest. */
static uint32_t pick_value(const struct mutator *m, uint32_t index, const struct instruction *old)
{
    const struct program *p = m->p;
    const bool needs_variable = old->op == SpvOpVariable || old->op == SpvOpFunctionParameter;
    const uint32_t patience = 2U << below(m->random, 4);
    for (uint32_t i = below(m->random, 3) ? preceding(m, index) : 0; i; i = preceding(m, i))
        if (p->code[i].type == old->type && !below(m->random, patience) &&
            (!needs_variable || def(p, old->type)->op != SpvOpTypePointer ||
             p->code[i].op == SpvOpVariable))
            return p->code[i].id;
    uint32_t chosen = old->id, seen = 0;
    for (const struct instruction *inst = p->code; inst < &p->code[p->first_function]; inst++)
        if (inst->type == old->type &&
            (inst->op != SpvOpVariable || inst->args[0] == SpvStorageClassPrivate) &&
            !below(m->random, ++seen))
            chosen = inst->id;
    return chosen;
}

static bool is_member_index(const struct program *p, const struct instruction *chain, uint32_t at)
{
    const struct instruction *type = pointee(p, def(p, chain->args[0]));
    for (uint32_t i = 1; i < at; i++) {
        const uint32_t slot = def(p, chain->args[i])->slot;
        type = child_type(p, type,
                          type->op == SpvOpTypeStruct ? (uint32_t)p->constants[slot].bits : 0);
    }
    return type->op == SpvOpTypeStruct;
}

static bool may_replace(const struct program *p, const struct instruction *inst, uint32_t at)
{
    const struct instruction *old = inst->is_id[at] ? def(p, inst->args[at]) : NULL;
    if (!old || !old->type || old->op == SpvOpFunction)
        return false;
    const SpvOp type = def(p, old->type)->op;
    if (type >= SpvOpTypeImage && type <= SpvOpTypeSampledImage)
        return false;
    if (inst->op == SpvOpAccessChain)
        return at == 0 || !is_member_index(p, inst, at);
    if (inst->op >= SpvOpImageSampleImplicitLod && inst->op <= SpvOpImageWrite)
        return at == 1;
    return (inst->op == SpvOpExtInst && inst->leaves) || inst->op == SpvOpFunctionCall ||
           (inst->op >= SpvOpLoad && inst->op <= SpvOpCopyMemory) ||
           (inst->op >= SpvOpVectorExtractDynamic && inst->op <= SpvOpTranspose) ||
           (inst->op >= SpvOpConvertFToU && inst->op <= SpvOpBitCount) || inst->op == SpvOpPhi ||
           is_branch(inst->op) || inst->op == SpvOpReturnValue;
}

static bool replace_operand(const struct mutator *m, uint32_t index)
{
    const struct program *p = m->p;
    struct instruction *inst = &p->code[index];
    const uint32_t at = below(m->random, inst->count);
    if (!may_replace(p, inst, at))
        return false;
    if (inst->op == SpvOpPhi)
        for (index = p->index_of[inst->args[at + 1]]; !is_branch(p->code[index].op);)
            index++;
    const uint32_t old = inst->args[at];
    inst->args[at] = pick_value(m, index, def(p, old));
    return inst->args[at] != old;
}

static bool change_opcode(const struct mutator *m, struct instruction *inst)
{
    for (size_t i = 0; i < COUNT(families); i++) {
        const uint32_t offset = inst->op - families[i].first, stride = families[i].stride;
        const uint32_t span = families[i].last - families[i].first;
        if (offset <= span && offset % stride == 0) {
            inst->op = families[i].first + stride * below(m->random, span / stride + 1);
            return true;
        }
    }
    return false;
}

static bool change_lane(const struct mutator *m, struct instruction *inst)
{
    const struct program *p = m->p;
    const uint32_t source = inst->op == SpvOpCompositeInsert;
    if (inst->op == SpvOpVectorShuffle) {
        inst->args[2 + below(m->random, inst->leaves)] =
            below(m->random, def(p, inst->args[0])->leaves + def(p, inst->args[1])->leaves);
        return true;
    }
    if (inst->op != SpvOpCompositeExtract && !source)
        return false;
    const struct instruction *type = def(p, def(p, inst->args[source])->type);
    if (type->op == SpvOpTypeStruct || !child_count(p, type))
        return false;
    inst->args[source + 1] = below(m->random, child_count(p, type));
    return true;
}

/* Pairs of comparisons of which just one holds. */
static const SpvOp opposites[] = {
    SpvOpIEqual,          SpvOpINotEqual,        SpvOpSLessThan,    SpvOpSGreaterThanEqual,
    SpvOpSGreaterThan,    SpvOpSLessThanEqual,   SpvOpULessThan,    SpvOpUGreaterThanEqual,
    SpvOpUGreaterThan,    SpvOpULessThanEqual,   SpvOpFOrdLessThan, SpvOpFOrdGreaterThanEqual,
    SpvOpFOrdGreaterThan, SpvOpFOrdLessThanEqual};

/* The condition is negated if that is easy, so that a loop still ends. */
static bool swap_targets(const struct mutator *m, struct instruction *inst)
{
    if (inst->op != SpvOpBranchConditional)
        return false;
    const uint32_t first = inst->args[1];
    inst->args[1] = inst->args[2];
    inst->args[2] = first;
    struct instruction *condition = def(m->p, inst->args[0]);
    size_t i = 0;
    while (i < COUNT(opposites) && opposites[i] != condition->op)
        i++;
    if (i < COUNT(opposites))
        condition->op = opposites[i ^ 1];
    return true;
}

static bool has_phi(const struct program *p, uint32_t label)
{
    return def(p, label)[1].op == SpvOpPhi;
}

/* The merge instruction of the innermost loop or switch around it; NULL for none. */
static const struct instruction *breakable_around(const struct mutator *m, uint32_t index)
{
    const struct program *p = m->p;
    for (uint32_t i = preceding(m, index); i; i = preceding(m, i)) {
        const struct instruction *inst = &p->code[i];
        if ((inst->op == SpvOpLoopMerge ||
             (inst->op == SpvOpSelectionMerge && inst[1].op == SpvOpSwitch)) &&
            p->index_of[inst->args[0]] > index)
            return inst;
    }
    return NULL;
}

static bool is_in_void_function(const struct instruction *inst)
{
    while (inst->op != SpvOpFunction)
        inst--;
    return !inst->leaves;
}

/* The end of an if's arm becomes a break, a continue, a return or a discard. */
static bool leave_early(const struct mutator *m, uint32_t index)
{
    const struct program *p = m->p;
    struct instruction *inst = &p->code[index];
    const struct instruction *opener = &p->code[m->dominator[m->label_of[index]]];
    if (inst->op != SpvOpBranch || !opener->op || opener[-1].op != SpvOpSelectionMerge ||
        opener[-1].args[0] != inst->args[0] || has_phi(p, inst->args[0]))
        return false;
    const struct instruction *merge = breakable_around(m, index);
    if (merge && below(m->random, 3)) {
        const uint32_t target = merge->args[merge->op == SpvOpLoopMerge && below(m->random, 2)];
        inst->args[0] = has_phi(p, target) ? inst->args[0] : target;
    } else if (is_in_void_function(inst)) {
        inst->op = SpvOpReturn;
    } else if (p->entry->args[0] == SpvExecutionModelFragment) {
        inst->op = SpvOpKill;
    }
    return true;
}

static bool change(const struct mutator *m, uint32_t index)
{
    struct instruction *inst = &m->p->code[index];
    if (!m->label_of[index] || !inst->count)
        return false;
    switch (below(m->random, 8)) {
    case 0:
        return change_opcode(m, inst);
    case 1:
    case 3:
        return change_lane(m, inst) || swap_targets(m, inst) || leave_early(m, index);
    case 2:
        if (inst->op != SpvOpStore || below(m->random, 3))
            return false;
        inst->op = SpvOpNop;
        return true;
    default:
        return replace_operand(m, index);
    }
}

/* A store before that instruction, through a pointer that an earlier store went through. */
static bool invent_store(const struct mutator *m, uint32_t index, uint32_t *args)
{
    const struct instruction *code = m->p->code;
    const SpvOp op = code[index].op;
    if (op != SpvOpLoad && op != SpvOpStore && op != SpvOpFunctionCall &&
        op != SpvOpSelectionMerge && (op != SpvOpBranch || code[index - 1].op == SpvOpLoopMerge))
        return false;
    for (uint32_t i = preceding(m, index); i; i = preceding(m, i)) {
        if (code[i].op == SpvOpStore && code[i].count == 2 && !below(m->random, 4)) {
            args[0] = code[i].args[0];
            args[1] = pick_value(m, index, def(m->p, code[i].args[1]));
            return true;
        }
    }
    return false;
}

static uint32_t anywhere(const struct mutator *m)
{
    return m->p->first_function + below(m->random, m->p->length - m->p->first_function);
}

static struct module write_changed(const struct mutator *m)
{
    const struct program *p = m->p;
    const uint32_t header = (uint32_t)(p->code[0].args - p->module.words), store_at = anywhere(m);
    uint32_t *words = allocate(p->module.count + 3, sizeof *words), *to = words + header;
    memcpy(words, p->module.words, header * sizeof *words);
    for (uint32_t i = 1; i < p->length; i++) {
        const struct instruction *inst = &p->code[i];
        if (i == store_at && invent_store(m, i, to + 1)) {
            *to = 3 << 16 | SpvOpStore;
            to += 3;
        }
        const uint32_t *from = inst[-1].args + inst[-1].count;
        const uint32_t size = inst->op == SpvOpReturn || inst->op == SpvOpKill ? 1 : *from >> 16;
        if (inst->op == SpvOpNop)
            continue;
        memcpy(to, from, size * sizeof *to);
        *to = size << 16 | inst->op;
        to += size;
    }
    return (struct module){words, (size_t)(to - words)};
}

static struct module mutant_of(struct program *p, uint64_t *random)
{
    const struct mutator m = {p, random, allocate(p->length, sizeof *m.label_of),
                              allocate(p->length, sizeof *m.dominator)};
    find_dominators(&m);
    uint32_t changes = 1 + below(random, 6);
    for (uint32_t tries = 0; changes && tries < 100; tries++)
        changes -= change(&m, anywhere(&m));
    const struct module mutant = write_changed(&m);
    free(m.label_of);
    free(m.dominator);
    return mutant;
}

void mutate(struct module *module, uint64_t *random)
{
    struct program program;
    if (load_program(&program, *module, &(struct specs){0})) {
        free(module->words);
        *module = mutant_of(&program, random);
    }
    free_program(&program);
}
