/* Blanks separate words, and a line that starts with "#" is a comment. Quotes keep blanks. A
 * backslash is itself, as paths on Windows need, except before a double quote. */
#include "word_files.h"

#include "cli/files/outputs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_FILE_SIZE_LIMIT = 16 << 20, WORD_COUNT_LIMIT = 1 << 20 };

static const char blanks[] = " \t\r\n\f\v";

static void add_word(struct word_list *list, char *word)
{
    list->items = with_room(list->items, list->count, sizeof word);
    list->items[list->count++] = word;
}

static void end_list(struct word_list *list)
{
    char **items = allocate(list->count + 1, sizeof *items);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    free(list->items);
    list->items = items;
}

void word_list_free(struct word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

/* Returns what follows the word; NULL if a quote is still open where its line ends. */
static const char *read_word(const char *at, struct text *word)
{
    char quote = 0;
    text_add(word, "%s", "");
    for (; *at && !strchr(quote ? "\r\n" : blanks, *at); at++) {
        if (*at == '\\' && at[1] == '"' && quote != '\'')
            text_append(word, ++at, 1);
        else if (quote ? *at == quote : *at == '"' || (*at == '\'' && !word->size))
            quote = (char)(quote ? 0 : *at);
        else
            text_append(word, at, 1);
    }
    return quote ? NULL : at;
}

static int split_words(const char *path, const char *at, struct word_list *list)
{
    size_t line = 1;
    bool starts_line = true;
    while (*at) {
        if (strchr(blanks, *at)) {
            line += *at == '\n' || (*at == '\r' && at[1] != '\n');
            starts_line |= *at == '\n' || *at == '\r';
            at++;
        } else if (*at == '#' && starts_line) {
            at += strcspn(at, "\r\n");
        } else {
            struct text word = {0};
            at = read_word(at, &word);
            add_word(list, word.data);
            if (!at)
                return usage_error("%s:%zu: a quote is not closed", path, line);
            starts_line = false;
        }
    }
    return EXIT_DONE;
}

int read_word_file(const char *path, struct word_list *list)
{
    char *text = NULL;
    int error = os_read_text(path, WORD_FILE_SIZE_LIMIT, &text);
    int status =
        error ? usage_error("%s: cannot read arguments from it: %s", path,
                            error == EILSEQ ? "it is not text in UTF-8 or UTF-16" : strerror(error))
              : split_words(path, text, list);
    end_list(list);
    free(text);
    return status;
}

struct expansion {
    bool (*ends)(const struct word_list *list);
    struct word_list *list;
    size_t files_read;
    bool has_ended;
};

static int expand(struct expansion *expansion, char *const *words, unsigned depth)
{
    int status = EXIT_DONE;
    for (; *words && status == EXIT_DONE; words++) {
        const char *word = *words;
        /* A file may really be called "@name". */
        if (expansion->has_ended || word[0] != '@' || !word[1] ||
            os_inspect(word).kind != OS_MISSING) {
            add_word(expansion->list, copy_string(word));
            expansion->has_ended = expansion->has_ended || expansion->ends(expansion->list);
        } else if (depth == WORD_FILE_DEPTH_LIMIT ||
                   expansion->list->count + expansion->files_read++ > WORD_COUNT_LIMIT) {
            status = usage_error("%s: argument files are nested too deep, or hold too much; does "
                                 "one name itself?",
                                 word + 1);
        } else {
            struct word_list inner = {0};
            protect_input(word + 1, os_inspect(word + 1));
            status = read_word_file(word + 1, &inner);
            if (status == EXIT_DONE)
                status = expand(expansion, inner.items, depth + 1);
            word_list_free(&inner);
        }
    }
    return status;
}

int expand_word_files(char *const *argv, bool (*ends)(const struct word_list *list),
                      struct word_list *list)
{
    int status = expand(&(struct expansion){.ends = ends, .list = list}, argv, 0);
    end_list(list);
    return status;
}
