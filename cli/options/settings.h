/* How one pipeline is linked. The command line and manifests share these options. */
#ifndef SPVLINK_CLI_SETTINGS_H
#define SPVLINK_CLI_SETTINGS_H

#include "cli/base/messages.h"
#include "policy.h"

#include <spvlink/spvlink.h>

enum { STAGE_KIND_COUNT = SPVLINK_STAGE_CALLABLE + 1, COLOR_TARGET_LIMIT = 32 };

/* Flags of the command, above those of the library. */
#define SETTING_NO_VALIDATE (UINT64_C(1) << 32)
#define SETTING_STRICT (UINT64_C(1) << 33)
#define SETTING_VERIFY (UINT64_C(1) << 34)

/* Zero-filled is the default. Owns what it points to. */
struct settings {
    uint64_t flags;
    uint64_t cleared; /* flags that settings_merge takes away */
    spvlink_topology topology;
    spvlink_spec *specs;
    size_t spec_count;
    spvlink_keep *keeps;
    size_t keep_count;
    spvlink_color_target *color_targets;
    size_t color_target_count;
    char *entries[STAGE_KIND_COUNT];
    char *target_env, *disabled_passes, *dump_folder;
    unsigned char levels[CODE_COUNT]; /* enum level */
    struct budget {
        bool is_set;
        uint32_t limit;
    } budgets[STAGE_KIND_COUNT][COST_COUNT]; /* those of kind 0 are for any stage */
};

/* A value replaces any earlier one for the same stage and id. */
void settings_add_spec(struct settings *settings, spvlink_spec spec);
void settings_add_keep(struct settings *settings, spvlink_keep keep);
void settings_set_color_targets(struct settings *settings, const spvlink_color_target *targets,
                                size_t count);
void settings_disable_passes(struct settings *settings, const char *names);

/* Lays `above` over `settings`: its flags and lists are added, and its single values win. */
void settings_merge(struct settings *settings, const struct settings *above);
void settings_free(struct settings *settings);

/* How much a kind of finding weighs: as it was set, or else by default. */
enum level settings_level(const struct settings *settings, enum code code);

/* The library's options, which borrow from `settings`. */
spvlink_options settings_options(const struct settings *settings);

/* SPVLINK_STAGE_ANY if the first `length` bytes are not a stage's name. */
spvlink_stage_kind parse_stage(const char *text, size_t length);

/* Reads "STAGE:LOCATION". */
bool parse_stage_location(const char *text, spvlink_keep *place);

#define STAGE_NAMES                                                                                \
    "vert, tesc, tese, geom, task, mesh, frag, comp, rgen, rint, rahit, rchit, rmiss or rcall"

#endif
