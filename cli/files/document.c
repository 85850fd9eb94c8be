/* jansson parses strict JSON and keeps no positions. So the text is first made strict, line for
 * line, and a value's position is found by walking that text beside the parsed tree. */
#include "document.h"

#include "json_pieces.h"
#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static bool mistake_at_line(struct document *document, size_t line, char *text)
{
    char *place = format("%s:%zu", document->path, line);
    if (++document->mistake_count <= DOCUMENT_MISTAKE_LIMIT)
        messages_add(document->messages, SEVERITY_ERROR, place, "%s", text);
    else if (document->mistake_count == DOCUMENT_MISTAKE_LIMIT + 1)
        messages_add(document->messages, SEVERITY_NOTE, place, "further mistakes are not shown");
    free(place);
    free(text);
    return false;
}

/* NULL after an error. */
static char *read_text(struct document *document)
{
    char *text = NULL;
    int error = os_read_text(document->path, DOCUMENT_SIZE_LIMIT, &text);
    if (error == EFBIG)
        fail(document->messages, "%s: larger than the limit of %d MiB", document->path,
             DOCUMENT_SIZE_LIMIT >> 20);
    else if (error == EILSEQ)
        fail(document->messages, "%s: expected JSON text, in UTF-8 or UTF-16", document->path);
    else if (error)
        fail(document->messages, "%s: cannot read it: %s", document->path, strerror(error));
    return text;
}

static void start_line(struct document *document)
{
    document->line_starts = with_room(document->line_starts, document->line_count, sizeof(size_t));
    document->line_starts[document->line_count++] = document->text.size;
}

/* Copies a line ending of any system as a newline; skips any other character. */
static const char *skip_blank(struct document *document, const char *at)
{
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
        text_append(&document->text, "\n", 1);
        start_line(document);
    }
    return at + 1;
}

/* Copies a string, doubling each backslash that starts no escape, as in "shaders\mesh.spv". */
static const char *copy_string_literal(struct text *text, const char *at)
{
    const char *start = at++;
    while (*(at += strcspn(at, "\"\\\r\n")) == '\\') {
        bool is_escape = at[1] == 'u' ? strspn(at + 2, "0123456789abcdefABCDEF") >= 4
                                      : at[1] && strchr("\"\\/bfnrt", at[1]);
        if (!is_escape) {
            text_append(text, start, (size_t)(at + 1 - start));
            start = at;
        }
        at += is_escape ? 2 : 1;
    }
    at += *at == '"';
    text_append(text, start, (size_t)(at - start));
    return at;
}

/* NULL if the comment never ends. */
static const char *skip_comment(struct document *document, const char *at)
{
    const char *end = at[1] == '/' ? at + strcspn(at, "\r\n") : strstr(at + 2, "*/");
    if (!end)
        return NULL;
    end += at[1] == '/' ? 0 : 2;
    text_append(&document->text, " ", 1);
    while (at < end)
        at = skip_blank(document, at);
    return end;
}

static bool make_strict(struct document *document, const char *at, struct json_cuts *cuts)
{
    struct text *text = &document->text;
    size_t comma = 0, depth = 0;
    char previous = 0;
    text_append(text, "", 0);
    start_line(document);
    while (*at) {
        if (*at == '\r' || *at == '\n') {
            at = skip_blank(document, at);
        } else if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
            if (!(at = skip_comment(document, at)))
                return mistake_at_line(document, document->line_count,
                                       format("this comment never ends"));
        } else if (*at == ' ' || *at == '\t') {
            text_append(text, at++, 1);
        } else {
            if (comma && (*at == ']' || *at == '}'))
                text->data[comma] = ' ';
            comma = *at == ',' && !strchr("[{,:", previous) ? text->size : 0;
            previous = *at;
            depth += *at == '[' || *at == '{';
            depth -= depth && (*at == ']' || *at == '}');
            json_cuts_note(cuts, *at, text->size, depth);
            if (*at == '"')
                at = copy_string_literal(text, at);
            else
                text_append(text, at++, 1);
        }
        if (depth > DOCUMENT_DEPTH_LIMIT) {
            return mistake_at_line(
                document, document->line_count,
                format("nested deeper than the limit of %d levels", DOCUMENT_DEPTH_LIMIT));
        }
    }
    return previous || mistake_at_line(document, 1, format("the file is empty"));
}

static bool parse(struct document *document, const struct json_cuts *cuts, unsigned threads)
{
    const size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY;
    json_error_t error;
    json_t *root = json_load_pieces(&document->text, cuts, flags, threads);
    if (!root)
        root = json_loadb(document->text.data, document->text.size, flags, &error);
    if (!root) {
        bool is_encoding = json_error_code(&error) == json_error_invalid_utf8;
        return mistake_at_line(
            document, error.line > 0 ? (size_t)error.line : 1,
            format("%s%s", error.text, is_encoding ? "; save the file as UTF-8" : ""));
    }
    const char *start = document->text.data + strspn(document->text.data, blanks);
    document->root = (struct node){.value = root, .start = start, .at = start};
    return document_expect(document, document->root, JSON_OBJECT);
}

bool document_open(struct document *document, const char *path, unsigned threads,
                   struct messages *messages)
{
    *document = (struct document){.path = path, .messages = messages};
    char *text = read_text(document);
    struct json_cuts cuts = {0};
    bool read = text && make_strict(document, text, &cuts);
    free(text);
    read = read && parse(document, &cuts, threads);
    free(cuts.offsets);
    if (!read)
        return false;
    json_t *version = json_object_get(document->root.value, "format");
    if (!version || (json_is_number(version) && json_number_value(version) == REPORT_FORMAT))
        return true;
    return document_mistake(document, node_member(document->root, "format"),
                            format("this spvlink reads only \"format\": %d", REPORT_FORMAT));
}

void document_close(struct document *document)
{
    json_decref(document->root.value);
    free(document->line_starts);
    free(document->text.data);
}

static const char *skip_string(const char *at)
{
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

/* The comma or bracket after the value at `at`. */
static const char *skip_value(const char *at)
{
    for (size_t depth = 0; depth || (*at != ',' && *at != ']' && *at != '}');) {
        depth += *at == '[' || *at == '{';
        depth -= *at == ']' || *at == '}';
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return at;
}

/* Completes a node whose `member` or `index` is set. `from` is the bracket before the first node,
 * or else the value before it. */
static struct node settle(struct node node, const char *from)
{
    node.value = json_is_object(node.parent) ? json_object_iter_value(node.member)
                                             : json_array_get(node.parent, node.index);
    if (!node.value)
        return node;
    const char *after = node.index ? skip_value(from) : from;
    node.start = node.at = after + 1 + strspn(after + 1, blanks);
    if (node.member) {
        node.key = json_object_iter_key(node.member);
        node.at = strchr(skip_string(node.start), ':') + 1;
        node.at += strspn(node.at, blanks);
    }
    return node;
}

struct node node_first(struct node parent)
{
    return settle((struct node){.parent = parent.value, .member = json_object_iter(parent.value)},
                  parent.at);
}

struct node node_next(struct node node)
{
    node.member = json_object_iter_next(node.parent, node.member);
    node.index++;
    return settle(node, node.at);
}

struct node node_member(struct node object, const char *key)
{
    if (json_object_get(object.value, key)) {
        node_for_each (member, object) {
            if (strcmp(member.key, key) == 0)
                return member;
        }
    }
    return (struct node){0};
}

size_t document_line(const struct document *document, struct node node)
{
    size_t offset = (size_t)(node.start - document->text.data);
    size_t low = 0, high = document->line_count;
    while (low + 1 < high) {
        size_t middle = low + (high - low) / 2;
        *(document->line_starts[middle] <= offset ? &low : &high) = middle;
    }
    return low + 1;
}

bool document_mistake(struct document *document, struct node node, char *text)
{
    return mistake_at_line(document, document_line(document, node), text);
}

bool document_expect(struct document *document, struct node node, json_type type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",
        [JSON_STRING] = "a string",  [JSON_INTEGER] = "a whole number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true or false",
        [JSON_NULL] = "null",
    };
    json_type found = json_is_boolean(node.value) ? JSON_TRUE : json_typeof(node.value);
    if (found == type)
        return true;
    return document_mistake(
        document, node,
        node.key ? format("\"%s\" must be %s, not %s", node.key, names[type], names[found])
                 : format("expected %s, not %s", names[type], names[found]));
}
