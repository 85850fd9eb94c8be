/* Put zeros where undefined values stood in for dead lanes.
 *
 * Nothing reads those lanes, so any value will do, and drivers have mishandled
 * undefined ones. The input's own undefined values stay.
 */
#include "simplify/simplify.h"

bool sl_zero_stand_ins(struct sl_view *view)
{
    sl_drop_stand_ins(view->m);
    return sl_progress_in_lanes(view, sl_commit(view->m), SL_LANES | SL_ACCESSES);
}
