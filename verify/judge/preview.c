/* Turns a plane into images for people. Data shows one word to a pixel. */
#include "compare.h"

enum { MAX_ROWS = VERIFY_MAX_LAYERS * VERIFY_TARGET_SIZE };

static uint8_t shade(const struct vf_plane *plane, uint32_t word)
{
    uint32_t bits = plane->words[word];
    float value = vf_float_of(bits);

    if (plane->kind <= VF_DEPTH && bits == plane->clear)
        return 0;
    if (plane->base != VF_FLOAT && !isnormal(value))
        return (uint8_t)(bits * 37);
    return (uint8_t)(fminf(fmaxf(value, 0), 1) * UINT8_MAX);
}

/* Red where the values differ, over a dim copy of the original. */
static void mark(uint8_t *pixel, const uint8_t *before, bool differs)
{
    pixel[0] = pixel[1] = pixel[2] =
        differs ? 0 : (uint8_t)((before[0] + before[1] + before[2]) / 12);
    if (differs)
        pixel[0] = UINT8_MAX;
}

void vf_preview(verify_report *report, const struct vf_plane *original,
                const struct vf_plane *linked)
{
    uint32_t channels = original->channels;
    uint32_t pixels = original->count / channels;
    uint32_t start = 0;

    /* A long buffer is shown from the row of its first difference. */
    while (pixels > MAX_ROWS * VERIFY_TARGET_SIZE && start < pixels &&
           !vf_is_wrong(original, linked, start))
        start++;
    start -= start % VERIFY_TARGET_SIZE;
    pixels = vf_min(pixels - start, MAX_ROWS * VERIFY_TARGET_SIZE);
    memset(report->images, 0, sizeof report->images);
    report->image_height = (pixels + VERIFY_TARGET_SIZE - 1) / VERIFY_TARGET_SIZE;
    for (uint32_t pixel = 0; pixel < pixels; pixel++) {
        uint32_t x = pixel % VERIFY_TARGET_SIZE;
        uint32_t y = pixel / VERIFY_TARGET_SIZE;
        uint32_t first = (start + pixel) * channels;
        bool differs = false;

        for (uint32_t channel = 0; channel < 3; channel++) {
            report->images[VERIFY_BEFORE][y][x][channel] =
                shade(original, first + channel % channels);
            report->images[VERIFY_AFTER][y][x][channel] = shade(linked, first + channel % channels);
        }
        for (uint32_t channel = 0; channel < channels; channel++)
            differs |= vf_is_wrong(original, linked, first + channel);
        mark(report->images[VERIFY_DIFFERENCE][y][x], report->images[VERIFY_BEFORE][y][x], differs);
    }
}
