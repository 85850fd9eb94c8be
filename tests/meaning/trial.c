#include "trial.h"

#include "machine.h"
#include "mutate.h"
#include "spirv_tools.h"

#include <fenv.h>
#include <stdio.h>

enum { WORLDS = 6, STEPS = 200000, SIBLING_MUTATIONS = 4 };

void free_pipeline(struct pipeline *pipeline)
{
    while (pipeline->count)
        free(pipeline->stages[--pipeline->count].words);
}

bool is_valid(const struct pipeline *pipeline, char *why, size_t size)
{
    for (size_t i = 0; i < pipeline->count; i++)
        if (!is_valid_module(pipeline->stages[i], why, size))
            return false;
    return true;
}

static void draw_specs(struct specs *specs, struct module module, uint64_t *random)
{
    struct program p;
    const bool is_loaded = load_program(&p, module, &(struct specs){0});
    for (uint32_t i = 0; is_loaded && i < p.first_function; i++) {
        const struct instruction *inst = &p.code[i];
        const uint32_t id = decoration(&p, inst, ABSENT, SpvDecorationSpecId);
        bool is_wanted =
            id != ABSENT && inst->scalar.kind != REAL && specs->count < COUNT(specs->items);
        for (size_t k = 0; k < specs->count; k++)
            is_wanted &= specs->items[k].id != id;
        if (is_wanted)
            specs->items[specs->count++] = (spvlink_spec){
                .id = id, .as.bits = below(random, inst->scalar.kind == BOOLEAN ? 2 : 4)};
    }
    free_program(&p);
}

static void disable_a_pass(struct trial *trial, uint64_t *random)
{
    size_t count = 0;
    while (spvlink_pass_name(count))
        count++;
    const char *name = below(random, 3) ? spvlink_pass_name(below(random, count)) : "inline";
    /* These mend what other passes leave. */
    if (!strstr("dead-code leave-loops negative-indices", name))
        snprintf(trial->disabled + strlen(trial->disabled), sizeof trial->disabled / 4, "%s%s",
                 *trial->disabled ? "," : "", name);
}

struct trial draw_trial(const struct pipeline *pipeline, uint64_t seed)
{
    static const uint32_t modes[] = {0,
                                     0,
                                     SPVLINK_OPTIMIZE,
                                     SPVLINK_OPTIMIZE,
                                     SPVLINK_OPTIMIZE | SPVLINK_SHARED_BINDINGS,
                                     SPVLINK_OPTIMIZE | SPVLINK_SHARED_BINDINGS | SPVLINK_FAST_MATH,
                                     SPVLINK_OPTIMIZE | SPVLINK_PORTABLE,
                                     SPVLINK_OPTIMIZE_SIZE,
                                     SPVLINK_OPTIMIZE | SPVLINK_PREPARE,
                                     SPVLINK_OPTIMIZE | SPVLINK_PREPARE,
                                     SPVLINK_PREPARE};
    static const uint32_t extras[] = {
        SPVLINK_NO_PACK,       SPVLINK_PRUNE_ATTRIBUTES | SPVLINK_PRUNE_BINDINGS,
        SPVLINK_STRIP_DEBUG,   SPVLINK_LEGALIZE_HLSL,
        SPVLINK_CANONICAL_IDS, SPVLINK_CHECK_PASSES,
        SPVLINK_DESCRIBE,      SPVLINK_PRUNE_SPEC_CONSTANTS | SPVLINK_COMPACT_IDS};
    uint64_t random = seed;
    struct trial trial = {seed, WORLDS, .flags = modes[below(&random, COUNT(modes))]};
    trial.is_alone = trial.flags == SPVLINK_OPTIMIZE && !below(&random, 4);
    trial.has_sibling = !trial.is_alone && !(trial.flags & SPVLINK_PREPARE) &&
                        pipeline->count > 1 && !below(&random, 3);
    if (!trial.is_alone && !trial.has_sibling && !below(&random, 4))
        trial.cut = below(&random, pipeline->count);
    if (!trial.is_alone && !below(&random, 3))
        trial.masked = below(&random, UINT32_MAX);
    if (!below(&random, 3))
        trial.flags |= extras[below(&random, COUNT(extras))];
    for (uint32_t i = 0; i < 3 && !below(&random, 3); i++)
        disable_a_pass(&trial, &random);
    if ((trial.flags & SPVLINK_PREPARE) || below(&random, 2))
        for (size_t i = 0; i < pipeline->count; i++)
            draw_specs(&trial.specs, pipeline->stages[i], &random);
    trial.fixed = below(&random, 2) ? trial.specs.count : below(&random, trial.specs.count + 1);
    return trial;
}

static spvlink_status link_with_sibling(const struct trial *trial, const spvlink_stage *stages,
                                        size_t count, const spvlink_options *options,
                                        spvlink_result **result)
{
    uint64_t random = ~trial->seed;
    const uint32_t changed = below(&random, count);
    struct module sibling = copy_module(stages[changed].words, stages[changed].word_count);
    for (int i = 0; i < SIBLING_MUTATIONS; i++)
        mutate(&sibling, &random);
    spvlink_stage all[MOST_STAGES + 1];
    uint32_t own[MOST_STAGES], others[MOST_STAGES];
    for (uint32_t i = 0; i < count; i++) {
        all[i] = stages[i];
        own[i] = others[i] = i;
    }
    all[count] = (spvlink_stage){
        .words = sibling.words, .word_count = sibling.count, .entry = stages[changed].entry};
    others[changed] = (uint32_t)count;
    const spvlink_pipeline pipelines[] = {{others, count, NULL}, {own, count, NULL}};
    const spvlink_status status = spvlink_link_set(all, count + 1, pipelines, 2, options, result);
    free(sibling.words);
    return status == SPVLINK_OK ? status : SPVLINK_ERROR_PIPELINE; /* the sibling may be invalid */
}

static spvlink_status link_stages(const struct trial *trial, const spvlink_stage *stages,
                                  size_t count, spvlink_result **result)
{
    spvlink_color_target targets[COLOR_TARGETS];
    for (uint32_t i = 0; i < COLOR_TARGETS; i++)
        targets[i] = (spvlink_color_target){.write_mask = ~trial->masked >> i * 4 & 15};
    const spvlink_options state = {.flags = trial->masked ? SPVLINK_KNOWN_TARGETS : 0,
                                   .specs = trial->specs.items,
                                   .spec_count = trial->fixed,
                                   .color_targets = targets,
                                   .color_target_count = trial->masked ? COLOR_TARGETS : 0};
    spvlink_options options = trial->flags & SPVLINK_PREPARE ? (spvlink_options){0} : state;
    options.flags |= trial->flags | (trial->cut ? SPVLINK_PARTIAL : 0);
    options.disabled_passes = *trial->disabled ? trial->disabled : NULL;
    if (trial->is_alone)
        return spvlink_optimize(stages, &options, result);
    if (trial->has_sibling)
        return link_with_sibling(trial, stages, count, &options, result);
    spvlink_status status = spvlink_link(stages, count, &options, result);
    if (status == SPVLINK_OK && (trial->flags & SPVLINK_PREPARE)) {
        spvlink_result *prepared = *result;
        status = spvlink_specialize(prepared, &state, result);
        spvlink_result_destroy(prepared);
    }
    return status;
}

static const char *entry_to_choose(struct module module)
{
    size_t entries = 0;
    for (size_t at = HEADER_WORDS; at < module.count && module.words[at] >> 16;
         at += module.words[at] >> 16)
        entries += (module.words[at] & SpvOpCodeMask) == SpvOpEntryPoint;
    return entries > 1 ? "main" : NULL;
}

static spvlink_status link_pipeline(struct trial *trial, const struct pipeline *pipeline)
{
    spvlink_stage stages[MOST_STAGES] = {0};
    for (size_t i = 0; i < pipeline->count; i++)
        stages[i] =
            (spvlink_stage){.words = pipeline->stages[i].words,
                            .word_count = pipeline->stages[i].count,
                            .entry = trial->is_alone ? NULL : entry_to_choose(pipeline->stages[i])};
    spvlink_status status = SPVLINK_OK;
    while (trial->linked.count < pipeline->count && status == SPVLINK_OK) {
        const size_t first = trial->linked.count;
        const size_t at_once =
            trial->is_alone ? 1 : (first < trial->cut ? trial->cut : pipeline->count) - first;
        spvlink_result *result = NULL;
        status = link_stages(trial, &stages[first], at_once, &result);
        snprintf(trial->fault, sizeof trial->fault, "%s", spvlink_result_message(result));
        for (size_t i = 0, count; i < at_once && status == SPVLINK_OK; i++) {
            const uint32_t *words = spvlink_result_words(result, i, &count);
            trial->linked.stages[trial->linked.count++] = copy_module(words, count);
        }
        spvlink_result_destroy(result);
    }
    return status;
}

static bool load_all(struct program *programs, const struct pipeline *pipeline,
                     const struct specs *specs)
{
    bool is_loaded = true;
    for (size_t i = 0; i < pipeline->count; i++)
        is_loaded &= load_program(&programs[i], pipeline->stages[i], specs);
    return is_loaded;
}

static enum verdict compare_in_world(struct trial *trial, const struct program *before,
                                     const struct program *after, size_t count, uint64_t seed)
{
    static const char *const failures[] = {[UNDEFINED] = "undefined behaviour",
                                           [ENDLESS] = "no end",
                                           [UNSUPPORTED] = "an instruction that cannot be run"};
    struct world old = make_world(seed, STEPS), new = make_world(seed, 4 * STEPS);
    old.masked = new.masked = trial->masked;
    old.is_exact = new.is_exact = (trial->flags & SPVLINK_FAST_MATH) || seed % 4 == 0;
    feclearexcept(FE_INEXACT);
    enum verdict verdict = NOT_JUDGED;
    if (run_pipeline(before, count, &old) == DONE) {
        const enum outcome outcome = run_pipeline(after, count, &new);
        const char *fault = outcome == DONE ? difference(&old, &new) : failures[outcome];
        verdict = !fault ? SAME : old.is_exact && fetestexcept(FE_INEXACT) ? NOT_JUDGED : FAULT;
        if (verdict == FAULT)
            snprintf(trial->fault, sizeof trial->fault, "the result has %s", fault);
    }
    free_world(&old);
    free_world(&new);
    return verdict;
}

enum verdict compare(struct trial *trial, const struct pipeline *before,
                     const struct pipeline *after)
{
    struct program old[MOST_STAGES], new[MOST_STAGES];
    const bool has_old = load_all(old, before, &trial->specs);
    trial->is_compute = has_old && old->entry->args[0] == SpvExecutionModelGLCompute;
    const bool has_new = load_all(new, after, &trial->specs);
    enum verdict verdict = NOT_JUDGED;
    if (has_old && !has_new) {
        snprintf(trial->fault, sizeof trial->fault, "the result cannot be loaded");
        verdict = FAULT;
    }
    for (uint64_t i = 0; has_old && i < trial->worlds && verdict != FAULT; i++) {
        const enum verdict one = compare_in_world(trial, old, new, before->count, trial->seed + i);
        verdict = one == NOT_JUDGED ? verdict : one;
    }
    for (size_t i = 0; i < before->count; i++) {
        free_program(&old[i]);
        free_program(&new[i]);
    }
    return verdict;
}

enum verdict judge(struct trial *trial, const struct pipeline *pipeline)
{
    const spvlink_status status = link_pipeline(trial, pipeline);
    if (status != SPVLINK_OK)
        return status == SPVLINK_ERROR_MODULE || status == SPVLINK_ERROR_INTERNAL ? FAULT
                                                                                  : NOT_JUDGED;
    const enum verdict verdict = compare(trial, pipeline, &trial->linked);
    /* It takes longest. A fixed constant may be illegal there, such as a workgroup's size of 0. */
    const bool validates =
        verdict == SAME && trial->seed % 8 == 0 && !(trial->fixed && trial->is_compute);
    return validates && !is_valid(&trial->linked, trial->fault, sizeof trial->fault) ? FAULT
                                                                                     : verdict;
}
