// A script's memory: blocks are handed out in order and never collected, and an image of them can be put back.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ep_heap {
    uint8_t *base;
    size_t used, capacity;
    uint8_t *image;
    size_t image_size;
} ep_heap;

/// The low 32 bits of its addresses are the same in every process. Lua hashes those when a table is a key. It has
/// no base if the process has too little address space for that.
ep_heap ep_heap_create(size_t capacity);
void ep_heap_destroy(ep_heap *heap);

/// As `realloc`, with the block's present size. It is NULL if the heap is full, or for a `new_size` of 0.
void *ep_heap_resize(ep_heap *heap, void *block, size_t size, size_t new_size);

void ep_heap_take_image(ep_heap *heap);
void ep_heap_restore_image(ep_heap *heap);
