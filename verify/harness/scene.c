#include "scene.h"

#include "memory.h"

enum {
    SCRATCH_ALIGNMENT = 256,    /* no device asks for more */
    ALLOW_DATA_ACCESS = 1 << 11 /* a build flag that Vulkan 1.3.239 has no name for */
};

/* An octahedron that lacks two faces, so that some rays miss. */
static const float triangles[][3][3] = {
    {{0, 0, 3}, {3, 0, 0}, {0, 3, 0}},   {{0, 0, 3}, {0, 3, 0}, {-3, 0, 0}},
    {{0, 0, 3}, {0, -3, 0}, {-3, 0, 0}}, {{0, 0, -3}, {3, 0, 0}, {0, 3, 0}},
    {{0, 0, -3}, {0, 3, 0}, {-3, 0, 0}}, {{0, 0, -3}, {0, -3, 0}, {3, 0, 0}}};
static const VkAabbPositionsKHR boxes[] = {{-2, -2, -1, 0.5F, 2, 2}, {0, -1, 1, 3, 3, 3}};

static VkDeviceAddress upload(const void *data, uint32_t size)
{
    struct vf_buffer buffer;

    vf_create_buffer(&buffer, size);
    memcpy(buffer.mapped, data, size);
    return vf_address_of(&buffer);
}

static struct vf_scene build(VkAccelerationStructureTypeKHR type,
                             VkAccelerationStructureGeometryKHR geometry, uint32_t count)
{
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .flags = vf_gpu.features.position_fetch.has[0] ? ALLOW_DATA_ACCESS : 0,
        .geometryCount = 1,
        .pGeometries = &geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    const VkAccelerationStructureBuildRangeInfoKHR *all =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count};
    struct vf_buffer storage;
    struct vf_buffer scratch;

    geometry.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR;
    geometry.flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR;
    vkGetAccelerationStructureBuildSizesKHR(
        vf_gpu.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count, &sizes);
    vf_create_buffer(&storage, (uint32_t)sizes.accelerationStructureSize);
    vf_create_buffer(&scratch, (uint32_t)sizes.buildScratchSize + SCRATCH_ALIGNMENT);

    const VkAccelerationStructureCreateInfoKHR create = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = storage.handle,
        .size = sizes.accelerationStructureSize,
        .type = type};

    VF_CALL(vkCreateAccelerationStructureKHR, vf_gpu.device, &create, NULL,
            &info.dstAccelerationStructure);
    info.scratchData.deviceAddress =
        (vf_address_of(&scratch) + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    vf_begin_commands();
    vkCmdBuildAccelerationStructuresKHR(vf_gpu.commands, 1, &info, &all);
    vf_finish_commands();

    const VkAccelerationStructureDeviceAddressInfoKHR built = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = info.dstAccelerationStructure};

    return (struct vf_scene){built.accelerationStructure,
                             vkGetAccelerationStructureDeviceAddressKHR(vf_gpu.device, &built)};
}

static struct vf_scene build_model(bool of_boxes)
{
    VkAccelerationStructureGeometryKHR geometry = {
        .geometryType = of_boxes ? VK_GEOMETRY_TYPE_AABBS_KHR : VK_GEOMETRY_TYPE_TRIANGLES_KHR};

    if (of_boxes)
        geometry.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
            .data.deviceAddress = upload(boxes, sizeof boxes),
            .stride = sizeof *boxes};
    else
        geometry.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData.deviceAddress = upload(triangles, sizeof triangles),
            .vertexStride = sizeof **triangles,
            .maxVertex = VF_COUNT(triangles) * 3 - 1,
            .indexType = VK_INDEX_TYPE_NONE_KHR};
    return build(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, geometry,
                 of_boxes ? VF_COUNT(boxes) : VF_COUNT(triangles));
}

struct vf_scene vf_create_scene(bool of_boxes)
{
    if (!vf_gpu.features.structures.accelerationStructure)
        vf_fail("needs acceleration structures, which the device lacks");

    VkDeviceAddress model = build_model(of_boxes).address;
    const VkAccelerationStructureInstanceKHR instances[] = {
        {.transform = {{{1, 0, 0, 0.1F}, {0, 1, 0, -0.2F}, {0, 0, 1, 0.3F}}},
         .instanceCustomIndex = 2,
         .mask = UINT8_MAX,
         .accelerationStructureReference = model},
        {.transform = {{{0, -3, 0, 0}, {2.5F, 0, 0, 0}, {0, 0, 4, 0.5F}}},
         .instanceCustomIndex = 1,
         .mask = UINT8_MAX,
         .accelerationStructureReference = model}};

    return build(
        VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
        (VkAccelerationStructureGeometryKHR){
            .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
            .geometry.instances =
                {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                 .data.deviceAddress = upload(instances, sizeof instances)}},
        VF_COUNT(instances));
}
