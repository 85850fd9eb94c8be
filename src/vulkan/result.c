#include "result.h"

#include "chain.h"

#include <spirv/unified1/spirv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The flags that do not describe the pipeline's state. */
#define CALLER_FLAGS                                                                               \
    (SPVLINK_OPTIMIZE | SPVLINK_OPTIMIZE_SIZE | SPVLINK_NO_PACK | SPVLINK_PRUNE_ATTRIBUTES |       \
     SPVLINK_PRUNE_BINDINGS | SPVLINK_STRIP_DEBUG | SPVLINK_DESCRIBE | SPVLINK_CHECK_PASSES |      \
     SPVLINK_SHARED_BINDINGS | SPVLINK_FAST_MATH | SPVLINK_EXACT_POSITION | SPVLINK_PORTABLE |     \
     SPVLINK_STRIP_NONSEMANTIC | SPVLINK_STRIP_REFLECT | SPVLINK_LEGALIZE_HLSL |                   \
     SPVLINK_CANONICAL_IDS)

enum { HEADER_WORDS = 5 };

union slvk_block {
    union slvk_block *next;
    char alignment[SLVK_ALIGNMENT];
};

/* `user` is the caller's VkAllocationCallbacks, or NULL. */
static void *allocate(void *user, size_t size)
{
    const VkAllocationCallbacks *callbacks = user;

    if (!callbacks)
        return malloc(size);
    return callbacks->pfnAllocation(callbacks->pUserData, size, SLVK_ALIGNMENT,
                                    VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
}

static void release(void *user, void *memory)
{
    const VkAllocationCallbacks *callbacks = user;

    if (callbacks)
        callbacks->pfnFree(callbacks->pUserData, memory);
    else
        free(memory);
}

spvlink_status slvk_begin(const spvlink_vk_options *options, spvlink_vk_result **result)
{
    spvlink_vk_options given = {0};

    if (!result)
        return SPVLINK_ERROR_ARGUMENT;
    if (options) {
        size_t size =
            options->struct_size ? options->struct_size : offsetof(spvlink_vk_options, set_layouts);
        memcpy(&given, options, size < sizeof given ? size : sizeof given);
    }

    spvlink_vk_result *made = *result = allocate((void *)given.allocator, sizeof *made);
    if (!made)
        return SPVLINK_ERROR_MEMORY;
    *made = (spvlink_vk_result){.given = given, .allocator = {allocate, release, NULL}};
    if (given.allocator) {
        made->callbacks = *given.allocator;
        made->given.allocator = made->allocator.user = &made->callbacks;
    }
    /* Vulkan gives each constant without a map entry its default. */
    made->options = (spvlink_options){.struct_size = sizeof made->options,
                                      .flags = given.flags | SPVLINK_FIX_SPEC_DEFAULTS,
                                      .allocator = &made->allocator};

    if (given.flags & ~(uint32_t)CALLER_FLAGS)
        return slvk_fail(made, SPVLINK_ERROR_ARGUMENT,
                         "flags 0x%x are unknown, or are derived from the pipeline's state",
                         given.flags & ~(uint32_t)CALLER_FLAGS);
    if (given.device && !(given.create_module && given.destroy_module))
        return slvk_fail(made, SPVLINK_ERROR_ARGUMENT,
                         "a device needs create_module and destroy_module");
    return SPVLINK_OK;
}

spvlink_status slvk_fail(spvlink_vk_result *result, spvlink_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(result->message, sizeof result->message, format, arguments);
    va_end(arguments);
    return result->status = status;
}

spvlink_status slvk_refuse_indirect(spvlink_vk_result *result)
{
    return slvk_fail(result, SPVLINK_ERROR_PIPELINE,
                     "it is indirectly bindable, so its interface has to agree with others'");
}

void *slvk_allocate(spvlink_vk_result *result, const void *source, size_t size)
{
    union slvk_block *block = allocate(result->allocator.user, sizeof *block + size);

    if (!block) {
        slvk_fail(result, SPVLINK_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    block->next = result->blocks;
    result->blocks = block;
    return source ? memcpy(block + 1, source, size) : block + 1;
}

static spvlink_stage_kind stage_kind(VkShaderStageFlagBits stage)
{
    switch (stage) {
    case VK_SHADER_STAGE_VERTEX_BIT:
        return SPVLINK_STAGE_VERTEX;
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT:
        return SPVLINK_STAGE_TESS_CONTROL;
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT:
        return SPVLINK_STAGE_TESS_EVALUATION;
    case VK_SHADER_STAGE_GEOMETRY_BIT:
        return SPVLINK_STAGE_GEOMETRY;
    case VK_SHADER_STAGE_TASK_BIT_EXT:
        return SPVLINK_STAGE_TASK;
    case VK_SHADER_STAGE_MESH_BIT_EXT:
        return SPVLINK_STAGE_MESH;
    case VK_SHADER_STAGE_FRAGMENT_BIT:
        return SPVLINK_STAGE_FRAGMENT;
    case VK_SHADER_STAGE_COMPUTE_BIT:
        return SPVLINK_STAGE_COMPUTE;
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR:
        return SPVLINK_STAGE_RAY_GENERATION;
    case VK_SHADER_STAGE_INTERSECTION_BIT_KHR:
        return SPVLINK_STAGE_INTERSECTION;
    case VK_SHADER_STAGE_ANY_HIT_BIT_KHR:
        return SPVLINK_STAGE_ANY_HIT;
    case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR:
        return SPVLINK_STAGE_CLOSEST_HIT;
    case VK_SHADER_STAGE_MISS_BIT_KHR:
        return SPVLINK_STAGE_MISS;
    case VK_SHADER_STAGE_CALLABLE_BIT_KHR:
        return SPVLINK_STAGE_CALLABLE;
    default:
        return SPVLINK_STAGE_ANY;
    }
}

static bool read_scalar(const void *data, size_t size, uint64_t *bits)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value = {.u64 = 0};

    if (size != 1 && size != 2 && size != 4 && size != 8)
        return false;
    memcpy(&value, data, size);
    *bits = size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
    return true;
}

static bool declares_constant(const spvlink_stage *stage, uint32_t id)
{
    const uint32_t *words = stage->words;

    for (size_t at = HEADER_WORDS; at + 3 < stage->word_count && words[at] >> SpvWordCountShift;
         at += words[at] >> SpvWordCountShift)
        if ((words[at] & SpvOpCodeMask) == SpvOpDecorate && words[at + 2] == SpvDecorationSpecId &&
            words[at + 3] == id)
            return true;
    return false;
}

/* An entry for a constant that the module lacks has no effect, and may have any size. */
static spvlink_status read_specialization(spvlink_vk_result *result,
                                          const VkSpecializationInfo *info,
                                          const spvlink_stage *stage,
                                          spvlink_stage_options *options)
{
    if (!info || !info->mapEntryCount)
        return SPVLINK_OK;

    spvlink_spec *specs = slvk_allocate(result, NULL, info->mapEntryCount * sizeof *specs);
    if (!specs)
        return result->status;
    options->specs = specs;
    for (uint32_t i = 0; i < info->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        spvlink_spec spec = {.id = entry->constantID};
        bool is_inside = info->pData && entry->offset <= info->dataSize &&
                         entry->size <= info->dataSize - entry->offset;

        if (is_inside &&
            read_scalar((const char *)info->pData + entry->offset, entry->size, &spec.as.bits))
            specs[options->spec_count++] = spec;
        else if ((entry->size && !is_inside) || declares_constant(stage, spec.id))
            return slvk_fail(result, SPVLINK_ERROR_PIPELINE,
                             "%s: specialization constant %u has a bad size or offset",
                             options->name, spec.id);
    }
    return SPVLINK_OK;
}

spvlink_status slvk_add_stage(spvlink_vk_result *result, uint32_t origin,
                              VkShaderStageFlagBits stage, spvlink_vk_code code, const char *entry,
                              const VkSpecializationInfo *specialization)
{
    spvlink_stage_kind kind = stage_kind(stage);
    size_t index = result->details.stage_count;

    if (kind == SPVLINK_STAGE_ANY)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "stage 0x%x is not understood",
                         (unsigned)stage);
    if (index == SLVK_MAX_STAGES)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "more stages than a pipeline can have");
    if (!code.words)
        return slvk_fail(result, SPVLINK_ERROR_PIPELINE, "%s: the code is not at hand",
                         spvlink_stage_name(kind));

    spvlink_stage_options *options = &result->stage_options[index];
    *options =
        (spvlink_stage_options){.struct_size = sizeof *options, .name = spvlink_stage_name(kind)};
    result->stages[index] = (spvlink_stage){code.words, code.word_count, entry, kind, options};
    result->origins[index] = origin;
    result->details.stage_count++;
    return result->prepares
               ? SPVLINK_OK
               : read_specialization(result, specialization, &result->stages[index], options);
}

spvlink_vk_code slvk_linked_code(const spvlink_vk_result *result, size_t stage)
{
    spvlink_vk_code code;

    code.words = spvlink_result_words(result->linked, stage, &code.word_count);
    return code;
}

bool slvk_stage_changed(const spvlink_vk_result *result, size_t stage)
{
    spvlink_vk_code code = slvk_linked_code(result, stage);

    return code.word_count != result->stages[stage].word_count ||
           memcmp(code.words, result->stages[stage].words, code.word_count * sizeof(uint32_t)) != 0;
}

const spvlink_vk_link *spvlink_vk_details(const spvlink_vk_result *result)
{
    return result && result->status == SPVLINK_OK ? &result->details : NULL;
}

const char *spvlink_vk_message(const spvlink_vk_result *result)
{
    if (result && result->message[0])
        return result->message;
    return spvlink_result_message(result ? result->linked : NULL);
}

void spvlink_vk_destroy(spvlink_vk_result *result)
{
    if (!result)
        return;
    for (size_t i = 0; i < result->module_count; i++)
        result->given.destroy_module(result->given.device, result->modules[i],
                                     result->given.allocator);
    spvlink_result_destroy(result->linked);
    while (result->blocks) {
        union slvk_block *block = result->blocks;
        result->blocks = block->next;
        release(result->allocator.user, block);
    }
    release(result->allocator.user, result);
}
