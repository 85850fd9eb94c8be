#include "log.h"

#include <ctype.h>
#include <stdarg.h>

enum { LINE_SIZE = 8192 };

/* One write a line, so that the lines of threads and processes do not mix. */
OS_PRINTF(3, 0)
static void write_line(FILE *stream, const char *label, const char *format, va_list arguments)
{
    char line[LINE_SIZE];
    size_t length = (size_t)snprintf(line, sizeof line, "spvlink: %s", label);

    vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    for (; line[length]; length++)
        if (iscntrl((unsigned char)line[length]))
            line[length] = '?';
    line[length] = '\n';
    fwrite(line, 1, length + 1, stream);
}

void layer_log(const char *log, const char *format, ...)
{
    if (!log)
        return;

    FILE *file = log[0] ? os_open(log, "ab") : NULL;
    va_list arguments;

    va_start(arguments, format);
    write_line(file ? file : stderr, "", format, arguments);
    va_end(arguments);
    if (file)
        fclose(file);
}

void layer_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_line(stderr, "warning: ", format, arguments);
    va_end(arguments);
}
