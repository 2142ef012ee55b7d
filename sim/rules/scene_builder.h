// A frame's contents as the rigid bodies of a contact world, in the frame's own coordinates.
//
// Nothing here reads the pose of the frame itself, which is why a ship's journey is invisible inside it.
#pragma once

#include "sim/state/state.h"
#include "sim/state/workspace.h"

/// It must stay where it is while it is set.
typedef struct ep_scene_builder {
    const ep_state *state;
    ep_scene scene;
    ep_entities things; ///< The props and characters, by id. Each is the rigid body with the same index.
    ep_entities hulls;  ///< A stack of those that are being added.
    ep_plot plot;
    uint64_t *samples;       ///< Counts those of the terrain that no heightmap saves.
    ep_workspace *workspace; ///< Whose room it has borrowed, or NULL.
} ep_scene_builder;

/// Fills in a zeroed builder from a surface frame or an interior. Hulls are at the end of the tick.
void ep_build_scene(ep_scene_builder *builder, const ep_state *state, ep_frame *frame);
/// The same, but it leaves the work uncounted. So it writes only to the builder, the frame and the things in that.
void ep_gather_scene(ep_scene_builder *builder, const ep_state *state, ep_frame *frame);
void ep_scene_builder_free(ep_scene_builder *builder);

/// Takes hulls and their parts back from the end of the tick to the start of a step, `lead` seconds earlier.
void ep_rewind_hulls(ep_scene_builder *builder, double lead);

typedef bool ep_scene_filter(const void *context, const ep_entity *owner);

/// Drops the rigid bodies of each entity that fails a test. The builder is then good only for queries.
void ep_filter_scene(ep_scene_builder *builder, const ep_state *state, ep_scene_filter *is_kept, const void *context);

/// An empty builder for a step. It has the workspace's room until it is freed, and its ground comes from the heightmap.
ep_scene_builder ep_scene_builder_in(ep_state *state);
/// The same, with any workspace.
ep_scene_builder ep_scene_builder_with(const ep_state *state, ep_workspace *workspace);

/// The state's own workspace, which is made when it is first asked for.
ep_workspace *ep_workspace_of(ep_state *state);

/// Whether a point of a surface frame is less than `height` over the ground of the heightmap.
bool ep_is_lower_than(const ep_state *state, ep_frame *surface, ep_vec3 point, double height);

/// A prop or a character at `pose`, whole, with no gravity and nothing driving it.
ep_rigid_body ep_rigid_body_of(const ep_entity *thing, ep_pose pose);

/// Makes a character's body one that walks. Its `up` is set.
void ep_give_legs(ep_rigid_body *rigid, const ep_entity *character);

/// Adds the colliders of a hull at `pose`, and those of the hulls that it holds.
void ep_add_hull(ep_scene_builder *builder, const ep_entity *hull, ep_pose pose);

/// The entity in a frame with contact that a shape there would overlap, or NULL. It may be the frame's own hull.
const ep_entity *ep_obstacle_in(const ep_state *state, ep_frame *frame, const ep_placed_shape *placed, ep_id ignored);

/// Whether a hull's collider is between an entity and a point of its frame. In open space, none is.
bool ep_is_behind_wall(const ep_state *state, const ep_entity *entity, ep_vec3 point);
