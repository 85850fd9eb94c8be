/* Lists, as the planes of a picture, everything that a draw into a target can change. */
#include "instrument/instrument.h"
#include "target.h"

#include <stdarg.h>
#include <stdio.h>

static void add_plane(struct vf_picture *picture, const struct vf_buffer *buffer,
                      struct vf_plane plane)
{
    plane.count = buffer->size / 4;
    plane.source = buffer->mapped;
    plane.words = vf_allocate(plane.count, sizeof *plane.words);
    picture->planes = vf_grow(picture->planes, picture->count, sizeof plane);
    picture->planes[picture->count++] = plane;
}

static void add_data(struct vf_picture *picture, const struct vf_buffer *buffer, enum vf_base base,
                     const char *name, ...) VF_PRINTF(4);

static void add_data(struct vf_picture *picture, const struct vf_buffer *buffer, enum vf_base base,
                     const char *name, ...)
{
    struct vf_plane plane = {
        .kind = VF_DATA, .base = base, .channels = 1, .initial = (const void *)buffer->initial};
    va_list arguments;

    va_start(arguments, name);
    vsnprintf(plane.name, sizeof plane.name, name, arguments);
    va_end(arguments);
    add_plane(picture, buffer, plane);
}

static void add_records(struct vf_picture *picture, struct vf_buffer probe, enum vf_plane_kind kind)
{
    probe.mapped = (uint32_t *)probe.mapped + VF_RECORDS_START;
    probe.size -= VF_RECORDS_START * 4;
    add_plane(picture, &probe,
              (struct vf_plane){.kind = kind,
                                .base = kind == VF_RAYS ? VF_UNTYPED : VF_FLOAT,
                                .channels = 1,
                                .initial = (const void *)(probe.initial + VF_RECORDS_START * 4)});
}

static void add_attachments(struct vf_picture *picture, const struct vf_target *target)
{
    const struct vf_shape *shape = target->inputs->shape;

    for (uint32_t i = 0; i < shape->colour_count; i++) {
        const struct vf_colour *colour = &shape->colours[i];
        struct vf_plane plane = {.kind = VF_COLOUR,
                                 .base = colour->base,
                                 .channels = 4,
                                 .mask = colour->mask,
                                 .clear = vf_clear_bits(colour->base)};

        snprintf(plane.name, sizeof plane.name, "colour %u", i);
        if (colour->mask)
            add_plane(picture,
                      &(target->samples > 1 ? target->resolved : target->colours)[i].texels, plane);
    }
    if (target->samples == 1)
        add_plane(picture, &target->depth.texels,
                  (struct vf_plane){.name = "depth",
                                    .kind = VF_DEPTH,
                                    .channels = 1,
                                    .mask = 1,
                                    .clear = vf_bits_of(vf_clear_depth)});
}

static void add_storage(struct vf_picture *picture, const struct vf_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->resources->count; i++) {
        const struct vf_resource *resource = &inputs->resources->items[i];

        for (uint32_t item = 0; vf_is_writable(resource) && item < inputs->contents[i].count;
             item++) {
            const struct vf_image *image = &inputs->contents[i].items[item];
            struct vf_scalar scalar = image->info.format.scalar;

            if (image->info.samples > 1 && image->texels.handle)
                vf_fail("writes a multisampled storage image, which verify cannot read on a GPU");
            add_data(picture, &image->texels, scalar.width == 32 ? scalar.base : VF_UNTYPED,
                     "set %u binding %u", resource->key.set, resource->key.binding);
        }
    }
    for (uint32_t i = 0; i < inputs->pointee_count; i++)
        add_data(picture, &inputs->pointees[i].buffer, VF_UNTYPED, "referenced buffer %u", i);
}

static void add_captures(struct vf_picture *picture, const struct vf_target *target)
{
    for (uint32_t i = 0; i < VF_CAPTURE_BUFFERS; i++)
        add_data(picture, &target->captures[i], VF_UNTYPED, "transform feedback buffer %u", i);
    add_data(picture, &target->capture_counts, VF_UNSIGNED, "the transform feedback counters");
}

struct vf_picture vf_create_picture(const struct vf_variant *variant)
{
    const struct vf_target *target = variant->target;
    const struct vf_shape *shape = target->inputs->shape;
    struct vf_picture picture = {0};

    if (!shape->lone_kind)
        add_attachments(&picture, target);
    add_storage(&picture, target->inputs);
    if (target->stencil.handle)
        add_data(&picture, &target->stencil, VF_UNSIGNED, "stencil");
    if (target->capture_counts.handle)
        add_captures(&picture, target);
    if (variant->grid || vf_records_rays(shape))
        add_records(&picture, target->inputs->probe, variant->grid ? VF_RECORDS : VF_RAYS);
    if (!picture.count)
        vf_fail("has nothing to store to");
    for (uint32_t i = 0; i < picture.count; i++)
        picture.planes[i].leeway = shape->leeway;
    return picture;
}
