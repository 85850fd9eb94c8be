/* Formats, reads, searches and edits text. */
#include "support.h"

#include <ctype.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { GROUP_COUNT = 10 };

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = test_allocate(size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    char *bytes = test_allocate(*size + 1);
    ck_assert_uint_eq(fread(bytes, 1, *size, file), *size);
    fclose(file);
    return bytes;
}

static void compile_pattern(regex_t *regex, const char *pattern)
{
    bool ends_word = isalnum((unsigned char)pattern[strlen(pattern) - 1]);
    const char *whole = text_format("%s%s", pattern, ends_word ? "\\b" : "");
    ck_assert_msg(regcomp(regex, whole, REG_EXTENDED | REG_NEWLINE) == 0, "bad pattern %s", whole);
}

int count_matches(const char *text, const char *pattern)
{
    regex_t regex;
    regmatch_t match;
    int count = 0;
    compile_pattern(&regex, pattern);
    for (; regexec(&regex, text, 1, &match, 0) == 0 && match.rm_eo > 0; text += match.rm_eo)
        count++;
    regfree(&regex);
    return count;
}

char *replace_match(const char *text, const char *pattern, const char *replacement)
{
    regex_t regex;
    regmatch_t groups[GROUP_COUNT];
    compile_pattern(&regex, pattern);
    int failed = regexec(&regex, text, GROUP_COUNT, groups, 0);
    regfree(&regex);
    ck_assert_msg(!failed, "no \"%s\" to replace in:\n%s", pattern, text);

    char *result = text_format("%.*s", (int)groups[0].rm_so, text);
    for (const char *c = replacement; *c; c++) {
        if (c[0] == '\\' && isdigit((unsigned char)c[1])) {
            regmatch_t group = groups[*++c - '0'];
            int length = (int)(group.rm_eo - group.rm_so);
            result = text_format("%s%.*s", result, length, text + group.rm_so);
        } else {
            result = text_format("%s%c", result, *c);
        }
    }
    return text_format("%s%s", result, text + groups[0].rm_eo);
}
