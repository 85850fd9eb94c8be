/* Lists a module's entry points, and chooses the one that a stage means, or all. */
#include "stage/kinds.h"

static spvlink_stage_kind stage_of_model(uint32_t model)
{
    for (uint32_t kind = 1; kind < SL_STAGE_KINDS; kind++)
        if (sl_kinds[kind].model == model || (model && sl_kinds[kind].older_model == model))
            return (spvlink_stage_kind)kind;
    return SPVLINK_STAGE_ANY;
}

static const char *model_name(uint32_t model)
{
    const struct sl_enumerant *known = sl_find_enumerant(&sl_execution_models, model);
    if (stage_of_model(model))
        return sl_kinds[stage_of_model(model)].name;
    return known ? known->name : "unknown";
}

static const char *list_entries(const struct sl_module *m)
{
    enum { MOST_LISTED = 32 };
    struct sl_arena *arena = &m->context->lasting;
    const char *list = "";
    uint32_t listed = 0;
    sl_for_each_value (const struct sl_inst *inst, m->preamble) {
        if (inst->op != SpvOpEntryPoint)
            continue;
        if (listed == MOST_LISTED)
            return sl_format(arena, "%s, ...", list);
        list = sl_format(arena, "%s%s%s=%s", list, listed++ ? ", " : "",
                         model_name(inst->args[SL_ENTRY_MODEL]),
                         sl_string(arena, inst, SL_ENTRY_NAME));
    }
    return list;
}

/* 0 if it is not what the stage asks for. One that draws goes before one that stands alone. */
static int fitness(const struct sl_module *m, const struct sl_inst *inst,
                   const spvlink_stage *stage)
{
    const spvlink_stage_kind kind = stage_of_model(inst->args[SL_ENTRY_MODEL]);
    if (!kind || (stage->kind && stage->kind != kind) ||
        (stage->entry &&
         strcmp(stage->entry, sl_string(&m->context->lasting, inst, SL_ENTRY_NAME)) != 0))
        return 0;
    return sl_kinds[kind].pipelines ? 2 : 1;
}

static void add_entry(struct sl_module *m, struct sl_inst *inst)
{
    const uint32_t model = inst->args[SL_ENTRY_MODEL];
    const spvlink_stage_kind kind = stage_of_model(model);
    if (!kind)
        sl_leave_alone(m, "execution model %u (%s) is not understood", model, model_name(model));
    m->traits |= sl_kinds[kind].traits;
    sl_add_entry(m, inst, kind);
}

static _Noreturn void refuse_without_entry(const struct sl_module *m)
{
    sl_refuse(m, SPVLINK_ERROR_MODULE, "truncated or damaged: it has no entry point");
}

void sl_choose_all_entries(struct sl_module *m, const spvlink_stage *stage)
{
    (void)stage;
    sl_for_each_value (struct sl_inst *inst, m->preamble)
        if (inst->op == SpvOpEntryPoint)
            add_entry(m, inst);
    if (!m->entries.count && !sl_has_capability(m, SpvCapabilityLinkage))
        refuse_without_entry(m);
}

void sl_choose_entry(struct sl_module *m, const spvlink_stage *stage)
{
    struct sl_inst *chosen = NULL;
    int best = -1;
    bool is_ambiguous = false;
    sl_for_each_value (struct sl_inst *inst, m->preamble) {
        const int fit = inst->op == SpvOpEntryPoint ? fitness(m, inst, stage) : -1;
        is_ambiguous = fit == best || (is_ambiguous && fit < best);
        chosen = fit > best ? inst : chosen;
        best = SL_MAX(best, fit);
    }
    if (!chosen)
        refuse_without_entry(m);
    if (!best)
        sl_refuse(m, SPVLINK_ERROR_PIPELINE, "no %s%sentry point%s%s; it has %s",
                  spvlink_stage_name(stage->kind), stage->kind ? " " : "",
                  stage->entry ? " named " : "", stage->entry ? stage->entry : "", list_entries(m));
    if (is_ambiguous)
        sl_refuse(m, SPVLINK_ERROR_PIPELINE, "the entry point is ambiguous; choose among %s",
                  list_entries(m));
    add_entry(m, chosen);
}

size_t spvlink_entry_points(const uint32_t *words, size_t word_count, spvlink_entry_point *entries,
                            size_t capacity)
{
    if (!words || word_count < SL_HEADER_WORDS)
        return 0;
    const bool swapped = words[0] != SpvMagicNumber;
    if (swapped && words[0] != sl_swap_bytes(SpvMagicNumber))
        return 0;
#define WORD(at) (swapped ? sl_swap_bytes(words[at]) : words[at])
    size_t found = 0;
    for (size_t at = SL_HEADER_WORDS, length = 0; at < word_count; at += length) {
        const uint32_t op = WORD(at) & 0xFFFF;
        length = WORD(at) >> 16;
        if (!length || length > word_count - at || op == SpvOpFunction)
            break;
        if (op != SpvOpEntryPoint || length < 4 || found++ >= capacity || !entries)
            continue;
        spvlink_entry_point *entry = &entries[found - 1];
        *entry = (spvlink_entry_point){.kind = stage_of_model(WORD(at + 1))};
        for (size_t i = 0; i < SL_MIN(sizeof entry->name - 1, (length - 3) * 4); i++) {
            entry->name[i] = (char)(WORD(at + 3 + i / 4) >> (i % 4 * 8) & 0xFF);
            if (!entry->name[i])
                break;
        }
    }
#undef WORD
    return found;
}
