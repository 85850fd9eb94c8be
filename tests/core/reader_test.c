/* Reading and writing modules: versions, byte order, damage. */
#include "support/support.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { VERSION_WORD = 1, BOUND_WORD = 3 };

static const char source[] = "L(0) in vec4 a; L(0) out float color;"
                             "void main() { float dead = sinh(a.x); color = cosh(a.y); }";

static size_t offset_of(spvlink_stage module, SpvOp op)
{
    size_t at = HEADER_WORDS;
    while ((module.words[at] & SpvOpCodeMask) != op) {
        at += module.words[at] >> SpvWordCountShift;
        ck_assert_uint_lt(at, module.word_count);
    }
    return at;
}

static spvlink_stage with_word(spvlink_stage module, size_t index, uint32_t word)
{
    uint32_t *words = copy_words(module);
    words[index] = word;
    module.words = words;
    return module;
}

static const char *damage_message(spvlink_stage module)
{
    static const spvlink_stage_options named = {.struct_size = sizeof named, .name = "broken.spv"};
    module.options = &named;
    const char *message = link_refusal(&module, 1, options_with(0), SPVLINK_ERROR_MODULE);
    assert_matches(message, "broken.spv");
    return message;
}

START_TEST(every_version_is_read_and_kept)
{
    for (uint32_t minor = 0; minor <= 6; minor++) {
        uint32_t version = 0x10000 | minor << 8;
        spvlink_stage module = with_word(fragment_stage(source), VERSION_WORD, version);
        module = result_module(link_stages(&module, 1, options_with(0)), 0);
        ck_assert_uint_eq(module.words[VERSION_WORD], version);
        assert_lacks(module, "Sinh");
    }
}
END_TEST

START_TEST(either_byte_order_gives_the_same_result)
{
    spvlink_stage native = fragment_stage(source);
    uint32_t *words = copy_words(native);
    for (size_t i = 0; i < native.word_count; i++)
        words[i] = __builtin_bswap32(words[i]);
    spvlink_stage swapped = {.words = words, .word_count = native.word_count, .entry = "main"};
    ck_assert(same_words(result_module(link_stages(&native, 1, options_with(0)), 0),
                         result_module(link_stages(&swapped, 1, options_with(0)), 0)));
}
END_TEST

START_TEST(an_unknown_source_language_is_harmless)
{
    spvlink_stage module = fragment_stage(source);
    module = with_word(module, offset_of(module, SpvOpSource) + 1, 9999);
    spvlink_result *result = NULL;
    spvlink_status status = spvlink_link(&module, 1, NULL, &result);
    destroy_with_test(result);
    assert_linked(status, result, 0);

    module = result_module(result, 0);
    size_t language = offset_of(module, SpvOpSource) + 1;
    ck_assert_uint_eq(module.words[language], 9999);
    assert_lacks(with_word(module, language, SpvSourceLanguageGLSL), "Sinh");
}
END_TEST

/* The reader has to make room for them without having walked the module. */
START_TEST(hundreds_of_long_instructions_are_read)
{
    enum { NAMES = 300, LETTERS = 400 };
    const char *name = memset(test_allocate(LETTERS + 1), 'v', LETTERS);
    const char *body = "";
    for (int i = 0; i < NAMES; i++)
        body = text_format("%s{ float %s = sinh(color); color += %s; }", body, name, name);
    spvlink_stage module = fragment_stage(text_format(
        "L(0) in vec4 a; L(0) out float color; void main() { color = a.x; cosh(a.y); %s }", body));
    module = result_module(link_stages(&module, 1, options_with(0)), 0);
    ck_assert_int_eq(count_matches(disassemble(module), "OpName .*v+"), NAMES);
    assert_lacks(module, "Cosh");
}
END_TEST

START_TEST(text_is_refused_with_advice)
{
    const char *text = "#version 450\nvoid main() { gl_Position = vec4(0); }\n";
    const void *words = text_format("%s", text);
    spvlink_stage module = {.words = words, .word_count = strlen(text) / 4};
    assert_matches(damage_message(module), "text.*compile");
}
END_TEST

START_TEST(every_truncation_is_refused)
{
    spvlink_stage whole = fragment_stage(source);
    for (size_t count = 1; count < whole.word_count; count++) {
        spvlink_stage cut = {.words = whole.words, .word_count = count};
        cut.words = copy_words(cut);
        spvlink_result *result = NULL;
        spvlink_status status = spvlink_link(&cut, 1, NULL, &result);
        destroy_with_test(result);
        ck_assert_msg(status == SPVLINK_ERROR_MODULE || status == SPVLINK_ERROR_PIPELINE,
                      "%zu words give status %d", count, status);
    }
}
END_TEST

START_TEST(damage_is_refused)
{
    spvlink_stage module = fragment_stage(source);
    size_t load = offset_of(module, SpvOpLoad);
    size_t store = offset_of(module, SpvOpStore);
    size_t note = offset_of(module, SpvOpDecorate);
    size_t vector = offset_of(module, SpvOpTypeVector);
    uint32_t variable = module.words[offset_of(module, SpvOpVariable) + 2];
    const struct {
        size_t index;
        uint32_t word;
    } faults[] = {{0, 0x12345678},
                  {BOUND_WORD, 2},
                  {note, 0xFFFFU << SpvWordCountShift | SpvOpDecorate},
                  {load, SpvOpLoad},
                  {load, 0xFFFFU << SpvWordCountShift | SpvOpLoad},
                  {load + 2, 0},
                  {load + 2, variable},
                  {load + 3, module.words[BOUND_WORD]},
                  {load + 3, module.words[load + 2]},
                  {load + 1, variable},
                  {store + 2, module.words[BOUND_WORD]},
                  {store, 2 << SpvWordCountShift | SpvOpStore},
                  {store, 3 << SpvWordCountShift | SpvOpLabel},
                  {vector + 2, module.words[vector + 1]},
                  {vector + 3, 5},
                  {offset_of(module, SpvOpReturn), 1 << SpvWordCountShift | SpvOpFunctionEnd},
                  {offset_of(module, SpvOpExtInstImport) + 5, 0x41414141}};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        damage_message(with_word(module, faults[i].index, faults[i].word));
}
END_TEST

/* The passes find a variable by its storage class, in its type or in itself. */
START_TEST(a_variable_of_another_storage_class_than_its_type_is_refused)
{
    enum { STORAGE = 3 };
    static const uint32_t classes[] = {SpvStorageClassInput, SpvStorageClassOutput,
                                       SpvStorageClassPrivate, SpvStorageClassFunction};
    spvlink_stage module = fragment_stage(source);
    size_t variables = 0;
    for (size_t at = HEADER_WORDS; at < module.word_count;
         at += module.words[at] >> SpvWordCountShift) {
        if ((module.words[at] & SpvOpCodeMask) != SpvOpVariable)
            continue;
        variables++;
        for (size_t i = 0; i < COUNT_OF(classes); i++)
            if (classes[i] != module.words[at + STORAGE])
                assert_matches(damage_message(with_word(module, at + STORAGE, classes[i])),
                               "storage class");
    }
    ck_assert_uint_eq(variables, 3);
}
END_TEST

/* The library has no validator in front of it. */
START_TEST(any_changed_word_is_survived)
{
    spvlink_stage module = fragment_stage(source);
    spvlink_options options = options_with(SPVLINK_OPTIMIZE | SPVLINK_DESCRIBE);
    for (size_t index = 0; index < module.word_count; index++) {
        const uint32_t values[] = {0,
                                   1,
                                   module.words[index] + 1,
                                   module.words[index] - 1,
                                   module.words[index] ^ 0x10000,
                                   UINT32_MAX};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            spvlink_stage changed = with_word(module, index, values[i]);
            spvlink_result *result = NULL;
            spvlink_status status = spvlink_link(&changed, 1, &options, &result);
            ck_assert((status == SPVLINK_OK) == (*spvlink_result_message(result) == '\0'));
            spvlink_result_destroy(result);
        }
    }
}
END_TEST

int main(void)
{
    const TTest *tests[] = {every_version_is_read_and_kept,
                            either_byte_order_gives_the_same_result,
                            an_unknown_source_language_is_harmless,
                            hundreds_of_long_instructions_are_read,
                            text_is_refused_with_advice,
                            every_truncation_is_refused,
                            damage_is_refused,
                            a_variable_of_another_storage_class_than_its_type_is_refused,
                            any_changed_word_is_survived};
    return run_tests("reader", tests, COUNT_OF(tests));
}
