#include "spirv_tools.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>

static spv_context context(void)
{
    static spv_context only;
    if (!only)
        only = spvContextCreate(SPV_ENV_VULKAN_1_3);
    return only;
}

static spv_result_t add_instruction(void *user, const spv_parsed_instruction_t *parsed)
{
    struct program *p = user;
    const struct instruction *last = &p->code[p->length - 1];
    const size_t start = (size_t)(last->args + last->count - p->module.words);
    const uint32_t skipped = 1U + (parsed->type_id != 0) + (parsed->result_id != 0);
    for (const spv_parsed_operand_t *operand = parsed->operands;
         operand < parsed->operands + parsed->num_operands; operand++) {
        const size_t at = start + operand->offset;
        p->is_id[at] = operand->type == SPV_OPERAND_TYPE_ID ||
                       operand->type == SPV_OPERAND_TYPE_SCOPE_ID ||
                       operand->type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
        if (p->is_id[at] && p->module.words[at] >= p->module.words[BOUND_WORD])
            return SPV_ERROR_INVALID_ID;
    }
    if (parsed->result_id >= p->module.words[BOUND_WORD])
        return SPV_ERROR_INVALID_ID;
    if (parsed->result_id)
        p->index_of[parsed->result_id] = p->length;
    p->code[p->length++] = (struct instruction){.op = parsed->opcode,
                                                .type = parsed->type_id,
                                                .id = parsed->result_id,
                                                .count = parsed->num_words - skipped,
                                                .args = p->module.words + start + skipped,
                                                .is_id = p->is_id + start + skipped};
    return SPV_SUCCESS;
}

bool parse_program(struct program *p)
{
    if (p->module.count < HEADER_WORDS || p->module.words[0] != SpvMagicNumber)
        return false;
    p->is_id = allocate(p->module.count, sizeof *p->is_id);
    p->index_of = allocate(p->module.words[BOUND_WORD], sizeof *p->index_of);
    size_t length = 1;
    for (size_t at = HEADER_WORDS; at < p->module.count && p->module.words[at] >> 16; length++)
        at += p->module.words[at] >> 16;
    p->code = allocate(length, sizeof *p->code);
    p->code[p->length++].args = p->module.words + HEADER_WORDS;
    return spvBinaryParse(context(), p, p->module.words, p->module.count, NULL, add_instruction,
                          NULL) == SPV_SUCCESS;
}

bool is_valid_module(struct module module, char *why, size_t size)
{
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {module.words, module.count};
    const bool is_valid =
        spvValidateWithOptions(context(), options, &binary, &diagnostic) == SPV_SUCCESS;
    if (!is_valid)
        snprintf(why, size, "%s", diagnostic ? diagnostic->error : "invalid");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    return is_valid;
}
