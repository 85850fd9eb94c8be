/* How one trial chooses its values. Each is a function of the seed and of where it lives. */
#ifndef VERIFY_RECIPE_H
#define VERIFY_RECIPE_H

#include "memory.h"
#include "spirv/layout.h"

enum vf_range {
    VF_UNIT,
    VF_AROUND_ZERO,
    VF_LARGE,
    VF_SMALL,
    VF_VAST,
    VF_ZERO,
    VF_ONE,
    VF_MIXED,
    VF_MOSTLY_UNIT
};

struct vf_recipe {
    uint64_t seed;
    enum vf_range uniforms, attributes, texels;
    float matrix_noise, matrix_scale, position_scale;
    uint32_t same_integer; /* the value of every integer in a buffer, or VF_NONE */
    uint32_t position;     /* which attribute is laid out as a grid */
};

static inline uint64_t vf_mix(uint64_t a, uint64_t b)
{
    uint64_t x = (a ^ a >> 29) * 0x9e3779b97f4a7c15 + b + 1;

    x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
    return x ^ x >> 32;
}

#define VF_PICK(key, type, ...)                                                                    \
    ((const type[]){__VA_ARGS__}[(key) % VF_COUNT(((const type[]){__VA_ARGS__}))])

struct vf_recipe vf_make_recipe(uint32_t seed, uint32_t trial);

/* Fills every field but addresses. */
void vf_fill_fields(const struct vf_recipe *recipe, uint64_t key, const struct vf_layout *layout,
                    uint8_t *bytes);
void vf_fill_texels(const struct vf_recipe *recipe, uint64_t key, const struct vf_image *image);

/* The bits of one component of an attribute. `column` is that of a matrix, or VF_NONE. */
uint32_t vf_attribute(const struct vf_recipe *recipe, uint64_t key, enum vf_base base,
                      uint32_t column, uint32_t vertex, uint32_t lane);

/* Tiles clip space with small primitives, so that none hides all the others. */
void vf_grid_position(uint64_t key, uint32_t vertex, uint32_t primitive_size, float position[4]);

#endif
