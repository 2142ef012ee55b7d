#include "sim/base/memory.h"

#include "sim/base/assert.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

enum {
    ARENA_BLOCK_BYTES = 4000,
    MOST_REUSED_BYTES = 1 << 20
};

typedef struct ep_arena_block {
    struct ep_arena_block *older;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
} ep_arena_block;

void *ep_allocate(size_t size)
{
    void *memory = calloc(1, size > 0 ? size : 1);
    assert(memory != NULL && "out of memory");
    return memory;
}

void *ep_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items != NULL && needed <= *capacity) {
        return items;
    }
    assert(needed < SIZE_MAX / 2 / item_size);
    size_t grown = *capacity > 0 ? 2 * *capacity : 1;
    *capacity = grown > needed ? grown : needed;
    void *moved = realloc(items, *capacity * item_size);
    assert(moved != NULL && "out of memory");
    return moved;
}

/// It may have what was there before the arena was reused.
static void *take_room(ep_arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    ep_arena_block *block = arena->newest;
    if (block == NULL || block->size - block->used < size) {
        size_t room = size > ARENA_BLOCK_BYTES ? size : ARENA_BLOCK_BYTES;
        block = ep_allocate(sizeof *block + room);
        block->older = arena->newest;
        block->size = room;
        arena->newest = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

void *ep_arena_allocate(ep_arena *arena, size_t size)
{
    return memset(take_room(arena, size), 0, size);
}

void *ep_arena_copy(ep_arena *arena, const void *source, size_t size)
{
    return size > 0 ? memcpy(take_room(arena, size), source, size) : NULL;
}

char *ep_arena_text(ep_arena *arena, const char *text)
{
    return text != NULL ? ep_arena_copy(arena, text, strlen(text) + 1) : NULL;
}

void ep_arena_free(ep_arena *arena)
{
    while (arena->newest != NULL) {
        ep_arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}

void ep_arena_reuse(ep_arena *arena)
{
    size_t size = 0;
    for (const ep_arena_block *block = arena->newest; block != NULL; block = block->older) {
        size += block->size;
    }
    if (size > 0 && size != arena->newest->size) {
        ep_arena_free(arena);
        take_room(arena, size < MOST_REUSED_BYTES / 2 ? 2 * size : MOST_REUSED_BYTES);
    }
    if (size > 0) {
        arena->newest->used = 0;
    }
}
