#include "trials.h"

#include "instrument/instrument.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    TELLING_PIXELS = 32,
    SCOUTING_TRIALS = 12,
    SCOUTING_SUCCESSES = 3,
    ATTEMPTS_PER_TRIAL = 5,
    PATIENCE = 4,          /* multiplies the time while telling trials are scarce */
    PLAIN_DIFFERENCE = 64, /* pixels that later rounding will not excuse */
    FEW_VALUES = 8,
    LEAST_TRIALS = 16, /* however slow they are */
    REPEATS = 3
};

/* A few pixels may fall on the other side of an edge or a step, but only amid plain rounding. */
static const double outlier_share = 0.0003;
/* Of processor time, for each wanted trial; slow shaders get fewer. */
static const double seconds_per_trial = 0.04;

/* Stores vouch only for a pipeline that has no colour to show. */
static bool stores_suffice(const struct vf_evidence *evidence, const struct vf_shape *shape)
{
    return evidence->stores && (!shape->rasterizes || !shape->colour_count);
}

static bool is_telling(const struct vf_evidence *evidence, const struct vf_shape *shape)
{
    return stores_suffice(evidence, shape) ||
           (evidence->pixels >= TELLING_PIXELS &&
            (evidence->colours_vary || !shape->colour_should_vary));
}

static uint64_t wrong_count(const struct vf_tally *tally)
{
    return tally->wrong_pixels + tally->wrong_data;
}

static bool is_too_wrong(const struct vf_tally *tally, uint64_t pixels,
                         const struct vf_shape *shape)
{
    return tally->wrong_data || tally->wrong_pixels > tally->rounded ||
           (double)tally->wrong_pixels > outlier_share * shape->leeway * (double)pixels;
}

static const struct vf_shape *shape_of(const struct vf_match *match)
{
    return match->variant.target->inputs->shape;
}

static struct vf_evidence weigh(const struct vf_match *match)
{
    return vf_weigh(&match->before, !shape_of(match)->rasterizes);
}

static bool are_identical(const struct vf_stages *a, const struct vf_stages *b)
{
    for (uint32_t i = 0; i < a->count; i++) {
        const struct vf_module *x = &a->modules[i];
        const struct vf_module *y = &b->modules[i];

        if (x->end - x->words != y->end - y->words ||
            memcmp(x->words, y->words, (size_t)(x->end - x->words) * sizeof *x->words) != 0)
            return false;
    }
    return true;
}

static void compile(struct vf_match *match, enum vf_contestant who)
{
    struct vf_stages *stages = &match->stages[who];

    if (who == VF_SHAKEN) {
        *stages = match->stages[VF_BEFORE];
        for (uint32_t i = 0; i < stages->count; i++)
            stages->modules[i] =
                vf_shake(&stages->modules[i], match->variant.target->inputs->resources->count);
    }
    if (who == VF_AFTER && are_identical(stages, &match->stages[VF_BEFORE]))
        match->pipelines[who] = match->pipelines[VF_BEFORE];
    else
        match->pipelines[who] = vf_compile(&match->variant, stages);
}

static const struct vf_picture *draw(struct vf_match *match, enum vf_contestant who,
                                     const struct vf_recipe *recipe, struct vf_picture *picture)
{
    if (!picture->count)
        *picture = vf_create_picture(&match->variant);
    if (!match->pipelines[who])
        compile(match, who);
    vf_draw(&match->variant, match->pipelines[who], recipe, picture);
    return picture;
}

/* False if these inputs brought an earlier child down. */
static bool draw_original(struct vf_score *score, struct vf_match *match,
                          const struct vf_recipe *recipe)
{
    vf_begin_step(VF_ORIGINAL);
    if (!match->pipelines[VF_BEFORE])
        compile(match, VF_BEFORE);
    if (!vf_begin_draw(score->next_draw++))
        return false;
    vf_generate_inputs(match->variant.target->inputs, recipe);
    draw(match, VF_BEFORE, recipe, &match->before);
    return true;
}

bool vf_scout(struct vf_score *score, struct vf_match *match)
{
    uint32_t successes = 0;

    for (uint32_t trial = 0; trial < SCOUTING_TRIALS && successes < SCOUTING_SUCCESSES; trial++) {
        struct vf_recipe recipe = vf_make_recipe(score->settings->seed, trial);

        if (!draw_original(score, match, &recipe))
            continue;

        struct vf_evidence evidence = weigh(match);

        score->saw_own_pixels |= evidence.pixels > 0;
        evidence.stores = 0; /* they say nothing about coverage */
        successes += is_telling(&evidence, shape_of(match));
    }
    return successes == SCOUTING_SUCCESSES;
}

static const struct vf_picture *draw_shaken(struct vf_match *match, const struct vf_recipe *recipe,
                                            struct vf_nudge nudge, struct vf_picture *picture)
{
    vf_begin_step(VF_ORIGINAL);
    memcpy(match->variant.target->inputs->probe.initial, &nudge, sizeof nudge);
    return draw(match, VF_SHAKEN, recipe, picture);
}

static void check_repeats(struct vf_match *match, const struct vf_recipe *recipe,
                          const struct vf_picture *shaken)
{
    for (uint32_t i = 0; i < REPEATS; i++) {
        vf_begin_step(VF_ORIGINAL);
        vf_blank_unwritten(draw(match, VF_BEFORE, recipe, &match->spares[1]), shaken);

        struct vf_tally again = vf_compare(&match->before, &match->spares[1]);

        if (wrong_count(&again))
            vf_fail("does not repeat itself: %s", again.worst_place);
    }
}

static void excuse_rounding(struct vf_match *match, const struct vf_recipe *recipe, float reach,
                            struct vf_tally *tally)
{
    const struct vf_nudge pairs[][2] = {
        {{1, 1U << 3, ~0U << 4, reach}, {1, 1U << 7, ~0U << 8, reach}},
        {{1 + 1e-6F, 0, ~0U, reach}, {1 + 3e-6F, 0, ~0U, reach}},
        {{1 - 1e-6F, 0, ~0U, reach}, {1 - 3e-6F, 0, ~0U, reach}},
        {{1 + 7e-6F, 0, ~0U, reach}, {1 + 1e-5F, 0, ~0U, reach}},
        {{1 - 7e-6F, 0, ~0U, reach}, {1 - 1e-5F, 0, ~0U, reach}}};

    for (uint32_t i = 0; i < VF_COUNT(pairs) && wrong_count(tally); i++) {
        draw_shaken(match, recipe, pairs[i][0], &match->spares[0]);
        draw_shaken(match, recipe, pairs[i][1], &match->spares[1]);
        vf_excuse_rounding(&match->before, &match->after, &match->spares[0], &match->spares[1]);
        *tally = vf_compare(&match->before, &match->after);
    }
}

/* Takes from both pictures what the original does not define, and compares the rest. A constant
 * varying may round anywhere. The others are meant to keep their bits, and excuse only a few
 * values, unless the link was allowed to regroup arithmetic. */
static struct vf_tally cross_examine(struct vf_match *match, const struct vf_recipe *recipe,
                                     bool differs)
{
    static const struct vf_nudge none = {1, 0, ~0U, 0};
    static const float constant_varyings = 1e-9F;
    static const float all_varyings = 1e12F;
    const struct vf_picture *shaken = draw_shaken(match, recipe, none, &match->spares[0]);

    vf_blank_unwritten(&match->before, shaken);
    vf_blank_unwritten(&match->after, shaken);
    if (differs)
        check_repeats(match, recipe, shaken);
    vf_excuse_undefined(&match->before, &match->after, shaken);

    struct vf_tally tally = vf_compare(&match->before, &match->after);

    excuse_rounding(match, recipe, constant_varyings, &tally);
    if (wrong_count(&tally) <= FEW_VALUES || shape_of(match)->leeway > 1)
        excuse_rounding(match, recipe, all_varyings, &tally);
    return tally;
}

static _Noreturn void report_difference(const struct vf_score *score)
{
    const struct vf_tally *tally = &score->tally;

    vf_conclude(VERIFY_DIFFERENT,
                "%s; %" PRIu64 " pixels and %" PRIu64 " words of data differ in %u trial%s",
                tally->worst_place, tally->wrong_pixels, tally->wrong_data, score->trials,
                score->trials == 1 ? "" : "s");
}

/* Draws the linked side, and compares it with the original's picture. */
static struct vf_tally challenge(struct vf_score *score, struct vf_match *match,
                                 const struct vf_recipe *recipe)
{
    vf_begin_step(VF_LINKED);

    struct vf_tally tally =
        vf_compare(&match->before, draw(match, VF_AFTER, recipe, &match->after));
    uint64_t wrong = wrong_count(&tally);

    /* Undefined values that agree by luck are no evidence either. */
    if (wrong || score->unsteady_trials) {
        tally = cross_examine(match, recipe, wrong);
        score->unsteady_trials += wrong_count(&tally) < wrong;
    }
    return tally;
}

static struct vf_match *steady(const struct vf_match *match)
{
    struct vf_match *steadied = vf_allocate(1, sizeof *steadied);

    steadied->variant = match->variant;
    for (uint32_t who = VF_BEFORE; who <= VF_AFTER; who++) {
        struct vf_stages *stages = &steadied->stages[who];

        *stages = match->stages[who];
        for (uint32_t i = 0; i < stages->count; i++)
            stages->modules[i] =
                vf_steady(&stages->modules[i], &match->stages[VF_BEFORE].modules[i]);
    }
    return steadied;
}

static const char *steadying_of(const struct vf_stages *original)
{
    for (uint32_t i = 0; i < original->count; i++)
        if (vf_relaxes_precision(&original->modules[i]))
            return "; the driver rounds the two apart unless held to full precision";
    return "; the driver rounds the two apart unless told not to fuse";
}

/* Returns the match whose pictures count, which is the steadied one if they agree better. */
static struct vf_match *retry_steadied(struct vf_score *score, struct vf_match *match,
                                       const struct vf_recipe *recipe, struct vf_tally *tally)
{
    vf_begin_step(VF_ORIGINAL);
    if (!match->steadied)
        match->steadied = steady(match);
    draw(match->steadied, VF_BEFORE, recipe, &match->steadied->before);

    struct vf_tally again = challenge(score, match->steadied, recipe);

    if (wrong_count(&again) >= wrong_count(tally))
        return match;
    score->steadying = steadying_of(&match->stages[VF_BEFORE]);
    *tally = again;
    return match->steadied;
}

/* Returns whether the trial was telling. */
static bool run_trial(struct vf_score *score, struct vf_match *match,
                      const struct vf_recipe *recipe)
{
    if (!draw_original(score, match, recipe))
        return false;

    struct vf_tally tally = challenge(score, match, recipe);

    if (wrong_count(&tally))
        match = retry_steadied(score, match, recipe, &tally);
    if (tally.worst > fmax(1, score->tally.worst))
        vf_preview(score->report, &match->before.planes[tally.worst_plane],
                   &match->after.planes[tally.worst_plane]);

    struct vf_evidence evidence = weigh(match);

    if (score->settings->verbose)
        fprintf(stderr,
                "trial %u%s: %" PRIu64 " pixels%s, %" PRIu64 " stores; %" PRIu64
                " rounded, %" PRIu64 " wrong\n",
                score->trials, match->variant.grid ? " (grid)" : "", evidence.pixels,
                evidence.colours_vary ? "" : " (flat)", evidence.stores, tally.rounded,
                wrong_count(&tally));
    score->trials++;
    score->saw_own_pixels |= evidence.pixels && !match->variant.grid;
    vf_add_evidence(&score->evidence, &evidence);
    vf_add_tally(&score->tally, &tally);
    if (tally.wrong_data ||
        (tally.wrong_pixels > PLAIN_DIFFERENCE &&
         is_too_wrong(&score->tally, score->evidence.pixels * score->settings->trials,
                      shape_of(match))))
        report_difference(score);
    return is_telling(&evidence, shape_of(match));
}

void vf_run_trials(struct vf_score *score, struct vf_match *match)
{
    uint32_t wanted = score->settings->trials;
    struct vf_recipe *telling = vf_allocate(wanted, sizeof *telling);
    uint32_t count = 0;
    clock_t start = 0;

    for (uint32_t trial = 0; count < wanted && trial < wanted * ATTEMPTS_PER_TRIAL; trial++) {
        struct vf_recipe recipe = vf_make_recipe(score->settings->seed, trial);
        uint64_t seed = recipe.seed;

        if (trial == 1) /* the first one compiled */
            start = clock();
        if (trial >= LEAST_TRIALS &&
            (double)(clock() - start) / CLOCKS_PER_SEC >
                seconds_per_trial * wanted * (count * 4 >= wanted ? 1 : PATIENCE))
            break;
        /* Where successes are scarce, give one of them new values. */
        if (trial >= wanted && trial % 3 && count) {
            recipe = telling[seed % count];
            recipe.seed = seed;
        }
        if (run_trial(score, match, &recipe))
            telling[count++] = recipe;
    }
}

void vf_give_verdict(const struct vf_score *score, const struct vf_shape *shape)
{
    const struct vf_evidence *evidence = &score->evidence;
    const struct vf_tally *tally = &score->tally;
    const char *rounding = shape->leeway > 1 ? "within fast-math rounding" : "within rounding";
    char outliers[40] = "";
    char pixels[40] = "";

    if (is_too_wrong(tally, evidence->pixels, shape))
        report_difference(score);
    vf_begin_step(VF_ORIGINAL);
    score->report->image_height = 0;
    if (score->unsteady_trials && !is_telling(evidence, shape))
        vf_fail("draws only what depends on undefined values or on rounding");
    if (shape->lone_kind && !evidence->stores)
        vf_fail("stores nothing in %u trials", score->trials);
    if (!stores_suffice(evidence, shape) &&
        (evidence->pixels < TELLING_PIXELS ||
         (!score->saw_own_pixels && !evidence->positions_vary && !shape->lacks_position)))
        vf_fail("draws next to nothing in %u trials", score->trials);
    if (!is_telling(evidence, shape))
        vf_fail("draws one flat colour in %u trials", score->trials);
    if (tally->wrong_pixels)
        snprintf(outliers, sizeof outliers, "; %" PRIu64 " stray pixels", tally->wrong_pixels);
    if (!shape->lone_kind)
        snprintf(pixels, sizeof pixels, "%" PRIu64 " pixels and ", evidence->pixels);
    vf_conclude(VERIFY_SAME, "%s in %s%" PRIu64 " words of data, over %u trial%s%s%s%s",
                tally->rounded ? rounding : "exact", pixels, evidence->stores, score->trials,
                score->trials == 1 ? "" : "s", outliers,
                score->unsteady_trials ? "; values that the original leaves to chance were left out"
                                       : "",
                score->steadying ? score->steadying : "");
}
