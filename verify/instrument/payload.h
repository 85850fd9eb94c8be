/* Reads and changes ray payloads, callable data and hit attributes, whatever their types. */
#ifndef VERIFY_PAYLOAD_H
#define VERIFY_PAYLOAD_H

#include "editor.h"

/* Only a variable's first scalars are reached. */
enum { VF_MOST_SCALARS = 128 };

/* Ids of a float and of an unsigned integer, which steer vf_stir. */
struct vf_seeds {
    uint32_t real, integer;
};

/* The variable of that storage class that the entry point lists, or 0. */
uint32_t vf_listed_variable(const struct vf_module *m, SpvStorageClass storage);

/* A variable that may be new, so that the module cannot tell its type. */
struct vf_payload {
    uint32_t variable, type;
    SpvStorageClass storage;
};

struct vf_payload vf_payload_of(const struct vf_module *m, uint32_t variable);
void vf_clear(struct vf_editor *e, struct vf_payload payload);
/* Gives each scalar a value that depends on its old one and on the seeds. */
void vf_stir(struct vf_editor *e, struct vf_payload payload, struct vf_seeds seeds);
/* Adds the first `most` scalars to `words`, as ids of unsigned words. */
void vf_read_words(struct vf_editor *e, struct vf_payload payload, uint32_t most,
                   struct vf_words *words);

#endif
