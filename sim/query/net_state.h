// Questions that a server asks of many entities in every tick.
#pragma once

#include "epicycle/query.h"
#include "sim/state/revisions.h"

/// What is cheap to say of an entity, for a program that asks after many in every tick.
typedef struct ep_net_state {
    uint64_t facts;    ///< It changes when its name, owner, access, data, doors, seat, port or load may have.
    uint64_t parts;    ///< It changes when one sets off, arrives or is blocked. 0 if all are at their first stops.
    const char *frame; ///< Its id, which lasts while the entity is there.
    ep_id host;        ///< The entity that it is aboard, or 0.
    ep_motion motion;
    bool is_hull;
    bool is_steady; ///< Until its revision changes, it stands still, or else coasts and turns evenly.
    ep_pose pose;
} ep_net_state;

/// A number that changes whenever the entity's saved state does, or it goes, and at times for no reason. It starts
/// again after a patch.
uint32_t ep_world_revision(ep_world *world, ep_id id);

typedef struct ep_revised {
    const ep_id *ids; ///< Some may be there twice. They last until the world changes.
    size_t count;
    bool is_complete; ///< Otherwise any entity may have changed.
} ep_revised;

/// The entities that have changed or gone since the last call.
ep_revised ep_world_take_revised(ep_world *world);
/// A hash of all that decides the poses of one part.
uint64_t ep_part_stamp(const ep_part_state *part);

/// False if there is no such entity.
bool ep_world_net_state(ep_world *world, ep_id id, ep_net_state *net_state);

/// These start to bring an entity into the processor's cache. The second needs what the first brings, so call it later.
void ep_world_prefetch_entity(const ep_world *world, ep_id id);
void ep_world_prefetch_details(const ep_world *world, ep_id id);

/// Counts the entities with each motion. It takes time in proportion to their number.
void ep_world_census(const ep_world *world, size_t counts[EP_MOTION_COUNT]);
