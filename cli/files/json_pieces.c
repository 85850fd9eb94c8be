#include "json_pieces.h"

#include <stdlib.h>

enum { PIECE_SIZE = 64 << 10, IN_OBJECT = 1, IN_LIST = 2 };

static void add_cut(struct json_cuts *cuts, size_t offset)
{
    cuts->offsets = with_room(cuts->offsets, cuts->count, sizeof offset);
    cuts->offsets[cuts->count++] = offset;
}

void json_cuts_note(struct json_cuts *cuts, char character, size_t offset, size_t depth)
{
    if (cuts->is_closed)
        return;
    if (character == ',' && depth == IN_OBJECT) {
        cuts->members_seen++;
    } else if (character == '[' && depth == IN_LIST) {
        cuts->member = cuts->members_seen;
        add_cut(cuts, offset);
    } else if (character == ',' && depth == IN_LIST && cuts->count) {
        if (offset - cuts->offsets[cuts->count - 1] >= PIECE_SIZE)
            add_cut(cuts, offset);
    } else if (character == ']' && depth == IN_OBJECT) {
        cuts->is_closed = cuts->count > 1;
        if (cuts->is_closed)
            add_cut(cuts, offset);
        else
            cuts->count = 0;
    }
}

struct parsing {
    const char *text;
    const size_t *offsets;
    size_t flags;
    json_t **pieces;
};

static void parse_piece(void *user, size_t index)
{
    const struct parsing *parsing = user;
    size_t start = parsing->offsets[index], size = parsing->offsets[index + 1] - start + 1;
    char *piece = duplicate(parsing->text + start, size);
    piece[0] = '[';
    piece[size - 1] = ']';
    parsing->pieces[index] = json_loadb(piece, size, parsing->flags, NULL);
    free(piece);
}

/* With the long list empty. */
static json_t *parse_rest(const struct text *text, const struct json_cuts *cuts, size_t flags)
{
    size_t end = cuts->offsets[cuts->count - 1];
    struct text rest = {0};
    text_append(&rest, text->data, cuts->offsets[0] + 1);
    text_append(&rest, text->data + end, text->size - end);
    json_t *root = json_loadb(rest.data, rest.size, flags, NULL);
    free(rest.data);
    return root;
}

static json_t *member_at(json_t *object, size_t index)
{
    void *member = json_object_iter(object);
    while (member && index--)
        member = json_object_iter_next(object, member);
    return json_object_iter_value(member);
}

json_t *json_load_pieces(const struct text *text, const struct json_cuts *cuts, size_t flags,
                         unsigned threads)
{
    if (!cuts->is_closed)
        return NULL;
    size_t count = cuts->count - 1;
    struct parsing parsing = {text->data, cuts->offsets, flags, allocate(count, sizeof(json_t *))};
    os_parallel_for(count, threads, parse_piece, &parsing);

    json_t *root = parse_rest(text, cuts, flags), *list = member_at(root, cuts->member);
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        /* An empty piece may hide a doubled comma. */
        is_whole = is_whole && json_array_size(parsing.pieces[i]) &&
                   json_array_extend(list, parsing.pieces[i]) == 0;
        json_decref(parsing.pieces[i]);
    }
    free(parsing.pieces);
    if (is_whole)
        return root;
    json_decref(root);
    return NULL;
}
