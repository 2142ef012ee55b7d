#include "sim/universe/surface_index.h"

#include "sim/base/hash.h"

/// Metres. A search for neighbours spans about half of this, and so looks in few cells.
static const double CELL = 0x1p14;

/// So few are searched one by one.
enum {
    FEW = 8
};

typedef struct cell {
    int64_t x, y, z;
} cell;

static cell cell_at(ep_vec3 position, double shift)
{
    return (cell){(int64_t)floor((position.x + shift) / CELL), (int64_t)floor((position.y + shift) / CELL),
                  (int64_t)floor((position.z + shift) / CELL)};
}

static ep_list *bucket_of(const ep_surface_index *index, cell at)
{
    uint64_t hash = ep_hash_mix(ep_hash_mix((uint64_t)at.x, (uint64_t)at.y), (uint64_t)at.z);
    return &index->buckets[hash % index->bucket_count];
}

static void grow(ep_surface_index *index)
{
    ep_surface_index old = *index;
    *index = (ep_surface_index){.bucket_count = 2 * old.bucket_count + FEW};
    index->buckets = ep_allocate(index->bucket_count * sizeof(ep_list));
    for (size_t i = 0; i < old.bucket_count; i++) {
        while (old.buckets[i].first != NULL) {
            ep_link *link = old.buckets[i].first;
            ep_list_remove(&old.buckets[i], link);
            ep_surface_index_add(index, EP_CONTAINER(link, ep_surface, in_surface_index));
        }
    }
    free(old.buckets);
}

void ep_surface_index_add(ep_surface_index *index, ep_surface *surface)
{
    if (index->count == index->bucket_count) {
        grow(index);
    }
    ep_list_add(bucket_of(index, cell_at(surface->pose.position, 0)), &surface->in_surface_index);
    index->count++;
}

void ep_surface_index_remove(ep_surface_index *index, ep_surface *surface)
{
    ep_list_remove(bucket_of(index, cell_at(surface->pose.position, 0)), &surface->in_surface_index);
    index->count--;
}

/// A bucket also holds the surfaces of other cells and other bodies.
static void gather_cell(const ep_surface_index *index, const ep_frame *fixed, cell at, ep_frames *found)
{
    EP_LIST_EACH (link, bucket_of(index, at)) {
        ep_surface *surface = EP_CONTAINER(link, ep_surface, in_surface_index);
        cell own = cell_at(surface->pose.position, 0);
        if (surface->frame.parent == fixed && own.x == at.x && own.y == at.y && own.z == at.z) {
            EP_PUSH(found, &surface->frame);
        }
    }
}

static void gather_cells(const ep_surface_index *index, const ep_frame *fixed, cell low, cell high, ep_frames *found)
{
    for (int64_t x = low.x; x <= high.x; x++) {
        for (int64_t y = low.y; y <= high.y; y++) {
            for (int64_t z = low.z; z <= high.z; z++) {
                gather_cell(index, fixed, (cell){x, y, z}, found);
            }
        }
    }
}

void ep_find_surfaces(const ep_surface_index *index, const ep_frame *fixed, ep_vec3 position, double radius,
                      ep_frames *found)
{
    found->count = 0;
    if (index->count > FEW && radius < CELL && ep_largest(position) <= EP_MAX_REACH) {
        // The metres more are for rounding.
        gather_cells(index, fixed, cell_at(position, -radius - 8), cell_at(position, radius + 8), found);
    } else {
        EP_LIST_EACH (link, &fixed->children) {
            EP_PUSH(found, EP_CONTAINER(link, ep_frame, sibling));
        }
    }
    size_t kept = 0;
    EP_EACH (frame, found) {
        if (ep_distance(position, ((const ep_surface *)(*frame)->source)->pose.position) <= radius) {
            found->items[kept++] = *frame;
        }
    }
    found->count = kept;
}
