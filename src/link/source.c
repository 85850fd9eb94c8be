/* Where in its source an instruction or variable is, and what built-ins are called. */
#include "link/link.h"

#include "edit/debug.h"
#include "ir/types.h"

static spvlink_source source_at(const struct sl_module *m, uint32_t file, uint32_t line)
{
    const struct sl_inst *string = sl_def(m, file);
    if (string->op != SpvOpString || line == SL_NONE)
        return (spvlink_source){0};
    return (spvlink_source){sl_string(&m->context->result, string, 0), line};
}

static spvlink_source debug_source(const struct sl_module *m, uint32_t source, uint32_t line)
{
    return source_at(m, sl_arg(sl_def(m, source), SL_EXT_FIRST), line);
}

spvlink_source sl_source_of(const struct sl_module *m, const struct sl_inst *inst)
{
    const struct sl_line *line = &m->lines.items[inst->line < m->lines.count ? inst->line : 0];
    const uint32_t *debug = line->parts[SL_DEBUG_LINE];
    const uint32_t *core = line->parts[SL_CORE_LINE];
    if (debug && debug[0] >> 16 >= SL_EXT_INST_WORDS + 2)
        return debug_source(m, debug[SL_EXT_INST_WORDS],
                            sl_constant_index(m, debug[SL_EXT_INST_WORDS + 1]));
    return core ? source_at(m, core[1], core[2]) : (spvlink_source){0};
}

/* Its declaration if the module has that, and otherwise its first use. */
spvlink_source sl_variable_source(const struct sl_module *m, uint32_t variable)
{
    const struct sl_inst *record = sl_record_of(m, variable);
    if (record)
        return debug_source(m, record->args[SL_GLOBAL_SOURCE],
                            sl_debug_number(m, record, SL_GLOBAL_LINE));
    if (sl_def(m, variable)->line || m->lines.count == 1)
        return sl_source_of(m, sl_def(m, variable));
    sl_for_each_inst (inst, m)
        sl_for_each_id (at, inst)
            if (inst->args[at] == variable && inst->line)
                return sl_source_of(m, inst);
    return (spvlink_source){0};
}

const char *sl_builtin_name(struct sl_arena *arena, uint32_t builtin)
{
    const struct sl_enumerant *known = sl_find_enumerant(&sl_builtins, builtin);
    return known ? known->name : sl_format(arena, "BuiltIn%u", builtin);
}
