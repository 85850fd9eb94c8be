/* Put zeros where undefined values stood in for dead lanes.
 *
 * Nothing reads those lanes, so any value will do, and drivers have mishandled
 * undefined ones. The input's own undefined values stay.
 */
#include "simplify/simplify.h"

bool sl_zero_stand_ins(struct sl_view *view)
{
    struct sl_module *m = view->m;
    const uint32_t count = m->stand_ins.count;
    for (uint32_t i = 0; i < count; i++) {
        struct sl_inst *stand_in = sl_def(m, m->stand_ins.items[i]);
        sl_replace(m, stand_in, sl_zero(m, stand_in->type));
    }
    m->stand_ins.count = 0;
    return sl_commit(m);
}
