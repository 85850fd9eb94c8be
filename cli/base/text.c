#include "text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SPARE_ROOM = 64 }; /* so that most paths and keys are built in one allocation */

static char *text_extend(struct text *text, size_t size)
{
    if (text->size + size >= text->capacity) {
        text->capacity = text->capacity * 2 + size + SPARE_ROOM;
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

void text_add_list(struct text *text, const char *pattern, va_list values)
{
    va_list again;
    va_copy(again, values);
    char start[256];
    int length = vsnprintf(start, sizeof start, pattern, values);
    size_t size = length > 0 ? (size_t)length : 0;
    if (size < sizeof start)
        text_append(text, start, size);
    else
        vsnprintf(text_extend(text, size), size + 1, pattern, again);
    va_end(again);
}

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

bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

void replace_string(char **string, const char *value)
{
    if (value) {
        free(*string);
        *string = copy_string(value);
    }
}

bool is_utf8(const char *string)
{
    json_t *value = json_string(string);
    bool is_valid = value;
    json_decref(value);
    return is_valid;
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
