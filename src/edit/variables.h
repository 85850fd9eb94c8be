/* Takes a variable out of a stage's interface. */
#ifndef SL_VARIABLES_H
#define SL_VARIABLES_H

#include "analyze/uses.h"
#include "edit/edit.h"

/* Whether an output's loads and stores could as well use private memory. */
bool sl_can_make_private(const struct sl_module *m, const struct sl_variable *output);
void sl_make_private(struct sl_module *m, struct sl_variable *output, const sl_use_list *uses);
void sl_drop_variable(struct sl_module *m, struct sl_variable *variable);

#endif
