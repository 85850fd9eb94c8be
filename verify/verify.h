/* Draws with an original and a linked pipeline on a Vulkan driver, and compares.
 *
 * This library takes only types from <spvlink/spvlink.h>. It reads modules with
 * code of its own, so that it cannot share a mistake with the optimizer.
 */
#ifndef VERIFY_VERIFY_H
#define VERIFY_VERIFY_H

#include <spvlink/spvlink.h>

enum {
    VERIFY_DEFAULT_TRIALS = 64,
    VERIFY_DEFAULT_TIMEOUT = 60,
    VERIFY_MAX_TRIALS = 100000,
    VERIFY_TARGET_SIZE = 64, /* render targets are this many pixels wide and high */
    VERIFY_MAX_LAYERS = 8
};

typedef enum verify_verdict { VERIFY_SAME, VERIFY_DIFFERENT, VERIFY_CANNOT_JUDGE } verify_verdict;

/* Works zero-filled. */
typedef struct verify_settings {
    const char *device; /* an index or a part of a name; NULL: a GPU if there is one */
    uint32_t trials;    /* telling draws wanted of each pipeline state */
    uint32_t seed;
    uint32_t timeout; /* seconds for one compile or draw */
    bool verbose;     /* print each trial, and let the driver print, on standard error */
} verify_settings;

/* Both sides hold the same stages, each in any order. */
typedef struct verify_request {
    const spvlink_stage *original, *linked;
    size_t stage_count;
    const spvlink_options *options; /* those of the link, or NULL */
    verify_settings settings;
} verify_request;

typedef enum verify_image {
    VERIFY_BEFORE,
    VERIFY_AFTER,
    VERIFY_DIFFERENCE,
    VERIFY_IMAGE_COUNT
} verify_image;

typedef struct verify_report {
    verify_verdict verdict;
    char reason[512];
    char device[256];      /* "" if none was opened */
    uint32_t image_height; /* 0 unless a draw showed the difference */
    uint8_t images[VERIFY_IMAGE_COUNT][VERIFY_MAX_LAYERS * VERIFY_TARGET_SIZE][VERIFY_TARGET_SIZE]
                  [3];
} verify_report;

/* Call it first in main. On Windows the child process is this program, and does not return. */
void verify_start(char **argv);

/* The driver runs in a child process, so its crash or hang is a verdict too.
 * Returns NULL if memory ran out; the caller frees the report. */
verify_report *verify_pipeline(const verify_request *request);

/* "same", "different" or "cannot judge". */
const char *verify_verdict_name(verify_verdict verdict);

/* One of the report's images as a PNG file, for the caller to free; NULL on failure. */
void *verify_encode_png(const verify_report *report, verify_image image, size_t *size);

#endif
