#include "recipe.h"

#include "instrument/instrument.h"

/* Integers become indices and loop counts, so they stay small. */
enum { INTEGER_LIMIT = 8, PLAIN_TRIALS = 2, TAME_TRIALS = 16 };

/* Keeps the choices that one seed makes apart. */
enum choice {
    UNIFORM_RANGE,
    ATTRIBUTE_RANGE,
    TEXEL_RANGE,
    MATRIX_NOISE,
    MATRIX_SCALE,
    POSITION_SCALE,
    POSITION_MOVES,
    POSITION_ATTRIBUTE,
    INTEGER_RANGE,
    VECTORS_AS_MATRIX,
    FOLLOWS_HINT
};

static float between(uint64_t key, float low, float high)
{
    return low + (high - low) * (float)(key >> 40) / (float)(1 << 24);
}

struct vf_recipe vf_make_recipe(uint32_t seed, uint32_t trial)
{
    uint64_t key = vf_mix(seed, trial);
    struct vf_recipe recipe = {.seed = key,
                               .attributes = trial % 2 ? VF_AROUND_ZERO : VF_UNIT,
                               .matrix_noise =
                                   VF_PICK(vf_mix(key, MATRIX_NOISE), float, 0.05F, 0.15F, 0.3F),
                               .matrix_scale = 1,
                               .position_scale = 1,
                               /* Walks through the cases of a switch. */
                               .same_integer = trial % 2 ? VF_NONE : trial / 2 % INTEGER_LIMIT};

    if (trial < PLAIN_TRIALS)
        return recipe;
    recipe.uniforms =
        VF_PICK(vf_mix(key, UNIFORM_RANGE), enum vf_range, VF_UNIT, VF_AROUND_ZERO, VF_AROUND_ZERO,
                VF_MIXED, VF_MIXED, VF_MOSTLY_UNIT, VF_MOSTLY_UNIT, VF_LARGE, VF_SMALL);
    recipe.attributes = VF_PICK(vf_mix(key, ATTRIBUTE_RANGE), enum vf_range, VF_UNIT, VF_UNIT,
                                VF_AROUND_ZERO, VF_AROUND_ZERO, VF_MIXED, VF_SMALL);
    recipe.texels = VF_PICK(vf_mix(key, TEXEL_RANGE), enum vf_range, VF_UNIT, VF_UNIT, VF_UNIT,
                            VF_UNIT, VF_AROUND_ZERO, VF_LARGE, VF_SMALL);
    if (trial < TAME_TRIALS)
        return recipe;
    recipe.matrix_scale = VF_PICK(vf_mix(key, MATRIX_SCALE), float, 1, 1, 0.5F, 0.1F, 0.02F, 3);
    recipe.position_scale = VF_PICK(vf_mix(key, POSITION_SCALE), float, 1, 1, 0.2F, 4, 30);
    if (vf_mix(key, POSITION_MOVES) % 4 == 0)
        recipe.position = (uint32_t)vf_mix(key, POSITION_ATTRIBUTE);
    return recipe;
}

static uint32_t integer(const struct vf_recipe *recipe, uint64_t key)
{
    return (uint32_t)key %
           VF_PICK(vf_mix(recipe->seed, INTEGER_RANGE), uint32_t, 2, 4, 4, INTEGER_LIMIT);
}

/* The lanes of a vector share a `group`, so that they are of one magnitude. */
static float real(enum vf_range range, uint64_t group, uint64_t key)
{
    static const float bounds[][2] = {[VF_UNIT] = {0.1F, 1}, [VF_AROUND_ZERO] = {-1, 1},
                                      [VF_LARGE] = {1, 6},   [VF_SMALL] = {0.005F, 0.1F},
                                      [VF_VAST] = {8, 64},   [VF_ZERO] = {0, 0},
                                      [VF_ONE] = {1, 1}};

    if (range == VF_MOSTLY_UNIT)
        range = group % 3 ? VF_UNIT : VF_MIXED;
    if (range == VF_MIXED)
        range = VF_PICK(group >> 32, enum vf_range, VF_UNIT, VF_UNIT, VF_AROUND_ZERO,
                        VF_AROUND_ZERO, VF_LARGE, VF_LARGE, VF_SMALL, VF_VAST, VF_ZERO, VF_ONE);
    return between(key, bounds[range][0], bounds[range][1]);
}

/* Near the identity. The noise in the last row makes w vary, which perspective correction needs. */
static float matrix(const struct vf_recipe *recipe, uint32_t column, uint32_t row, uint64_t key)
{
    float value =
        (float)(column == row) + between(key, -recipe->matrix_noise, recipe->matrix_noise);

    return column == 3 && row == 3 ? value : value * recipe->matrix_scale;
}

static uint64_t integer_field(const struct vf_recipe *recipe, enum vf_content content,
                              uint64_t group, uint64_t key)
{
    /* A hint is a guess, and the field may also be read as a small number. */
    if (content == VF_INTEGER || vf_mix(recipe->seed, FOLLOWS_HINT) % 8 == 0)
        return vf_or(recipe->same_integer, integer(recipe, key));
    if (content == VF_FLOAT_BITS)
        return vf_bits_of(real(recipe->uniforms, group, key));
    if (content == VF_HALF_PAIR)
        return vf_half_bits(real(recipe->uniforms, group, key)) |
               vf_half_bits(real(recipe->uniforms, group, vf_mix(key, 1))) << 16;
    return key;
}

static void put(uint8_t *at, uint64_t bits, uint32_t width)
{
    if (width == 32)
        memcpy(at, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
    else
        memcpy(at, &bits, width / 8);
}

void vf_fill_fields(const struct vf_recipe *recipe, uint64_t key, const struct vf_layout *layout,
                    uint8_t *bytes)
{
    bool vectors_as_matrix = vf_mix(recipe->seed, VECTORS_AS_MATRIX) % 4;

    for (uint32_t i = 0; i < layout->count; i++) {
        const struct vf_field *field = &layout->fields[i];
        uint64_t group = vf_mix(key, ~(uint64_t)field->group);
        uint64_t own = vf_mix(key, field->offset);
        uint64_t bits = 0;

        if (field->content == VF_ADDRESS)
            continue;
        if (field->content == VF_MATRIX || (field->content == VF_MAYBE_MATRIX && vectors_as_matrix))
            bits = vf_encode_real(matrix(recipe, field->column, field->row, own), field->width);
        else if (field->content == VF_REAL || field->content == VF_MAYBE_MATRIX)
            bits = vf_encode_real(real(recipe->uniforms, group, own), field->width);
        else
            bits = integer_field(recipe, field->content, group, own);
        put(bytes + field->offset, bits, field->width);
    }
}

static float wave(float x)
{
    return fabsf(x - (float)(int)x - 0.5F) * 2;
}

/* Waves plus noise, different in each channel, layer and level, so that any coordinate or bias
 * shows. */
void vf_fill_texels(const struct vf_recipe *recipe, uint64_t key, const struct vf_image *image)
{
    const struct vf_format *format = &image->info.format;
    uint32_t width = format->scalar.width;
    uint32_t side = image->info.side;
    float low = recipe->texels == VF_AROUND_ZERO ? -1 : 0;
    float high = recipe->texels == VF_LARGE ? 4 : (recipe->texels == VF_SMALL ? 0.1F : 1.1F);

    if (format->vk == vf_depth_format.vk) {
        low = 0;
        high = fminf(high, 1);
    }
    for (uint32_t channel = 0; channel < format->channels; channel++) {
        float phase = between(vf_mix(key, ~channel), 0, 1);
        float per_texel = 1 / (float)side;
        uint32_t texel = 0;

        for (uint32_t at = channel * width / 8; at < image->texels.size;
             at += format->channels * width / 8) {
            uint64_t bits = vf_mix(key, at);

            if (format->scalar.base == VF_FLOAT) {
                uint32_t row = texel / side;
                float smooth = wave(phase + (float)(texel - row * side) * per_texel) +
                               wave(3 * phase + (float)row * per_texel * 1.03F);

                bits = vf_encode_real(
                    low + (high - low) * (0.35F * smooth + between(bits, 0.02F, 0.3F)), width);
            } else if (format->scalar.base != VF_NORMALIZED) {
                bits = integer(recipe, bits);
            }
            put(image->texels.initial + at, bits, width);
            texel++;
        }
    }
}

uint32_t vf_attribute(const struct vf_recipe *recipe, uint64_t key, enum vf_base base,
                      uint32_t column, uint32_t vertex, uint32_t lane)
{
    uint64_t own = vf_mix(key, vertex * 4 + lane);

    if (base != VF_FLOAT)
        return integer(recipe, own);
    return vf_bits_of(column == VF_NONE ? real(recipe->attributes, key, own)
                                        : matrix(recipe, column, lane, own));
}

void vf_grid_position(uint64_t key, uint32_t vertex, uint32_t primitive_size, float position[4])
{
    const float full_turn = 6.2832F;
    uint32_t primitives = VF_GRID_VERTICES / primitive_size;
    uint32_t side = (uint32_t)ceil(sqrt(primitives));
    uint32_t cell = vertex % VF_GRID_VERTICES / primitive_size;
    const uint32_t place[] = {cell % side, cell / side};
    float angle = full_turn * ((float)(vertex % primitive_size) / (float)primitive_size +
                               between(vf_mix(key, ~(vertex / primitive_size)), 0, 1));

    for (uint32_t axis = 0; axis < 2; axis++) {
        float offset = between(vf_mix(key, vertex * 4 + axis), 1.2F, 2.6F) *
                       (axis ? sinf(angle) : cosf(angle));

        position[axis] = ((float)(2 * place[axis] + 1) + offset) / (float)side - 1;
    }
    position[2] = between(vf_mix(key, vertex * 4 + 2), key % 3 ? 0.1F : -0.9F, 0.9F);
    position[3] = between(vf_mix(key, vertex * 4 + 3), 0.8F, 1.2F);
}
