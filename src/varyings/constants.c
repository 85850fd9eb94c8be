/* Give a consumer the constants that its producers write, lane by lane.
 *
 * Every producer has to write the same bits on every path; an unwritten lane is
 * undefined and agrees with anything. Specialization constants are not known.
 * Infinities, NaNs and denormals cross only where nothing is interpolated. Sample
 * inputs stay, since reading one makes the shader run per sample.
 */
#include "varyings/substitute.h"
#include "varyings/varyings.h"

#include "ir/evaluate.h"

static bool survives_interpolation(const struct sl_stage *consumer, const struct sl_slot *slot,
                                   uint64_t bits)
{
    double value = 0;
    return !sl_is_interpolated(consumer, slot) ||
           sl_decode_float(bits, sl_scalar_width(slot->scalar), &value);
}

static struct sl_substitute find_constant(struct sl_content *const *contents,
                                          const struct sl_stage *consumer,
                                          const struct sl_slot *slot)
{
    struct sl_origin agreed = {SL_ORIGIN_UNDEFINED, 0};
    sl_for_each_value (struct sl_stage *partner, consumer->facing[SL_INPUTS].partners) {
        const struct sl_content *content = sl_content_for(contents, partner, slot);
        agreed = sl_either_origin(agreed, content ? content->origin : (struct sl_origin){0});
    }
    return (struct sl_substitute){
        .is_constant = agreed.kind != SL_ORIGIN_UNKNOWN && !(slot->qualifiers & SL_SAMPLE) &&
                       survives_interpolation(consumer, slot, agreed.bits),
        .bits = agreed.bits};
}

bool sl_propagate_constants(const struct sl_boundary *boundary)
{
    return sl_substitute_inputs(boundary, false, find_constant);
}
