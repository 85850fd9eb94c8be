/* The one door for changing a module. A pass kills, replaces and inserts without moving any
 * instruction, and then commits. */
#ifndef SL_EDIT_H
#define SL_EDIT_H

#include "ir/build.h"
#include "ir/types.h"
#include "ir/walk.h"

/* edit.c */

/* Expands to the operand array and its length. */
#define SL_ARGS(...)                                                                               \
    (const uint32_t[]){__VA_ARGS__}, (uint32_t)SL_COUNT(((const uint32_t[]){__VA_ARGS__}))

uint32_t sl_new_id(struct sl_module *m);
/* Room for an instruction's operands. */
uint32_t *sl_new_args(const struct sl_module *m, uint32_t count);
/* Kills `inst`; its uses become uses of `value`. Not for the label of a switch's case. */
void sl_replace(struct sl_module *m, struct sl_inst *inst, uint32_t value);
/* The same where it is known to be `value`; a NonUniform result stays, as a copy. */
void sl_forward(struct sl_module *m, struct sl_inst *inst, uint32_t value);
uint32_t sl_follow_replacements(struct sl_module *m, uint32_t id);
/* Gives an instruction another opcode and operands; its type and id stay. */
void sl_rewrite(struct sl_module *m, struct sl_inst *inst, uint32_t op, const uint32_t *args,
                uint32_t count);
/* Queues an instruction before the committed `before`, whose line it takes. */
struct sl_inst *sl_insert(struct sl_module *m, const struct sl_inst *before, uint32_t op,
                          uint32_t type, uint32_t id, const uint32_t *args, uint32_t count);
/* The same with a new result id, which it returns; without a type there is none. */
uint32_t sl_emit(struct sl_module *m, const struct sl_inst *before, uint32_t op, uint32_t type,
                 const uint32_t *args, uint32_t count);
struct sl_inst *sl_add_global(struct sl_module *m, uint32_t op, uint32_t type, uint32_t id,
                              const uint32_t *args, uint32_t count);
/* Before a load or InterpolateAt*, does the same with another pointer. */
uint32_t sl_read_like(struct sl_module *m, const struct sl_inst *reader, uint32_t pointer,
                      uint32_t type);
/* Before `before`, makes a pointer of that type to what an extract takes from a loaded value. */
uint32_t sl_point_at_part(struct sl_module *m, const struct sl_inst *before,
                          const struct sl_inst *extract, uint32_t type);
/* Takes a variable off the entry point's list, and with it any that has been killed. */
void sl_unlist(struct sl_module *m, uint32_t variable);
/* Declares a global variable again, with the same id and notes. */
void sl_redeclare(struct sl_module *m, uint32_t variable, uint32_t storage, uint32_t pointee);
/* Forgets every source position. */
void sl_drop_lines(struct sl_module *m);

/* commit.c: applies all edits, which pointers into `code` do not survive. False if there were none.
 */
bool sl_commit(struct sl_module *m);
/* The same, more quickly, after a walk that met values before their uses and gave each instruction
 * to sl_update_operands. */
bool sl_commit_walk(struct sl_module *m);
/* The ids that have been replaced, for a caller that gives their users to sl_update_operands. */
struct sl_id_set sl_take_replaced(struct sl_module *m);
/* Takes these instructions, copied, as the whole code. Replacements still apply. */
void sl_set_code(struct sl_module *m, const struct sl_inst *code, uint32_t count);

/* declare.c: each returns an existing id where one will do. */

uint32_t sl_intern(struct sl_module *m, uint32_t op, uint32_t type, const uint32_t *args,
                   uint32_t count);
uint32_t sl_pointer_type(struct sl_module *m, uint32_t storage, uint32_t pointee);
/* The scalar type itself for one lane. */
uint32_t sl_vector_type(struct sl_module *m, uint32_t scalar, uint32_t lanes);
/* For a type that is SL_PLAIN. */
uint32_t sl_zero(struct sl_module *m, uint32_t type);
/* For lanes that nothing reads: an undefined value, which folding takes for whatever suits it.
 * Drivers have mishandled those, so sl_zero_stand_ins turns what is left into zeros. */
uint32_t sl_stand_in(struct sl_module *m, uint32_t type);
/* Replaces each by a zero. */
void sl_drop_stand_ins(struct sl_module *m);
uint32_t sl_scalar_constant(struct sl_module *m, uint32_t type, uint64_t bits);
uint32_t sl_index_constant(struct sl_module *m, uint32_t value);
/* A scalar or vector constant. */
uint32_t sl_vector_constant(struct sl_module *m, uint32_t type, const uint64_t lanes[4]);
/* The operands of an OpConstant of that type; returns their number. */
uint32_t sl_encode_scalar(const struct sl_inst *type, uint64_t bits, uint32_t words[2]);

/* notes.c */

/* Names that a pass gives are cut to fit this many words. */
enum { SL_NAME_WORDS = 64 };

/* `value` is SL_NONE for a decoration without an operand. */
void sl_decorate(struct sl_module *m, uint32_t id, uint32_t kind, uint32_t value);
/* Gives a decoration that the id, or its member, already has another operand. */
void sl_change_decoration(struct sl_module *m, uint32_t id, uint32_t member, uint32_t kind,
                          uint32_t value);
void sl_set_name(struct sl_module *m, uint32_t id, const char *name);
void sl_copy_name(struct sl_module *m, uint32_t from, uint32_t to);
void sl_copy_decorations(struct sl_module *m, uint32_t from, uint32_t to);
/* Writes a literal string into zeroed words; returns how many it takes. */
uint32_t sl_encode_string(uint32_t *words, const char *text);
void sl_remove_decorations(struct sl_module *m, uint32_t id);

/* handles.c: makes each handle again in every other block that uses it, and commits. */
void sl_remake_handles(struct sl_module *m);

/* What `id` has been replaced by, or itself. */
static inline uint32_t sl_resolve(struct sl_module *m, uint32_t id)
{
    return id < m->ids.count && m->ids.items[id].change ? sl_follow_replacements(m, id) : id;
}

/* Takes each operand one step towards its replacement. In a walk that meets definitions before
 * their uses, and replaces only what it has come to, that is all the way. */
static SL_INLINE void sl_update_operands(struct sl_inst *inst, const struct sl_id *ids,
                                         uint32_t id_count)
{
    const struct sl_inst old = *inst;
    uint32_t changes = 0;
    for (uint32_t at = 0; at < SL_READABLE_ARGS; at++) {
        const uint32_t id = sl_id_or_zero(&old, at);
        const uint32_t change = ids[id < id_count ? id : 0].change;
        old.args[at] ^= change;
        changes |= change;
    }
    for (uint32_t at = SL_READABLE_ARGS; old.id_args >> SL_READABLE_ARGS && at < old.count; at++) {
        const uint32_t id = sl_is_id(&old, at) && old.args[at] < id_count ? old.args[at] : 0;
        old.args[at] ^= ids[id].change;
        changes |= ids[id].change;
    }
    inst->is_folded = old.is_folded & !changes;
}

/* An id for an id, or a literal for a literal. These two need no commit. */
static inline void sl_set_operand(struct sl_module *m, struct sl_inst *inst, uint32_t at,
                                  uint32_t value)
{
    inst->args[at] = value;
    inst->is_folded = false;
    m->revision++;
}

static inline void sl_set_storage(struct sl_module *m, struct sl_inst *pointer, uint32_t storage)
{
    pointer->type = sl_pointer_type(m, storage, sl_pointee(m, pointer)->id);
    m->revision++;
}

#endif
