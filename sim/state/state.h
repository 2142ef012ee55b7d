// All that changes in a world, and the bookkeeping that every change must pass through.
#pragma once

#include "epicycle/event.h"
#include "sim/base/bytes.h"
#include "sim/state/roster.h"
#include "sim/state/schedule.h"
#include "sim/universe/universe.h"

typedef struct ep_state {
    ep_universe *universe;
    int64_t tick;
    uint64_t entities_made, maneuvers_made, events_raised;
    ep_roster roster;

    ep_schedule schedule;
    EP_ARRAY(ep_event) events;
    EP_ARRAY(ep_entity *) awake; ///< Those that the present tick looks at.
    uint64_t looks;
    uint64_t entity_sum; ///< Of the entities' hashes, as they last were.
    EP_ARRAY(ep_id) unhashed, unsaved;
    ep_bytes scratch;
} ep_state;

void ep_state_free(ep_state *state);

static inline ep_clock *ep_state_clock(const ep_state *state)
{
    return &state->universe->clock;
}

static inline int ep_state_hz(const ep_state *state)
{
    return state->universe->clock.tick_hz;
}

static inline ep_instant ep_now(const ep_state *state)
{
    return ep_at_tick(state->tick);
}

static inline ep_pose ep_pose_at(const ep_state *state, const ep_entity *entity, ep_instant at)
{
    return ep_entity_pose(entity, ep_state_clock(state), at);
}

static inline ep_point ep_point_at(const ep_state *state, const ep_entity *entity, ep_instant at)
{
    return ep_course_at(&entity->course, ep_state_clock(state), at);
}

/// Takes ownership of `entity`, and puts it in its course's frame.
void ep_state_add(ep_state *state, ep_entity *entity);
/// Frees `entity`.
void ep_state_remove(ep_state *state, ep_entity *entity);

/// Whoever changes an entity's saved state says so here.
void ep_touch(ep_state *state, ep_entity *entity);

/// Starts a new course at `at`, in any frame. A hull that was locked to its old course goes on turning as it was.
void ep_set_course(ep_state *state, ep_entity *entity, ep_motion motion, ep_frame *frame, ep_instant at,
                   ep_point point);
void ep_set_attitude(ep_state *state, ep_entity *entity, ep_instant at, ep_attitude attitude);
/// Lets go of the hold's lock, if there is one, with no jump.
void ep_unlock(ep_state *state, ep_entity *entity, ep_instant at);

/// Appends an event about `entity`, which may be NULL. The caller may fill in the rest until the next is raised.
ep_event *ep_raise(ep_state *state, ep_event_kind kind, const ep_entity *entity, ep_instant at);
/// Puts the events from index `first` on in order of time. Those of one instant keep their order.
void ep_order_events(ep_state *state, size_t first);

/// Encodes an entity into the state's scratch bytes.
const ep_bytes *ep_state_encode(ep_state *state, const ep_entity *entity);
uint64_t ep_state_hash(ep_state *state);
