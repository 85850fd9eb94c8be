/* The values that a caller gives to specialization constants. */
#ifndef SL_SPEC_VALUES_H
#define SL_SPEC_VALUES_H

#include "ir/types.h"

/* The last of them that names the stage; failing that, the last for every stage. */
const spvlink_spec *sl_find_spec(const spvlink_spec *specs, size_t count, spvlink_stage_kind stage,
                                 uint32_t id);
/* False if a scalar of that type cannot hold the value. */
bool sl_convert_spec(const struct sl_inst *type, const spvlink_spec *spec, uint64_t *bits);
uint64_t sl_default_bits(const struct sl_module *m, const struct sl_inst *inst);

#endif
