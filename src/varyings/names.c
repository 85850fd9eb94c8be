/* Gives pieces the names that have to be made up.
 *
 * GLSL ES matches varyings by name, and a translator renames one of two things that share a name,
 * perhaps in one stage only. So a new name is the same on both sides, and no stage has it yet.
 */
#include "varyings/layout.h"

/* Only hashes are stored: one that collides just makes a name longer. */
struct name_set {
    uint32_t *hashes;
    uint32_t mask;
};

/* Returns whether the name is new. */
static bool add_name(const struct name_set *set, const uint32_t *words, uint32_t count)
{
    uint32_t hash = 1;
    for (uint32_t i = 0; i < count; i++)
        hash = sl_hash(hash, words[i]);
    uint32_t at = hash;
    hash |= 1;
    while (set->hashes[at & set->mask] && set->hashes[at & set->mask] != hash)
        at++;
    const bool is_new = !set->hashes[at & set->mask];
    set->hashes[at & set->mask] = hash;
    return is_new;
}

static void add_names_of(const struct name_set *set, const struct sl_module *m)
{
    sl_for_each (const struct sl_inst *note, m->notes) {
        const uint32_t first = 1U + sl_is_member_note(note);
        if (sl_is_name(note) && sl_arg_def(m, note, 0)->id)
            (void)add_name(set, note->args + first, sl_string_words(note, first));
    }
}

static struct name_set names_in_use(const struct sl_layout *layout)
{
    size_t count = layout->pieces.count;
    sl_for_each_stage (stage, side, layout->boundary)
        count += stage->m->notes.count;
    const uint32_t size = sl_table_size(count + count / 2);
    const struct name_set set = {sl_zeroed(layout->arena, uint32_t, size), size - 1};
    sl_for_each_stage (stage, side, layout->boundary)
        add_names_of(&set, stage->m);
    return set;
}

static bool claim(const struct name_set *set, const char *name)
{
    uint32_t words[SL_NAME_WORDS] = {0};
    const uint32_t count = sl_encode_string(words, name);
    return add_name(set, words, count);
}

void sl_name_pieces(const struct sl_layout *layout)
{
    struct name_set taken = {0};
    sl_for_each (struct sl_piece *piece, layout->pieces) {
        const struct sl_part *part = &layout->parts.items[piece->part];
        const struct sl_varying *varying = &layout->varyings.items[part->varying];
        if (!piece->shared)
            piece->name = *part->suffix ? sl_shared_part_name(layout, part) : NULL;
        if (!varying->rewrites || !piece->name || !*piece->name)
            continue;
        if (!taken.hashes)
            taken = names_in_use(layout);
        const char *wanted = piece->name;
        for (uint32_t ordinal = 1; !claim(&taken, piece->name); ordinal++)
            piece->name = sl_format(layout->arena, "%.200s_v%u", wanted, ordinal);
    }
}
