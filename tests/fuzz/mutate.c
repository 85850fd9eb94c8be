/* Mutates whole instructions and operands. Changing bytes alone nearly always
 * breaks a length or an id's range, and so rarely gets past the reader. */
#include <spirv/unified1/spirv.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

enum { HEADER_WORDS = 5, MAX_WORDS = 1 << 16, NEARBY = 24 };

struct program {
    uint32_t words[MAX_WORDS];
    size_t starts[MAX_WORDS];
    size_t word_count, instruction_count;
    uint64_t random;
};

static uint32_t below(struct program *program, size_t limit)
{
    program->random = program->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((program->random >> 33) % limit);
}

static size_t length_at(const struct program *program, size_t at)
{
    return program->words[at] >> SpvWordCountShift;
}

static void find_instructions(struct program *program)
{
    program->instruction_count = 0;
    for (size_t at = 0; at < program->word_count;) {
        if (program->words[at] == SpvMagicNumber) {
            at += HEADER_WORDS;
            continue;
        }
        size_t length = length_at(program, at);
        if (length == 0 || length > program->word_count - at)
            return;
        program->starts[program->instruction_count++] = at;
        at += length;
    }
}

/* Replaces `removed` words at `at` by `added` words from elsewhere in the program. */
static void splice(struct program *program, size_t at, size_t removed, size_t from, size_t added)
{
    static uint32_t copy[MAX_WORDS];
    uint32_t *words = program->words;
    if (program->word_count + added > MAX_WORDS)
        return;
    memcpy(copy, &words[from], added * sizeof *words);
    memmove(&words[at + added], &words[at + removed],
            (program->word_count - at - removed) * sizeof *words);
    memcpy(&words[at], copy, added * sizeof *words);
    program->word_count += added - removed;
}

/* The id of any type, or `otherwise` if there is none. */
static uint32_t any_type(struct program *program, uint32_t otherwise)
{
    size_t seen = 0;
    for (size_t i = 0; i < program->instruction_count; i++) {
        size_t at = program->starts[i];
        uint32_t op = program->words[at] & SpvOpCodeMask;
        if (op >= SpvOpTypeVoid && op <= SpvOpTypeFunction && length_at(program, at) > 1 &&
            below(program, ++seen) == 0)
            otherwise = program->words[at + 1];
    }
    return otherwise;
}

static void mutate_instruction(struct program *program)
{
    static const uint32_t edges[] = {0,  1,  2,  3,    4,     5,         31,
                                     32, 64, 65, 1023, 65536, INT32_MAX, UINT32_MAX};
    uint32_t *words = program->words;
    size_t index = below(program, program->instruction_count);
    size_t reach = below(program, 4) ? NEARBY : program->instruction_count;
    size_t other_index = index + program->instruction_count * NEARBY - below(program, reach);
    size_t at = program->starts[index];
    size_t other = program->starts[other_index % program->instruction_count];
    size_t length = length_at(program, at);
    size_t other_length = length_at(program, other);
    size_t operand = at + (length > 1 ? 1 + below(program, length - 1) : 0);
    size_t other_operand = other + below(program, other_length);

    switch (below(program, 14)) {
    case 0:
        words[operand] = edges[below(program, sizeof edges / sizeof *edges)];
        break;
    case 1:
        words[operand] += below(program, 7) - 3;
        break;
    case 2:
        words[at] = (words[at] & ~SpvOpCodeMask) | (words[other] & SpvOpCodeMask);
        break;
    case 3:
        words[at] = (words[at] & ~SpvOpCodeMask) | below(program, SpvOpPtrDiff + 1);
        break;
    case 4:
        splice(program, at, length, 0, 0);
        break;
    case 5: /* a copy of the other instruction, or a move if that one comes earlier */
        splice(program, at, 0, other, other_length);
        if (other < at && below(program, 4))
            splice(program, other, other_length, 0, 0);
        break;
    case 6:
        words[at] += 1 << SpvWordCountShift;
        splice(program, at + length, 0, other_operand, 1);
        break;
    case 7:
        words[at] -= 1 << SpvWordCountShift;
        splice(program, at + length - 1, 1, 0, 0);
        break;
    case 8:
        words[operand] = words[other + (other_length > 2 ? 2 : other_length - 1)];
        break;
    case 9: /* the reader lets any result type pass */
    case 10:
        if (length > 1)
            words[at + 1] = any_type(program, words[at + 1]);
        break;
    default:
        words[operand] = words[operand - at < other_length ? other + operand - at : other_operand];
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static struct program program;
    program.random = seed;
    program.word_count = size / 4;
    if (program.word_count > MAX_WORDS || below(&program, 10) == 0)
        return LLVMFuzzerMutate(data, size, capacity);

    uint32_t settings = 0;
    size_t settings_size = size % 4;
    memcpy(program.words, data, size - settings_size);
    memcpy(&settings, data + size - settings_size, settings_size);
    find_instructions(&program);
    if (program.instruction_count == 0 || below(&program, 16) == 0) {
        settings ^= 1U << below(&program, 24);
        settings_size = 3;
    } else {
        mutate_instruction(&program);
    }

    size_t code_size = program.word_count * 4;
    if (code_size + settings_size > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memcpy(data, program.words, code_size);
    memcpy(data + code_size, &settings, settings_size);
    return code_size + settings_size;
}
