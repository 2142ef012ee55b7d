#include "server/script/heap.h"

#include "sim/base/assert.h"
#include "sim/base/memory.h"

#include <sys/mman.h>

static const size_t BASE_ALIGNMENT = (size_t)1 << 32;

ep_heap ep_heap_create(size_t capacity)
{
    // This only reserves addresses. Pages are taken as they are first written.
    size_t reserved = BASE_ALIGNMENT + capacity;
    uint8_t *start = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        return (ep_heap){0};
    }
    size_t before = -(uintptr_t)start % BASE_ALIGNMENT;
    uint8_t *base = start + before;
    if (before > 0) {
        munmap(start, before);
    }
    munmap(base + capacity, reserved - before - capacity);
    int status = mprotect(base, capacity, PROT_READ | PROT_WRITE);
    assert(status == 0 && "out of memory");
    return (ep_heap){.base = base, .capacity = capacity};
}

void ep_heap_destroy(ep_heap *heap)
{
    munmap(heap->base, heap->capacity);
    free(heap->image);
}

/// Lua's widest members are doubles and pointers.
static size_t padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

void *ep_heap_resize(ep_heap *heap, void *block, size_t size, size_t new_size)
{
    bool is_last = block != NULL && (uint8_t *)block + padded(size) == heap->base + heap->used;
    if (!is_last && new_size <= size) {
        return new_size > 0 ? block : NULL;
    }
    size_t start = is_last ? heap->used - padded(size) : heap->used;
    if (new_size > heap->capacity - start) {
        return NULL;
    }
    if (!is_last && block != NULL) {
        memcpy(heap->base + start, block, size);
    }
    heap->used = start + padded(new_size);
    return new_size > 0 ? heap->base + start : NULL;
}

void ep_heap_take_image(ep_heap *heap)
{
    assert(heap->image == NULL);
    heap->image = memcpy(ep_allocate(heap->used), heap->base, heap->used);
    heap->image_size = heap->used;
}

void ep_heap_restore_image(ep_heap *heap)
{
    memcpy(heap->base, heap->image, heap->image_size);
    heap->used = heap->image_size;
}
