/* A JSON file as people save it, with the line of each value. */
#ifndef SPVLINK_CLI_DOCUMENT_H
#define SPVLINK_CLI_DOCUMENT_H

#include "cli/base/messages.h"

enum { DOCUMENT_SIZE_LIMIT = 64 << 20, DOCUMENT_DEPTH_LIMIT = 32, DOCUMENT_MISTAKE_LIMIT = 20 };

/* A value and its place in the text. `value` is NULL if there is no such value. */
struct node {
    json_t *value;
    const char *key;        /* in an object */
    const char *start, *at; /* where its key, and the value itself, begin */
    json_t *parent;
    void *member;
    size_t index;
};

struct document {
    const char *path;
    struct messages *messages;
    struct text text; /* strict JSON, on the same lines as in the file */
    size_t *line_starts, line_count, mistake_count;
    struct node root;
};

/* Reads a file that must hold an object of this format. Either way, call document_close. */
bool document_open(struct document *document, const char *path, unsigned threads,
                   struct messages *messages);
void document_close(struct document *document);

struct node node_first(struct node parent);
struct node node_next(struct node node);
struct node node_member(struct node object, const char *key);

#define node_for_each(child, parent)                                                               \
    for (struct node child = node_first(parent); (child).value; (child) = node_next(child))

size_t document_line(const struct document *document, struct node node);

/* Adds an error at the node's line, frees `text` and returns false. */
bool document_mistake(struct document *document, struct node node, char *text);

/* Whether the node has the type; JSON_TRUE stands for either boolean. If not, adds an error. */
bool document_expect(struct document *document, struct node node, json_type type);

#endif
