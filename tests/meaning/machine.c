#include "machine.h"

static void assign(const struct frame *f, const struct instruction *to, uint32_t from)
{
    memmove(&f->slots[to->slot], value_of(f, from), to->leaves * sizeof(struct leaf));
}

static bool is_annotation(const struct instruction *inst)
{
    return inst->op == SpvOpLine || inst->op == SpvOpNoLine ||
           (inst->op == SpvOpExtInst && !inst->leaves);
}

/* All the phis of a block read before any of them writes. */
static enum outcome take_phis(const struct invocation *self, const struct instruction *inst)
{
    while (is_annotation(inst))
        inst++;
    if (inst->op != SpvOpPhi)
        return DONE;
    uint32_t at = 0;
    while (at < inst->count && inst->args[at + 1] != self->block)
        at += 2;
    if (at == inst->count)
        return UNDEFINED;
    const size_t size = inst->leaves * sizeof(struct leaf);
    struct leaf *value = memcpy(allocate(size, 1), value_of(&self->frame, inst->args[at]), size);
    const enum outcome outcome = take_phis(self, inst + 1);
    memcpy(&self->frame.slots[inst->slot], value, size);
    free(value);
    return outcome;
}

static enum outcome jump(struct invocation *self, uint32_t label)
{
    self->next = def(self->frame.program, label);
    return take_phis(self, self->next + 1);
}

static enum outcome choose(struct invocation *self, const struct instruction *inst)
{
    const struct leaf choice = *value_of(&self->frame, inst->args[0]);
    if (!choice.is_known)
        return UNDEFINED;
    if (inst->op == SpvOpBranchConditional)
        return jump(self, inst->args[choice.bits ? 1 : 2]);
    const unsigned width = def(self->frame.program, inst->args[0])->scalar.width;
    const uint32_t words = width > 32 ? 2 : 1;
    for (uint32_t at = 2; at < inst->count; at += words + 1) {
        const uint64_t high = words == 2 ? (uint64_t)inst->args[at + 1] << 32 : 0;
        if (from_integer(high | inst->args[at], width).bits == choice.bits)
            return jump(self, inst->args[at + words]);
    }
    return jump(self, inst->args[1]);
}

static enum outcome call(struct invocation *self, const struct instruction *inst)
{
    if (self->depth == MOST_CALLS)
        return UNSUPPORTED;
    self->stack[self->depth].call = inst;
    self->stack[self->depth++].block = self->block;
    self->next = def(self->frame.program, inst->args[0]) + 1;
    for (uint32_t at = 1; at < inst->count; self->next++)
        if (self->next->op == SpvOpFunctionParameter)
            assign(&self->frame, self->next, inst->args[at++]);
    return DONE;
}

static void leave(struct invocation *self, const struct instruction *inst)
{
    self->next = NULL;
    if (!self->depth)
        return;
    const struct instruction *from = self->stack[--self->depth].call;
    if (inst->op == SpvOpReturnValue)
        assign(&self->frame, from, inst->args[0]);
    self->block = self->stack[self->depth].block;
    self->next = from + 1;
}

/* Its first operand, or 1 if the program does not have it. */
static uint32_t mode_value(const struct program *p, SpvExecutionMode mode)
{
    for (const struct instruction *inst = p->code; inst < &p->code[p->first_function]; inst++)
        if (inst->op == SpvOpExecutionMode && inst->args[1] == mode)
            return inst->args[2];
    return 1;
}

static bool exceeds(const struct frame *f, uint32_t count, SpvExecutionMode limit)
{
    return value_of(f, count)->bits > mode_value(f->program, limit);
}

static enum outcome execute(struct machine *m, struct invocation *self,
                            const struct instruction *inst)
{
    const struct frame *f = &self->frame;
    switch (inst->op) {
    case SpvOpNop:
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpEndInvocationInterlockEXT:
    case SpvOpPhi:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
        return DONE;
    case SpvOpLabel:
        self->block = inst->id;
        return DONE;
    case SpvOpUndef:
        memset(&f->slots[inst->slot], 0, inst->leaves * sizeof *f->slots);
        return DONE;
    case SpvOpVariable:
        declare_variable(m, f, inst);
        return DONE;
    case SpvOpBranch:
        return jump(self, inst->args[0]);
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return choose(self, inst);
    case SpvOpFunctionCall:
        return call(self, inst);
    case SpvOpReturn:
    case SpvOpReturnValue:
        leave(self, inst);
        return DONE;
    case SpvOpUnreachable:
        return UNDEFINED;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
        m->is_discarded = true; /* fall through */
    case SpvOpEmitMeshTasksEXT:
        self->next = NULL;
        return imitate(m, f, inst);
    case SpvOpEmitVertex:
        give_outputs(m, f);
        return imitate(m, f, inst);
    case SpvOpSetMeshOutputsEXT:
        return exceeds(f, inst->args[0], SpvExecutionModeOutputVertices) ||
                       exceeds(f, inst->args[1], SpvExecutionModeOutputPrimitivesEXT)
                   ? UNDEFINED
                   : imitate(m, f, inst);
    case SpvOpEmitStreamVertex:
        return UNSUPPORTED;
    default:
        break;
    }
    if (is_annotation(inst))
        return DONE;
    enum outcome outcome = access_memory(m, f, inst);
    if (outcome == UNSUPPORTED)
        outcome = operate(f, inst);
    return outcome == UNSUPPORTED ? imitate(m, f, inst) : outcome;
}

static enum outcome take_turn(struct machine *m, struct invocation *self)
{
    while (self->next) {
        if (!m->world->steps_left--)
            return ENDLESS;
        const struct instruction *inst = self->next++;
        const enum outcome outcome = execute(m, self, inst);
        if (outcome != DONE || inst->op == SpvOpControlBarrier)
            return outcome;
    }
    return DONE;
}

static uint32_t invocation_count(const struct machine *m)
{
    const SpvExecutionMode counting = m->model == SpvExecutionModelTessellationControl
                                          ? SpvExecutionModeOutputVertices
                                          : SpvExecutionModeLocalSize;
    const uint32_t count = mode_value(m->program, counting);
    return count < MOST_INVOCATIONS ? count : MOST_INVOCATIONS;
}

static void start(struct machine *m, uint32_t index)
{
    const struct program *p = m->program;
    struct invocation *self = &m->invocations[index];
    self->frame = (struct frame){p, m->memory + (size_t)index * p->slot_count};
    self->next = def(p, p->entry->args[1]) + 1;
    self->depth = 0;
    if (p->constant_count)
        memcpy(self->frame.slots, p->constants, p->constant_count * sizeof *p->constants);
    for (const struct instruction *inst = p->code; inst < &p->code[p->first_function]; inst++)
        if (inst->op == SpvOpVariable)
            declare_variable(m, &self->frame, inst);
}

enum outcome run_stage(struct machine *m)
{
    const uint32_t count = invocation_count(m);
    m->memory = allocate((size_t)count * m->program->slot_count, sizeof *m->memory);
    m->is_discarded = false;
    for (uint32_t i = 0; i < count; i++)
        start(m, i);
    for (uint32_t i = 0; i < count; i++)
        take_inputs(m, i);
    enum outcome outcome = DONE;
    for (bool is_running = true; is_running && outcome == DONE;) {
        is_running = false;
        for (uint32_t i = 0; i < count && outcome == DONE; i++) {
            outcome = take_turn(m, &m->invocations[i]);
            is_running |= m->invocations[i].next != NULL;
        }
    }
    if (outcome == DONE && !m->is_discarded && m->model != SpvExecutionModelGeometry)
        give_outputs(m, &m->invocations[0].frame);
    free(m->memory);
    return outcome;
}
