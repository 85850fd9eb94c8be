#include "policy.h"

#include "cli/base/text.h"

const struct code_row code_table[CODE_COUNT] = {
    [CODE_REFUSED] = {"refused", LEVEL_ERROR, false, "The pipeline cannot be read or linked.",
                      "The message names the cause."},
    [CODE_MISMATCH] = {"mismatch", LEVEL_ERROR, false, "An input has no matching output.",
                       "Declare the same location and type in both stages."},
    [CODE_INEXACT_MATCH] = {"inexact-match", LEVEL_ERROR, false,
                            "Two stages declare a varying differently.",
                            "Give the input and the output the same declaration."},
    [CODE_BUDGET] = {"budget", LEVEL_ERROR, false, "A linked stage is over its budget.",
                     "\"spvlink why\" shows what keeps a varying alive."},
    [CODE_INVALID] = {"invalid", LEVEL_WARNING, true, "A module fails validation.",
                      "Run spirv-val on it, or name its environment with --target-env."},
    [CODE_UNWRITTEN] = {"unwritten", LEVEL_WARNING, true, "A live input is never written.",
                        "Write the output, or stop reading the input."},
    [CODE_LEFT_ALONE] = {"left-alone", LEVEL_WARNING, false,
                         "A module holds something that spvlink does not understand.",
                         "It is passed on unchanged, and everything that it reads stays."},
    [CODE_WASTE] = {"waste", LEVEL_WARNING, true, "No pipeline needs an output, or a part of it.",
                    "Linking removes it; so could the source."},
    [CODE_SHARED_WASTE] = {"shared-waste", LEVEL_NOTE, true,
                           "Only some of a stage's pipelines need an output.",
                           "With \"sharing\": \"split\", the others lose it."},
    [CODE_SHARING_COST] = {"sharing-cost", LEVEL_NOTE, false,
                           "Sharing a stage cancels an option of a pipeline.",
                           "Give the pipeline \"sharing\": \"split\"."},
    [CODE_EMPTY_FRAGMENT] = {"empty-fragment", LEVEL_NOTE, false,
                             "A linked fragment stage does nothing.",
                             "Create the pipeline without it."},
    [CODE_UNUSED_ATTRIBUTE] =
        {"unused-attribute", LEVEL_OFF, false, "A linked vertex stage does not need an attribute.",
         "The engine need not supply it, once --prune-attributes has removed it."},
    [CODE_UNUSED_BINDING] = {"unused-binding", LEVEL_OFF, false,
                             "A linked stage does not use a resource that it declares.",
                             "--prune-bindings removes it."},
};

const char *const level_names[LEVEL_COUNT] = {"", "off", "note", "warning", "error"};
const char *const cost_names[COST_COUNT] = {"locations", "components", "instructions", "bytes"};

enum code parse_code(const char *text, size_t length)
{
    enum code code = 0;
    while (code < CODE_COUNT && !is_word(text, length, code_table[code].name))
        code++;
    return code;
}
