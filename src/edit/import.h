/* Declaring in one module what another has. */
#ifndef SL_IMPORT_H
#define SL_IMPORT_H

#include "edit/edit.h"

struct sl_byte_range {
    uint32_t offset, size; /* SL_NONE: all that follows */
};

bool sl_member_lies_in(const struct sl_module *m, const struct sl_inst *block, uint32_t member,
                       struct sl_byte_range range);
/* Whether it lies in the range, has a fixed size, and holds only 32- and 64-bit numbers. */
bool sl_can_import_member(const struct sl_module *from, const struct sl_inst *block,
                          uint32_t member, struct sl_byte_range range);
/* Declares a uniform or push-constant variable with those of its members that can be imported,
 * at their offsets, and with their types, names, decorations and capabilities. */
uint32_t sl_import_block(struct sl_module *m, const struct sl_module *from, uint32_t variable,
                         struct sl_byte_range range);

/* A varying's type, with its members' locations and qualifiers; 0 if it cannot be imported. */
uint32_t sl_import_varying_type(struct sl_module *m, const struct sl_module *from, uint32_t type);

/* A type of 32 or 64 bits, and the capability that it needs. */
uint32_t sl_number_type(struct sl_module *m, uint32_t op, uint32_t width, bool is_signed);
/* The id of GLSL.std.450, which it imports if need be. */
uint32_t sl_glsl_set(struct sl_module *m);
/* Has the entry point list a resource, where the module's version asks for that. */
void sl_list_global(struct sl_module *m, uint32_t variable);

#endif
