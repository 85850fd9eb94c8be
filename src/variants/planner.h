/* What the files that make a plan share. */
#ifndef SL_PLANNER_H
#define SL_PLANNER_H

#include "analyze/cfg.h"
#include "variants/plan.h"

/* What a variable of a stage's own holds, in nodes of four leaves. */
struct sl_contents {
    uint32_t first, count;      /* no nodes: it is memory that others can see */
    const struct sl_inst *type; /* without the array by vertex */
    bool is_arrayed, is_whole;  /* whole: its leaves are not told apart */
};

struct sl_planned_stage {
    struct sl_stage *stage;
    const struct sl_module *m;
    const struct sl_cfg *cfg;
    uint32_t first_block, first_function;
    uint32_t *node_of;            /* by id */
    uint32_t *code_nodes;         /* by instruction */
    struct sl_contents *contents; /* by id */
};

struct sl_loose_edge {
    uint32_t source;
    struct sl_plan_edge edge;
};

struct sl_planner {
    struct sl_plan *plan;
    struct sl_arena *scratch, *result;
    struct sl_planned_stage *stages;
    SL_VECTOR(const struct sl_inst *) insts; /* by node; NULL for a line or a header */
    SL_VECTOR(struct sl_loose_edge) edges;
    uint8_t *fates;        /* by node: enum sl_fate */
    uint32_t declarations; /* a node that needs what no constant decides */
};

/* What a step may do to a node. */
enum sl_fate { SL_MAY_BE_KNOWN = 1, SL_MAY_GIVE_WAY = 2 };

static inline uint32_t sl_plan_node_of(const struct sl_planned_stage *s, uint32_t id)
{
    return id < s->m->ids.count ? s->node_of[id] : 0;
}

static inline void sl_add_edge(struct sl_planner *p, uint32_t source, uint32_t target,
                               uint32_t lanes)
{
    if (source && target)
        sl_push(p->scratch, p->edges, (struct sl_loose_edge){source, {target, lanes}});
}

static inline void sl_add_need(struct sl_planner *p, uint32_t source, uint32_t target)
{
    sl_add_edge(p, source, target, SL_WHOLE_EDGE);
}

/* steps.c: false if a constant could not be fixed by steps. */
bool sl_plan_steps(struct sl_planner *p, const struct sl_planned_stage *s,
                   struct sl_plan_stage *planned);

/* arguments.c: chooses the parameters to follow, and then gives each call its steps for them. */
void sl_plan_parameters(struct sl_planner *p, const struct sl_planned_stage *s);
void sl_plan_arguments(struct sl_planner *p, const struct sl_planned_stage *s,
                       const struct sl_inst *call);

/* edges.c */
void sl_plan_edges(struct sl_planner *p, const struct sl_planned_stage *s,
                   const struct sl_plan_stage *planned);

/* memory.c */

/* Gives nodes to the variables' contents, from `first` on. Returns the next that is free. */
uint32_t sl_plan_contents(struct sl_planner *p, struct sl_planned_stage *s, uint32_t first);
/* The edges of a load or store; false if others can see its memory. */
bool sl_plan_access(struct sl_planner *p, const struct sl_planned_stage *s, uint32_t node,
                    const struct sl_inst *access);
/* For any other use of what may be a pointer. */
void sl_plan_escape(struct sl_planner *p, const struct sl_planned_stage *s, uint32_t node,
                    uint32_t pointer);
/* What the neighbours, the pipeline state and reflection need of inputs and outputs. */
void sl_plan_interface(struct sl_planner *p, const struct sl_planned_stage *s);

#endif
