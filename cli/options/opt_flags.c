/* The flags choose a set of passes, which then run in our own order until nothing changes. */
#include "opt_flags.h"

#include "cli/base/map.h"
#include "cli/base/paths.h"
#include "cli/base/suggestion.h"
#include "table.h"
#include "word_files.h"

#include <stdlib.h>
#include <string.h>

enum action {
    SETS,      /* `flags` and `passes` */
    CLEANS,    /* the same, with the passes that tidy up after any other */
    PRESERVES, /* takes `flags` away */
    ALLOWS,    /* `flags` is an allowance of the validator */
    CONFIG,
    DEFAULTS,
    ENVIRONMENT,
    OUTPUT,
    PRINTS,
    REFUSED
};

#define EVERY_PASS "*"
#define TIDYING                                                                                    \
    "memory-copies,unreachable,volatile-builtins,fold,fold-composites,zero-stand-ins,"             \
    "dead-branches,dead-code,dead-variables,leave-loops,negative-indices,nested-indices,"          \
    "relaxed-phis,relaxed-arguments,dead-globals"
#define FOLDING "fold-constants,fold-identities,fold-phis,access-chains"
#define PROMOTING "promote,fold-phis,forward-stores,dead-stores,repair-interpolate"
#define PRUNING (SPVLINK_PRUNE_ATTRIBUTES | SPVLINK_PRUNE_BINDINGS | SPVLINK_PRUNE_SPEC_CONSTANTS)

/* clang-format off */
static const struct opt_flag {
    const char *name;
    enum action action;
    uint64_t flags;
    const char *passes;
    const char *value; /* "=..." may be left out; any other must be given */
} opt_flags[] = {
#define SAME(name, action, flags, passes, value) {name, action, flags, passes, value},
#define CLEAN_UP(name, flags, passes, value) {name, CLEANS, (flags) | SPVLINK_OPTIMIZE, passes, value},
#define REFUSE(name) {name, REFUSED, 0, "", "=..."},
    SAME("-o",                             OUTPUT,      0, "", "FILE")
    SAME("-O",                             SETS,        SPVLINK_OPTIMIZE | PRUNING, EVERY_PASS, "")
    SAME("-Os",                            SETS,        SPVLINK_OPTIMIZE_SIZE | PRUNING, EVERY_PASS, "")
    SAME("-Oconfig",                       CONFIG,      0, "", "FILE")
    SAME("--legalize-hlsl",                SETS,        SPVLINK_LEGALIZE_HLSL | SPVLINK_OPTIMIZE | PRUNING, EVERY_PASS, "")
    SAME("--strip-debug",                  SETS,        SPVLINK_STRIP_DEBUG, "strip-debug,dead-globals", "")
    SAME("--strip-nonsemantic",            SETS,        SPVLINK_STRIP_NONSEMANTIC, "", "")
    SAME("--strip-reflect",                SETS,        SPVLINK_STRIP_REFLECT, "", "")
    SAME("--preserve-bindings",            PRESERVES,   SPVLINK_PRUNE_BINDINGS, "", "")
    SAME("--preserve-interface",           SETS,        SPVLINK_PRESERVE_INTERFACE, "", "")
    SAME("--preserve-spec-constants",      PRESERVES,   SPVLINK_PRUNE_SPEC_CONSTANTS, "", "")
    SAME("--set-spec-const-default-value", DEFAULTS,    SPVLINK_SET_SPEC_DEFAULTS, "", "\"ID:VALUE ...\"")
    SAME("--freeze-spec-const",            SETS,        SPVLINK_FIX_SPEC_DEFAULTS, "", "")
    SAME("--spread-volatile-semantics",    SETS,        SPVLINK_SPREAD_VOLATILE, "volatile-builtins", "")
    SAME("--compact-ids",                  SETS,        SPVLINK_COMPACT_IDS, "", "")
    SAME("--canonicalize-ids",             SETS,        SPVLINK_CANONICAL_IDS, "", "")
    SAME("--trim-capabilities",            SETS,        0, "capabilities", "")
    SAME("--remove-unused-interface-variables", SETS,   SPVLINK_UNLIST_UNUSED, "", "")
    SAME("--flatten-decorations",          SETS,        0, "", "")
    SAME("--target-env",                   ENVIRONMENT, 0, "", "ENV")
    SAME("--skip-validation",              SETS,        SETTING_NO_VALIDATE, "", "")
    SAME("--validate-after-all",           SETS,        SPVLINK_CHECK_PASSES, "", "")
    SAME("--print-all",                    PRINTS,      0, "", "")
    SAME("--before-hlsl-legalization",     ALLOWS,      ALLOW_UNLEGALIZED, "", "")
    SAME("--relax-block-layout",           ALLOWS,      ALLOW_RELAXED_LAYOUT, "", "")
    SAME("--relax-logical-pointer",        ALLOWS,      ALLOW_LOGICAL_POINTERS, "", "")
    SAME("--relax-struct-store",           ALLOWS,      ALLOW_STRUCT_STORES, "", "")
    SAME("--scalar-block-layout",          ALLOWS,      ALLOW_SCALAR_LAYOUT, "", "")
    SAME("--skip-block-layout",            ALLOWS,      ALLOW_ANY_LAYOUT, "", "")
    SAME("--uniform-buffer-standard-layout", ALLOWS,    ALLOW_STANDARD_UNIFORMS, "", "")
    SAME("--workgroup-scalar-block-layout", ALLOWS,     ALLOW_SCALAR_WORKGROUP, "", "")

    CLEAN_UP("--ccp",                             0, FOLDING, "")
    CLEAN_UP("--cfg-cleanup",                     0, "", "")
    CLEAN_UP("--code-sink",                       0, "", "")
    CLEAN_UP("--combine-access-chains",           0, "access-chains", "")
    CLEAN_UP("--convert-local-access-chains",     0, PROMOTING, "")
    CLEAN_UP("--copy-propagate-arrays",           0, PROMOTING ",split-aggregates,array-copies", "")
    CLEAN_UP("--eliminate-dead-branches",         0, "fold-phis", "")
    CLEAN_UP("--eliminate-dead-code-aggressive",  PRUNING, "", "")
    CLEAN_UP("--eliminate-dead-const",            0, "", "")
    CLEAN_UP("--eliminate-dead-functions",        0, "", "")
    CLEAN_UP("--eliminate-dead-inserts",          0, "", "")
    CLEAN_UP("--eliminate-dead-variables",        0, "", "")
    CLEAN_UP("--eliminate-insert-extract",        0, "", "")
    CLEAN_UP("--eliminate-local-multi-store",     0, PROMOTING, "")
    CLEAN_UP("--eliminate-local-single-block",    0, PROMOTING, "")
    CLEAN_UP("--eliminate-local-single-store",    0, PROMOTING, "")
    CLEAN_UP("--fold-spec-const-op-composite",    0, FOLDING, "")
    CLEAN_UP("--if-conversion",                   0, "if-to-select", "")
    CLEAN_UP("--inline-entry-points-exhaustive",  0, "inline", "")
    CLEAN_UP("--inline-entry-points-opaque",      0, "inline", "")
    CLEAN_UP("--local-redundancy-elimination",    0, "cse", "")
    CLEAN_UP("--loop-invariant-code-motion",      0, "cse", "")
    CLEAN_UP("--loop-unroll",                     0, PROMOTING "," FOLDING ",unroll,merge-blocks", "")
    CLEAN_UP("--merge-blocks",                    0, "merge-blocks", "")
    CLEAN_UP("--merge-return",                    0, "inline", "")
    CLEAN_UP("--private-to-local",                0, "private-to-local", "")
    CLEAN_UP("--reduce-load-size",                0, "shrink-vectors", "=N")
    CLEAN_UP("--redundancy-elimination",          0, "cse", "")
    CLEAN_UP("--remove-duplicates",               0, "", "")
    CLEAN_UP("--scalar-replacement",              0, "split-aggregates", "=N")
    CLEAN_UP("--simplify-instructions",           0, FOLDING, "")
    CLEAN_UP("--ssa-rewrite",                     0, PROMOTING, "")
    CLEAN_UP("--strength-reduction",              0, FOLDING, "")
    CLEAN_UP("--unify-const",                     0, "", "")
    CLEAN_UP("--vector-dce",                      0, "shrink-vectors", "")
    CLEAN_UP("--wrap-opkill",                     0, "", "")

    REFUSE("--amd-ext-to-khr")
    REFUSE("--convert-relaxed-to-half")
    REFUSE("--convert-to-sampled-image")
    REFUSE("--descriptor-array-scalar-replacement")
    REFUSE("--descriptor-composite-scalar-replacement")
    REFUSE("--descriptor-scalar-replacement")
    REFUSE("--eliminate-dead-input-components")
    REFUSE("--eliminate-dead-members")
    REFUSE("--fix-func-call-param")
    REFUSE("--graphics-robust-access")
    REFUSE("--legalize-multidim-array")
    REFUSE("--loop-fission")
    REFUSE("--loop-fusion")
    REFUSE("--loop-peeling")
    REFUSE("--loop-peeling-threshold")
    REFUSE("--loop-unroll-partial")
    REFUSE("--loop-unswitch")
    REFUSE("--max-id-bound")
    REFUSE("--modify-maximal-reconvergence")
    REFUSE("--relax-float-ops")
    REFUSE("--replace-desc-array-access-using-var-index")
    REFUSE("--replace-invalid-opcode")
    REFUSE("--resolve-binding-conflicts")
    REFUSE("--split-combined-image-sampler")
    REFUSE("--struct-packing")
    REFUSE("--switch-descriptorset")
    REFUSE("--time-report")
    REFUSE("--upgrade-memory-model")
    REFUSE("--workaround-1209")
};
/* clang-format on */

struct parser {
    struct opt_request *request;
    struct map passes; /* that are asked for */
    uint64_t preserved;
};

static int parse_words(struct parser *parser, char *const *words, const char *file);

static void want_passes(struct parser *parser, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ",");
        char *name = format("%.*s", (int)length, list);
        map_add(&parser->passes, name);
        free(name);
        list += length + (list[length] != 0);
    }
}

static int set_defaults(struct settings *settings, const char *pairs)
{
    static const char blanks[] = " \t\r\n";
    const char *expected = NULL;
    for (const char *at = pairs + strspn(pairs, blanks); *at && !expected;
         at += strspn(at, blanks)) {
        size_t length = strcspn(at, blanks);
        char *pair = format("%.*s", (int)length, at), *colon = strchr(pair, ':');
        if (colon)
            *colon = '=';
        struct settings unused = {0}; /* a frozen constant has no default to set */
        expected =
            !colon ? "ID:VALUE"
                   : option_with_key("spec")->apply(
                         settings->flags & SPVLINK_FIX_SPEC_DEFAULTS ? &unused : settings, pair);
        settings_free(&unused);
        free(pair);
        at += length;
    }
    return expected ? usage_error("--set-spec-const-default-value expects pairs such as "
                                  "\"1:100 2:true 3:0.5\", not \"%s\"",
                                  pairs)
                    : EXIT_DONE;
}

static int read_config(struct parser *parser, const char *path, const char *outer)
{
    if (outer)
        return usage_error("%s: a file of flags cannot hold -Oconfig", outer);
    struct word_list words = {0};
    int status = read_word_file(path, &words);
    if (status == EXIT_DONE)
        status = parse_words(parser, words.items, path);
    word_list_free(&words);
    return status;
}

static int apply(struct parser *parser, const struct opt_flag *flag, const char *value,
                 const char *file)
{
    struct opt_request *request = parser->request;
    switch (flag->action) {
    case PRESERVES:
        parser->preserved |= flag->flags;
        return EXIT_DONE;
    case ALLOWS:
        request->allowances |= (unsigned)flag->flags;
        return EXIT_DONE;
    case CONFIG:
        return read_config(parser, value, file);
    case ENVIRONMENT:
        replace_string(&request->settings.target_env, value);
        return is_target_env(value) ? EXIT_DONE
                                    : usage_error("--target-env expects an environment such as "
                                                  "vulkan1.2 or spv1.5, not \"%s\"",
                                                  value);
    case OUTPUT:
        if (request->output)
            return usage_error("-o is given twice");
        path_use_slashes(request->output = copy_string(value));
        return EXIT_DONE;
    case PRINTS:
        request->prints_all = true;
        return EXIT_DONE;
    case REFUSED:
        return usage_error("%s%s%s is not supported: spvlink has no pass that does what it does in "
                           "spirv-opt",
                           file ? file : "", file ? ": " : "", flag->name);
    default:
        want_passes(parser, flag->passes);
        want_passes(parser, flag->action == CLEANS ? TIDYING : "");
        request->settings.flags |= flag->flags;
        return flag->action == DEFAULTS ? set_defaults(&request->settings, value) : EXIT_DONE;
    }
}

static int parse_flag(struct parser *parser, char *const **next, const char *file)
{
    const char *word = *(*next)++, *attached = strchr(word, '=');
    char *name = format("%.*s", (int)strcspn(word, "="), word);
    struct suggestion suggestion = {.typed = name};
    const struct opt_flag *flag = opt_flags, *end = opt_flags + COUNT_OF(opt_flags);
    for (; flag < end && strcmp(flag->name, name) != 0; flag++)
        suggestion_offer(&suggestion, flag->name);

    int status;
    if (flag == end)
        status = usage_error("%s%sunknown flag %s%s", file ? file : "", file ? ": " : "", name,
                             suggestion_hint(&suggestion));
    else if (attached && !*flag->value)
        status = usage_error("%s takes no value", name);
    else if (attached || !*flag->value || *flag->value == '=')
        status = apply(parser, flag, attached ? attached + 1 : "", file);
    else if (**next)
        status = apply(parser, flag, *(*next)++, file);
    else
        status = usage_error("%s needs a value: %s %s", name, name, flag->value);
    free(name);
    return status;
}

static int parse_words(struct parser *parser, char *const *words, const char *file)
{
    int status = EXIT_DONE;
    while (*words && status == EXIT_DONE) {
        if ((*words)[0] == '-' && (*words)[1])
            status = parse_flag(parser, &words, file);
        else if (file)
            status = usage_error("%s: \"%s\" is not a flag", file, *words);
        else if (parser->request->input)
            status = usage_error("opt takes one module, but both %s and %s are given",
                                 parser->request->input, *words);
        else
            path_use_slashes(parser->request->input = copy_string(*words++));
    }
    return status;
}

int parse_opt_flags(char *const *argv, struct opt_request *request)
{
    struct parser parser = {.request = request};
    int status = parse_words(&parser, argv, NULL);
    if (request->settings.flags & SPVLINK_PRESERVE_INTERFACE)
        parser.preserved |= SPVLINK_PRUNE_ATTRIBUTES | SPVLINK_UNLIST_UNUSED;
    request->settings.flags &= ~parser.preserved;
    for (size_t i = 0; spvlink_pass_name(i) && !map_find(&parser.passes, EVERY_PASS); i++) {
        if (!map_find(&parser.passes, spvlink_pass_name(i)))
            settings_disable_passes(&request->settings, spvlink_pass_name(i));
    }
    map_clear(&parser.passes);
    return status;
}

void opt_request_free(struct opt_request *request)
{
    settings_free(&request->settings);
    free(request->input);
    free(request->output);
}

void print_opt_flags(void)
{
    const char *shown = NULL;
    for (const struct opt_flag *flag = opt_flags; flag < opt_flags + COUNT_OF(opt_flags); flag++) {
        const char *heading = flag->action == REFUSED  ? "Refused"
                              : flag->action == CLEANS ? "Run our passes that cover them"
                                                       : "Do what they do in spirv-opt";
        if (!shown || strcmp(shown, heading) != 0)
            printf("\n%s:\n", shown = heading);
        printf("  %s %s\n", flag->name, *flag->value == '=' ? "" : flag->value);
    }
}
