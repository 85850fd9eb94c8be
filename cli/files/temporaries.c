#include "temporaries.h"

#include "cli/base/paths.h"
#include "cli/base/text.h"

#include <stdlib.h>
#include <string.h>

static struct temporary *_Atomic latest;

static struct temporary *note(struct temporary **list, const char *path)
{
    size_t size = strlen(path) + 1;
    struct temporary *temporary = allocate(1, sizeof *temporary + size);
    memcpy(temporary->path, path, size);
    temporary->earlier_in_list = *list;
    *list = temporary;
    temporary->earlier = atomic_load(&latest);
    while (!atomic_compare_exchange_weak(&latest, &temporary->earlier, temporary))
        continue;
    if (!temporary->earlier)
        os_on_interrupt(temporaries_remove_all);
    return temporary;
}

struct temporary *temporary_beside(struct temporary **list, const char *place)
{
    char *path = checked(os_temporary_name(place));
    struct temporary *temporary = note(list, path);
    free(path);
    return temporary;
}

int temporary_write(struct temporary *temporary, const void *data, size_t size)
{
    os_hold_signals(true);
    int error = os_write_new(temporary->path, data, size);
    temporary->exists = !error;
    os_hold_signals(false);
    return error;
}

int temporary_folders(struct temporary **list, const char *folder)
{
    if (!*folder || os_inspect(folder).kind == OS_FOLDER)
        return 0;
    char *parent = path_folder(folder);
    int error = strcmp(parent, folder) == 0 ? 0 : temporary_folders(list, parent);
    free(parent);
    if (error)
        return error;
    struct os_file found = os_inspect(folder);
    struct temporary *temporary = note(list, folder);
    temporary->is_folder = true;
    os_hold_signals(true);
    error = os_make_folders(folder);
    temporary->exists = !error && found.kind == OS_MISSING;
    os_hold_signals(false);
    return error;
}

static void remove_one(struct temporary *temporary)
{
    if (temporary->exists)
        os_remove(temporary->path);
    temporary->exists = false;
}

void temporaries_remove(struct temporary **list, bool keeps_folders)
{
    for (; *list; *list = (*list)->earlier_in_list) {
        if (keeps_folders && (*list)->is_folder)
            (*list)->exists = false;
        remove_one(*list);
    }
}

void temporaries_remove_all(void)
{
    for (struct temporary *temporary = latest; temporary; temporary = temporary->earlier)
        remove_one(temporary);
}

static void sweep_file(void *folder, const char *name)
{
    if (!os_is_abandoned(name))
        return;
    char *path = path_join(folder, name);
    os_remove(path);
    free(path);
}

static void note_leftover(void *found, const char *name)
{
    *(bool *)found |= os_is_abandoned(name);
}

bool temporaries_may_be_left(const char *folder)
{
    bool found = false;
    os_list_folder(folder, note_leftover, &found);
    return found;
}

void temporaries_sweep(const char *folder)
{
    os_list_folder(folder, sweep_file, (void *)folder);
}
