/* The one descriptor set, with the probe's buffer after the resources, and the pipeline layout. */
#include "inputs.h"

enum { DESCRIPTOR_TYPES = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1 };

static void check_limits(const struct vf_inputs *inputs, const uint32_t *totals)
{
    const VkPhysicalDeviceLimits *limits = &vf_gpu.properties.limits;
    uint32_t combined = totals[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];

    if (combined + totals[VK_DESCRIPTOR_TYPE_SAMPLER] > limits->maxPerStageDescriptorSamplers ||
        combined + totals[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] +
                totals[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] >
            limits->maxPerStageDescriptorSampledImages ||
        totals[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + totals[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER] >
            limits->maxPerStageDescriptorStorageImages ||
        totals[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] > limits->maxPerStageDescriptorUniformBuffers ||
        totals[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] > limits->maxPerStageDescriptorStorageBuffers)
        vf_fail("uses more descriptors than the device takes");
    if (inputs->push_layout.size > limits->maxPushConstantsSize)
        vf_fail("uses more push constants than the device takes");
}

static void allocate_set(struct vf_inputs *inputs)
{
    const struct vf_resources *resources = inputs->resources;
    uint32_t count = resources->count + 1;
    VkDescriptorSetLayoutBinding *bindings = vf_allocate(count, sizeof *bindings);
    VkDescriptorPoolSize *sizes = vf_allocate(count, sizeof *sizes);
    uint32_t totals[DESCRIPTOR_TYPES] = {0};
    VkDescriptorSetLayout layout = VK_NULL_HANDLE;

    for (uint32_t i = 0; i < count; i++) {
        sizes[i] = (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1};
        if (i < resources->count)
            sizes[i] =
                (VkDescriptorPoolSize){resources->items[i].key.type, resources->items[i].count};
        bindings[i] = (VkDescriptorSetLayoutBinding){
            i, sizes[i].type, sizes[i].descriptorCount,
            sizes[i].type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                                 : VK_SHADER_STAGE_ALL,
            NULL};
        if (sizes[i].type != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
            totals[sizes[i].type] += sizes[i].descriptorCount;
    }
    check_limits(inputs, totals);

    const VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings};
    const VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0,
                                       vf_gpu.properties.limits.maxPushConstantsSize};
    const VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &range};
    const VkDescriptorPoolCreateInfo pool_info = {.sType =
                                                      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                  .maxSets = 1,
                                                  .poolSizeCount = count,
                                                  .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo request = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};

    VF_CALL(vkCreateDescriptorSetLayout, vf_gpu.device, &set_info, NULL, &layout);
    VF_CALL(vkCreatePipelineLayout, vf_gpu.device, &layout_info, NULL, &inputs->pipeline_layout);
    VF_CALL(vkCreateDescriptorPool, vf_gpu.device, &pool_info, NULL, &request.descriptorPool);
    VF_CALL(vkAllocateDescriptorSets, vf_gpu.device, &request, &inputs->set);
}

/* Integer texels cannot be filtered, and a sampler on its own may meet any image. */
static bool may_filter(const struct vf_resources *resources, const struct vf_resource *sampler)
{
    if (sampler->key.type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        return sampler->key.base == VF_FLOAT;
    for (uint32_t i = 0; i < resources->count; i++)
        if (resources->items[i].sampled && resources->items[i].key.base != VF_FLOAT)
            return false;
    return true;
}

static VkSampler create_sampler(const struct vf_resources *resources,
                                const struct vf_resource *resource)
{
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .compareEnable = resource->compared,
                                .compareOp = VK_COMPARE_OP_LESS,
                                .maxLod = VK_LOD_CLAMP_NONE};
    VkSampler sampler = VK_NULL_HANDLE;

    if (resource->key.type > VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        return VK_NULL_HANDLE;
    if (may_filter(resources, resource)) {
        info.magFilter = info.minFilter = VK_FILTER_LINEAR;
        info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    }
    VF_CALL(vkCreateSampler, vf_gpu.device, &info, NULL, &sampler);
    return sampler;
}

static void write_descriptor(VkWriteDescriptorSet write, const struct vf_image *item,
                             VkSampler sampler)
{
    const VkDescriptorImageInfo image = {sampler, item->view, VK_IMAGE_LAYOUT_GENERAL};
    const VkDescriptorBufferInfo buffer = {item->texels.handle, 0, VK_WHOLE_SIZE};
    const VkBufferViewCreateInfo view_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                              .buffer = buffer.buffer,
                                              .format = item->info.format.vk,
                                              .range = VK_WHOLE_SIZE};
    VkBufferView view = VK_NULL_HANDLE;

    if (write.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
        write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
        VF_CALL(vkCreateBufferView, vf_gpu.device, &view_info, NULL, &view);
    write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    write.descriptorCount = 1;
    write.pImageInfo = &image;
    write.pBufferInfo = &buffer;
    write.pTexelBufferView = &view;
    vkUpdateDescriptorSets(vf_gpu.device, 1, &write, 0, NULL);
}

void vf_create_descriptors(struct vf_inputs *inputs)
{
    const struct vf_resources *resources = inputs->resources;

    allocate_set(inputs);

    const VkWriteDescriptorSetAccelerationStructureKHR scene = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &inputs->scene.handle};
    VkWriteDescriptorSet write = {.dstSet = inputs->set,
                                  .dstBinding = resources->count,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

    write_descriptor(write, &(struct vf_image){.texels = inputs->probe}, VK_NULL_HANDLE);
    for (uint32_t i = 0; i < resources->count; i++) {
        const struct vf_resource *resource = &resources->items[i];
        VkSampler sampler = create_sampler(resources, resource);

        write.pNext =
            resource->key.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR ? &scene : NULL;
        write.dstBinding = i;
        write.descriptorType = resource->key.type;
        for (uint32_t element = 0; element < resource->count; element++) {
            write.dstArrayElement = element;
            write_descriptor(write, &inputs->contents[i].items[element % VF_DISTINCT_DESCRIPTORS],
                             sampler);
        }
    }
}

void vf_bind(const struct vf_inputs *inputs, VkPipeline pipeline)
{
    VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS;

    if (inputs->shape->lone_kind)
        point = vf_traces_rays(inputs->shape) ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                              : VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(vf_gpu.commands, point, pipeline);
    vkCmdBindDescriptorSets(vf_gpu.commands, point, inputs->pipeline_layout, 0, 1, &inputs->set, 0,
                            NULL);
    if (inputs->push_layout.size)
        vkCmdPushConstants(vf_gpu.commands, inputs->pipeline_layout, VK_SHADER_STAGE_ALL, 0,
                           inputs->push_layout.size, inputs->push_constants);
}
