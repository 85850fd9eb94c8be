/* Which passes there are, and the order that they run in. */
#include "link/link.h"

#include "eliminate/eliminate.h"
#include "simplify/simplify.h"
#include "varyings/varyings.h"

/* Real shaders settle in a few rounds; these only make sure of an end. */
enum { MOST_STAGE_ROUNDS = 64, MOST_LINK_ROUNDS = 32 };

enum phase {
    PREPARE,    /* once */
    CLEAN,      /* over and over, until none of them changes anything */
    RULE,       /* on each instruction, as part of "fold" */
    SETTLE,     /* after those */
    CROSS,      /* on each boundary, while the stages still change */
    RESHAPE,    /* on each boundary, once they do not */
    LAST_CROSS, /* on each boundary, once */
    FINISH      /* once */
};

enum tier { ALWAYS, OPTIMIZING };

struct pass {
    const char *name;
    enum phase phase;
    enum tier tier;
    bool (*on_stage)(struct sl_view *view);
    sl_rule *on_inst;
    bool (*on_boundary)(const struct sl_boundary *boundary);
};

/* clang-format off */
static const struct pass passes[] = {
    {"memory-copies",      PREPARE,    ALWAYS,     .on_stage = sl_lower_memory_copies},
    {"unreachable",        PREPARE,    ALWAYS,     .on_stage = sl_remove_stray_blocks},
    {"volatile-builtins",  PREPARE,    OPTIMIZING, .on_stage = sl_mark_volatile_builtins},
    {"inline",             CLEAN,      OPTIMIZING, .on_stage = sl_inline},
    {"private-to-local",   CLEAN,      OPTIMIZING, .on_stage = sl_localize_privates},
    {"split-aggregates",   CLEAN,      OPTIMIZING, .on_stage = sl_split_aggregates},
    {"promote",            CLEAN,      OPTIMIZING, .on_stage = sl_promote_variables},
    {"fold",               CLEAN,      OPTIMIZING, .on_stage = NULL},
    {"fold-composites",    RULE,       ALWAYS,     .on_inst = sl_fold_composite},
    {"fold-constants",     RULE,       OPTIMIZING, .on_inst = sl_fold_constant},
    {"fold-identities",    RULE,       OPTIMIZING, .on_inst = sl_fold_identity},
    {"fold-phis",          RULE,       OPTIMIZING, .on_inst = sl_fold_phi},
    {"access-chains",      RULE,       OPTIMIZING, .on_inst = sl_fold_chain},
    {"repair-interpolate", RULE,       OPTIMIZING, .on_inst = sl_repair_interpolation},
    {"cse",                CLEAN,      OPTIMIZING, .on_stage = sl_share_expressions},
    {"forward-stores",     CLEAN,      OPTIMIZING, .on_stage = sl_forward_stores},
    {"dead-branches",      CLEAN,      ALWAYS,     .on_stage = sl_fold_branches},
    {"dead-code",          CLEAN,      ALWAYS,     .on_stage = sl_sweep},
    {"if-to-select",       CLEAN,      OPTIMIZING, .on_stage = sl_flatten_ifs},
    {"merge-blocks",       CLEAN,      OPTIMIZING, .on_stage = sl_merge_blocks},
    {"unroll",             CLEAN,      OPTIMIZING, .on_stage = sl_unroll_loops},
    {"shrink-vectors",     CLEAN,      OPTIMIZING, .on_stage = sl_shrink_vectors},
    {"dead-variables",     SETTLE,     ALWAYS,     .on_stage = sl_drop_variables},
    {"constants",          CROSS,      OPTIMIZING, .on_boundary = sl_propagate_constants},
    {"duplicates",         CROSS,      OPTIMIZING, .on_boundary = sl_merge_duplicates},
    {"pack",               RESHAPE,    OPTIMIZING, .on_boundary = sl_pack_varyings},
    {"narrow",             RESHAPE,    ALWAYS,     .on_boundary = sl_narrow_varyings},
    {"builtin-blocks",     LAST_CROSS, ALWAYS,     .on_boundary = sl_trim_builtin_blocks},
    {"strip-debug",        FINISH,     ALWAYS,     .on_stage = sl_strip_debug},
    {"dead-globals",       FINISH,     ALWAYS,     .on_stage = sl_remove_unused_globals},
    {"capabilities",       FINISH,     ALWAYS,     .on_stage = sl_drop_capabilities},
};
/* clang-format on */

_Static_assert(SL_COUNT(passes) <= 64, "sl_link.disabled has a bit for each pass");

const char *spvlink_pass_name(size_t index)
{
    return index < SL_COUNT(passes) ? passes[index].name : NULL;
}

static void disable(struct sl_link *link, const char *name, size_t length)
{
    for (size_t i = 0; i < SL_COUNT(passes); i++) {
        if (strlen(passes[i].name) == length && !memcmp(passes[i].name, name, length)) {
            link->disabled |= UINT64_C(1) << i;
            return;
        }
    }
    if (length != strlen("all") || memcmp(name, "all", length) != 0)
        sl_fail_link(link, SPVLINK_ERROR_OPTION, "there is no pass named \"%.*s\"", (int)length,
                     name);
    link->runs_passes = false;
}

void sl_choose_passes(struct sl_link *link)
{
    link->runs_passes = link->restraint != SL_NO_PASSES;
    for (const char *name = link->request->options.disabled_passes; name && *name;) {
        const size_t length = strcspn(name, ",");
        disable(link, name, length);
        name += length + (name[length] == ',');
    }
}

static bool is_on(const struct sl_link *link, const struct pass *pass, enum phase phase,
                  uint32_t flags)
{
    return pass->phase == phase && !(link->disabled >> (pass - passes) & 1) &&
           (pass->tier == ALWAYS || (flags & SPVLINK_OPTIMIZE));
}

static bool fold(const struct sl_link *link, struct sl_view *view)
{
    sl_rule *rules[SL_COUNT(passes)];
    uint32_t count = 0;
    for (const struct pass *pass = passes; pass < passes + SL_COUNT(passes); pass++)
        if (is_on(link, pass, RULE, view->stage->flags))
            rules[count++] = pass->on_inst;
    return sl_apply_rules(view->m, rules, count);
}

static bool conclude(const struct sl_link *link, struct sl_view *view, const char *name,
                     bool changed)
{
    sl_end_pass(view, changed);
    if (changed) {
        view->stage->scanned = false;
        sl_after_pass(link, view->stage, name);
    }
    return changed;
}

static bool run_pass(const struct sl_link *link, struct sl_view *view, const struct pass *pass)
{
    return conclude(link, view, pass->name,
                    pass->on_stage ? pass->on_stage(view) : fold(link, view));
}

static bool run_phase(const struct sl_link *link, struct sl_view *view, enum phase phase)
{
    bool changed = false;
    for (const struct pass *pass = passes; pass < passes + SL_COUNT(passes); pass++)
        if (is_on(link, pass, phase, view->stage->flags))
            changed |= run_pass(link, view, pass);
    return changed;
}

/* Goes round until every pass in turn has found nothing to do. Without -O only
 * the sweep matters, and it says itself when it is done. */
static void clean(const struct sl_link *link, struct sl_view *view)
{
    struct sl_stage *stage = view->stage;
    const bool optimizes = stage->flags & SPVLINK_OPTIMIZE;
    size_t quiet = 0;
    int repeats = 0;
    for (size_t step = 0; quiet < SL_COUNT(passes) && step < MOST_STAGE_ROUNDS * SL_COUNT(passes);
         step++) {
        const struct pass *pass = &passes[step % SL_COUNT(passes)];
        quiet++;
        if (!is_on(link, pass, CLEAN, stage->flags))
            continue;
        const bool sweeps = pass->on_stage == sl_sweep;
        if (sweeps && stage->analyzed)
            continue;
        if (run_pass(link, view, pass)) {
            stage->analyzed &= sweeps;
            quiet = 0;
            step -= !optimizes && !sweeps && ++repeats < MOST_STAGE_ROUNDS;
        }
        if (!optimizes && stage->analyzed)
            break;
    }
    if (!stage->analyzed) {
        (void)sl_find_needs(stage, sl_values_of(view), false);
        stage->analyzed = true;
    }
}

static bool work_on_stage(const struct sl_link *link, struct sl_stage *stage)
{
    struct sl_view view = sl_open_view(stage);
    if (sl_update_demand(stage))
        stage->analyzed = false;
    if (stage->is_remapped && !(stage->flags & SPVLINK_OPTIMIZE))
        (void)conclude(link, &view, "fold", fold(link, &view));
    stage->is_remapped = false;
    if (!stage->is_prepared)
        (void)run_phase(link, &view, PREPARE);
    stage->is_prepared = true;
    if (!stage->analyzed)
        clean(link, &view);
    (void)run_phase(link, &view, SETTLE);
    sl_end_pass(&view, true);
    return !stage->analyzed;
}

/* Last to first, so that what dies in one stage dies in those before it. */
static void work_on_stages(const struct sl_link *link)
{
    for (uint32_t i = link->in_order.count; i--;)
        for (int round = 0; round < MOST_STAGE_ROUNDS; round++)
            if (!work_on_stage(link, link->in_order.items[i]))
                break;
}

static uint32_t any_flags(const struct sl_boundary *boundary)
{
    uint32_t flags = 0;
    for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
        for (uint32_t i = 0; i < boundary->stages[side].count; i++)
            flags |= boundary->stages[side].items[i]->flags;
    return flags;
}

/* Unless it is the last phase, the first pass to change a boundary ends the round there. */
static bool cross(const struct sl_link *link, const struct sl_boundary *boundary, enum phase phase)
{
    const uint32_t flags = any_flags(boundary);
    for (const struct pass *pass = passes; pass < passes + SL_COUNT(passes); pass++) {
        const struct sl_mark mark = sl_mark(&link->context->scratch);
        const bool changed = is_on(link, pass, phase, flags) && pass->on_boundary(boundary);
        sl_rewind(&link->context->scratch, mark);
        if (!changed)
            continue;
        for (enum sl_side side = SL_INPUTS; side <= SL_OUTPUTS; side++)
            for (uint32_t i = 0; i < boundary->stages[side].count; i++)
                sl_after_pass(link, boundary->stages[side].items[i], pass->name);
        return true;
    }
    return false;
}

static bool cross_all(const struct sl_link *link, enum phase phase)
{
    bool changed = false;
    for (uint32_t i = 0; i < link->boundaries.count; i++)
        changed |= cross(link, &link->boundaries.items[i], phase);
    return changed;
}

static bool sweeps(const struct sl_link *link)
{
    const struct pass *pass = passes;
    while (pass->on_stage != sl_sweep)
        pass++;
    return is_on(link, pass, CLEAN, 0);
}

static void check_stages(const struct sl_link *link)
{
    for (uint32_t i = 0; i < link->in_order.count; i++) {
        struct sl_view view = sl_open_view(link->in_order.items[i]);
        (void)sl_cfg_of(&view);
        sl_end_pass(&view, true);
    }
}

void sl_run_schedule(struct sl_link *link)
{
    if (link->request->options.flags & SPVLINK_MATCH_ONLY)
        check_stages(link);
    if ((link->request->options.flags & SPVLINK_MATCH_ONLY) || !link->runs_passes)
        return;

    work_on_stages(link);
    for (uint32_t i = 0; link->result->is_described && i < link->in_order.count; i++)
        sl_report_unwritten(link, link->in_order.items[i]);
    /* Code that is dead but still there could not do without the lanes that it reads. */
    const bool reshapes = link->restraint < SL_NO_RESHAPING && sweeps(link);
    for (int round = 0; reshapes && round < MOST_LINK_ROUNDS; round++) {
        if (!cross_all(link, CROSS) && !cross_all(link, RESHAPE))
            break;
        work_on_stages(link);
    }
    (void)cross_all(link, LAST_CROSS);
    for (uint32_t i = 0; i < link->in_order.count; i++) {
        struct sl_view view = sl_open_view(link->in_order.items[i]);
        (void)run_phase(link, &view, FINISH);
    }
}
