/* Drop names, lines, source text and debug records.
 *
 * None has a meaning, save the names that SPVLINK_PORTABLE gave. DebugPrintf is an effect and
 * stays, with its strings; the other strings are left to sl_remove_unused_globals.
 */
#include "eliminate/eliminate.h"

static bool strip(struct sl_module *m, struct sl_inst *inst)
{
    const bool is_text = inst->op == SpvOpSource || inst->op == SpvOpSourceContinued ||
                         inst->op == SpvOpSourceExtension || inst->op == SpvOpModuleProcessed;
    if (!is_text && !(inst->flags & SL_DEBUG))
        return false;
    sl_kill(m, inst);
    return true;
}

static bool is_matched(const struct sl_stage *stage, uint32_t id)
{
    for (uint32_t i = 0; i < stage->matched.count; i++)
        if (stage->matched.items[i] == id)
            return true;
    return false;
}

bool sl_strip_debug(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!(view->stage->flags & SPVLINK_STRIP_DEBUG))
        return false;
    bool changed = sl_drop_lines(m);
    for (uint32_t i = 0; i < m->preamble.count; i++)
        changed |= strip(m, m->preamble.items[i]);
    for (uint32_t i = 0; i < m->globals.count; i++)
        changed |= strip(m, m->globals.items[i]);
    sl_for_each_inst (inst, m)
        changed |= strip(m, inst);
    for (uint32_t i = 0; i < m->notes.count; i++) {
        if (sl_is_name(&m->notes.items[i]) && !is_matched(view->stage, m->notes.items[i].args[0])) {
            sl_kill(m, &m->notes.items[i]);
            changed = true;
        }
    }
    (void)sl_commit(m);
    return changed;
}
