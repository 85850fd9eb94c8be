#include "session.h"

/* Cells are drawn in narrow strips, so that vertices are used again while they are in the cache. */
enum { STRIP_WIDTH = 4, MOST_CORNERS = 32 };

static uint32_t lane_at(const struct vf_leaf *leaf, bool is_position, const float *place,
                        uint32_t lane)
{
    float lean = (float)(vf_mix(leaf->location, lane) % 64) / 64;

    if (leaf->scalar.base != VF_FLOAT)
        return lane % 2;
    if (leaf->column != VF_NONE)
        return vf_bits_of((float)(leaf->column == lane));
    if (is_position)
        return vf_bits_of(place[lane]);
    return vf_bits_of(0.55F + 0.45F * (lean * place[0] + (1 - lean) * place[1]));
}

static void fill_vertex(uint8_t *bytes, const struct vf_interface *attributes, const float *place)
{
    uint32_t position = vf_position_location(attributes, 0);

    for (uint32_t i = 0; i < attributes->count; i++) {
        const struct vf_leaf *leaf = &attributes->leaves[i];
        uint32_t lanes[4];

        for (uint32_t lane = 0; lane < 4; lane++)
            lanes[lane] = lane_at(leaf, leaf->location == position, place, lane);
        memcpy(bytes + leaf->location * VF_ATTRIBUTE_BYTES, lanes, sizeof lanes);
    }
}

/* Two triangles to a cell; any other primitive goes round the cell's corners once. */
static uint32_t cell_corners(uint32_t primitive_size, uint32_t row, uint32_t *corners)
{
    const uint32_t triangles[] = {0, 1, row, row, 1, row + 1};
    const uint32_t ring[] = {0, 1, row + 1, row};
    uint32_t count = primitive_size == 3 ? VF_COUNT(triangles) : primitive_size;

    for (uint32_t i = 0; i < count; i++)
        corners[i] = primitive_size == 3 ? triangles[i] : ring[i % VF_COUNT(ring)];
    return count;
}

struct vf_mesh vf_create_mesh(const struct vf_inputs *inputs, uint32_t cells)
{
    uint32_t row = cells + 1;
    uint32_t corners[MOST_CORNERS];
    uint32_t corner_count = cell_corners(inputs->shape->primitive_size, row, corners);
    struct vf_mesh mesh = {.index_count = cells * cells * corner_count};

    vf_create_device_buffer(&mesh.vertices, row * row * inputs->stride);
    vf_create_device_buffer(&mesh.indices, mesh.index_count * 4);
    for (uint32_t vertex = 0; vertex < row * row; vertex++) {
        uint32_t y = vertex / row;
        const float place[] = {2 * (float)(vertex % row) / (float)cells - 1,
                               2 * (float)y / (float)cells - 1, 0.5F, 1};

        fill_vertex((uint8_t *)mesh.vertices.mapped + vertex * inputs->stride,
                    &inputs->shape->attributes, place);
    }

    uint32_t *index = mesh.indices.mapped;

    for (uint32_t cell = 0; cell < cells * cells; cell++) {
        uint32_t x = cell / (cells * STRIP_WIDTH) * STRIP_WIDTH + cell % STRIP_WIDTH;
        uint32_t y = cell / STRIP_WIDTH % cells;

        for (uint32_t i = 0; i < corner_count; i++)
            *index++ = y * row + x + corners[i];
    }
    return mesh;
}
