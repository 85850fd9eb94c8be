/* The functions, blocks and structured constructs of a committed module. */
#ifndef SL_CFG_H
#define SL_CFG_H

#include "analyze/graph.h"
#include "ir/module.h"

/* Blocks are named by their index; SL_NONE stands for none. */
struct sl_block {
    uint32_t first, last; /* its label and its terminator, in `code` */
    uint32_t last_phi;    /* 0 if it has none */
    uint32_t function;
    uint32_t parent;       /* the header of the innermost construct around it */
    uint32_t merge, again; /* if it is a header: its merge block and continue target */
    uint32_t heads;        /* the header whose merge block or continue target it is */
    uint16_t depth;
    bool reachable, in_continue;
};

struct sl_function {
    uint32_t first, last; /* OpFunction and OpFunctionEnd */
    uint32_t first_block, end_block;
    uint32_t first_call, end_call; /* in `calls` */
    uint32_t callers;              /* call sites that an entry point reaches */
    uint32_t height;               /* of the calls below it, plus 1; 0 if it is not reached */
    uint32_t whole_size;           /* its instructions if all calls were inlined, up to SL_NONE */
    bool is_entry;
};

struct sl_cfg {
    const struct sl_module *m;
    struct sl_block *blocks;
    struct sl_function *functions;
    uint32_t block_count, function_count;
    sl_words entries;               /* the functions of the entry points, each once */
    uint32_t *block_of;             /* by instruction */
    uint32_t *first_edge, *targets; /* by block, with one more at the end */
    sl_inst_list calls;
    uint32_t *callees;      /* by call */
    sl_words callees_first; /* the functions that an entry point reaches */
    bool has_choices;       /* conditional branches or switches */
    bool has_stray_blocks;  /* unreachable ones, not in canonical form */
};

/* Lives in scratch memory. Refuses a module whose branches or calls are damaged. */
struct sl_cfg *sl_build_cfg(const struct sl_module *m);
/* Order and dominance among its blocks, likewise in scratch memory. */
struct sl_graph *sl_block_graph(const struct sl_cfg *cfg);

static inline struct sl_inst *sl_terminator(const struct sl_cfg *cfg, uint32_t block)
{
    return &cfg->m->code.items[cfg->blocks[block].last];
}

static inline struct sl_inst *sl_label(const struct sl_cfg *cfg, uint32_t block)
{
    return &cfg->m->code.items[cfg->blocks[block].first];
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define sl_for_each_target(target, cfg, block)                                                     \
    for (uint32_t target, target##_edge = (cfg)->first_edge[block],                                \
                          target##_end = (cfg)->first_edge[(block) + 1];                           \
         target##_edge < target##_end && (target = (cfg)->targets[target##_edge], true);           \
         target##_edge++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint32_t sl_block_at(const struct sl_cfg *cfg, const struct sl_inst *inst)
{
    return cfg->block_of[sl_index(cfg->m, inst)];
}

/* For a label that a branch, merge or phi names. */
static inline uint32_t sl_block_named(const struct sl_cfg *cfg, uint32_t label)
{
    return sl_block_at(cfg, sl_def(cfg->m, label));
}

static inline uint32_t sl_callee(const struct sl_cfg *cfg, const struct sl_inst *call)
{
    return cfg->blocks[sl_block_named(cfg, call->args[0])].function;
}

static inline sl_inst_list sl_calls_of(const struct sl_cfg *cfg, const struct sl_function *function)
{
    return (sl_inst_list){cfg->calls.items + function->first_call,
                          function->end_call - function->first_call, 0};
}

static inline sl_words sl_callees_of(const struct sl_cfg *cfg, const struct sl_function *function)
{
    return (sl_words){cfg->callees + function->first_call,
                      function->end_call - function->first_call, 0};
}

/* The instructions of the entry points, if all calls were inlined. */
static inline uint64_t sl_expanded_size(const struct sl_cfg *cfg)
{
    uint64_t size = 0;
    sl_for_each_value (const uint32_t f, cfg->entries)
        size += cfg->functions[f].whole_size;
    return size;
}

static inline bool sl_is_loop(const struct sl_block *block)
{
    return block->again != SL_NONE;
}

/* The header of the innermost loop around a block, or SL_NONE. */
static inline uint32_t sl_loop_around(const struct sl_cfg *cfg, uint32_t block)
{
    do
        block = cfg->blocks[block].parent;
    while (block != SL_NONE && !sl_is_loop(&cfg->blocks[block]));
    return block;
}

static inline bool sl_is_return(const struct sl_inst *inst)
{
    return inst->op == SpvOpReturn || inst->op == SpvOpReturnValue;
}

static inline uint32_t sl_parameter_count(const struct sl_cfg *cfg,
                                          const struct sl_function *function)
{
    return cfg->blocks[function->first_block].first - function->first - 1;
}

#endif
