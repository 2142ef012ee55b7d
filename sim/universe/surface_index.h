// Finding the surface frames near a point of a body, among however many there are.
#pragma once

#include "sim/base/memory.h"
#include "sim/space/frame.h"
#include "sim/universe/site.h"

typedef struct ep_surface {
    ep_frame frame;
    ep_pose pose; ///< In the body's fixed frame.
    ep_link in_surface_index;
    ep_site site;
} ep_surface;

/// A hash table of places, for all bodies at once. Empty when zeroed. Its owner frees `buckets`.
typedef struct ep_surface_index {
    ep_list *buckets;
    size_t bucket_count, count;
} ep_surface_index;

typedef EP_ARRAY(ep_frame *) ep_frames;

void ep_surface_index_add(ep_surface_index *index, ep_surface *surface);
void ep_surface_index_remove(ep_surface_index *index, ep_surface *surface);

/// Replaces what `found` holds with the children of a body's fixed frame whose origins are within `radius` of a
/// position in it. Their order must decide nothing.
void ep_find_surfaces(const ep_surface_index *index, const ep_frame *fixed, ep_vec3 position, double radius,
                      ep_frames *found);
