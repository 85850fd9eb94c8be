#include "depfile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Make and Ninja share no way to quote these. */
static bool can_be_written(const char *path)
{
    for (; *path; path++) {
        if (iscntrl((unsigned char)*path) || strchr("=;|\\", *path))
            return false;
    }
    return true;
}

static void add_quoted(struct text *text, const char *path)
{
    for (const char *at = path; *at; at++) {
        bool is_drive = OS_HAS_DRIVES && at == path + 1;
        if (*at == ' ' || *at == '#' || (*at == ':' && !is_drive))
            text_append(text, "\\", 1);
        else if (*at == '$')
            text_append(text, "$", 1);
        text_append(text, at, 1);
    }
}

void depfile_add_target(struct depfile *depfile, const char *path, struct messages *messages)
{
    if (!can_be_written(path))
        fail(messages, "%s: a depfile cannot name this output", path);
    if (depfile->targets.size)
        text_add(&depfile->targets, " ");
    add_quoted(&depfile->targets, path);
}

/* The empty rule lets Make carry on when the file has been deleted. */
static void add_prerequisite(struct depfile *depfile, const char *path)
{
    text_add(&depfile->prerequisites, " \\\n  ");
    add_quoted(&depfile->prerequisites, path);
    add_quoted(&depfile->empty_rules, path);
    text_add(&depfile->empty_rules, ":\n");
}

void depfile_add_input(struct depfile *depfile, const char *path, struct messages *messages)
{
    if (can_be_written(path)) {
        add_prerequisite(depfile, path);
        return;
    }
    depfile->is_incomplete = true;
    messages_add(messages, SEVERITY_WARNING, NULL,
                 "%s: a depfile cannot name this file, so the build will run every time", path);
}

struct text depfile_finish(struct depfile *depfile)
{
    if (depfile->is_incomplete)
        add_prerequisite(depfile, "spvlink-must-run-again");
    struct text text = depfile->targets;
    text_add(&text, ":%s\n%s", depfile->prerequisites.data, depfile->empty_rules.data);
    free(depfile->prerequisites.data);
    free(depfile->empty_rules.data);
    return text;
}
