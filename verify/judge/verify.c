#include "verify.h"

#include "judge.h"

#include <png.h>
#include <stdlib.h>

verify_report *verify_pipeline(const verify_request *request)
{
    verify_report *report = calloc(1, sizeof *report);

    if (report)
        vf_run_with_control(vf_judge, request, report);
    return report;
}

const char *verify_verdict_name(verify_verdict verdict)
{
    if (verdict == VERIFY_CANNOT_JUDGE)
        return "cannot judge";
    return verdict == VERIFY_SAME ? "same" : "different";
}

void *verify_encode_png(const verify_report *report, verify_image image, size_t *size)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = VERIFY_TARGET_SIZE,
                     .height = report->image_height,
                     .format = PNG_FORMAT_RGB};
    png_alloc_size_t length = 0;

    if (!png_image_write_to_memory(&png, NULL, &length, 0, report->images[image], 0, NULL))
        return NULL;

    void *file = malloc(length);

    if (file &&
        !png_image_write_to_memory(&png, file, &length, 0, report->images[image], 0, NULL)) {
        free(file);
        return NULL;
    }
    *size = length;
    return file;
}
