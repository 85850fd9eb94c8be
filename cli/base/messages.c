#include "messages.h"

#include <ctype.h>
#include <stdlib.h>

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
    fflush(stdout); /* or a log of both would have this in the middle of a line */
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
