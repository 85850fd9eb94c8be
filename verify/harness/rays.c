/* A ray-tracing pipeline has at most two groups: the stage that generates rays, and the others. */
#include "instrument/instrument.h"
#include "target.h"

enum { HANDLE_BYTES = 32 }; /* on every device */

static VkRayTracingShaderGroupCreateInfoKHR group_of(const struct vf_stages *stages, uint32_t first,
                                                     uint32_t end)
{
    VkRayTracingShaderGroupCreateInfoKHR group = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR,
        .generalShader = VK_SHADER_UNUSED_KHR,
        .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR};

    for (uint32_t i = first; i < end; i++) {
        switch (stages->modules[i].kind) {
        case SPVLINK_STAGE_CLOSEST_HIT:
            group.closestHitShader = i;
            break;
        case SPVLINK_STAGE_ANY_HIT:
            group.anyHitShader = i;
            break;
        case SPVLINK_STAGE_INTERSECTION:
            group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
            group.intersectionShader = i;
            break;
        default:
            group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
            group.generalShader = i;
        }
    }
    return group;
}

static uint32_t group_count(const struct vf_shape *shape)
{
    return shape->lone_kind == SPVLINK_STAGE_RAY_GENERATION ? 1 : 2;
}

VkPipeline vf_compile_rays(const struct vf_inputs *inputs, const struct vf_stages *stages,
                           const VkPipelineShaderStageCreateInfo *shaders)
{
    const VkRayTracingShaderGroupCreateInfoKHR groups[] = {group_of(stages, 0, 1),
                                                           group_of(stages, 1, stages->count)};
    const VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = stages->count,
        .pStages = shaders,
        .groupCount = group_count(inputs->shape),
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = inputs->pipeline_layout};
    VkPipeline pipeline = VK_NULL_HANDLE;

    VF_CALL(vkCreateRayTracingPipelinesKHR, vf_gpu.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info,
            NULL, &pipeline);
    return pipeline;
}

void vf_trace_rays(const struct vf_inputs *inputs, VkPipeline pipeline)
{
    spvlink_stage_kind kind = inputs->shape->lone_kind;
    VkDeviceAddress table = vf_address_of(&inputs->shader_table);
    /* Past the groups, the table holds zeros: no shader. */
    VkStridedDeviceAddressRegionKHR records[VF_TABLE_RECORDS];

    for (uint32_t i = 0; i < VF_TABLE_RECORDS; i++)
        records[i] = (VkStridedDeviceAddressRegionKHR){table + i * VF_TABLE_STRIDE, VF_TABLE_STRIDE,
                                                       VF_TABLE_STRIDE};
    for (uint32_t i = 0; i < group_count(inputs->shape); i++) {
        uint8_t *record = (uint8_t *)inputs->shader_table.mapped + i * VF_TABLE_STRIDE;

        VF_CALL(vkGetRayTracingShaderGroupHandlesKHR, vf_gpu.device, pipeline, i, 1, HANDLE_BYTES,
                record);
        memcpy(record + HANDLE_BYTES, inputs->shader_record,
               vf_min(inputs->record_layout.size, VF_TABLE_STRIDE - HANDLE_BYTES));
    }

    bool is_miss = kind == SPVLINK_STAGE_MISS;
    bool is_callable = kind == SPVLINK_STAGE_CALLABLE;

    vkCmdTraceRaysKHR(vf_gpu.commands, &records[0], &records[is_miss ? 1 : 2],
                      &records[is_miss || is_callable ? 2 : 1], &records[is_callable ? 1 : 2],
                      VF_LAUNCH_SIDE, VF_LAUNCH_SIDE, 1);
}
