// What a point of view takes in. The frame decides first, and distance only sets the order.
#pragma once

#include "epicycle/world.h"
#include "sim/state/state.h"

/// A point of view. From an entity it takes in whatever the same body holds, and from a frame all that lies below
/// it. Both take in the frames above.
typedef struct ep_view {
    ep_id entity;
    char frame[EP_FRAME_ID_SIZE]; ///< A frame id, for when `entity` is 0 or gone.
    const char *account;          ///< What is hidden from it is out of view. NULL sees all.
    bool is_map;                  ///< From an entity, take in its whole system.
    bool is_outdoors_only;        ///< Leave out all that is aboard anything.
} ep_view;

/// A view as it is at present. It lasts until the world changes or is entered.
typedef struct ep_scope {
    ep_frame *frame; ///< Where the viewer is.
    ep_point eye;
    ep_frame *anchor; ///< This frame and those above it are in view.
    ep_frame *below;  ///< So is all at or under this one, unless it is NULL.
    const char *account;
    ep_id viewer;
    bool is_outdoors_only;
} ep_scope;

/// False if its entity and its frame are both gone.
bool ep_scope_of(const ep_state *state, const ep_view *view, ep_scope *scope);

/// The frame itself, or for an interior the frame of the outermost hull.
static inline ep_frame *ep_outside_of(ep_frame *frame)
{
    return ep_host_of(frame) != NULL ? ep_outermost(ep_host_of(frame))->course.frame : frame;
}

/// The anchor of a view from an entity in this frame, unless it is a map.
ep_frame *ep_anchor_of(ep_frame *frame);

/// Whether it takes in a frame, which may be NULL, if nothing is hidden.
static inline bool ep_scope_takes_in(const ep_scope *scope, ep_frame *frame)
{
    return frame != NULL && (frame == scope->frame || frame == scope->anchor ||
                             ep_frame_is_within(scope->anchor, scope->viewer != 0 ? ep_outside_of(frame) : frame) ||
                             ep_frame_is_within(frame, scope->below));
}

typedef struct ep_seen {
    double distance; ///< -1 for the viewer.
    ep_id id;
    ep_id host;     ///< The entity that it is aboard, or 0.
    float extent;   ///< The radius of its bounding sphere.
    bool has_cargo; ///< Anything is aboard it.
} ep_seen;

/// Fills `seen` with the nearest `limit` entities in view, nearest first. Returns how many are in view in all. It is
/// quicker if they all lie within `guess` metres, which may be infinite. With sensors it then counts only those
/// that it came across, which are at least `limit` if there are so many.
size_t ep_world_nearest_in_view(ep_world *world, const ep_view *view, double guess, ep_seen *seen, size_t limit);

/// The same, of only what is aboard these hulls, none of which is aboard another of them. Returns how many it filled.
size_t ep_world_nearest_aboard(ep_world *world, const ep_view *view, const ep_id *hulls, size_t hull_count,
                               ep_seen *seen, size_t limit);

/// Where each that was seen is from an entity that is outdoors, in the axes of that one's frame.
void ep_world_offsets_from(ep_world *world, ep_id entity, const ep_seen *seen, size_t count, ep_vec3 *offsets);

/// Views from entities that have the same `key` take in the same frames. `outermost` is the entity, or the outermost
/// hull that it is aboard. False if it is gone.
bool ep_world_scope_key(const ep_world *world, const ep_view *view, uint64_t *key, ep_id *outermost);

/// Whether the account, or NULL, may see all that is in this entity's cabin.
bool ep_world_opens_cabin(const ep_world *world, const char *account, ep_id host);
