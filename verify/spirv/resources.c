#include "resources.h"

enum { MAX_DESCRIPTORS = 1 << 16 };

/* Words of an OpTypeImage. */
enum { DIMENSION = 3, ARRAYED = 5, MULTISAMPLED, SAMPLED, FORMAT };

static uint32_t descriptor_count(const struct vf_module *m, uint32_t type)
{
    uint64_t count = 1;

    for (; vf_is_array(m, type); type = vf_part_type(m, type, 0)) {
        count *=
            vf_op(m, type) == SpvOpTypeArray ? vf_part_count(m, type) : VF_DISTINCT_DESCRIPTORS;
        if (!count || count > MAX_DESCRIPTORS)
            vf_fail("has an array of descriptors that is too long, or of a length that cannot be "
                    "worked out");
    }
    return (uint32_t)count;
}

static void describe_image(struct vf_resource_key *key, const struct vf_module *m, uint32_t type)
{
    bool is_combined = vf_op(m, type) == SpvOpTypeSampledImage;
    const uint32_t *image = vf_definition(m, is_combined ? vf_operand(m, type, 2) : type);
    bool is_storage = vf_word(image, SAMPLED) == 2;

    key->base = vf_scalar_of(m, type).base;
    key->dimension = vf_word(image, DIMENSION);
    key->arrayed = vf_word(image, ARRAYED);
    key->multisampled = vf_word(image, MULTISAMPLED);
    key->format = is_storage ? vf_word(image, FORMAT) : SpvImageFormatUnknown;
    if (key->dimension == SpvDimSubpassData)
        key->type = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    else if (key->dimension == SpvDimBuffer)
        key->type = is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                               : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    else if (is_combined)
        key->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    else
        key->type =
            is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static struct vf_resource_key key_of(const struct vf_module *m, uint32_t variable)
{
    uint32_t type = vf_without_arrays(m, vf_pointee(m, variable));
    struct vf_resource_key key = {
        .set = vf_or(vf_decoration(m, variable, SpvDecorationDescriptorSet), 0),
        .binding = vf_decoration(m, variable, SpvDecorationBinding),
        .type = VK_DESCRIPTOR_TYPE_SAMPLER};

    if (vf_op(m, type) == SpvOpTypeStruct) {
        bool is_storage = vf_storage(m, variable) == SpvStorageClassStorageBuffer ||
                          vf_is_decorated(m, type, SpvDecorationBufferBlock);

        key.type =
            is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
        if (vf_op(m, vf_pointee(m, variable)) == SpvOpTypeRuntimeArray)
            key.bindless_stride =
                vf_decoration(m, vf_part_type(m, type, 0), SpvDecorationArrayStride);
    } else if (vf_op(m, type) == SpvOpTypeImage || vf_op(m, type) == SpvOpTypeSampledImage) {
        describe_image(&key, m, type);
    } else if (vf_op(m, type) == SpvOpTypeAccelerationStructureKHR) {
        key.type = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    } else if (vf_op(m, type) != SpvOpTypeSampler) {
        vf_fail("uses a kind of descriptor that verify cannot fill, at set %u binding %u", key.set,
                key.binding);
    }
    return key;
}

static uint32_t find(const struct vf_resources *resources, const struct vf_resource_key *key)
{
    uint32_t i = 0;

    while (i < resources->count && memcmp(&resources->items[i].key, key, sizeof *key) != 0)
        i++;
    return i;
}

static void add_block(struct vf_blocks *blocks, const struct vf_module *m, uint32_t type)
{
    blocks->items = vf_grow(blocks->items, blocks->count, sizeof *blocks->items);
    blocks->items[blocks->count++] = (struct vf_block){m, type};
}

static void add_variable(struct vf_resources *resources, const struct vf_module *m,
                         uint32_t variable)
{
    struct vf_resource_key key = key_of(m, variable);
    uint32_t index = find(resources, &key);
    uint32_t type = vf_without_arrays(m, vf_pointee(m, variable));

    if (index == resources->count) {
        resources->items = vf_grow(resources->items, index, sizeof *resources->items);
        resources->items[resources->count++] = (struct vf_resource){.key = key};
    }

    struct vf_resource *resource = &resources->items[index];

    resource->count = vf_max(resource->count, descriptor_count(m, vf_pointee(m, variable)));
    resource->attachment = vf_decoration(m, variable, SpvDecorationInputAttachmentIndex);
    resource->compared |= vf_is_marked(m, variable, VF_COMPARED);
    resource->sampled |= vf_is_marked(m, variable, VF_SAMPLED);
    resources->is_bindless |= vf_op(m, vf_pointee(m, variable)) == SpvOpTypeRuntimeArray;
    resources->has_scene |= key.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    if (vf_op(m, type) == SpvOpTypeStruct)
        add_block(&resource->blocks, m, type);
}

/* The last stage comes first, so that where views of a buffer clash, positions win. */
void vf_find_resources(struct vf_resources *resources, const struct vf_stages *original)
{
    for (uint32_t stage = original->count; stage > 0; stage--) {
        const struct vf_module *m = &original->modules[stage - 1];

        for (uint32_t i = 0; i < m->variable_count; i++) {
            uint32_t variable = m->variables[i];

            if (!vf_is_marked(m, variable, VF_USED))
                continue;
            if (vf_storage(m, variable) == SpvStorageClassPushConstant)
                add_block(&resources->push_constants, m, vf_pointee(m, variable));
            else if (vf_storage(m, variable) == SpvStorageClassShaderRecordBufferKHR)
                add_block(&resources->shader_record, m, vf_pointee(m, variable));
            else if (vf_is_decorated(m, variable, SpvDecorationBinding))
                add_variable(resources, m, variable);
        }
    }
}

uint32_t vf_binding_of(const struct vf_resources *resources, const struct vf_module *m,
                       uint32_t variable)
{
    struct vf_resource_key key = key_of(m, variable);
    uint32_t index = find(resources, &key);

    if (index == resources->count ||
        descriptor_count(m, vf_pointee(m, variable)) > resources->items[index].count)
        vf_fail("uses set %u binding %u as the original does not", key.set, key.binding);
    return index;
}
