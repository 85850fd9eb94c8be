/* Parses a JSON object with one long list in it on several threads. */
#ifndef SPVLINK_CLI_JSON_PIECES_H
#define SPVLINK_CLI_JSON_PIECES_H

#include "cli/base/text.h"

/* Where the first long list of an object can be cut. Zero-filled is empty. */
struct json_cuts {
    size_t *offsets; /* of its opening bracket, some of its commas, and its closing bracket */
    size_t count;
    size_t member, members_seen; /* the list's index in the object */
    bool is_closed;
};

/* Notes a character outside strings, with the depth of nesting after it. */
void json_cuts_note(struct json_cuts *cuts, char character, size_t offset, size_t depth);

/* NULL if there was nothing to cut or a piece has a mistake; parse the whole text then. */
json_t *json_load_pieces(const struct text *text, const struct json_cuts *cuts, size_t flags,
                         unsigned threads);

#endif
