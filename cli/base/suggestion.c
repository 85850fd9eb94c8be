#include "suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { WORD_LIMIT = 48 };

/* Levenshtein's, without regard to case. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t row[WORD_LIMIT + 1], length = 0;
    for (row[0] = 0; length < WORD_LIMIT && known[length]; length++)
        row[length + 1] = length + 1;
    for (; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            bool differs = tolower((unsigned char)*typed) != tolower((unsigned char)known[i - 1]);
            size_t replace = diagonal + differs;
            size_t skip = (row[i] < row[i - 1] ? row[i] : row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = replace < skip ? replace : skip;
        }
    }
    return row[length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
    size_t distance = edit_distance(suggestion->typed, known);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

const char *suggestion_hint(struct suggestion *suggestion)
{
    if (!suggestion->nearest || suggestion->distance > (strlen(suggestion->nearest) + 1) / 2)
        return "";
    snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"?",
             suggestion->nearest);
    return suggestion->hint;
}
