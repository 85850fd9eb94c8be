/* What the core's tests share. A helper that cannot do its job fails the test,
 * and whatever one returns is freed when the test ends. */
#ifndef SPVLINK_TESTS_SUPPORT_H
#define SPVLINK_TESTS_SUPPORT_H

#include "../glsl/glsl.h"

#include <check.h>
#include <spvlink/describe.h>
#include <spvlink/spvlink.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { MAX_STAGES = 5, HEADER_WORDS = 5 };

TCase *add_case(Suite *suite, const char *name);
int run_suite(Suite *suite);
int run_tests(const char *name, const TTest *const *tests, size_t count);

uint32_t next_random(uint32_t *state); /* the same sequence everywhere */

void *test_allocate(size_t size); /* zero-filled */
void destroy_with_test(spvlink_result *result);
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
char *read_file(const char *path, size_t *size); /* with a terminator after `size` bytes */

/* Patterns are extended regular expressions within one line. One that ends in
 * a letter or digit ends a word, so "Sin" does not match "Sinh". */
int count_matches(const char *text, const char *pattern);
/* Replaces the first match; \1 to \9 in `replacement` stand for groups. */
char *replace_match(const char *text, const char *pattern, const char *replacement);

/* A pattern that must match nothing would pass with a typo in it. So each of its words has to be
 * a name from SPIR-V's grammar, a constant's, or in `text`; if that is NULL, each capitalized one.
 * Returns the first that is not, or NULL. */
const char *misspelt_word(const char *pattern, const char *text);
void assert_spelt(const char *pattern, const char *text);

/* Builds the compiler's tables, so that each forked test need not. */
void prepare_compiler(void);

/* `source` follows "#version 460", and may write L(n) for layout(location=n).
 * Its first line is line 1 of "shader.<stage>". */
spvlink_stage compile_with(spvlink_stage_kind kind, const char *source, unsigned flags);
spvlink_stage vertex_stage(const char *source);
spvlink_stage fragment_stage(const char *source);
spvlink_stage assemble(const char *text, unsigned flags);
bool assembler_knows(const char *op);
const char *disassemble(spvlink_stage module);
const char *validation_error(spvlink_stage module); /* NULL if it is valid */
/* Bits 0 to 2: whether SPIRV-Cross translates it to HLSL, MSL and ESSL. */
unsigned translations(spvlink_stage module);
bool same_words(spvlink_stage a, spvlink_stage b);
uint32_t *copy_words(spvlink_stage module);

struct pipeline {
    const char *name;
    spvlink_stage stages[MAX_STAGES];
    size_t count;
};

/* The corpus's pipelines that link without options. */
const struct pipeline *corpus_pipelines(size_t *count);

spvlink_options options_with(uint32_t flags);
spvlink_stage result_module(const spvlink_result *result, size_t stage);
/* Fails the test unless `status` is success and the first `count` modules are valid. */
void assert_linked(spvlink_status status, const spvlink_result *result, size_t count);
const spvlink_result *link_stages(const spvlink_stage *stages, size_t count,
                                  spvlink_options options);
/* The message of a link that must fail with `expected`. */
const char *link_refusal(const spvlink_stage *stages, size_t count, spvlink_options options,
                         spvlink_status expected);

/* A described stage's input components, as "0:xy 2:w"; "none" if there are none. */
const char *input_components(const spvlink_result *result, size_t stage, bool live_only);

#define assert_matches(text, pattern)                                                              \
    ck_assert_msg(count_matches(text, pattern) > 0, "no \"%s\" in:\n%.3000s", pattern, text)
#define assert_holds(module, pattern) assert_matches(disassemble(module), pattern)
#define assert_lacks(module, pattern)                                                              \
    do {                                                                                           \
        assert_spelt(pattern, NULL);                                                               \
        ck_assert_msg(count_matches(disassemble(module), pattern) == 0, "\"%s\" in:\n%.3000s",     \
                      pattern, disassemble(module));                                               \
    } while (0)

#endif
