#include "cli/files/module.h"
#include "cli/files/outputs.h"
#include "cli/files/spirv_tools.h"
#include "commands.h"

#include <stdlib.h>

int command_dis(const struct arguments *arguments)
{
    struct messages messages = {0};
    struct outputs outputs = {0};
    struct text text = {0};
    struct module *module = module_create(arguments->operands[0]);
    if (!module_load(module)) {
        fail(&messages, "%s", module->error);
    } else if (disassemble(module->words, module->word_count, &text)) {
        protect_input(module->path, module->file);
        outputs_add_named(&outputs, arguments->output ? arguments->output : "-", text);
        outputs_commit(&outputs, &messages);
    } else {
        fail(&messages, "%s: cannot disassemble it: %s", module->path, text.data);
        free(text.data);
    }
    module_destroy(module);
    return messages_flush(&messages);
}
