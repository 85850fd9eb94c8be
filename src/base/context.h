/* The memory and the way out of one API call.
 *
 * Everything is allocated from arenas that the context owns, so a failure
 * anywhere jumps straight back to the API function, which frees them all.
 */
#ifndef SL_CONTEXT_H
#define SL_CONTEXT_H

#include <spvlink/spvlink.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define SL_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#elif defined(__GNUC__)
#define SL_PRINTF(format_at, first_at) __attribute__((format(__printf__, format_at, first_at)))
#else
#define SL_PRINTF(format_at, first_at)
#endif

/* For a function in a hot loop that is too large for the compiler to inline by itself; and
 * for one that stays a call, so that a hot loop has the registers to itself. */
#ifdef __GNUC__
#define SL_INLINE inline __attribute__((always_inline))
#define SL_APART __attribute__((noinline))
#elif defined(_MSC_VER)
#define SL_INLINE __forceinline
#define SL_APART __declspec(noinline)
#else
#define SL_INLINE inline
#define SL_APART
#endif

#define SL_NONE UINT32_MAX
#define SL_COUNT(array) (sizeof(array) / sizeof(array)[0])
#define SL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SL_MAX(a, b) ((a) > (b) ? (a) : (b))

struct sl_chunk;
struct sl_context;

struct sl_arena {
    char *next, *end;       /* in any of the chunks */
    struct sl_chunk *chunk; /* the newest, linked to those before it */
    struct sl_chunk *spare; /* rewound, and ready to be used again */
    size_t chunk_size;
    struct sl_context *context;
};

struct sl_mark {
    char *next, *end;
    struct sl_chunk *chunk;
};

struct sl_context {
    spvlink_allocator allocator;
    struct sl_arena lasting; /* until the call returns */
    struct sl_arena scratch; /* until whoever marked it rewinds */
    struct sl_arena edits;   /* inserted instructions, until they are committed */
    struct sl_arena result;  /* handed to the caller */
    void *working_memory;
    const char *message;
    spvlink_status status;
    bool checks_own_work; /* so a damaged module is our fault */
    jmp_buf escape;
};

/* `allocator` may be NULL. Nothing is allocated yet. */
void sl_context_init(struct sl_context *context, const spvlink_allocator *allocator);
_Noreturn void sl_fail(struct sl_context *context, spvlink_status status, const char *message);

const char *sl_format(struct sl_arena *arena, const char *format, ...) SL_PRINTF(2, 3);
const char *sl_vformat(struct sl_arena *arena, const char *format, va_list arguments)
    SL_PRINTF(2, 0);

/* Takes the first chunks of `lasting` and `scratch`, of their chunk sizes, in one allocation. */
void sl_reserve_working_memory(struct sl_context *context);
/* Frees all but `result`. */
void sl_free_working_memory(struct sl_context *context);
/* Takes `size` bytes from another chunk. */
void *sl_arena_grow(struct sl_arena *arena, size_t size);
void sl_arena_free(struct sl_arena arena, spvlink_allocator allocator);
void sl_rewind(struct sl_arena *arena, struct sl_mark mark);
/* Frees the chunks that rewinding has emptied. */
void sl_release_spare(struct sl_arena *arena);

static inline struct sl_mark sl_mark(const struct sl_arena *arena)
{
    return (struct sl_mark){arena->next, arena->end, arena->chunk};
}

/* Under AddressSanitizer an arena fences its allocations as malloc would. */
#if defined(__SANITIZE_ADDRESS__)
#define SL_FENCED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SL_FENCED
#endif
#endif

#ifdef SL_FENCED
#include <sanitizer/asan_interface.h>
#define SL_FENCE 16
#define sl_open_memory ASAN_UNPOISON_MEMORY_REGION
#define sl_close_memory ASAN_POISON_MEMORY_REGION
#else
#define SL_FENCE 0
#define sl_open_memory(start, size) ((void)0)
#define sl_close_memory(start, size) ((void)0)
#endif

static inline void *sl_alloc(struct sl_arena *arena, size_t size)
{
    const size_t taken = (size + SL_FENCE + 7) & ~(size_t)7;
    void *memory = arena->next;
    if (taken < (uintptr_t)arena->end - (uintptr_t)arena->next)
        arena->next += taken;
    else
        memory = sl_arena_grow(arena, taken);
    sl_open_memory(memory, size);
    return memory;
}

static inline void *sl_alloc_zeroed(struct sl_arena *arena, size_t size)
{
    return memset(sl_alloc(arena, size), 0, size);
}

#define sl_array(arena, type, count) ((type *)sl_alloc(arena, sizeof(type) * (size_t)(count)))
#define sl_zeroed(arena, type, count)                                                              \
    ((type *)sl_alloc_zeroed(arena, sizeof(type) * (size_t)(count)))

#define SL_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        uint32_t count, capacity;                                                                  \
    }

typedef SL_VECTOR(uint32_t) sl_words;

/* A copy of `items` with room for at least `wanted`; the old ones stay readable. */
void *sl_regrow(struct sl_arena *arena, const void *items, size_t item_size, uint32_t count,
                uint32_t *capacity, size_t wanted);

/* NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers. */
#define sl_reserve(arena, vector, wanted)                                                          \
    ((size_t)(wanted) > (vector).capacity                                                          \
         ? (void)((vector).items = sl_regrow(arena, (vector).items, sizeof((vector).items[0]),     \
                                             (vector).count, &(vector).capacity, wanted))          \
         : (void)0)
/* NOLINTEND(bugprone-sizeof-expression) */

/* The value must not itself push to the vector. */
#define sl_push(arena, vector, ...)                                                                \
    (sl_reserve(arena, vector, (size_t)(vector).count + 1),                                        \
     (vector).items[(vector).count] = (__VA_ARGS__), (void)(vector).count++)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* Each declares a pointer to every item in turn, or a copy of it. The vector may grow meanwhile. */
#define sl_for_each(declaration, vector) SL_FOR_EACH(declaration, &, vector, __LINE__)
#define sl_for_each_value(declaration, vector) SL_FOR_EACH(declaration, , vector, __LINE__)
#define SL_FOR_EACH(declaration, take, vector, line) SL_LOOPS(declaration, take, vector, line)
/* The inner loop runs once, and passes a break on. */
#define SL_LOOPS(declaration, take, vector, n)                                                     \
    for (uint32_t at_##n = 0, done_##n = 1; done_##n && at_##n < (vector).count; at_##n++)         \
        for (declaration = (done_##n = 0, take(vector).items[at_##n]); !done_##n; done_##n = 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool sl_contains(sl_words words, uint32_t word)
{
    while (words.count && words.items[words.count - 1] != word)
        words.count--;
    return words.count;
}

/* `condition ? a : b`, for where a compiler's branch would often be mispredicted. */
static inline uint32_t sl_pick(bool condition, uint32_t a, uint32_t b)
{
    return b ^ ((a ^ b) & (0U - condition));
}

static inline uint32_t sl_hash(uint32_t hash, uint32_t word)
{
    hash = (hash ^ word) * 0x9E3779B1U;
    return hash ^ hash >> 15;
}

/* The root of an item in a forest of disjoint sets, where a root is its own parent. */
static inline uint32_t sl_find_group(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

/* The least power of two that is at least `count`. */
static inline uint32_t sl_table_size(size_t count)
{
    uint32_t size = 16;
    while (size < count)
        size *= 2;
    return size;
}

#endif
