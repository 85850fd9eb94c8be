/* A linked pipeline as one graph, from which a variant is cut without reading a module again.
 *
 * A node is an instruction of the words, or four leaves of what a variable holds. An edge says
 * which lanes of another node each of a node's four lanes needs. A variant folds what its constants
 * decide, marks what is still needed, and copies that.
 */
#ifndef SL_PLAN_H
#define SL_PLAN_H

#include "ir/evaluate.h"
#include "stage/stage.h"

/* Node 0 stands for none. */
enum { SL_ALL_LANES = 15, SL_WHOLE_EDGE = 0xFFFF, SL_SAME_LANES = 0x8421 };

enum sl_plan_kind {
    SL_COPIED,
    SL_PARAMETER_NODE, /* one whose value is followed; it is copied too */
    SL_CONSTANT_NODE,  /* a scalar, likewise */
    SL_PATCHED,        /* its pairs are a word, and an operand there that may give way to another */
    SL_PHI_NODE,       /* its pairs are a block, and the value from it */
    SL_ENTRY_NODE      /* its pairs are a word, and the variable that is listed there */
};

struct sl_plan_node {
    uint32_t offset, id;
    uint32_t lead;                   /* its type or, for a branch, its condition; needed whole */
    uint32_t block;                  /* SL_NONE outside the blocks */
    uint32_t first_edge, first_pair; /* each list ends where the next node's starts */
    uint8_t kind;
    bool is_branch;
};

struct sl_plan_edge {
    uint32_t target;
    uint32_t lanes; /* four bits for each lane of the source */
};

struct sl_plan_pair {
    uint32_t place, node;
};

enum sl_step_kind {
    SL_STEP_CONSTANT,  /* a specialization constant */
    SL_STEP_COMPOSITE, /* of those; it is fixed once all its parts are */
    SL_STEP_COPY,
    SL_STEP_OPERATION,
    SL_STEP_SELECT,
    SL_STEP_PHI,
    SL_STEP_CALL,
    SL_STEP_ARGUMENT /* its node is the parameter */
};

/* Something that the constants may decide. */
struct sl_plan_step {
    uint8_t kind;
    bool may_forward; /* an operand may take its place */
    uint16_t type_op; /* of a scalar; otherwise 0 */
    uint32_t type_args[2];
    uint32_t node;
    uint32_t operands[SL_MOST_OPERANDS]; /* nodes; or a SpecId, or a function */
    struct sl_operation operation;
};

struct sl_plan_block {
    uint32_t label, last; /* nodes */
    uint32_t merge, again, heads;
    uint32_t first_target, end_target, first_step, end_step;
    uint8_t case_words; /* of a switch's literals; otherwise 0 */
    bool may_be_decided;
    bool is_knotted;  /* to decide its branch takes more than to jump */
    bool is_dead_end; /* a merge block that nothing reaches */
};

struct sl_plan_function {
    uint32_t first, end; /* nodes */
    uint32_t first_block, end_block;
    bool is_entry;
};

/* Lanes that only some states need: a colour, or else the size of points. */
struct sl_plan_output {
    uint32_t node;
    uint8_t lanes, location, component, source;
    bool is_color;
};

struct sl_plan_stage {
    spvlink_stage_kind kind;
    uint32_t first, first_code, end; /* nodes */
    uint32_t first_step, end_step;   /* those of its globals */
};

struct sl_plan {
    const uint32_t *words;
    size_t word_count;
    struct sl_plan_node *nodes; /* with one more at the end */
    uint64_t *constants;        /* by node: its bits, its default, or its number as a parameter */
    uint32_t node_count, parameter_count;
    struct sl_plan_edge *edges;
    SL_VECTOR(struct sl_plan_pair) pairs;
    SL_VECTOR(struct sl_plan_pair) notes;   /* a note's target, and the note */
    SL_VECTOR(struct sl_plan_pair) indices; /* a chain, and a signed index that may be decided */
    SL_VECTOR(struct sl_plan_pair) nested;  /* two indices into a varying; the first may be too */
    SL_VECTOR(struct sl_plan_step) steps;
    SL_VECTOR(struct sl_plan_block) blocks;
    SL_VECTOR(struct sl_plan_function) functions;
    SL_VECTOR(struct sl_plan_output) outputs;
    sl_words targets;       /* blocks */
    sl_words callers_first; /* functions */
    sl_words records;       /* debug records in the code */
    uint32_t root;          /* needs what every variant does */
    uint8_t *first_marks;   /* by node: the declarations that every variant needs */
    struct sl_plan_stage *stages;
    uint32_t stage_count;
    bool draws_points[SPVLINK_TOPOLOGY_TRIANGLES + 1];
};

/* The stages are connected, and were read from words that we wrote. The plan lives as long as the
 * result. NULL if they hold something that a plan cannot express. */
struct sl_plan *sl_make_plan(struct sl_stage *stages, uint32_t count);

/* Fills in each stage's words. False if this variant takes a whole link. */
bool sl_cut_variant(struct sl_context *context, const struct sl_plan *plan,
                    const spvlink_options *options, spvlink_stage *stages);

/* What that takes in scratch memory, and of the result. */
size_t sl_variant_scratch(const struct sl_plan *plan);
size_t sl_variant_size(const struct sl_plan *plan);

#endif
