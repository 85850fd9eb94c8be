/* Scalars of uniform and push-constant blocks. One is named by its set, binding and byte offset,
 * since stages may declare the same memory differently. Push constants have SL_NONE for both. */
#ifndef SL_UNIFORMS_H
#define SL_UNIFORMS_H

#include "ir/limits.h"
#include "stage/stage.h"
#include "varyings/terms.h"

/* A variable with a binding, or the push constants. */
struct sl_resource {
    uint32_t variable, set, binding;
    bool is_uniform; /* one block, which nothing writes during a draw */
    bool is_used;
};

typedef SL_VECTOR(struct sl_resource) sl_resource_list;

/* What a consumer reads, and what it might gain from a producer. */
struct sl_uniforms {
    const struct sl_stage *consumer;
    const struct sl_module *producer;
    sl_resource_list own, offered;
};

/* Lives in scratch memory. */
struct sl_uniforms sl_find_uniforms(const struct sl_stage *consumer,
                                    const struct sl_module *producer);
/* Whether the consumer may read anything that the producer does. */
bool sl_shares_uniforms(const struct sl_uniforms *uniforms);
bool sl_can_read_uniform(const struct sl_uniforms *uniforms, const struct sl_term_key *uniform);
/* Loads one that can be read, and declares its block if the consumer lacks it. The result may
 * differ from the term in signedness. */
uint32_t sl_read_uniform(struct sl_uniforms *uniforms, const struct sl_inst *before,
                         const struct sl_term_key *uniform);

/* The term for one leaf of a load; 0 unless it reads a uniform by constant indices. */
uint32_t sl_uniform_term(struct sl_terms *terms, const struct sl_module *m,
                         const struct sl_inst *load, uint32_t leaf);

#endif
