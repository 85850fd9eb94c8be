/* Remembers what shader modules, render passes and layouts hold, for the pipelines that name them.
 *
 * A record goes before its object does, since the driver may reuse the handle
 * at once. Without memory for a record, the object is merely unknown.
 */
#include "objects.h"

#include <string.h>
#include <xxhash.h>

struct subpass {
    bool known;
    uint32_t color_mask;
};

/* Followed by `count` words of a module, subpasses of a render pass or bindings of a set; or by a
 * struct layout. */
struct object {
    struct record record;
    VkAllocationCallbacks allocator; /* zero-filled for malloc */
    size_t count;
};

static const VkAllocationCallbacks *if_given(const VkAllocationCallbacks *allocator)
{
    return allocator->pfnAllocation ? allocator : NULL;
}

static struct object *allocate_object(const struct device *device,
                                      const VkAllocationCallbacks *given, size_t count,
                                      size_t item_size)
{
    const VkAllocationCallbacks *allocator = choose_allocator(device, given);
    struct object *object = allocate_with(allocator, sizeof *object + count * item_size,
                                          VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);

    if (!object)
        return NULL;
    *object = (struct object){.count = count};
    if (allocator)
        object->allocator = *allocator;
    return object;
}

static void release_object(struct object *object)
{
    if (object)
        release_with(if_given(&object->allocator), object);
}

static void remember(struct table *table, uint64_t handle, struct object *object)
{
    if (object && !table_add(table, handle, &object->record))
        release_object(object);
}

/* The program's allocator may be gone by now, so its memory leaks with the object. */
void abandon_object(struct record *record)
{
    struct object *object = (struct object *)record;

    if (!if_given(&object->allocator))
        release_object(object);
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateShaderModule(handle, info, allocator, module);

    if (result != VK_SUCCESS)
        return result;

    size_t word_count = info->codeSize / sizeof(uint32_t);
    struct object *object = allocate_object(device, allocator, word_count, sizeof(uint32_t));
    if (object)
        memcpy(object + 1, info->pCode, word_count * sizeof(uint32_t));
    remember(device->modules, (uint64_t)*module, object);
    return VK_SUCCESS;
}

/* An array of either version of VkAttachmentReference. */
struct references {
    const uint32_t *first;
    size_t stride;
    uint32_t count;
};

#define REFERENCES(array, count)                                                                   \
    ((struct references){(count) && (array) ? &(array)->attachment : NULL, sizeof *(array), count})

#define DESCRIBE_SUBPASS(subpass)                                                                  \
    describe_subpass((subpass).flags,                                                              \
                     REFERENCES((subpass).pColorAttachments, (subpass).colorAttachmentCount),      \
                     REFERENCES((subpass).pResolveAttachments, (subpass).colorAttachmentCount),    \
                     REFERENCES((subpass).pInputAttachments, (subpass).inputAttachmentCount))

static uint32_t attachment_at(struct references references, uint32_t index)
{
    if (!references.first)
        return VK_ATTACHMENT_UNUSED;
    return references.first[index * (references.stride / sizeof(uint32_t))];
}

/* Unknown where outputs may go elsewhere or be read back: flags such as shader resolve,
 * a resolve attachment in place of a colour one, a feedback loop. */
static struct subpass describe_subpass(VkSubpassDescriptionFlags flags, struct references colors,
                                       struct references resolves, struct references inputs)
{
    struct subpass subpass = {.known = !flags && colors.count <= 32};

    for (uint32_t i = 0; subpass.known && i < colors.count; i++) {
        uint32_t color = attachment_at(colors, i);

        if (color == VK_ATTACHMENT_UNUSED) {
            subpass.known = attachment_at(resolves, i) == VK_ATTACHMENT_UNUSED;
            continue;
        }
        subpass.color_mask |= 1u << i;
        for (uint32_t j = 0; j < inputs.count; j++)
            subpass.known &= attachment_at(inputs, j) != color;
    }
    return subpass;
}

static struct subpass *subpasses_of(struct object *object)
{
    return (struct subpass *)(object + 1);
}

#define DEFINE_PASS_CREATION(name, Info)                                                           \
    static VKAPI_ATTR VkResult VKAPI_CALL layer_##name(VkDevice handle, const Info *info,          \
                                                       const VkAllocationCallbacks *allocator,     \
                                                       VkRenderPass *pass)                         \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        VkResult result = device->next.name(handle, info, allocator, pass);                        \
        if (result != VK_SUCCESS)                                                                  \
            return result;                                                                         \
        struct object *object =                                                                    \
            allocate_object(device, allocator, info->subpassCount, sizeof(struct subpass));        \
        for (uint32_t i = 0; object && i < info->subpassCount; i++)                                \
            subpasses_of(object)[i] = DESCRIBE_SUBPASS(info->pSubpasses[i]);                       \
        remember(device->render_passes, (uint64_t)*pass, object);                                  \
        return VK_SUCCESS;                                                                         \
    }

DEFINE_PASS_CREATION(CreateRenderPass, VkRenderPassCreateInfo)
DEFINE_PASS_CREATION(CreateRenderPass2, VkRenderPassCreateInfo2)
DEFINE_PASS_CREATION(CreateRenderPass2KHR, VkRenderPassCreateInfo2)

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *set)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreateDescriptorSetLayout(handle, info, allocator, set);

    if (result != VK_SUCCESS)
        return result;

    struct object *object =
        allocate_object(device, allocator, info->bindingCount, sizeof *info->pBindings);
    for (uint32_t i = 0; object && i < info->bindingCount; i++) {
        VkDescriptorSetLayoutBinding *binding = (VkDescriptorSetLayoutBinding *)(object + 1) + i;

        *binding = info->pBindings[i];
        binding->pImmutableSamplers = NULL;
    }
    remember(device->set_layouts, (uint64_t)*set, object);
    return VK_SUCCESS;
}

/* The sets may be destroyed first, so their bindings are copied; they follow, and then the ranges.
 */
struct layout {
    uint64_t hash;
    const VkPushConstantRange *ranges;
    uint32_t set_count, range_count;
    VkDescriptorSetLayoutCreateInfo sets[];
};

static void fill_layout(struct layout *layout, struct device *device,
                        const VkPipelineLayoutCreateInfo *info)
{
    VkDescriptorSetLayoutBinding *next = (void *)(layout->sets + info->setLayoutCount);
    size_t ranges_size = info->pushConstantRangeCount * sizeof *layout->ranges;

    layout->set_count = info->setLayoutCount;
    layout->range_count = info->pushConstantRangeCount;
    layout->hash = XXH3_64bits(info->pPushConstantRanges, ranges_size);
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const struct object *set = table_find(device->set_layouts, (uint64_t)info->pSetLayouts[i]);
        size_t count = set ? set->count : 0;

        layout->sets[i] =
            (VkDescriptorSetLayoutCreateInfo){.bindingCount = (uint32_t)count, .pBindings = next};
        if (count)
            memcpy(next, set + 1, count * sizeof *next);
        layout->hash = XXH3_64bits_withSeed(next, count * sizeof *next, layout->hash);
        next += count;
    }
    layout->ranges = ranges_size ? memcpy(next, info->pPushConstantRanges, ranges_size) : NULL;
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkPipelineLayout *layout)
{
    struct device *device = device_of(handle);
    VkResult result = device->next.CreatePipelineLayout(handle, info, allocator, layout);
    size_t size =
        sizeof(struct layout) + info->pushConstantRangeCount * sizeof(VkPushConstantRange);

    if (result != VK_SUCCESS)
        return result;
    for (uint32_t i = 0; i < info->setLayoutCount; i++) {
        const struct object *set = table_find(device->set_layouts, (uint64_t)info->pSetLayouts[i]);

        size += sizeof(VkDescriptorSetLayoutCreateInfo) +
                (set ? set->count : 0) * sizeof(VkDescriptorSetLayoutBinding);
    }

    struct object *object = allocate_object(device, allocator, 1, size);
    if (object)
        fill_layout((struct layout *)(object + 1), device, info);
    remember(device->layouts, (uint64_t)*layout, object);
    return VK_SUCCESS;
}

#define DEFINE_DESTRUCTION(Kind, table)                                                            \
    static VKAPI_ATTR void VKAPI_CALL layer_Destroy##Kind(VkDevice handle, Vk##Kind object,        \
                                                          const VkAllocationCallbacks *allocator)  \
    {                                                                                              \
        struct device *device = device_of(handle);                                                 \
        release_object(table_remove(device->table, (uint64_t)object));                             \
        device->next.Destroy##Kind(handle, object, allocator);                                     \
    }

DEFINE_DESTRUCTION(ShaderModule, modules)
DEFINE_DESTRUCTION(RenderPass, render_passes)
DEFINE_DESTRUCTION(DescriptorSetLayout, set_layouts)
DEFINE_DESTRUCTION(PipelineLayout, layouts)

spvlink_vk_code find_code(void *modules, VkShaderModule module)
{
    const struct object *object = table_find(modules, (uint64_t)module);

    if (!object)
        return (spvlink_vk_code){0};
    return (spvlink_vk_code){(const uint32_t *)(object + 1), object->count};
}

uint64_t describe_objects(struct device *device, const VkGraphicsPipelineCreateInfo *info,
                          spvlink_vk_options *options)
{
    struct object *pass = table_find(device->render_passes, (uint64_t)info->renderPass);
    if (pass && info->subpass < pass->count) {
        options->knows_subpass = subpasses_of(pass)[info->subpass].known;
        options->subpass_color_mask = subpasses_of(pass)[info->subpass].color_mask;
    }

    const struct object *object = table_find(device->layouts, (uint64_t)info->layout);
    if (!object)
        return 0;

    const struct layout *layout = (const struct layout *)(object + 1);
    options->set_layouts = layout->sets;
    options->set_layout_count = layout->set_count;
    options->push_constant_ranges = layout->ranges;
    options->push_constant_range_count = layout->range_count;
    return layout->hash;
}

const struct command layout_commands[] = {
    {COMMAND(CreateDescriptorSetLayout)},
    {COMMAND(DestroyDescriptorSetLayout)},
    {COMMAND(CreatePipelineLayout)},
    {COMMAND(DestroyPipelineLayout)},
    {0},
};

const struct command object_commands[] = {
    {COMMAND(CreateShaderModule)},
    {COMMAND(DestroyShaderModule)},
    {COMMAND(CreateRenderPass)},
    {COMMAND(CreateRenderPass2)},
    {COMMAND(CreateRenderPass2KHR)},
    {COMMAND(DestroyRenderPass)},
    {0},
};
