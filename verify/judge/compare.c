/* Compares two pictures, word by word.
 *
 * Removing dead values changes no bit. Moving a constant across stages does, since
 * interpolating it rounded, and a driver may compile other code to round otherwise.
 */
#include "compare.h"
#include "instrument/instrument.h"

#include <stdio.h>

static const double absolute_tolerance = 1e-6;
static const double relative_tolerance = 1e-4;
static const double slope_tolerance = 0.005;
/* A value is noise if two like nudges differ by this share of the difference in question. */
static const double noise_share = 1.0 / 16;

/* A word of a buffer is taken for a float if it is of an everyday size. */
static bool looks_real(uint32_t bits)
{
    float size = fabsf(vf_float_of(bits));

    return size == 0 || (size > 1e-20F && size < 1e20F);
}

static bool is_real(const struct vf_plane *plane, uint32_t x, uint32_t y)
{
    if (plane->base != VF_UNTYPED)
        return plane->base == VF_FLOAT;
    /* Small negative integers are NaNs too, but not the ones that arithmetic makes. */
    return (looks_real(x) && looks_real(y)) || x << 1 == vf_bits_of(NAN) << 1;
}

static double step_to(const struct vf_plane *plane, uint32_t word, uint32_t other)
{
    if (other >= plane->count || plane->words[other] == plane->clear ||
        !isfinite(vf_float_of(plane->words[other])))
        return 0;
    return fabs((double)vf_float_of(plane->words[other]) - vf_float_of(plane->words[word]));
}

/* Rounding in a varying grows where the picture is steep, so allow a sliver of the step to a
 * neighbour. A lane of a recorded vector rounds with the size of the other lanes. */
static double tolerance(const struct vf_plane *plane, uint32_t word)
{
    uint32_t row = VERIFY_TARGET_SIZE * plane->channels;
    const uint32_t neighbours[] = {word - plane->channels, word + plane->channels, word - row,
                                   word + row};
    double slack = 0;

    for (uint32_t i = 0; i < 4; i++) {
        if (plane->kind <= VF_DEPTH)
            slack = fmax(slack, slope_tolerance * step_to(plane, word, neighbours[i]));
        else if (plane->kind == VF_RECORDS)
            slack = fmax(slack, absolute_tolerance * step_to(plane, word, word / 4 * 4 + i));
    }
    return absolute_tolerance + relative_tolerance * fabsf(vf_float_of(plane->words[word])) + slack;
}

/* In tolerances. Where the original is not finite, the other may be anything: Vulkan lets
 * compilers assume that there are no infinities and NaNs. */
static double error_at(const struct vf_plane *original, const struct vf_plane *other, uint32_t word)
{
    uint32_t x = original->words[word];
    uint32_t y = other->words[word];

    if (x == y)
        return 0;
    if (!is_real(original, x, y))
        return INFINITY;
    if (!isfinite(vf_float_of(x)))
        return 0;
    if (!isfinite(vf_float_of(y)))
        return INFINITY;
    return fabs((double)vf_float_of(x) - vf_float_of(y)) /
           (tolerance(original, word) * original->leeway);
}

bool vf_is_wrong(const struct vf_plane *original, const struct vf_plane *linked, uint32_t word)
{
    return error_at(original, linked, word) > 1;
}

static void name_recorded(char *text, size_t size, uint32_t word)
{
    uint32_t vertex = word / VF_RECORD_WORDS;
    uint32_t at = word % VF_RECORD_WORDS;

    if (at >= VF_RECORD_OUTPUTS)
        snprintf(text, size, "output %u.%c of vertex %u", (at - VF_RECORD_OUTPUTS) / 4,
                 "xyzw"[at % 4], vertex);
    else if (at >= VF_RECORD_CLIP)
        snprintf(text, size, "%sDistance[%u] of vertex %u", at >= VF_RECORD_CULL ? "Cull" : "Clip",
                 at % (VF_RECORD_CULL - VF_RECORD_CLIP), vertex);
    else if (at == VF_RECORD_POINT_SIZE)
        snprintf(text, size, "PointSize of vertex %u", vertex);
    else
        snprintf(text, size, "Position.%c of vertex %u", "xyzw"[at % 4], vertex);
}

static void name_traced(char *text, size_t size, uint32_t word)
{
    static const char *const facts[] = {"distance", "kind", "primitive"};
    uint32_t ray = word / VF_RECORD_WORDS;
    uint32_t at = word % VF_RECORD_WORDS;

    if (at < VF_RECORD_HIT)
        snprintf(text, size, "scalar %u of the payload of ray %u", at, ray);
    else if ((at -= VF_RECORD_HIT) < VF_COUNT(facts))
        snprintf(text, size, "the %s of the hit of ray %u", facts[at], ray);
    else
        snprintf(text, size, "hit attribute %u of ray %u", at - VF_COUNT(facts), ray);
}

static void describe(struct vf_tally *tally, const struct vf_plane *original,
                     const struct vf_plane *linked, uint32_t word)
{
    uint32_t x = original->words[word];
    uint32_t y = linked->words[word];
    uint32_t pixel = word / original->channels;
    bool real = is_real(original, x, y);
    char place[120];

    if (original->kind == VF_RECORDS)
        name_recorded(place, sizeof place, word);
    else if (original->kind == VF_RAYS)
        name_traced(place, sizeof place, word);
    else if (original->kind == VF_DATA)
        snprintf(place, sizeof place, "%s at byte %u", original->name, word * 4);
    else
        snprintf(place, sizeof place, "%s%.*s at (%u, %u)", original->name,
                 original->kind == VF_COLOUR ? 2 : 0, &".r.g.b.a"[word % 4 * 2],
                 pixel % VERIFY_TARGET_SIZE, pixel / VERIFY_TARGET_SIZE);
    snprintf(tally->worst_place, sizeof tally->worst_place, "%s was %.*g and is %.*g", place,
             real ? 7 : 10, real ? vf_float_of(x) : (double)(int32_t)x, real ? 7 : 10,
             real ? vf_float_of(y) : (double)(int32_t)y);
}

struct vf_tally vf_compare(const struct vf_picture *original, const struct vf_picture *linked)
{
    struct vf_tally tally = {0};
    uint32_t worst_word = 0;

    for (uint32_t i = 0; i < original->count; i++) {
        const struct vf_plane *a = &original->planes[i];
        const struct vf_plane *b = &linked->planes[i];

        if (memcmp(a->words, b->words, a->count * sizeof *a->words) == 0)
            continue;
        for (uint32_t first = 0; first < a->count; first += a->channels) {
            double largest = 0;

            for (uint32_t word = first; word < first + a->channels; word++) {
                double error = error_at(a, b, word);

                largest = fmax(largest, error);
                if (error > tally.worst) {
                    tally.worst = error;
                    tally.worst_plane = i;
                    worst_word = word;
                }
            }
            tally.rounded += largest > 0 && largest <= 1;
            *(a->kind <= VF_DEPTH ? &tally.wrong_pixels : &tally.wrong_data) += largest > 1;
        }
    }
    if (tally.worst > 0)
        describe(&tally, &original->planes[tally.worst_plane], &linked->planes[tally.worst_plane],
                 worst_word);
    return tally;
}

void vf_add_tally(struct vf_tally *sum, const struct vf_tally *more)
{
    struct vf_tally total = more->worst > sum->worst ? *more : *sum;

    total.rounded = sum->rounded + more->rounded;
    total.wrong_pixels = sum->wrong_pixels + more->wrong_pixels;
    total.wrong_data = sum->wrong_data + more->wrong_data;
    *sum = total;
}

static void blank(const struct vf_plane *original, const struct vf_plane *linked, uint32_t word)
{
    original->words[word] = linked->words[word] =
        original->initial ? original->initial[word] : original->clear;
}

void vf_blank_unwritten(const struct vf_picture *picture, const struct vf_picture *shaken)
{
    const uint32_t odd = vf_bits_of((float)vf_odd_real);

    for (uint32_t i = 0; i < picture->count && picture->planes[i].kind == VF_COLOUR; i++)
        for (uint32_t word = 0; word < picture->planes[i].count; word++)
            if (shaken->planes[i].words[word] == odd)
                picture->planes[i].words[word] = picture->planes[i].clear;
}

void vf_excuse_undefined(const struct vf_picture *original, const struct vf_picture *linked,
                         const struct vf_picture *shaken)
{
    for (uint32_t i = 0; i < original->count; i++)
        for (uint32_t word = 0; word < original->planes[i].count; word++)
            if (vf_is_wrong(&original->planes[i], &shaken->planes[i], word))
                blank(&original->planes[i], &linked->planes[i], word);
}

static double distance(const struct vf_plane *a, const struct vf_plane *b, uint32_t word)
{
    uint32_t x = a->words[word];
    uint32_t y = b->words[word];

    return is_real(a, x, y) ? fabs((double)vf_float_of(x) - vf_float_of(y))
                            : fabs((double)(int32_t)x - (int32_t)y);
}

static bool agrees(const struct vf_plane *a, const struct vf_plane *b, uint32_t word)
{
    return !vf_is_wrong(a, b, word) && !vf_is_wrong(b, a, word);
}

/* At a step, a nudge gives what the linked side gave. In noise, each gives something else. */
void vf_excuse_rounding(const struct vf_picture *original, const struct vf_picture *linked,
                        const struct vf_picture *one, const struct vf_picture *other)
{
    for (uint32_t i = 0; i < original->count; i++) {
        const struct vf_plane *before = &original->planes[i];
        const struct vf_plane *after = &linked->planes[i];

        for (uint32_t word = 0; word < before->count; word++)
            if (vf_is_wrong(before, after, word) &&
                (agrees(&one->planes[i], after, word) || agrees(&other->planes[i], after, word) ||
                 distance(&one->planes[i], &other->planes[i], word) >
                     noise_share * distance(before, after, word)))
                blank(before, after, word);
    }
}
