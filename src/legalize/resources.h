/* Resources, the types that hold them, and the tickets that stand for them.
 *
 * A resource is a handle, or a pointer that logical addressing does not allow as a value. Vulkan
 * lets neither be stored, returned or chosen. So wherever one is, a ticket takes its place: two
 * integers, a tag that names the global variable and an index into it. The ordinary passes then
 * treat it as any number.
 *
 * Where the resource is used, it is read from a booth: a made-up global array, indexed by the tag
 * and the index. Once the tag is known, the real variable takes the booth's place.
 */
#ifndef SL_RESOURCES_H
#define SL_RESOURCES_H

#include "analyze/view.h"
#include "edit/edit.h"

/* The members of a ticket, and the operands of an access chain into a booth. */
enum { SL_TICKET_TAG, SL_TICKET_INDEX };
enum { SL_BOOTH_TAG = 1, SL_BOOTH_INDEX, SL_BOOTH_REST };

/* The tag 0 stands for a resource that was never set. */
static inline uint32_t sl_tag(uint32_t variable, bool is_nonuniform)
{
    return variable << 1 | is_nonuniform;
}

static inline bool sl_is_booth(const struct sl_stage *stage, const struct sl_inst *inst)
{
    return inst->op == SpvOpVariable && !(inst->flags & SL_LOCAL) &&
           inst->id >= stage->legalizing.first_booth && inst->id < stage->legalizing.end_booth;
}

/* The storage class of a pointer value; SL_NONE for any other. */
static inline uint32_t sl_storage_of(const struct sl_module *m, const struct sl_inst *value)
{
    const struct sl_inst *type = sl_type_of(m, value);
    return type->op == SpvOpTypePointer ? type->args[SL_STORAGE] : SL_NONE;
}

static inline bool sl_is_own_storage(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

static inline bool sl_is_array(const struct sl_inst *type)
{
    return type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
}

static inline bool sl_is_aggregate(const struct sl_inst *type)
{
    return type->op == SpvOpTypeStruct || sl_is_array(type);
}

/* Whether it is a global variable that descriptors are bound to. */
bool sl_is_bound(const struct sl_inst *variable);
/* Whether pointers of that storage class may be stored, returned and chosen. */
bool sl_allows_pointer_values(const struct sl_module *m, uint32_t storage);
/* By id, in scratch memory: whether it is the type of a resource, or has one among its parts. */
bool *sl_find_holders(const struct sl_module *m);

/* The indices of a run of access chains and copies, outermost first. */
struct sl_route {
    struct sl_inst *base;
    sl_words indices; /* in scratch memory */
    bool is_nonuniform;
};

struct sl_route sl_route_of(const struct sl_module *m, uint32_t pointer);

static inline uint32_t sl_int_type(struct sl_module *m)
{
    return sl_intern(m, SpvOpTypeInt, 0, SL_ARGS(32, 1));
}

/* Follows the indices from `*at` on through the arrays of `type`, and leaves `*at` past those.
 * Returns the position, among all its innermost elements, of the first one that they lead to. */
uint32_t sl_emit_flat_index(struct sl_module *m, const struct sl_inst *before,
                            const struct sl_inst *type, const sl_words *indices, uint32_t *at);

/* The instruction before which something can be added at the end of a block. */
static inline struct sl_inst *sl_block_end(const struct sl_cfg *cfg, uint32_t block)
{
    return sl_terminator(cfg, block) - (cfg->blocks[block].merge != SL_NONE);
}

/* For a message: its name in quotes, or else its type's, its binding or its id. */
const char *sl_quoted_name(const struct sl_module *m, uint32_t id);
/* Gives an instruction another result type. */
void sl_retype(struct sl_module *m, struct sl_inst *inst, uint32_t type);

#endif
