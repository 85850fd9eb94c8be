/* Put a module's declarations in an order that depends only on their content.
 *
 * A type or constant is deeper than all that it names and that came before it, so sorting by depth
 * keeps each definition before its uses. Variables, lines and debug records follow in the order
 * that they had, and so does the code. So does what has a decoration that names ids, which have to
 * come before it. Equal constants become one, and lose their names. Equal types stay apart, as
 * OpCopyLogical needs them to.
 */
#include "words/canonical.h"

#include "ir/notes.h"

#include <stdlib.h>

enum { IN_GIVEN_ORDER = INT32_MAX };

static int compare(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static enum sl_section section_of(const struct sl_listed *item)
{
    return sl_op_info(item->words[0] & 0xFFFF)->section;
}

static bool is_plain_constant(const struct sl_listed *item)
{
    return item && !(item->inst.flags & SL_LOCAL) &&
           ((item->inst.flags & SL_CONSTANT) || item->inst.op == SpvOpUndef);
}

/* Of the opcode, the literals and the global definitions that it names. */
static uint32_t content_hash(const struct sl_listing *listing, const struct sl_listed *item)
{
    uint32_t hash = item->words[0];
    for (uint32_t at = 1; at < sl_listed_length(item); at++) {
        const struct sl_listed *def = sl_operand_def(listing, item, at);
        if (!sl_word_is_id(item, at))
            hash = sl_hash(hash, item->words[at]);
        else if (def && def < item && !(def->inst.flags & SL_LOCAL))
            hash = sl_hash(hash, def->hash);
    }
    return hash;
}

/* Notes come before their targets, whose hashes start as the sum of theirs. */
static void hash_note(const struct sl_listing *listing, struct sl_listed *note)
{
    struct sl_listed *target = sl_listed_def(listing, sl_arg(&note->inst, 0));
    if (note->inst.op == SpvOpName && is_plain_constant(target))
        note->inst.op = SpvOpNop;
    else if (target)
        target->hash += content_hash(listing, note);
    if (target && sl_is_id_note(&note->inst))
        target->depth = IN_GIVEN_ORDER;
}

static uint32_t depth_of(const struct sl_listing *listing, const struct sl_listed *item)
{
    const uint32_t op = item->inst.op;
    if (op == SpvOpTypeForwardPointer)
        return 0;
    if (!(item->inst.flags & SL_TYPE) && !is_plain_constant(item) &&
        (op < SpvOpSpecConstantTrue || op > SpvOpSpecConstantOp))
        return IN_GIVEN_ORDER;
    uint32_t depth = SL_MAX(item->depth, 1);
    for (uint32_t at = 1; at < sl_listed_length(item); at++) {
        const struct sl_listed *def = sl_operand_def(listing, item, at);
        if (def && def < item)
            depth = SL_MAX(depth, SL_MIN(def->depth + 1, IN_GIVEN_ORDER));
    }
    return depth;
}

static bool is_same_constant(const struct sl_listing *listing, const struct sl_listed *a,
                             const struct sl_listed *b)
{
    if (a->words[0] != b->words[0] || a->inst.type != b->inst.type)
        return false;
    for (uint32_t at = a->head; at < sl_listed_length(a); at++) {
        const struct sl_listed *left = sl_operand_def(listing, a, at);
        const struct sl_listed *right = sl_operand_def(listing, b, at);
        if (left && right ? left->twin != right->twin : a->words[at] != b->words[at])
            return false;
    }
    return true;
}

/* `seen` is a hash table of the listing's size. */
static void merge_constant(const struct sl_listing *listing, struct sl_listed **seen,
                           struct sl_listed *item)
{
    uint32_t slot = sl_hash(item->hash, item->inst.type);
    while (seen[slot & listing->mask] &&
           !is_same_constant(listing, seen[slot & listing->mask], item))
        slot++;
    if (seen[slot & listing->mask]) {
        item->twin = seen[slot & listing->mask];
        item->inst.op = SpvOpNop;
    } else {
        seen[slot & listing->mask] = item;
    }
}

static int compare_declarations(const void *left, const void *right)
{
    const struct sl_listed *a = *(struct sl_listed *const *)left;
    const struct sl_listed *b = *(struct sl_listed *const *)right;
    if (a->depth != b->depth)
        return compare(a->depth, b->depth);
    return a->hash != b->hash && a->depth != IN_GIVEN_ORDER ? compare(a->hash, b->hash)
                                                            : (a > b) - (a < b);
}

/* Sorts each run of instructions that are of one class other than 0. */
static void sort_runs(const struct sl_listing *listing, int (*class_of)(const struct sl_listed *),
                      int (*order)(const void *, const void *))
{
    for (uint32_t first = 0, end = 0; first < listing->count; first = end) {
        const int kind = class_of(listing->order[first]);
        while (end < listing->count && class_of(listing->order[end]) == kind)
            end++;
        if (kind)
            qsort((void *)(listing->order + first), end - first, sizeof(struct sl_listed *), order);
    }
}

static int is_declaration(const struct sl_listed *item)
{
    return !(item->inst.flags & SL_LOCAL) && (item->words[0] & 0xFFFF) != SpvOpDecorationGroup &&
           (section_of(item) == SL_GLOBAL || section_of(item) == SL_GLOBAL_OR_CODE);
}

void sl_sort_declarations(struct sl_listing *listing)
{
    struct sl_listed **seen = sl_zeroed(listing->arena, struct sl_listed *, listing->mask + 1);
    sl_for_each (struct sl_listed *item, *listing) {
        const bool has_notes = item->hash;
        item->twin = item;
        if (section_of(item) == SL_NOTE) {
            hash_note(listing, item);
            continue;
        }
        item->hash = sl_hash(content_hash(listing, item), item->hash);
        item->depth = is_declaration(item) ? depth_of(listing, item) : 0;
        if (is_plain_constant(item) && !has_notes)
            merge_constant(listing, seen, item);
    }
    sort_runs(listing, is_declaration, compare_declarations);
}

static int note_class(const struct sl_listed *item)
{
    enum { OTHER, NAME, DECORATION };
    const uint32_t op = item->words[0] & 0xFFFF;
    if (op == SpvOpName || op == SpvOpMemberName)
        return NAME;
    return section_of(item) == SL_NOTE && op != SpvOpGroupDecorate && op != SpvOpGroupMemberDecorate
               ? DECORATION
               : OTHER;
}

static int compare_notes(const void *left, const void *right)
{
    const struct sl_inst *a = &(*(struct sl_listed *const *)left)->inst;
    const struct sl_inst *b = &(*(struct sl_listed *const *)right)->inst;
    int order = compare(a->op, b->op);
    for (uint32_t at = 0; !order && at < SL_MIN(a->count, b->count); at++)
        order = compare(a->args[at], b->args[at]);
    return order ? order : compare(a->count, b->count);
}

static int compare_words(const void *left, const void *right)
{
    return compare(*(const uint32_t *)left, *(const uint32_t *)right);
}

void sl_sort_notes(const struct sl_listing *listing)
{
    sort_runs(listing, note_class, compare_notes);
    sl_for_each (const struct sl_listed *item, *listing)
        if (item->inst.op == SpvOpEntryPoint && item->first_id < item->inst.count)
            qsort(item->inst.args + item->first_id, item->inst.count - item->first_id,
                  sizeof(uint32_t), compare_words);
}
