/* What the command tells its user, and how it exits. */
#ifndef SPVLINK_CLI_MESSAGES_H
#define SPVLINK_CLI_MESSAGES_H

#include "text.h"

enum exit_status { EXIT_DONE, EXIT_REFUSED, EXIT_USAGE, EXIT_CANNOT_JUDGE };

/* As fprintf, but control characters other than a newline cannot reach the terminal. */
void say(FILE *stream, const char *pattern, ...) OS_PRINTF(2, 3);

/* Whether to colour what goes to the stream; honours NO_COLOR. */
bool wants_color(FILE *stream);

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

struct message {
    enum severity severity;
    char *place; /* such as "file:line"; may be NULL */
    char *text;
};

/* Collected, not printed, so that their order does not depend on threads. Zero-filled is empty. */
struct messages {
    struct message *items;
    size_t count;
    bool failed; /* an error was added, even if it has been printed since */
};

void messages_add(struct messages *messages, enum severity severity, const char *place,
                  const char *pattern, ...) OS_PRINTF(4, 5);

/* Adds an error, and returns false. */
bool fail(struct messages *messages, const char *pattern, ...) OS_PRINTF(2, 3);

/* Prints "PLACE: SEVERITY: TEXT" to standard error. */
void print_message(enum severity severity, const char *place, const char *text);

void messages_clear(struct messages *messages);

/* Prints and clears them. Returns EXIT_REFUSED if there ever was an error, or EXIT_DONE. */
int messages_flush(struct messages *messages);

/* Says what is wrong with the command line, and returns EXIT_USAGE. */
int usage_error(const char *pattern, ...) OS_PRINTF(1, 2);

#endif
