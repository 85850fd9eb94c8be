/* A buffer as a flat list of scalars, each with the kind of value that suits it. */
#ifndef VERIFY_LAYOUT_H
#define VERIFY_LAYOUT_H

#include "resources.h"

enum vf_content {
    VF_REAL,
    VF_MATRIX,
    VF_MAYBE_MATRIX, /* three or four vectors, which is how Slang and many engines store one */
    VF_INTEGER,
    /* Integers that the code unpacks. */
    VF_HALF_PAIR,
    VF_FLOAT_BITS,
    VF_ANY_BITS,
    VF_ADDRESS
};

/* A decoration of our own on a struct's member; its value is a vf_content. */
enum { VF_HINT = 0x7fff0000 };

struct vf_field {
    uint32_t offset;
    uint32_t group; /* the offset of its vector */
    enum vf_content content;
    uint8_t width, column, row;
    struct vf_block pointer; /* the type of an address; 0 for an integer that may become one */
};

/* Where fields overlap, the last one counts. */
struct vf_layout {
    struct vf_field *fields;
    uint32_t count, size;
};

/* layout.c */
struct vf_layout vf_lay_out(const struct vf_blocks *blocks);
struct vf_layout vf_lay_out_pointee(struct vf_block pointer);

/* hints.c: finds the integers in buffers that hold packed values. */
void vf_add_hints(struct vf_module *m);

#endif
