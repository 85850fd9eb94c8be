/* Every pass, in the order that they run, and the switching off of them by name. */
#include "link/passes.h"

#include "eliminate/eliminate.h"
#include "legalize/legalize.h"
#include "simplify/simplify.h"
#include "varyings/varyings.h"

/* clang-format off */
const struct sl_pass sl_passes[] = {
    {"memory-copies",      SL_PREPARE,    SL_ALWAYS,                  .on_stage = sl_lower_memory_copies},
    {"empty-masks",        SL_PREPARE,    SL_ONLY_O,                  .on_stage = sl_drop_empty_masks},
    {"unreachable",        SL_PREPARE,    SL_ALWAYS,                  .on_stage = sl_remove_stray_blocks},
    {"volatile-builtins",  SL_PREPARE,    SL_ALWAYS,                  .on_stage = sl_mark_volatile_builtins},
    {"regroup-positions",  SL_PREPARE,    SL_ALWAYS,                  .on_stage = sl_regroup_positions},
    {"inline",             SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_inline},
    {"pass-by-value",      SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_pass_by_value},
    {"private-to-local",   SL_CLEAN,      SL_ONLY_O | SL_ON_ACCESSES, .on_stage = sl_localize_privates},
    {"split-aggregates",   SL_CLEAN,      SL_ONLY_O | SL_ON_ACCESSES, .on_stage = sl_split_aggregates},
    {"promote",            SL_CLEAN,      SL_ONLY_O | SL_ON_ACCESSES, .on_stage = sl_promote_variables},
    {"join-stores",        SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_join_stores},
    {"fold",               SL_CLEAN,      SL_ONLY_O | SL_MENDS,       .on_stage = sl_fold},
    {"fold-composites",    SL_RULE,       SL_ALWAYS,                  .on_inst = sl_fold_composite, SL_LANE_MOVES},
    {"fold-constants",     SL_RULE,       SL_ONLY_O,                  .on_inst = sl_fold_constant, SL_OPERATIONS},
    {"fold-identities",    SL_RULE,       SL_ONLY_O,                  .on_inst = sl_fold_identity, SL_OPERATIONS},
    {"fold-phis",          SL_RULE,       SL_ONLY_O,                  .on_inst = sl_fold_phi, SL_PHIS},
    {"access-chains",      SL_RULE,       SL_ONLY_O,                  .on_inst = sl_fold_chain, SL_CHAINS},
    {"repair-interpolate", SL_RULE,       SL_ONLY_O,                  .on_inst = sl_repair_interpolation, SL_OPERATIONS},
    {"zero-stand-ins",     SL_CLEAN,      SL_ALWAYS,                  .on_stage = sl_zero_stand_ins},
    {"cse",                SL_CLEAN,      SL_ONLY_O | SL_SHARES,      .on_stage = sl_share_expressions},
    {"dead-stores",        SL_CLEAN,      SL_ONLY_O | SL_ON_ACCESSES, .on_stage = sl_remove_overwritten_stores},
    {"forward-stores",     SL_CLEAN,      SL_ONLY_O | SL_ON_ACCESSES, .on_stage = sl_forward_stores},
    {"dead-branches",      SL_CLEAN,      SL_ANALYZES | SL_REPEATS,   .on_stage = sl_fold_branches},
    {"dead-code",          SL_CLEAN,      SL_ANALYZES | SL_SWEEPS,    .on_stage = sl_sweep},
    {"array-copies",       SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_read_uniform_copies_at_source},
    {"regroup",            SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_regroup_products},
    {"if-to-select",       SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_flatten_ifs},
    {"merge-blocks",       SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_merge_blocks},
    {"unroll",             SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_unroll_loops},
    {"shrink-vectors",     SL_CLEAN,      SL_ONLY_O,                  .on_stage = sl_shrink_vectors},
    {"dead-variables",     SL_SETTLE,     SL_ALWAYS,                  .on_stage = sl_drop_variables},
    {"constants",          SL_CROSS,      SL_ONLY_O,                  .on_boundary = sl_propagate_constants},
    {"duplicates",         SL_CROSS,      SL_ONLY_O,                  .on_boundary = sl_merge_duplicates},
    {"recompute",          SL_CROSS,      SL_ONLY_O,                  .on_boundary = sl_recompute_varyings},
    {"pack",               SL_RESHAPE,    SL_ONLY_O,                  .on_boundary = sl_pack_varyings},
    {"narrow",             SL_RESHAPE,    SL_ALWAYS,                  .on_boundary = sl_narrow_varyings},
    {"compact-locations",  SL_LAST_CROSS, SL_ONLY_O,                  .on_boundary = sl_compact_locations},
    {"portable-order",     SL_LAST_CROSS, SL_ALWAYS,                  .on_boundary = sl_pad_varyings},
    {"portable-names",     SL_LAST_CROSS, SL_ALWAYS,                  .on_boundary = sl_match_names},
    {"builtin-blocks",     SL_LAST_CROSS, SL_ALWAYS,                  .on_boundary = sl_trim_builtin_blocks},
    {"leave-loops",        SL_FINISH,     SL_ALWAYS,                  .on_stage = sl_leave_loops},
    {"negative-indices",   SL_FINISH,     SL_ALWAYS,                  .on_stage = sl_mend_negative_indices},
    {"nested-indices",     SL_FINISH,     SL_ADDS_LATE,               .on_stage = sl_mend_nested_indices},
    {"relaxed-phis",       SL_FINISH,     SL_ONLY_O | SL_ADDS_LATE,   .on_stage = sl_mend_relaxed_phis},
    {"relaxed-arguments",  SL_FINISH,     SL_ONLY_O | SL_ADDS_LATE,   .on_stage = sl_widen_relaxed_arguments},
    {"strip-debug",        SL_FINISH,     SL_ALWAYS,                  .on_stage = sl_strip_debug},
    {"dead-globals",       SL_FINISH,     SL_ALWAYS,                  .on_stage = sl_remove_unused_globals},
    {"portable-resources", SL_FINISH,     SL_ALWAYS,                  .on_stage = sl_name_resources},
    {"capabilities",       SL_FINISH,     SL_ALWAYS,                  .on_stage = sl_drop_capabilities},
};
/* clang-format on */

_Static_assert(SL_COUNT(sl_passes) <= SL_MOST_PASSES, "too many passes");

const char *spvlink_pass_name(size_t index)
{
    return index < SL_COUNT(sl_passes) ? sl_passes[index].name : NULL;
}

static sl_pass_set named(struct sl_context *context, const char *name, size_t length)
{
    for (size_t i = 0; i < SL_COUNT(sl_passes); i++)
        if (strlen(sl_passes[i].name) == length && !memcmp(sl_passes[i].name, name, length))
            return UINT64_C(1) << i;
    if (length != strlen("all") || memcmp(name, "all", length) != 0)
        sl_fail(context, SPVLINK_ERROR_OPTION,
                sl_format(&context->result, "there is no pass named \"%.*s\"", (int)length, name));
    return UINT64_MAX;
}

struct sl_pass_choice sl_choose_passes(struct sl_context *context, const char *disabled_names)
{
    sl_pass_set disabled = 0;
    for (const char *name = disabled_names; name && *name;) {
        const size_t length = strcspn(name, ",");
        disabled |= named(context, name, length);
        name += length + (name[length] == ',');
    }
    struct sl_pass_choice choice = {.runs_any = disabled != UINT64_MAX};
    for (size_t i = 0; i < SL_COUNT(sl_passes); i++) {
        const sl_pass_set bit = UINT64_C(1) << i & ~disabled;
        choice.by_phase[sl_passes[i].phase] |= bit;
        choice.only_optimizing |= sl_passes[i].traits & SL_ONLY_O ? bit : 0;
        choice.mending |= sl_passes[i].traits & SL_MENDS ? bit : 0;
        choice.on_accesses |= sl_passes[i].traits & SL_ON_ACCESSES ? bit : 0;
        choice.sharing |= sl_passes[i].traits & SL_SHARES ? bit : 0;
        choice.sweeps |= bit && (sl_passes[i].traits & SL_SWEEPS);
    }
    return choice;
}
