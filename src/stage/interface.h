/* What a stage declares on one side: variables, their slots, and built-ins. */
#ifndef SL_INTERFACE_H
#define SL_INTERFACE_H

#include "stage/kinds.h"

enum sl_qualifier {
    SL_FLAT = 1 << 0,
    SL_NO_PERSPECTIVE = 1 << 1,
    SL_CENTROID = 1 << 2,
    SL_SAMPLE = 1 << 3,
    SL_PER_VERTEX = 1 << 4,
    SL_PATCH = 1 << 5,
    SL_PER_PRIMITIVE = 1 << 6,
    SL_INVARIANT = 1 << 7,
    SL_RELAXED = 1 << 8,
    SL_CAPTURED = 1 << 9, /* it has a transform feedback offset */
    SL_VOLATILE = 1 << 10,
    SL_OTHER_STREAM = 1 << 11,
    SL_SECOND_SOURCE = 1 << 12,
    SL_INTERPOLATION = SL_FLAT | SL_NO_PERSPECTIVE | SL_CENTROID | SL_SAMPLE | SL_PER_VERTEX,
    SL_RATE = SL_PATCH | SL_PER_PRIMITIVE
};

/* The decoration behind each of the first qualifiers, by bit. */
enum { SL_SIMPLE_QUALIFIERS = 9 };
extern const uint32_t sl_qualifier_decorations[SL_SIMPLE_QUALIFIERS];

/* A scalar type, as far as matching goes: its width, plus 1 for floating point. */
static inline uint32_t sl_scalar_width(uint32_t scalar)
{
    return scalar & ~1U;
}

/* The components that one lane takes. */
static inline uint32_t sl_lane_step(uint32_t scalar)
{
    return sl_scalar_width(scalar) == 64 ? 2 : 1;
}

/* One 32-bit component of a location. A 64-bit leaf has two in a row. */
struct sl_slot {
    uint16_t index; /* location * 4 + component */
    uint16_t variable;
    uint16_t qualifiers;
    uint8_t leaf;
    uint8_t scalar;
};

/* How the code reaches a variable; see uses.h. */
struct sl_usage {
    sl_mask touched, written;
    sl_mask tied;         /* leaves that a run-time index ties to the leaf before */
    sl_mask lane_indexed; /* leaves of vectors that have a run-time index */
    bool referenced, loaded, initialized;
    bool as_whole; /* some access or pointer covers all of it */
    bool escapes;  /* something other than a plain load or store uses it */
};

/* Masks are over the leaves of `type`. */
struct sl_variable {
    /* An input's live leaves; an output's demanded ones. */
    sl_mask live;
    sl_mask read_back; /* by the stage that writes it */
    sl_mask captured;
    uint32_t id;
    uint32_t type; /* without the per-vertex array */
    uint32_t first_slot, slot_count;
    uint16_t qualifiers; /* of any part */
    uint8_t leaves;
    bool arrayed, is_builtin;
    bool grows;              /* a specialization constant sets its length */
    bool has_located_struct; /* a block member that is a struct has its own Location */
    bool is_frozen;          /* its declaration must stay as it is */
    bool gone;               /* it has been removed */
    struct sl_usage use;
};

struct sl_builtin {
    uint32_t builtin, variable;
    uint32_t member; /* SL_WHOLE for a loose variable */
    uint32_t type;
    uint8_t first_leaf, leaves;
    uint16_t qualifiers;
};

struct sl_interface {
    SL_VECTOR(struct sl_variable) variables;
    SL_VECTOR(struct sl_slot) slots; /* by variable */
    SL_VECTOR(struct sl_builtin) builtins;
    uint16_t *table;    /* by index, then by whether it is per patch: a slot, plus 1 */
    uint32_t locations; /* past the highest */
    uint32_t payload;   /* the task payload among `variables`, or SL_NONE */
    bool grows;         /* some variable does */
};

/* Lasts for the call. What it does not understand, it reports with sl_leave_alone. */
struct sl_interface *sl_map_interface(struct sl_module *m, enum sl_side side);

/* Whether an input or output is an array by vertex, or by primitive. */
bool sl_has_vertex_level(const struct sl_module *m, const struct sl_inst *variable);

static inline struct sl_variable *sl_variable_of(const struct sl_interface *interface,
                                                 const struct sl_slot *slot)
{
    return &interface->variables.items[slot->variable];
}

static inline struct sl_slot *sl_slots_of(const struct sl_interface *interface,
                                          const struct sl_variable *variable)
{
    return &interface->slots.items[variable->first_slot];
}

/* The number of the slot that was mapped there, plus 1; 0 for none. */
static inline uint32_t sl_slot_entry(const struct sl_interface *interface, uint32_t index,
                                     uint32_t qualifiers)
{
    return index < interface->locations * 4
               ? interface->table[index * 2 + !!(qualifiers & SL_PATCH)]
               : 0;
}

/* NULL if nothing is declared there. */
static inline struct sl_slot *sl_find_slot(const struct sl_interface *interface, uint32_t index,
                                           uint32_t qualifiers)
{
    const uint32_t entry = sl_slot_entry(interface, index, qualifiers);
    struct sl_slot *slot = entry ? &interface->slots.items[entry - 1] : NULL;
    return slot && !sl_variable_of(interface, slot)->gone ? slot : NULL;
}

static inline bool sl_spans_locations(const struct sl_interface *interface,
                                      const struct sl_variable *variable)
{
    const struct sl_slot *slots = sl_slots_of(interface, variable);
    return variable->slot_count && slots[0].index / 4 != slots[variable->slot_count - 1].index / 4;
}

/* The slot that another interface has in the same place. */
static inline struct sl_slot *sl_facing_slot(const struct sl_interface *other,
                                             const struct sl_slot *slot)
{
    return sl_find_slot(other, slot->index, slot->qualifiers);
}

/* Whether it is the second slot of a 64-bit leaf. */
static inline bool sl_is_upper_half(const struct sl_interface *interface,
                                    const struct sl_slot *slot)
{
    return slot > sl_slots_of(interface, sl_variable_of(interface, slot)) &&
           slot[-1].leaf == slot->leaf;
}

static inline bool sl_slot_is_live(const struct sl_interface *interface, const struct sl_slot *slot)
{
    return sl_has(sl_variable_of(interface, slot)->live, slot->leaf);
}

static inline sl_mask sl_builtin_lanes(const struct sl_interface *interface,
                                       const struct sl_builtin *builtin)
{
    return sl_slice(interface->variables.items[builtin->variable].live, builtin->first_leaf,
                    builtin->leaves);
}

static inline bool sl_has_invariant(const struct sl_interface *interface)
{
    sl_for_each (struct sl_variable *variable, interface->variables)
        if (variable->qualifiers & SL_INVARIANT)
            return true;
    return false;
}

/* NVIDIA's driver ignores such a member's Location, and counts its place from 0. A pipeline may get
 * by because those locations are free, so nothing may move while one is declared. */
static inline bool sl_has_located_struct(const struct sl_interface *interface)
{
    sl_for_each (struct sl_variable *variable, interface->variables)
        if (variable->has_located_struct && !variable->gone)
            return true;
    return false;
}

/* The locations that an interface still declares, and their components. */
uint32_t sl_count_locations(const struct sl_interface *interface, uint32_t *components);
/* Whether two types of two modules are built alike. */
bool sl_same_shape(const struct sl_module *a, uint32_t type_a, const struct sl_module *b,
                   uint32_t type_b);
/* The variable's name or, for a block that has none, its type's. */
const char *sl_variable_name(struct sl_arena *arena, const struct sl_module *m,
                             const struct sl_variable *variable);

#endif
