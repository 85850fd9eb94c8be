/* The fast reader against the general one, on the corpus and on random damage to it.
 *
 * The general reader alone reads a module whose ids are sparse, since it renumbers them. So a
 * higher id bound, which means nothing, switches the fast one off.
 */
#include "support/support.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum { BOUND_WORD = 3, SPARSE_BOUND = 1 << 21, CHANGES_PER_MODULE = 60 };

struct reading {
    spvlink_status status;
    const char *message;
    spvlink_stage module;
};

static spvlink_stage sparse(spvlink_stage module)
{
    uint32_t *words = copy_words(module);
    words[BOUND_WORD] = SPARSE_BOUND;
    module.words = words;
    return module;
}

static struct reading link_alone(spvlink_stage module)
{
    spvlink_options options = options_with(SPVLINK_PARTIAL);
    spvlink_result *result = NULL;
    struct reading reading = {spvlink_link(&module, 1, &options, &result), "", {0}};
    destroy_with_test(result);
    reading.message = spvlink_result_message(result);
    if (reading.status == SPVLINK_OK)
        reading.module = result_module(result, 0);
    return reading;
}

/* Whether words differ only as renumbered ids would: always in the same way. */
static bool same_but_for_ids(spvlink_stage a, spvlink_stage b)
{
    uint32_t bound = a.words[BOUND_WORD];
    uint32_t *renamed = test_allocate(bound * sizeof *renamed);
    for (size_t at = HEADER_WORDS; at < a.word_count && at < b.word_count; at++) {
        uint32_t id = a.words[at];
        if (id == b.words[at])
            continue;
        if (id >= bound || (renamed[id] && renamed[id] != b.words[at]))
            return false;
        renamed[id] = b.words[at];
    }
    return a.word_count == b.word_count;
}

/* Returns whether the module was accepted. */
static bool check_alike(spvlink_stage module, const char *what)
{
    struct reading fast = link_alone(module);
    if (strstr(fast.message, "out of range")) /* which the higher bound changes */
        return false;
    struct reading general = link_alone(sparse(module));
    ck_assert_msg(fast.status == general.status, "%s: \"%s\" against \"%s\"", what, fast.message,
                  general.message);
    if (fast.status != SPVLINK_OK)
        return false;
    ck_assert_msg(same_but_for_ids(fast.module, general.module), "%s: the results differ", what);
    return true;
}

/* Another word of the module is mostly an id, or an opcode with a length that suits it. */
static spvlink_stage damaged(spvlink_stage module, uint32_t *state, size_t *at)
{
    uint32_t *words = copy_words(module);
    *at = HEADER_WORDS + next_random(state) % (module.word_count - HEADER_WORDS);
    const uint32_t choices[] = {words[next_random(state) % module.word_count],
                                next_random(state) % words[BOUND_WORD], words[*at] + 1,
                                words[*at] - 1, words[*at] ^ 1U << SpvWordCountShift};
    words[*at] = choices[next_random(state) % COUNT_OF(choices)];
    module.words = words;
    return module;
}

START_TEST(both_readers_give_the_same_result)
{
    size_t count = 0;
    const struct pipeline *pipelines = corpus_pipelines(&count);
    uint32_t state = 0;
    size_t outcomes[2] = {0};
    for (const struct pipeline *pipeline = pipelines; pipeline < pipelines + count; pipeline++) {
        for (size_t stage = 0; stage < pipeline->count; stage++) {
            ck_assert(check_alike(pipeline->stages[stage], pipeline->name));
            for (int i = 0; i < CHANGES_PER_MODULE; i++) {
                size_t at = 0;
                spvlink_stage module = damaged(pipeline->stages[stage], &state, &at);
                outcomes[check_alike(module,
                                     text_format("%s, stage %zu, word %zu = %u", pipeline->name,
                                                 stage, at, module.words[at]))]++;
            }
        }
    }
    ck_assert(outcomes[false] > 500 && outcomes[true] > 500);
}
END_TEST

static void check_out_of_range(spvlink_stage module, size_t at)
{
    const uint32_t bound = module.words[BOUND_WORD];
    const uint32_t ids[] = {0, bound, bound + 1, UINT32_MAX};
    uint32_t *words = copy_words(module);
    module.words = words;
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        words[at] = ids[i];
        const char *message = link_alone(module).message;
        ck_assert_msg(strstr(message, "out of range"), "word %zu = %u: \"%s\"", at, ids[i],
                      message);
    }
}

START_TEST(an_id_out_of_range_is_refused_in_every_position)
{
    enum { LONGEST_CONSTRUCT = 7 };
    size_t count = 0;
    const struct pipeline *pipelines = corpus_pipelines(&count);
    bool has_met[LONGEST_CONSTRUCT + 1] = {false}; /* by length */
    for (const struct pipeline *pipeline = pipelines; pipeline < pipelines + count; pipeline++) {
        const spvlink_stage module = pipeline->stages[0];
        for (size_t at = HEADER_WORDS, length = 0; at < module.word_count; at += length) {
            length = module.words[at] >> SpvWordCountShift;
            if ((module.words[at] & SpvOpCodeMask) != SpvOpCompositeConstruct ||
                length > LONGEST_CONSTRUCT || has_met[length])
                continue;
            has_met[length] = true;
            for (size_t word = 1; word < length; word++)
                check_out_of_range(module, at + word);
        }
    }
    ck_assert(has_met[LONGEST_CONSTRUCT]);
}
END_TEST

int main(void)
{
    const TTest *tests[] = {both_readers_give_the_same_result,
                            an_id_out_of_range_is_refused_in_every_position};
    return run_tests("two readers", tests, COUNT_OF(tests));
}
