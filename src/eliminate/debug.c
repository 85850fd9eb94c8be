/* Drop names, lines, source text and debug records.
 *
 * None has a meaning, save the names that SPVLINK_PORTABLE gave. DebugPrintf is an effect and
 * stays, with its strings; the other strings are left to sl_remove_unused_globals.
 */
#include "eliminate/eliminate.h"

static void strip(struct sl_module *m, struct sl_inst *inst)
{
    const bool is_text = inst->op == SpvOpSource || inst->op == SpvOpSourceContinued ||
                         inst->op == SpvOpSourceExtension || inst->op == SpvOpModuleProcessed;
    if (is_text || (inst->flags & SL_DEBUG))
        sl_kill(m, inst);
}

bool sl_strip_debug(struct sl_view *view)
{
    struct sl_module *m = view->m;
    if (!(view->stage->flags & SPVLINK_STRIP_DEBUG))
        return false;
    sl_drop_lines(m);
    sl_for_each_value (struct sl_inst *inst, m->preamble)
        strip(m, inst);
    sl_for_each_value (struct sl_inst *record, m->records)
        sl_kill(m, record);
    sl_for_each_inst (inst, m)
        strip(m, inst);
    sl_for_each (struct sl_inst *note, m->notes)
        if (sl_is_name(note) && !sl_contains(view->stage->matched, note->args[0]))
            sl_kill(m, note);
    (void)sl_commit(m);
    return sl_has_changed(view);
}
