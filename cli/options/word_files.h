/* Arguments that come from a file: "@FILE", and the "-Oconfig=FILE" of opt. */
#ifndef SPVLINK_CLI_WORD_FILES_H
#define SPVLINK_CLI_WORD_FILES_H

#include "cli/base/messages.h"

enum { WORD_FILE_DEPTH_LIMIT = 8 };

/* Zero-filled is empty. Otherwise NULL follows the last item. */
struct word_list {
    char **items;
    size_t count;
};

void word_list_free(struct word_list *list);

/* Adds the words of a file. Returns an exit_status. */
int read_word_file(const char *path, struct word_list *list);

/* Adds the arguments, each "@FILE" as its words, up to one for which `ends` holds. Returns an
 * exit_status. */
int expand_word_files(char *const *argv, bool (*ends)(const struct word_list *list),
                      struct word_list *list);

#endif
