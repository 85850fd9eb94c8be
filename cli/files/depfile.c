#include "depfile.h"

#include "cli/base/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Characters for which Make has no quoting that Ninja reads, and those at which Ninja ends a name.
 */
static const char beyond_make[] = "=;|\\%[*?", beyond_ninja[] = "'\"&^`<>";

/* To Make, "~x" is a home folder and "x(y)" a member of an archive. */
static bool make_can_read(const char *path)
{
    for (const char *at = path; *at; at++) {
        if (iscntrl((unsigned char)*at) || strchr(beyond_make, *at) ||
            (!at[1] && strchr("): ", *at)) || (*at == ':' && at[1] == ' '))
            return false;
    }
    return *path != '~';
}

static bool both_can_read(const char *path)
{
    return make_can_read(path) && !strpbrk(path, beyond_ninja);
}

static void give_up(struct depfile *depfile, const char *path, struct messages *messages)
{
    if (!depfile->has_warned)
        messages_add(messages, SEVERITY_WARNING, NULL,
                     "%s: a depfile cannot name this file, so the build will run every time", path);
    depfile->is_incomplete = depfile->has_warned = true;
}

static void add_quoted(struct text *text, const char *path)
{
    for (const char *at = path; *at; at++) {
        bool is_drive = OS_HAS_DRIVES && at == path + 1;
        if (*at == ' ' || *at == '#' || *at == '%' || (*at == ':' && !is_drive))
            text_append(text, "\\", 1);
        else if (*at == '$')
            text_append(text, "$", 1);
        text_append(text, at, 1);
    }
}

void depfile_add_target(struct depfile *depfile, const char *path, struct messages *messages)
{
    if (strpbrk(path, "=;|\\\n\r\t"))
        fail(messages, "%s: a depfile cannot name this output", path);
    else if (!both_can_read(path))
        give_up(depfile, path, messages);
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
    if (both_can_read(path))
        add_prerequisite(depfile, path);
    else
        give_up(depfile, path, messages);
}

/* By its absolute path: to Ninja, a step that needs one of its declared outputs is a cycle. */
void depfile_add_byproduct(struct depfile *depfile, const char *path, struct messages *messages)
{
    char *absolute = path_resolve(path);
    depfile_add_input(depfile, both_can_read(absolute) ? absolute : path, messages);
    free(absolute);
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
