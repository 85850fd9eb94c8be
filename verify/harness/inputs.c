#include "inputs.h"

#include "instrument/instrument.h"

enum { SMALL_SIDE = 16, ARRAY_LAYERS = 4, TEXEL_BUFFER_BYTES = 1024 * 16 };

/* Keeps the keys of one seed apart. */
enum {
    VERTEX_KEYS = 100,
    GRID_KEY = 200,
    PUSH_KEY,
    RECORD_KEY,
    POINTEE_KEYS = 1000,
    BINDING_KEYS = 100000
};

bool vf_is_writable(const struct vf_resource *resource)
{
    return resource->key.type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
           resource->key.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
           resource->key.type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

static VkImageViewType view_type(uint32_t dimension, bool arrayed)
{
    switch (dimension) {
    case SpvDim1D:
        return arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case SpvDim3D:
        return VK_IMAGE_VIEW_TYPE_3D;
    case SpvDimCube:
        return arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
        return arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    }
}

static struct vf_image_info image_info(const struct vf_resource *resource,
                                       const struct vf_shape *shape)
{
    const struct vf_resource_key *key = &resource->key;
    struct vf_image_info info = {
        .format = vf_storage_format((SpvImageFormat)key->format, (enum vf_base)key->base),
        .shape = view_type(key->dimension, key->arrayed),
        /* Fetching at the fragment's position needs the size of the target. */
        .side = key->dimension == SpvDim3D || key->dimension == SpvDimCube ? SMALL_SIDE
                                                                           : VERIFY_TARGET_SIZE,
        .layers = (key->arrayed ? ARRAY_LAYERS : 1U) * (key->dimension == SpvDimCube ? 6 : 1),
        .levels = 1,
        .samples = key->multisampled ? VF_SAMPLES : 1,
        .usage = VK_IMAGE_USAGE_STORAGE_BIT};

    if (key->dimension == SpvDimSubpassData) {
        info.shape = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
        info.side = shape->side;
        info.layers = shape->layers;
        info.usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    } else if (!vf_is_writable(resource)) {
        info.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
        if (resource->compared)
            info.format = vf_depth_format;
        if (key->arrayed && !key->multisampled)
            info.side = SMALL_SIDE;
        while (!key->multisampled && info.side >> info.levels)
            info.levels++;
    }
    return info;
}

static void create_contents(struct vf_contents *contents, const struct vf_resource *resource,
                            const struct vf_shape *shape)
{
    if (resource->key.type == VK_DESCRIPTOR_TYPE_SAMPLER ||
        resource->key.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
        return;
    contents->count = vf_min(resource->count, VF_DISTINCT_DESCRIPTORS);
    contents->layout = vf_lay_out(&resource->blocks);
    if (resource->key.type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
        contents->layout.size > vf_gpu.properties.limits.maxUniformBufferRange)
        vf_fail("has a larger uniform buffer than the device takes");
    for (struct vf_image *item = contents->items; item < contents->items + contents->count;
         item++) {
        if (resource->blocks.count) {
            (shape->is_timed ? vf_create_device_buffer : vf_create_buffer)(&item->texels,
                                                                           contents->layout.size);
            continue;
        }
        item->info = image_info(resource, shape);
        if (resource->key.dimension == SpvDimBuffer)
            vf_create_buffer(&item->texels, TEXEL_BUFFER_BYTES);
        else
            vf_create_image(item);
    }
}

static uint32_t find_pointee(const struct vf_inputs *inputs, struct vf_block pointer)
{
    uint32_t i = 0;

    while (i < inputs->pointee_count && (inputs->pointees[i].pointer.module != pointer.module ||
                                         inputs->pointees[i].pointer.type != pointer.type))
        i++;
    return i;
}

static void create_pointees(struct vf_inputs *inputs, struct vf_layout layout)
{
    for (uint32_t i = 0; i < layout.count; i++) {
        struct vf_pointee pointee = {.pointer = layout.fields[i].pointer};

        if (layout.fields[i].content != VF_ADDRESS ||
            find_pointee(inputs, pointee.pointer) < inputs->pointee_count)
            continue;
        pointee.layout = vf_lay_out_pointee(pointee.pointer);
        vf_create_buffer(&pointee.buffer, vf_max(pointee.layout.size, VF_POINTEE_BYTES));
        inputs->pointees = vf_grow(inputs->pointees, inputs->pointee_count, sizeof pointee);
        inputs->pointees[inputs->pointee_count++] = pointee;
    }
}

void vf_create_inputs(struct vf_inputs *inputs, const struct vf_resources *resources,
                      const struct vf_shape *shape)
{
    *inputs =
        (struct vf_inputs){.resources = resources,
                           .shape = shape,
                           .contents = vf_allocate(resources->count, sizeof *inputs->contents),
                           .push_layout = vf_lay_out(&resources->push_constants),
                           .record_layout = vf_lay_out(&resources->shader_record)};
    inputs->push_layout.size = (inputs->push_layout.size + 3) / 4 * 4;
    inputs->push_constants = vf_allocate(inputs->push_layout.size, 1);
    inputs->shader_record = vf_allocate(inputs->record_layout.size, 1);
    create_pointees(inputs, inputs->push_layout);
    create_pointees(inputs, inputs->record_layout);
    for (uint32_t i = 0; i < resources->count; i++) {
        create_contents(&inputs->contents[i], &resources->items[i], shape);
        create_pointees(inputs, inputs->contents[i].layout);
    }
    for (uint32_t i = 0; i < inputs->pointee_count; i++)
        create_pointees(inputs, inputs->pointees[i].layout);
    for (uint32_t i = 0; i < shape->attributes.count; i++)
        inputs->stride =
            vf_max(inputs->stride, (shape->attributes.leaves[i].location + 1) * VF_ATTRIBUTE_BYTES);
    vf_create_buffer(&inputs->vertices, inputs->stride * VF_GRID_VERTICES);
    vf_create_buffer(&inputs->probe, (VF_RECORDS_START + VF_RECORD_COUNT * VF_RECORD_WORDS) * 4);
    if (vf_traces_rays(shape))
        vf_create_buffer(&inputs->shader_table, VF_TABLE_RECORDS * VF_TABLE_STRIDE);
    if (resources->has_scene || vf_records_rays(shape))
        inputs->scene = vf_create_scene(shape->lone_kind == SPVLINK_STAGE_INTERSECTION);
    memcpy(inputs->probe.initial + VF_SCENE_ADDRESS * 4, &inputs->scene.address,
           sizeof inputs->scene.address);
    vf_create_descriptors(inputs);
}

static void fill_buffer(const struct vf_inputs *inputs, const struct vf_recipe *recipe,
                        uint64_t key, const struct vf_layout *layout, uint8_t *bytes)
{
    vf_fill_fields(recipe, key, layout, bytes);
    for (uint32_t i = 0; inputs->pointee_count && i < layout->count; i++) {
        const struct vf_field *field = &layout->fields[i];

        if (field->content != VF_ADDRESS)
            continue;

        VkDeviceAddress address =
            vf_address_of(&inputs->pointees[find_pointee(inputs, field->pointer)].buffer);

        memcpy(bytes + field->offset, &address, sizeof address);
    }
}

static bool could_be_position(const struct vf_leaf *leaf)
{
    return leaf->scalar.base == VF_FLOAT && leaf->column == VF_NONE;
}

uint32_t vf_position_location(const struct vf_interface *attributes, uint32_t choice)
{
    uint64_t candidates = 0;
    uint32_t count = 0;

    for (uint32_t i = 0; i < attributes->count; i++)
        if (could_be_position(&attributes->leaves[i]))
            candidates |= 1ULL << attributes->leaves[i].location % 64;
    for (uint32_t location = 0; location < 64; location++)
        count += (uint32_t)(candidates >> location & 1);
    choice %= vf_max(count, 1);
    for (uint32_t location = 0; location < 64; location++)
        if (candidates >> location & 1 && choice-- == 0)
            return location;
    return VF_NONE;
}

static void fill_vertices(const struct vf_inputs *inputs, const struct vf_recipe *recipe)
{
    const struct vf_interface *attributes = &inputs->shape->attributes;
    uint32_t position = vf_position_location(attributes, recipe->position);

    for (uint32_t i = 0; i < attributes->count; i++) {
        const struct vf_leaf *leaf = &attributes->leaves[i];
        uint64_t key = vf_mix(recipe->seed, VERTEX_KEYS + leaf->location);

        for (uint32_t vertex = 0; vertex < VF_GRID_VERTICES; vertex++) {
            uint32_t lanes[4];
            float place[4] = {0};

            if (leaf->location == position)
                vf_grid_position(key, vertex, inputs->shape->primitive_size, place);
            for (uint32_t lane = 0; lane < 4; lane++)
                lanes[lane] =
                    leaf->location == position
                        ? vf_bits_of(place[lane] * (lane < 3 ? recipe->position_scale : 1))
                        : vf_attribute(recipe, key, leaf->scalar.base, leaf->column, vertex, lane);
            memcpy(inputs->vertices.initial + vertex * inputs->stride +
                       leaf->location * VF_ATTRIBUTE_BYTES,
                   lanes, sizeof lanes);
        }
    }
}

static void fill_grid(const struct vf_inputs *inputs, const struct vf_recipe *recipe)
{
    uint32_t size = inputs->shape->topology == VK_PRIMITIVE_TOPOLOGY_LINE_LIST ? 2 : 3;

    for (uint32_t vertex = 0; vertex < VF_RECORD_COUNT; vertex++) {
        float place[4];

        vf_grid_position(vf_mix(recipe->seed, GRID_KEY), vertex, size, place);
        /* Nothing is clipped: lavapipe makes NaNs of NoPerspective varyings at a cut corner. */
        for (uint32_t axis = 0; axis < 2; axis++)
            place[axis] = fmaxf(-1, fminf(place[axis], 1)) * place[3] * 0.999F;
        place[2] = fabsf(place[2]) * 0.75F;
        memcpy(inputs->probe.initial + VF_GRID_START * 4 + vertex * sizeof place, place,
               sizeof place);
    }
}

static void upload_contents(const struct vf_inputs *inputs, bool writable)
{
    for (uint32_t i = 0; i < inputs->resources->count; i++)
        if (vf_is_writable(&inputs->resources->items[i]) == writable)
            for (uint32_t item = 0; item < inputs->contents[i].count; item++)
                vf_upload(&inputs->contents[i].items[item]);
}

void vf_generate_inputs(const struct vf_inputs *inputs, const struct vf_recipe *recipe)
{
    for (uint32_t i = 0; i < inputs->resources->count; i++) {
        const struct vf_contents *contents = &inputs->contents[i];

        for (uint32_t item = 0; item < contents->count; item++) {
            uint64_t key = vf_mix(vf_mix(recipe->seed, BINDING_KEYS + i), item);

            if (inputs->resources->items[i].blocks.count)
                fill_buffer(inputs, recipe, key, &contents->layout,
                            contents->items[item].texels.initial);
            else
                vf_fill_texels(recipe, key, &contents->items[item]);
        }
    }
    for (uint32_t i = 0; i < inputs->pointee_count; i++)
        fill_buffer(inputs, recipe, vf_mix(recipe->seed, POINTEE_KEYS + i),
                    &inputs->pointees[i].layout, inputs->pointees[i].buffer.initial);
    fill_buffer(inputs, recipe, vf_mix(recipe->seed, PUSH_KEY), &inputs->push_layout,
                inputs->push_constants);
    fill_buffer(inputs, recipe, vf_mix(recipe->seed, RECORD_KEY), &inputs->record_layout,
                inputs->shader_record);
    fill_vertices(inputs, recipe);
    fill_grid(inputs, recipe);

    vf_begin_commands();
    vf_restore(&inputs->vertices);
    upload_contents(inputs, false);
    vf_finish_commands();
}

void vf_restore_inputs(const struct vf_inputs *inputs)
{
    upload_contents(inputs, true);
    for (uint32_t i = 0; i < inputs->pointee_count; i++)
        vf_restore(&inputs->pointees[i].buffer);
    vf_restore(&inputs->probe);
}
