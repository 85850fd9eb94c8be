#include "words/listing.h"

#include "ir/limits.h"

bool sl_copy_binary(struct sl_arena *arena, const uint32_t *words, size_t count,
                    struct sl_binary *copy)
{
    if (count < SL_HEADER_WORDS || count > SL_MAX_MODULE_WORDS)
        return false;
    *copy = (struct sl_binary){sl_array(arena, uint32_t, count), count};
    for (size_t i = 0; i < count; i++)
        copy->words[i] = words[0] == SpvMagicNumber ? words[i] : sl_swap_bytes(words[i]);
    size_t at = SL_HEADER_WORDS;
    while (at < count && copy->words[at] >> 16)
        at += copy->words[at] >> 16;
    return at == count && copy->words[0] == SpvMagicNumber;
}

static struct sl_listed **slot_of(const struct sl_listing *listing, uint32_t id)
{
    for (uint32_t hash = sl_hash(0, id);; hash++) {
        struct sl_listed **slot = &listing->by_id[hash & listing->mask];
        if (!*slot || (*slot)->inst.id == id)
            return slot;
    }
}

struct sl_listed *sl_listed_def(const struct sl_listing *listing, uint32_t id)
{
    return *slot_of(listing, id);
}

static uint32_t words_per_case(const struct sl_listing *listing, const struct sl_inst *branch)
{
    const struct sl_listed *selector = sl_listed_def(listing, sl_arg(branch, 0));
    const struct sl_listed *type = selector ? sl_listed_def(listing, selector->inst.type) : NULL;
    return type && sl_arg(&type->inst, 0) > 32 ? 3 : 2;
}

static uint32_t literal_operands(const struct sl_listing *listing, const struct sl_inst *inst)
{
    const struct sl_listed *set =
        inst->op == SpvOpExtInst ? sl_listed_def(listing, inst->args[SL_EXT_SET]) : NULL;
    return set && sl_string_starts(&set->inst, "OpenCL.DebugInfo.100")
               ? sl_opencl_literal_operands(inst)
               : sl_literal_operands(inst);
}

static void find_ids(const struct sl_listing *listing, struct sl_listed *item)
{
    struct sl_inst *inst = &item->inst;
    inst->id_args = inst->count ? sl_id_args(literal_operands(listing, inst), inst->count) : 0;
    if (inst->op == SpvOpEntryPoint) {
        inst->id_args = 1U << 1;
        item->first_id = 2 + sl_string_words(inst, 2);
        item->stride = 1;
    } else if (inst->op == SpvOpSwitch || inst->op == SpvOpGroupMemberDecorate) {
        inst->id_args = 1U << 0;
        item->first_id = 1;
        item->stride = inst->op == SpvOpSwitch ? words_per_case(listing, inst) : 2;
    }
}

static struct sl_listed decode(uint32_t *words)
{
    const uint32_t length = words[0] >> 16;
    const struct sl_op_info *info = sl_op_info(words[0] & 0xFFFF);
    const bool has_type = (info->layout & SL_HAS_TYPE) && length > 1;
    const bool has_id = (info->layout & SL_HAS_ID) && length > 1U + has_type;
    const uint32_t head = 1U + has_type + has_id;
    return (struct sl_listed){.inst = {.args = words + head,
                                       .type = has_type ? words[1] : 0,
                                       .id = has_id ? words[head - 1] : 0,
                                       .op = (uint16_t)words[0],
                                       .count = (uint16_t)(length - head),
                                       .flags = info->flags},
                              .words = words,
                              .head = head};
}

struct sl_listing sl_list_binary(struct sl_arena *scratch, struct sl_binary *binary)
{
    struct sl_listing listing = {.arena = scratch, .binary = binary};
    for (size_t at = SL_HEADER_WORDS; at < binary->count; at += binary->words[at] >> 16)
        listing.count++;
    listing.mask = sl_table_size((size_t)listing.count * 2) - 1;
    listing.by_id = sl_zeroed(scratch, struct sl_listed *, listing.mask + 1);
    listing.items = sl_array(scratch, struct sl_listed, listing.count);
    listing.order = sl_array(scratch, struct sl_listed *, listing.count);

    uint32_t *words = binary->words + SL_HEADER_WORDS;
    bool is_local = false;
    for (uint32_t i = 0; i < listing.count; i++, words += words[0] >> 16) {
        struct sl_listed *item = listing.order[i] = &listing.items[i];
        *item = decode(words);
        is_local |= item->inst.op == SpvOpFunction;
        item->inst.flags |= is_local ? SL_LOCAL : 0;
        find_ids(&listing, item);
        if (item->inst.id)
            *slot_of(&listing, item->inst.id) = item;
    }
    return listing;
}

void sl_store_listing(const struct sl_listing *listing)
{
    struct sl_binary *binary = listing->binary;
    uint32_t *body = sl_array(listing->arena, uint32_t, binary->count);
    size_t count = 0;
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct sl_listed *item = listing->order[i];
        if (item->inst.op == SpvOpNop)
            continue;
        memcpy(body + count, item->words, sl_listed_length(item) * sizeof *body);
        body[count] = sl_listed_length(item) << 16 | item->inst.op;
        count += sl_listed_length(item);
    }
    memcpy(binary->words + SL_HEADER_WORDS, body, count * sizeof *body);
    binary->count = SL_HEADER_WORDS + count;
}

bool sl_word_is_id(const struct sl_listed *item, uint32_t at)
{
    if (at < item->head)
        return at > 0;
    at -= item->head;
    if (item->stride && at >= item->first_id)
        return (at - item->first_id) % item->stride == 0;
    return sl_is_id(&item->inst, at);
}

struct sl_listed *sl_operand_def(const struct sl_listing *listing, const struct sl_listed *item,
                                 uint32_t at)
{
    const bool is_result = item->inst.id && at == item->head - 1;
    return sl_word_is_id(item, at) && !is_result ? sl_listed_def(listing, item->words[at]) : NULL;
}
