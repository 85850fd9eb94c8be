/* Weighs how much a picture shows: two blank ones agree, and prove nothing. */
#include "compare.h"
#include "harness/recipe.h"
#include "instrument/instrument.h"

void vf_add_evidence(struct vf_evidence *sum, const struct vf_evidence *more)
{
    if (!sum->pixels)
        sum->first_colour = more->first_colour;
    sum->colours_vary |=
        more->colours_vary || (more->pixels && more->first_colour != sum->first_colour);
    sum->positions_vary |= more->positions_vary;
    sum->pixels += more->pixels;
    sum->stores += more->stores;
}

static struct vf_evidence weigh_pixel(const struct vf_picture *picture, uint32_t pixel)
{
    struct vf_evidence evidence = {0};

    for (uint32_t i = 0; i < picture->count && picture->planes[i].kind <= VF_DEPTH; i++) {
        const struct vf_plane *plane = &picture->planes[i];

        /* Depth counts only where there is no colour. */
        for (uint32_t channel = 0;
             channel < plane->channels && (i == 0 || plane->kind == VF_COLOUR); channel++) {
            uint32_t bits = plane->words[pixel * plane->channels + channel];

            if (!(plane->mask >> channel & 1) || bits == plane->clear ||
                (plane->base == VF_FLOAT && !isfinite(vf_float_of(bits))))
                continue;
            evidence.pixels = 1;
            if (bits << 1)
                evidence.first_colour = vf_mix(evidence.first_colour, bits);
        }
    }
    return evidence;
}

static bool positions_vary(const struct vf_plane *records)
{
    static const uint32_t unwritten[4];
    const uint32_t *first = NULL;

    for (uint32_t at = VF_RECORD_POSITION; at < records->count; at += VF_RECORD_WORDS) {
        const uint32_t *position = records->words + at;

        if (memcmp(position, unwritten, sizeof unwritten) == 0)
            continue;
        if (first && memcmp(position, first, sizeof unwritten) != 0)
            return true;
        first = position;
    }
    return false;
}

static uint32_t changed_words(const struct vf_plane *plane)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < plane->count; i++)
        count += plane->words[i] != plane->initial[i];
    return count;
}

struct vf_evidence vf_weigh(const struct vf_picture *picture, bool records_count)
{
    struct vf_evidence sum = {0};
    const struct vf_plane *first = &picture->planes[0];

    for (uint32_t pixel = 0; first->kind <= VF_DEPTH && pixel < first->count / first->channels;
         pixel++) {
        struct vf_evidence here = weigh_pixel(picture, pixel);

        vf_add_evidence(&sum, &here);
    }
    for (uint32_t i = 0; i < picture->count; i++) {
        if (picture->planes[i].kind == VF_DATA || picture->planes[i].kind == VF_RAYS ||
            (picture->planes[i].kind == VF_RECORDS && records_count))
            sum.stores += changed_words(&picture->planes[i]);
        if (picture->planes[i].kind == VF_RECORDS)
            sum.positions_vary = positions_vary(&picture->planes[i]);
    }
    return sum;
}
