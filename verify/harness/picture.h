/* Everything that one draw produced. */
#ifndef VERIFY_PICTURE_H
#define VERIFY_PICTURE_H

#include "process/worker.h"
#include "spirv/numbers.h"

enum { VF_PLANE_NAME_SIZE = 48 };

enum vf_plane_kind { VF_COLOUR, VF_DEPTH, VF_DATA, VF_RECORDS, VF_RAYS };

struct vf_plane {
    char name[VF_PLANE_NAME_SIZE];
    enum vf_plane_kind kind;
    enum vf_base base;
    uint32_t channels, mask;
    uint32_t count;          /* of words */
    const uint32_t *source;  /* where a draw leaves them */
    const uint32_t *initial; /* of data; attachments start from `clear` */
    uint32_t clear;
    float leeway; /* multiplies the tolerance */
    uint32_t *words;
};

/* Attachments come first. */
struct vf_picture {
    struct vf_plane *planes;
    uint32_t count;
};

#endif
