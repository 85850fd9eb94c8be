/* Files and folders that are removed again if the command fails or is told to end. */
#ifndef SPVLINK_CLI_TEMPORARIES_H
#define SPVLINK_CLI_TEMPORARIES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Lasts until the program ends, since a signal's handler may read it at any time. */
struct temporary {
    struct temporary *earlier, *earlier_in_list;
    atomic_bool exists; /* clear it, with signals held, when the file is renamed */
    bool is_folder;
    char path[];
};

/* A new name beside `place`, added to a list that one thread uses at a time. */
struct temporary *temporary_beside(struct temporary **list, const char *place);

/* These two return 0 or an errno value. */
int temporary_write(struct temporary *temporary, const void *data, size_t size);
int temporary_folders(struct temporary **list, const char *folder);

/* Removes the list's files and, unless they are to stay, the folders that are still empty. */
void temporaries_remove(struct temporary **list, bool keeps_folders);

/* Removes both from every list. Safe in a signal's handler. */
void temporaries_remove_all(void);

/* Removes what killed processes left in a folder. Call it before making a temporary there. */
void temporaries_sweep(const char *folder);

/* Whether that has anything to do. It only looks, and so needs no lock. */
bool temporaries_may_be_left(const char *folder);

#endif
