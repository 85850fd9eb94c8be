#include "drawing.h"

#include "cli/files/outputs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TIMEOUT = 86400 };

static bool read_number(const char *option, const char *text, uint32_t least, uint32_t most,
                        uint32_t *number)
{
    if (!text || (parse_number(text, strlen(text), number) && *number >= least && *number <= most))
        return true;
    usage_error("%s expects a number from %u to %u, not \"%s\"", option, (unsigned)least,
                (unsigned)most, text);
    return false;
}

bool drawing_settings(const struct arguments *arguments, verify_settings *settings)
{
    *settings = (verify_settings){.device = arguments->device};
    return read_number("--seed", arguments->seed, 0, UINT32_MAX, &settings->seed) &&
           read_number("--trials", arguments->trials, 1, VERIFY_MAX_TRIALS, &settings->trials) &&
           read_number("--timeout", arguments->timeout, 1, MAX_TIMEOUT, &settings->timeout);
}

/* In a build, each pipeline that differs after the first gets a numbered folder. */
static void write_images(const verify_report *report, const char *top, struct messages *messages)
{
    static const char *const names[VERIFY_IMAGE_COUNT] = {"before.png", "after.png",
                                                          "difference.png"};
    static unsigned written;
    char *folder = written++ ? format("%s/%u", top, written) : copy_string(top);
    void *files[VERIFY_IMAGE_COUNT];
    struct outputs outputs = {0};
    for (int i = 0; i < VERIFY_IMAGE_COUNT; i++) {
        size_t size = 0;
        files[i] = checked(verify_encode_png(report, (verify_image)i, &size));
        outputs_add(&outputs, folder, names[i], files[i], size);
    }
    if (outputs_commit(&outputs, messages))
        messages_add(messages, SEVERITY_NOTE, NULL, "pictures of the difference are in %s", folder);
    for (int i = 0; i < VERIFY_IMAGE_COUNT; i++)
        free(files[i]);
    free(folder);
}

int drawing_judge(const struct arguments *arguments, verify_request *request,
                  struct messages *messages, char **line)
{
    static const int statuses[] = {[VERIFY_SAME] = EXIT_DONE,
                                   [VERIFY_DIFFERENT] = EXIT_REFUSED,
                                   [VERIFY_CANNOT_JUDGE] = EXIT_CANNOT_JUDGE};
    verify_report *report = checked(verify_pipeline(request));
    int status = statuses[report->verdict];
    *line = format("%s: %s%s%s%s", verify_verdict_name(report->verdict), report->reason,
                   *report->device ? " [" : "", report->device, *report->device ? "]" : "");
    if (report->verdict == VERIFY_DIFFERENT && arguments->images) {
        if (report->image_height)
            write_images(report, arguments->images, messages);
        else
            messages_add(messages, SEVERITY_NOTE, NULL, "no picture shows this difference");
    }
    free(report);
    return status;
}

size_t drawing_count(const struct pipeline *pipeline)
{
    return pipeline->is_lone ? pipeline->entries[0]->module->entry_count : 1;
}

void drawing_choose(const struct pipeline *pipeline, size_t drawing, spvlink_stage *original,
                    spvlink_stage *linked)
{
    if (!pipeline->is_lone)
        return;
    const struct entry *entry = &pipeline->entries[0]->module->entries[drawing];
    original->kind = linked->kind = entry->kind;
    original->entry = linked->entry = entry->name;
}

int verify_linked(const struct arguments *arguments, verify_request request,
                  struct messages *messages, struct text *verdicts)
{
    char *line = NULL;
    if (!drawing_settings(arguments, &request.settings))
        return EXIT_USAGE;
    int status = drawing_judge(arguments, &request, messages, &line);
    if (status != EXIT_DONE) {
        fail(messages, "%s: --verify says %s%s",
             request.original[request.stage_count - 1].options->name, line,
             status == EXIT_REFUSED ? "\nThis is likely a bug in spvlink. Please report it." : "");
    }
    if (verdicts)
        text_add(verdicts, "%s%s", verdicts->size ? "; " : "", line);
    free(line);
    return status;
}
