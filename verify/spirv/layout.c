#include "layout.h"

enum {
    MAX_BYTES = 16 << 20,
    MAX_FIELDS = 1 << 21,
    /* Elements given to an unsized array: more where they are small. */
    SHORT_RUN = 128,
    LONG_RUN = 1024,
    DEFAULT_STRIDE = 16
};

struct place {
    uint32_t type;
    uint64_t offset;
    uint32_t matrix_stride, hint;
    bool row_major;
};

struct builder {
    struct vf_layout layout;
    const struct vf_module *m;
    bool hinted; /* which fields this round adds */
};

static void add_field(struct builder *b, uint64_t offset, struct vf_field field)
{
    struct vf_layout *layout = &b->layout;

    if ((field.content > VF_INTEGER) != b->hinted)
        return;
    if (offset > MAX_BYTES || layout->count == MAX_FIELDS)
        vf_fail("has a buffer that is too large to fill");
    field.offset = (uint32_t)offset;
    layout->fields = vf_grow(layout->fields, layout->count, sizeof *layout->fields);
    layout->fields[layout->count++] = field;
    layout->size = vf_max(layout->size, field.offset + field.width / 8U);
}

static void add_matrix(struct builder *b, struct place place, enum vf_content content)
{
    uint32_t width = vf_scalar_of(b->m, place.type).width;
    uint32_t rows = vf_part_count(b->m, vf_part_type(b->m, place.type, 0));
    uint64_t column_step = place.row_major ? width / 8 : place.matrix_stride;
    uint64_t row_step = place.row_major ? place.matrix_stride : width / 8;

    for (uint32_t column = 0; column < vf_part_count(b->m, place.type); column++) {
        uint64_t start = place.offset + column * column_step;

        for (uint32_t row = 0; row < rows; row++)
            add_field(b, start + row * row_step,
                      (struct vf_field){.group = (uint32_t)start,
                                        .content = content,
                                        .width = (uint8_t)width,
                                        .column = (uint8_t)column,
                                        .row = (uint8_t)row});
    }
}

static void add_vector(struct builder *b, struct place place)
{
    struct vf_scalar scalar = vf_scalar_of(b->m, place.type);
    struct vf_field field = {
        .group = (uint32_t)place.offset, .content = VF_INTEGER, .width = (uint8_t)scalar.width};

    if (scalar.base == VF_FLOAT)
        field.content = VF_REAL;
    else if (scalar.width == 32)
        field.content = (enum vf_content)vf_or(place.hint, VF_INTEGER);
    else if (scalar.width == 64 && b->m->makes_pointers)
        field.content = VF_ADDRESS;
    for (uint32_t i = 0; i < vf_lane_count(b->m, place.type); i++)
        add_field(b, place.offset + i * scalar.width / 8, field);
}

static void add_value(struct builder *b, struct place place);

static void add_run(struct builder *b, struct place element, uint32_t stride, uint32_t count)
{
    if (!count)
        count = stride <= DEFAULT_STRIDE ? LONG_RUN : SHORT_RUN;
    for (uint32_t i = 0; i < vf_min(count, MAX_FIELDS); i++) {
        add_value(b, element);
        element.offset += stride;
    }
}

static void add_array(struct builder *b, struct place place)
{
    const struct vf_module *m = b->m;
    uint32_t stride = vf_or(vf_decoration(m, place.type, SpvDecorationArrayStride), DEFAULT_STRIDE);
    uint32_t count = vf_part_count(m, place.type);
    uint32_t element = vf_part_type(m, place.type, 0);

    if ((count == 3 || count == 4) && vf_lane_count(m, element) >= 3 &&
        vf_scalar_of(m, element).base == VF_FLOAT) {
        place.matrix_stride = stride;
        place.row_major = false;
        add_matrix(b, place, VF_MAYBE_MATRIX);
    } else {
        place.type = element;
        add_run(b, place, stride, count);
    }
}

static void add_struct(struct builder *b, struct place place)
{
    const struct vf_module *m = b->m;
    uint32_t type = place.type;

    for (uint32_t i = 0; i < vf_part_count(m, type); i++)
        add_value(
            b,
            (struct place){
                .type = vf_part_type(m, type, i),
                .offset =
                    place.offset + vf_or(vf_member_decoration(m, type, i, SpvDecorationOffset), 0),
                .matrix_stride = vf_or(vf_member_decoration(m, type, i, SpvDecorationMatrixStride),
                                       DEFAULT_STRIDE),
                .hint = vf_member_decoration(m, type, i, VF_HINT),
                .row_major = vf_member_decoration(m, type, i, SpvDecorationRowMajor) != VF_NONE});
}

static void add_value(struct builder *b, struct place place)
{
    SpvOp op = vf_op(b->m, place.type);

    if (op == SpvOpTypeStruct)
        add_struct(b, place);
    else if (vf_is_array(b->m, place.type))
        add_array(b, place);
    else if (op == SpvOpTypeMatrix)
        add_matrix(b, place, VF_MATRIX);
    else if (op == SpvOpTypePointer)
        add_field(
            b, place.offset,
            (struct vf_field){.content = VF_ADDRESS, .width = 64, .pointer = {b->m, place.type}});
    else
        add_vector(b, place);
}

static struct place start_of(uint32_t type)
{
    return (struct place){.type = type, .matrix_stride = DEFAULT_STRIDE, .hint = VF_NONE};
}

/* What one stage knows about a field overrides another's plain view of it. */
struct vf_layout vf_lay_out(const struct vf_blocks *blocks)
{
    struct builder b = {0};

    for (uint32_t round = 0; round < 2; round++) {
        b.hinted = round;
        for (uint32_t i = 0; i < blocks->count; i++) {
            b.m = blocks->items[i].module;
            add_value(&b, start_of(blocks->items[i].type));
        }
    }
    return b.layout;
}

struct vf_layout vf_lay_out_pointee(struct vf_block pointer)
{
    struct builder b = {.m = pointer.module};

    for (uint32_t i = 0; !pointer.type && i < 4 * LONG_RUN; i++)
        add_field(&b, 4 * i, (struct vf_field){.group = i / 4, .content = VF_REAL, .width = 32});
    for (uint32_t round = 0; pointer.type && round < 2; round++) {
        uint32_t stride = vf_decoration(b.m, pointer.type, SpvDecorationArrayStride);

        b.hinted = round;
        add_run(&b, start_of(vf_operand(b.m, pointer.type, 3)), stride, stride == VF_NONE ? 1 : 0);
    }
    return b.layout;
}
