/* What the device offers, and whether that covers a module's capabilities. */
#include "device.h"

#define AT(member) offsetof(struct vf_features, member)
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

/* Capabilities from here up came with extensions, and are refused unless they are listed. */
enum { FIRST_EXTENDED_CAPABILITY = 4096 };

/* Its place in VkPhysicalDevicePortabilitySubsetFeaturesKHR. */
enum { POINT_POLYGONS = 7 };

static const struct extension {
    const char *name;
    size_t offset; /* of its feature struct, or else of its flag */
    uint32_t type; /* of the struct, or 0; a number where Vulkan 1.3.239 has no name for it */
} extensions[] = {
    {"VK_EXT_mesh_shader", AT(mesh), FEATURES(MESH_SHADER_FEATURES_EXT)},
    {"VK_EXT_robustness2", AT(robustness), FEATURES(ROBUSTNESS_2_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float", AT(float_atomics), FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"VK_EXT_shader_atomic_float2", AT(float_atomics2),
     FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"VK_EXT_fragment_shader_interlock", AT(interlock),
     FEATURES(FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT)},
    {"VK_EXT_transform_feedback", AT(feedback), FEATURES(TRANSFORM_FEEDBACK_FEATURES_EXT)},
    {"VK_KHR_fragment_shader_barycentric", AT(barycentric),
     FEATURES(FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR)},
    {"VK_KHR_fragment_shading_rate", AT(shading_rate),
     FEATURES(FRAGMENT_SHADING_RATE_FEATURES_KHR)},
    {"VK_KHR_acceleration_structure", AT(structures),
     FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR)},
    {"VK_KHR_ray_tracing_pipeline", AT(rays), FEATURES(RAY_TRACING_PIPELINE_FEATURES_KHR)},
    {"VK_KHR_ray_query", AT(ray_query), FEATURES(RAY_QUERY_FEATURES_KHR)},
    {"VK_KHR_ray_tracing_maintenance1", AT(rays_maintenance),
     FEATURES(RAY_TRACING_MAINTENANCE_1_FEATURES_KHR)},
    {"VK_KHR_ray_tracing_position_fetch", AT(position_fetch), 1000481000},
    {"VK_KHR_workgroup_memory_explicit_layout", AT(workgroup_layout),
     FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
    {"VK_KHR_compute_shader_derivatives", AT(derivatives), 1000201000},
    {"VK_KHR_shader_subgroup_uniform_control_flow", AT(uniform_flow),
     FEATURES(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)},
    {"VK_EXT_graphics_pipeline_library", AT(libraries),
     FEATURES(GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT)},
    {"VK_KHR_pipeline_executable_properties", AT(statistics),
     FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
    {"VK_KHR_shader_float_controls2", AT(float_controls2), 1000528000},
    {"VK_KHR_shader_maximal_reconvergence", AT(reconvergence), 1000434000},
    {"VK_KHR_shader_quad_control", AT(quad_control), 1000235000},
    {"VK_KHR_shader_subgroup_rotate", AT(rotate), 1000416000},
    {"VK_KHR_shader_expect_assume", AT(expect_assume), 1000544000},
    {"VK_KHR_shader_relaxed_extended_instruction", AT(relaxed_instructions), 1000558000},
    {"VK_KHR_portability_subset", AT(portability), 1000163000},
    {"VK_EXT_shader_stencil_export", AT(stencil_export), 0},
    {"VK_EXT_shader_viewport_index_layer", AT(viewport_layer), 0},
    {"VK_EXT_post_depth_coverage", AT(post_depth_coverage), 0},
    {"VK_EXT_shader_subgroup_ballot", AT(ballot), 0},
    {"VK_EXT_shader_subgroup_vote", AT(vote), 0},
    {"VK_KHR_deferred_host_operations", AT(other), 0},
    {"VK_KHR_pipeline_library", AT(other), 0},
    {"VK_KHR_shader_non_semantic_info", AT(other), 0},
    {"VK_GOOGLE_decorate_string", AT(other), 0},
    {"VK_GOOGLE_hlsl_functionality1", AT(other), 0},
    {"VK_GOOGLE_user_type", AT(other), 0},
};

#define NEEDS(capability, member)                                                                  \
    {                                                                                              \
        SpvCapability##capability, #capability, AT(member)                                         \
    }
#define INDEXING(kind) NEEDS(kind##Indexing, v12.shader##kind##Indexing)

static const struct need {
    uint32_t capability;
    const char *name;
    size_t offset; /* of a VkBool32 */
} needs[] = {
    NEEDS(Geometry, core.features.geometryShader),
    NEEDS(Tessellation, core.features.tessellationShader),
    NEEDS(Float16, v12.shaderFloat16),
    NEEDS(Float64, core.features.shaderFloat64),
    NEEDS(Int8, v12.shaderInt8),
    NEEDS(Int16, core.features.shaderInt16),
    NEEDS(Int64, core.features.shaderInt64),
    NEEDS(Int64Atomics, v12.shaderBufferInt64Atomics),
    NEEDS(ClipDistance, core.features.shaderClipDistance),
    NEEDS(CullDistance, core.features.shaderCullDistance),
    NEEDS(SampleRateShading, core.features.sampleRateShading),
    NEEDS(InterpolationFunction, core.features.sampleRateShading),
    NEEDS(SparseResidency, core.features.shaderResourceResidency),
    NEEDS(MinLod, core.features.shaderResourceMinLod),
    NEEDS(StorageImageMultisample, core.features.shaderStorageImageMultisample),
    NEEDS(TransformFeedback, feedback.transformFeedback),
    NEEDS(GeometryStreams, feedback.geometryStreams),
    NEEDS(MultiViewport, core.features.multiViewport),
    NEEDS(ShaderLayer, v12.shaderOutputLayer),
    NEEDS(ShaderViewportIndex, v12.shaderOutputViewportIndex),
    NEEDS(FragmentShadingRateKHR, shading_rate.pipelineFragmentShadingRate),
    NEEDS(SubgroupBallotKHR, ballot),
    NEEDS(SubgroupVoteKHR, vote),
    NEEDS(DrawParameters, v11.shaderDrawParameters),
    NEEDS(StorageBuffer16BitAccess, v11.storageBuffer16BitAccess),
    NEEDS(UniformAndStorageBuffer16BitAccess, v11.uniformAndStorageBuffer16BitAccess),
    NEEDS(StoragePushConstant16, v11.storagePushConstant16),
    NEEDS(StorageInputOutput16, v11.storageInputOutput16),
    NEEDS(StorageBuffer8BitAccess, v12.storageBuffer8BitAccess),
    NEEDS(UniformAndStorageBuffer8BitAccess, v12.uniformAndStorageBuffer8BitAccess),
    NEEDS(StoragePushConstant8, v12.storagePushConstant8),
    NEEDS(DeviceGroup, always),
    NEEDS(MultiView, v11.multiview),
    NEEDS(VariablePointersStorageBuffer, v11.variablePointersStorageBuffer),
    NEEDS(VariablePointers, v11.variablePointers),
    NEEDS(SampleMaskPostDepthCoverage, post_depth_coverage),
    NEEDS(DenormPreserve, always),
    NEEDS(DenormFlushToZero, always),
    NEEDS(SignedZeroInfNanPreserve, always),
    NEEDS(RoundingModeRTE, always),
    NEEDS(RoundingModeRTZ, always),
    NEEDS(StencilExportEXT, stencil_export),
    NEEDS(ShaderViewportIndexLayerEXT, viewport_layer),
    NEEDS(MeshShadingEXT, mesh.meshShader),
    NEEDS(FragmentBarycentricKHR, barycentric.fragmentShaderBarycentric),
    NEEDS(ShaderNonUniform, always),
    NEEDS(RuntimeDescriptorArray, v12.runtimeDescriptorArray),
    INDEXING(InputAttachmentArrayDynamic),
    INDEXING(UniformTexelBufferArrayDynamic),
    INDEXING(StorageTexelBufferArrayDynamic),
    INDEXING(UniformBufferArrayNonUniform),
    INDEXING(SampledImageArrayNonUniform),
    INDEXING(StorageBufferArrayNonUniform),
    INDEXING(StorageImageArrayNonUniform),
    INDEXING(InputAttachmentArrayNonUniform),
    INDEXING(UniformTexelBufferArrayNonUniform),
    INDEXING(StorageTexelBufferArrayNonUniform),
    NEEDS(VulkanMemoryModel, v12.vulkanMemoryModel),
    NEEDS(VulkanMemoryModelDeviceScope, v12.vulkanMemoryModelDeviceScope),
    NEEDS(PhysicalStorageBufferAddresses, v12.bufferDeviceAddress),
    NEEDS(FragmentShaderSampleInterlockEXT, interlock.fragmentShaderSampleInterlock),
    NEEDS(FragmentShaderPixelInterlockEXT, interlock.fragmentShaderPixelInterlock),
    NEEDS(DemoteToHelperInvocation, v13.shaderDemoteToHelperInvocation),
    NEEDS(AtomicFloat32AddEXT, float_atomics.shaderBufferFloat32AtomicAdd),
    NEEDS(AtomicFloat32MinMaxEXT, float_atomics2.shaderBufferFloat32AtomicMinMax),
    NEEDS(DotProduct, v13.shaderIntegerDotProduct),
    NEEDS(DotProductInputAll, v13.shaderIntegerDotProduct),
    NEEDS(DotProductInput4x8Bit, v13.shaderIntegerDotProduct),
    NEEDS(DotProductInput4x8BitPacked, v13.shaderIntegerDotProduct),
    NEEDS(GroupNonUniformRotateKHR, rotate.has),
    NEEDS(ExpectAssumeKHR, expect_assume.has),
    NEEDS(RayTracingKHR, rays.rayTracingPipeline),
    NEEDS(RayTraversalPrimitiveCullingKHR, rays.rayTraversalPrimitiveCulling),
    NEEDS(RayQueryKHR, ray_query.has),
    NEEDS(RayCullMaskKHR, rays_maintenance.has),
    NEEDS(WorkgroupMemoryExplicitLayoutKHR, workgroup_layout.has),
    NEEDS(WorkgroupMemoryExplicitLayout8BitAccessKHR, workgroup_layout.has[2]),
    NEEDS(WorkgroupMemoryExplicitLayout16BitAccessKHR, workgroup_layout.has[3]),
    {5288, "ComputeDerivativeGroupQuadsKHR", AT(derivatives.has[0])},
    {5350, "ComputeDerivativeGroupLinearKHR", AT(derivatives.has[1])},
    {5336, "RayTracingPositionFetchKHR", AT(position_fetch.has)},
    {5391, "RayQueryPositionFetchKHR", AT(position_fetch.has)},
    {5087, "QuadControlKHR", AT(quad_control.has)},
    {6029, "FloatControls2", AT(float_controls2.has)},
};

static void *feature_at(size_t offset)
{
    return (char *)&vf_gpu.features + offset;
}

static void chain(void *features, VkStructureType type)
{
    const VkBaseOutStructure header = {type, vf_gpu.features.core.pNext};

    memcpy(features, &header, sizeof header);
    vf_gpu.features.core.pNext = features;
}

static bool is_offered(const char *name, const VkExtensionProperties *offered, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(offered[i].extensionName, name) == 0)
            return true;
    return false;
}

void vf_choose_features(VkDeviceCreateInfo *info, bool is_robust)
{
    struct vf_features *features = &vf_gpu.features;
    const char **names = vf_allocate(VF_COUNT(extensions), sizeof *names);
    uint32_t count = 0;

    VF_CALL(vkEnumerateDeviceExtensionProperties, vf_gpu.physical, NULL, &count, NULL);

    VkExtensionProperties *offered = vf_allocate(count, sizeof *offered);

    VF_CALL(vkEnumerateDeviceExtensionProperties, vf_gpu.physical, NULL, &count, offered);
    features->always = VK_TRUE;
    features->core.sType = FEATURES(FEATURES_2);
    chain(&features->v11, FEATURES(VULKAN_1_1_FEATURES));
    chain(&features->v12, FEATURES(VULKAN_1_2_FEATURES));
    if (vf_gpu.properties.apiVersion >= VK_API_VERSION_1_3)
        chain(&features->v13, FEATURES(VULKAN_1_3_FEATURES));
    for (uint32_t i = 0; i < VF_COUNT(extensions); i++) {
        if (!is_offered(extensions[i].name, offered, count))
            continue;
        names[info->enabledExtensionCount++] = extensions[i].name;
        if (extensions[i].type)
            chain(feature_at(extensions[i].offset), (VkStructureType)extensions[i].type);
        else
            *(VkBool32 *)feature_at(extensions[i].offset) = VK_TRUE;
    }
    vkGetPhysicalDeviceFeatures2(vf_gpu.physical, &features->core);
    /* To lavapipe an ordinary image is never resident, and shaders that wait for it spin. */
    if (vf_gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        features->core.features.shaderResourceResidency = VK_FALSE;
    if (features->portability.header.sType && !features->portability.has[POINT_POLYGONS])
        features->core.features.fillModeNonSolid = VK_FALSE;
    if (!is_robust)
        features->core.features.robustBufferAccess = features->v13.robustImageAccess =
            features->robustness.robustBufferAccess2 = features->robustness.robustImageAccess2 =
                VK_FALSE;
    info->ppEnabledExtensionNames = names;
    info->pNext = &features->core;
}

static void check_capability(uint32_t capability)
{
    for (uint32_t i = 0; i < VF_COUNT(needs); i++) {
        if (needs[i].capability != capability)
            continue;
        if (!*(VkBool32 *)feature_at(needs[i].offset))
            vf_fail("needs the capability %s, which the device lacks", needs[i].name);
        return;
    }
    if (capability >= FIRST_EXTENDED_CAPABILITY)
        vf_fail("needs SPIR-V capability %u, which verify cannot set up", capability);
}

void vf_check_capabilities(const struct vf_module *m)
{
    uint32_t newest = vf_gpu.properties.apiVersion >= VK_API_VERSION_1_3 ? 0x10600 : 0x10500;

    if (m->words[1] > newest)
        vf_fail("is in a newer version of SPIR-V than the device takes");
    for (const uint32_t *inst = m->words + VF_HEADER_WORDS; inst < m->globals; inst = vf_next(inst))
        if (vf_opcode(inst) == SpvOpCapability)
            check_capability(vf_word(inst, 1));
}
