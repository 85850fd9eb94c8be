#include "support.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void *checked(void *pointer)
{
    if (!pointer) {
        fputs("spvlink: error: out of memory\n", stderr);
        _Exit(EXIT_REFUSED);
    }
    return pointer;
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *duplicate(const void *data, size_t size)
{
    void *copy = checked(malloc(size ? size : 1));
    return size ? memcpy(copy, data, size) : copy;
}

void *with_room(void *items, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* the capacity is a power of two */
    return is_full ? checked(realloc(items, (count ? count * 2 : 1) * size)) : items;
}

static char *text_extend(struct text *text, size_t size)
{
    if (text->size + size >= text->capacity) {
        text->capacity = text->capacity * 2 + size + 1;
        text->data = checked(realloc(text->data, text->capacity));
    }
    text->size += size;
    text->data[text->size] = 0;
    return text->data + text->size - size;
}

void text_append(struct text *text, const char *data, size_t size)
{
    char *end = text_extend(text, size);
    if (size)
        memcpy(end, data, size);
}

OS_PRINTF(2, 0) static void text_add_list(struct text *text, const char *pattern, va_list values)
{
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, pattern, values);
    size_t size = length > 0 ? (size_t)length : 0;
    vsnprintf(text_extend(text, size), size + 1, pattern, again);
    va_end(again);
}

/* Adds the arguments of the calling function that follow `pattern`. */
#define TEXT_ADD_REST(text, pattern)                                                               \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, pattern);                                                                 \
        text_add_list(text, pattern, values);                                                      \
        va_end(values);                                                                            \
    } while (0)

void text_add(struct text *text, const char *pattern, ...)
{
    TEXT_ADD_REST(text, pattern);
}

static int append_piece(const char *piece, size_t size, void *text)
{
    text_append(text, piece, size);
    return 0;
}

void text_add_json(struct text *text, const json_t *value, size_t flags)
{
    if (json_dump_callback(value, append_piece, text, flags | JSON_ENCODE_ANY) != 0)
        checked(NULL);
}

char *copy_string(const char *string)
{
    return string ? duplicate(string, strlen(string) + 1) : NULL;
}

char *format(const char *pattern, ...)
{
    struct text text = {0};
    TEXT_ADD_REST(&text, pattern);
    return text.data;
}

void say(FILE *stream, const char *pattern, ...)
{
    struct text text = {0};
    TEXT_ADD_REST(&text, pattern);
    for (char *at = text.data; *at; at++) {
        if (iscntrl((unsigned char)*at) && *at != '\n')
            *at = '?';
    }
    fputs(text.data, stream);
    free(text.data);
}

bool wants_color(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && os_is_terminal(stream);
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool parse_number(const char *text, size_t length, uint32_t *number)
{
    uint64_t value = 0;
    size_t i = 0;
    for (; i < length && text[i]; i++) {
        value = value * 10 + (uint64_t)(text[i] - '0');
        if (!isdigit((unsigned char)text[i]) || value > UINT32_MAX)
            return false;
    }
    *number = (uint32_t)value;
    return i > 0;
}

json_t *map_create(void)
{
    return checked(json_object());
}

void map_put(json_t *map, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(map, key, value) != 0)
        checked(NULL);
}

bool map_add(json_t *map, const char *key)
{
    if (json_object_get(map, key))
        return false;
    map_put(map, key, json_true());
    return true;
}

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

static void add_message(struct messages *messages, enum severity severity, const char *place,
                        struct text text)
{
    messages->items = with_room(messages->items, messages->count, sizeof *messages->items);
    messages->items[messages->count++] = (struct message){severity, copy_string(place), text.data};
    messages->failed |= severity == SEVERITY_ERROR;
}

void messages_add(struct messages *messages, enum severity severity, const char *place,
                  const char *pattern, ...)
{
    struct text text = {0};
    TEXT_ADD_REST(&text, pattern);
    add_message(messages, severity, place, text);
}

bool fail(struct messages *messages, const char *pattern, ...)
{
    struct text text = {0};
    TEXT_ADD_REST(&text, pattern);
    add_message(messages, SEVERITY_ERROR, NULL, text);
    return false;
}

void print_message(enum severity severity, const char *place, const char *text)
{
    static const char *const names[] = {"note", "warning", "error"};
    static const char *const colors[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};
    bool color = wants_color(stderr);
    say(stderr, "%s: ", place ? place : "spvlink");
    fprintf(stderr, "%s%s:%s ", color ? colors[severity] : "", names[severity],
            color ? "\033[0m" : "");
    say(stderr, "%s\n", text);
}

void messages_clear(struct messages *messages)
{
    for (size_t i = 0; i < messages->count; i++) {
        free(messages->items[i].place);
        free(messages->items[i].text);
    }
    free(messages->items);
    messages->items = NULL;
    messages->count = 0;
}

int messages_flush(struct messages *messages)
{
    for (size_t i = 0; i < messages->count; i++) {
        const struct message *message = &messages->items[i];
        print_message(message->severity, message->place, message->text);
    }
    messages_clear(messages);
    return messages->failed ? EXIT_REFUSED : EXIT_DONE;
}

int usage_error(const char *pattern, ...)
{
    struct text text = {0};
    TEXT_ADD_REST(&text, pattern);
    print_message(SEVERITY_ERROR, NULL, text.data);
    fputs("Try \"spvlink --help\".\n", stderr);
    free(text.data);
    return EXIT_USAGE;
}
