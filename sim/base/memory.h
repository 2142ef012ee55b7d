// Allocation and growable arrays. Running out of memory ends the process, so no caller checks for it.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define EP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/// Zeroed memory, released with `free`.
__attribute__((returns_nonnull)) void *ep_allocate(size_t size);
#define EP_NEW(type) ((type *)ep_allocate(sizeof(type)))

/// Returns `items`, moved if need be so that it has room for `needed` items.
__attribute__((returns_nonnull)) void *ep_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/// A growable array, empty when zeroed. Its owner frees `items`.
#define EP_ARRAY(type)                                                                                                 \
    struct {                                                                                                           \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type cannot be bracketed */                              \
        size_t count, capacity;                                                                                        \
    }

/// Makes room for this many items in all.
#define EP_RESERVE(array, needed)                                                                                      \
    ((array)->items != NULL && (needed) <= (array)->capacity                                                           \
         ? (void)0                                                                                                     \
         : (void)((array)->items = ep_grow((array)->items, &(array)->capacity, needed, sizeof *(array)->items)))

#define EP_PUSH(array, ...)                                                                                            \
    (EP_RESERVE(array, (array)->count + 1), (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

/// Removes the first so many items.
#define EP_DROP_FIRST(array, dropped)                                                                                  \
    ((dropped) > 0 ? (void)memmove((array)->items, (array)->items + (dropped),                                         \
                                   ((array)->count -= (dropped)) * sizeof *(array)->items)                             \
                   : (void)0)

/// Visits a pointer to each item.
#define EP_EACH(item, array)                                                                                           \
    for (__typeof__((array)->items + 0)(item) = (array)->items; (item) && (item) < (array)->items + (array)->count;    \
         (item)++)

/// Sorts an array. `compare` must never call two items equal, or the order would depend on the C library.
#define EP_SORT(array, compare)                                                                                        \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) : (void)0)

/// -1, 0 or 1, for a comparison function.
#define EP_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/// Starts to bring memory into the processor's cache. Without the empty statement, gcc drops any function that does
/// nothing else.
static inline void ep_prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

#define EP_CACHE_LINE 64

/// The same, for so many bytes.
static inline void ep_prefetch_all(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += EP_CACHE_LINE) {
        ep_prefetch((const char *)start + offset);
    }
}

/// Allocations that are released together. Empty when zeroed.
typedef struct ep_arena {
    struct ep_arena_block *newest;
} ep_arena;

/// Zeroed memory that lives until `ep_arena_free`.
__attribute__((returns_nonnull)) void *ep_arena_allocate(ep_arena *arena, size_t size);
void *ep_arena_copy(ep_arena *arena, const void *source, size_t size);
char *ep_arena_text(ep_arena *arena, const char *text);
void ep_arena_free(ep_arena *arena);
/// Ends the life of all that is in it, but keeps as much room as it held, unless that is a lot.
void ep_arena_reuse(ep_arena *arena);
