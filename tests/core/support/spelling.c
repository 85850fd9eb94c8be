/* Finds typos in patterns that are expected to match nothing. */
#include "support.h"

#include <ctype.h>
#include <string.h>

#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static bool is_in_grammar(const char *word)
{
    static const char *const files[] = {"spirv.core", "extinst.glsl.std.450",
                                        "extinst.nonsemantic.shader.debuginfo.100"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        size_t size = 0;
        const char *path = text_format(GRAMMAR_DIR "/%s.grammar.json", files[i]);
        if (strstr(read_file(path, &size), text_format("\"%s\"", word)))
            return true;
    }
    return false;
}

/* The disassembler names types and constants after what they are. */
static bool is_generated_name(const char *word)
{
    return count_matches(word, "^((mat[2-4])?v[2-4])?(u?int|float|half|double|bool|true|false)"
                               "(_n?[0-9_]*)?$") > 0;
}

/* A piece of a name may stand beside a wildcard; any other word has to be whole. */
static bool is_known(const char *word, bool is_piece, const char *text)
{
    if (isdigit((unsigned char)*word) || is_generated_name(word))
        return true;
    if (text && (is_piece ? strstr(text, word) != NULL
                          : count_matches(text, text_format("\\b%s\\b", word)) > 0))
        return true;
    return isupper((unsigned char)*word) ? is_in_grammar(word) : !text;
}

const char *misspelt_word(const char *pattern, const char *text)
{
    for (const char *at = pattern; *at;) {
        size_t length = strspn(at, WORD_CHARACTERS);
        if (*at == '[')
            length = strcspn(at, "]");
        else if (*at == '\\' && at[1])
            length = 2;
        else if (length) {
            const char *word = text_format("%.*s", (int)length, at);
            bool is_piece = (at > pattern && strchr("]*+", at[-1])) || at[length] == '[';
            if (!is_known(word, is_piece, text))
                return word;
        }
        at += length ? length : 1;
    }
    return NULL;
}

void assert_spelt(const char *pattern, const char *text)
{
    const char *word = misspelt_word(pattern, text);
    ck_assert_msg(!word, "\"%s\" can never match: nothing is called %s", pattern, word);
}
