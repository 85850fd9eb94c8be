/* Builds a changed copy of a module, which holds the chosen entry point alone. */
#ifndef VERIFY_EDITOR_H
#define VERIFY_EDITOR_H

#include "spirv/module.h"

struct vf_words {
    uint32_t *data;
    uint32_t count;
};

struct vf_editor {
    const struct vf_module *m;
    uint32_t bound;
    bool drops_bindings, drops_relaxed_precision;
    struct vf_words entry_point;            /* if it is not the module's */
    struct vf_words interface, decorations; /* added to the module's */
    struct vf_words globals;                /* starts as a copy of the module's */
    struct vf_words code;                   /* starts empty */
};

#define VF_LIST(...) (const uint32_t[]){__VA_ARGS__}, VF_COUNT(((const uint32_t[]){__VA_ARGS__}))
#define VF_EMIT(words, op, ...) vf_emit(words, op, VF_LIST(__VA_ARGS__))
#define VF_COMPUTE(e, op, type, ...) vf_define(e, &(e)->code, op, type, VF_LIST(__VA_ARGS__))
#define VF_GLOBAL(e, op, type, ...) vf_define(e, &(e)->globals, op, type, VF_LIST(__VA_ARGS__))
#define VF_TYPE(e, op, ...) vf_type(e, op, VF_LIST(__VA_ARGS__))

struct vf_editor vf_begin_edit(const struct vf_module *m);
/* The code starts as the module's, and then opens the function of another entry point. */
struct vf_editor vf_begin_entry_point(const struct vf_module *m, SpvExecutionModel model);
struct vf_module vf_end_edit(const struct vf_editor *e);

/* A function of the entry point's type. */
void vf_begin_function(struct vf_editor *e, uint32_t id);
void vf_end_function(struct vf_editor *e);

void vf_append(struct vf_words *words, const uint32_t *data, uint32_t count);
void vf_copy(struct vf_words *words, const uint32_t *inst);
void vf_emit(struct vf_words *words, SpvOp op, const uint32_t *operands, uint32_t count);

/* Emits an instruction with a new id, and returns that. A `type` of 0 is left out. */
uint32_t vf_define(struct vf_editor *e, struct vf_words *words, SpvOp op, uint32_t type,
                   const uint32_t *operands, uint32_t count);

/* Finds or declares a type that is not a struct or an array. */
uint32_t vf_type(struct vf_editor *e, SpvOp op, const uint32_t *operands, uint32_t count);
uint32_t vf_uint_type(struct vf_editor *e);
uint32_t vf_with_lanes(struct vf_editor *e, uint32_t scalar, uint32_t lanes);
uint32_t vf_uint(struct vf_editor *e, uint32_t value);
uint32_t vf_real_type(struct vf_editor *e);
uint32_t vf_real(struct vf_editor *e, float value);
uint32_t vf_scale_and_add(struct vf_editor *e, uint32_t real, float factor, uint32_t addend);

/* The bits of a 32-bit scalar as an unsigned integer. */
uint32_t vf_as_uint(struct vf_editor *e, uint32_t value, uint32_t type);

/* A global variable, listed in the entry point where it must be. `initializer` may be 0. */
uint32_t vf_add_variable(struct vf_editor *e, SpvStorageClass storage, uint32_t type,
                         uint32_t initializer);
uint32_t vf_add_builtin(struct vf_editor *e, SpvStorageClass storage, uint32_t type,
                        SpvBuiltIn builtin);

/* `path` holds literal indices, and `type` is what they lead to. */
uint32_t vf_pointer_to(struct vf_editor *e, SpvStorageClass storage, uint32_t variable,
                       uint32_t type, const uint32_t *path, uint32_t depth);

/* A storage buffer that is an array of unsigned words, and a pointer to one of them. */
uint32_t vf_add_word_buffer(struct vf_editor *e, uint32_t binding);
uint32_t vf_word_pointer(struct vf_editor *e, uint32_t buffer, uint32_t index);

#endif
