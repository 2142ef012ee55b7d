// All that changes in a world, and the bookkeeping that every change must pass through.
#pragma once

#include "epicycle/event.h"
#include "sim/base/bytes.h"
#include "sim/base/keyed_sort.h"
#include "sim/state/entity_table.h"
#include "sim/state/revisions.h"
#include "sim/state/schedule.h"
#include "sim/state/shots.h"
#include "sim/state/undo_log.h"
#include "sim/universe/universe.h"

/// A hull in flight that is solid, for this tick, to what is in a surface frame or a hangar.
typedef struct ep_visitor {
    ep_frame *frame;
    ep_entity *hull;
    ep_pose pose; ///< In that frame, with the steady velocities that would have brought it there in this tick.
} ep_visitor;

/// Text that an event points to.
typedef struct ep_kept_text {
    char *text;
    size_t event; ///< Its index among the state's events.
} ep_kept_text;

/// Hears of each plan that an autopilot makes by itself, after the order for it has been paid for. It may be zeroed.
typedef struct ep_replanning_meter {
    void (*charge)(void *context, const ep_entity *ship, uint64_t guidance_steps);
    void *context;
} ep_replanning_meter;

typedef struct ep_state {
    ep_universe *universe;
    const struct ep_players_def *players; ///< NULL, as the next is, in a forecast or a client's prediction.
    struct ep_sensors *sensors;           ///< The world's.
    const char *asker; ///< The account that is asking about the future, or NULL. It decides whose plans count.
    int64_t tick;
    uint64_t entities_made, maneuvers_made, events_raised, patches;
    ep_entity_table entities;
    ep_shots shots;

    ep_schedule schedule;
    EP_ARRAY(ep_event) events;
    EP_ARRAY(ep_kept_text) event_texts;
    ep_entities awake; ///< Those that the present tick looks at.
    EP_ARRAY(ep_visitor) visitors;
    ep_keyed_list zone_meetings; ///< A visitor as the key, and a hull that has zones.
    double
        widest_zone; ///< No zone reaches farther from its hull, and it is 0 if there has been none. It decides nothing.
    struct ep_workspace *workspace; ///< NULL until contact needs it.
    bool is_forecast; ///< It holds a copy of one entity, which shares the world's frames and must touch nothing there.
    ep_undo_log *undo_log; ///< NULL outside a transaction.
    uint64_t looks, guidance_steps;
    ep_replanning_meter replanning;
    EP_ARRAY(ep_id) close_sleepers; ///< Those that sleep within reach of a neighbour, and so wake at any command.
    uint64_t entity_sum;            ///< Of the entities' hashes, as they last were.
    EP_ARRAY(ep_id) unhashed, unsaved, changed;
    ep_revisions *revisions; ///< NULL until someone asks about them.
    uint64_t position_cache; ///< The number of the list of `cached_positions`, or 0 once anything has moved.
    int64_t positions_cached_at;
    EP_ARRAY(struct ep_cached_position) cached_positions;
    // Room that is used within one call, and kept so that a steady tick allocates nothing.
    ep_bytes scratch;
    ep_keyed_list ranking;
    ep_entities near, with_parts;
    EP_ARRAY(struct ep_track) tracks;
    EP_ARRAY(struct ep_meeting) meetings;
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

EP_INLINE ep_pose ep_pose_at(const ep_state *state, const ep_entity *entity, ep_instant at)
{
    return ep_entity_pose(entity, ep_state_clock(state), at);
}

EP_INLINE ep_pose ep_pose_now(const ep_state *state, const ep_entity *entity)
{
    return ep_pose_at(state, entity, ep_now(state));
}

/// The same, in any frame.
EP_INLINE ep_pose ep_pose_in(const ep_state *state, const ep_entity *entity, ep_frame *frame)
{
    return ep_reframe(ep_pose_now(state, entity), entity->course.frame, frame, ep_now(state));
}

EP_INLINE ep_point ep_point_at(const ep_state *state, const ep_entity *entity, ep_instant at)
{
    return ep_is_in_space(entity) ? ep_course_at(&entity->course, ep_state_clock(state), at) : entity->course.point;
}

/// Takes ownership of `entity`, and gives it its interior. It is in no frame until it is placed.
void ep_state_add(ep_state *state, ep_entity *entity);
void ep_state_place(ep_state *state, ep_entity *entity, ep_frame *frame);

/// The frame with this id, interiors included, or NULL.
ep_frame *ep_state_frame(const ep_state *state, const char *id);

/// Has an entity looked at before the present tick ends or, if it has, in the next.
void ep_schedule_now(ep_state *state, ep_entity *entity);

/// Whatever is active beside a coasting entity must think again about when it could meet that.
void ep_disturb(ep_state *state, ep_entity *entity);

/// Keeps the list of its frame's active entities that have not been disturbed since their last look.
void ep_list_active(ep_entity *entity, bool is_active);

/// Frees `entity`, whose interior must be empty.
void ep_state_remove(ep_state *state, ep_entity *entity);

/// Takes an entity out of its frame and the schedule, with all that it holds, until it is placed again.
void ep_state_lift(ep_state *state, ep_entity *entity);
/// Gives an entity that has been lifted an interior, or takes an empty one away, as its class requires.
void ep_fit_interior(const ep_state *state, ep_entity *entity);

/// Whatever a command can reach calls this before it changes an entity's saved state.
static inline void ep_before_change(const ep_state *state, ep_entity *entity)
{
    if (state->undo_log != NULL && !entity->is_in_undo_log) {
        ep_undo_log_add(state->undo_log, entity);
    }
}

/// Whoever has changed an entity's saved state says so here.
void ep_mark_dirty(ep_state *state, ep_entity *entity);

/// Starts a new course at `at`, in any frame. A hull that was locked to its old course goes on turning as it was.
void ep_set_course(ep_state *state, ep_entity *entity, ep_motion motion, ep_frame *frame, ep_instant at,
                   ep_point point);
EP_INLINE void ep_set_attitude(ep_state *state, ep_entity *entity, ep_instant at, ep_attitude attitude)
{
    ep_before_change(state, entity);
    entity->attitude_epoch = at;
    entity->attitude = attitude;
    entity->is_locked = false;
    ep_mark_dirty(state, entity);
}
/// Both of those, at the present tick, and held to the limits on speed and spin.
void ep_set_pose(ep_state *state, ep_entity *entity, ep_motion motion, ep_frame *frame, ep_pose pose);

/// Lets go of the hold's lock, if there is one, with no jump.
void ep_unlock(ep_state *state, ep_entity *entity, ep_instant at);

/// Appends an event about `entity`, which may be NULL. The caller may fill in the rest until the next is raised.
ep_event *ep_raise(ep_state *state, ep_event_kind kind, const ep_entity *entity, ep_instant at);
/// A copy of `text` for the event that was last raised, which lasts as long as that does. NULL stays NULL.
const char *ep_event_text(ep_state *state, const char *text);
/// Keeps only the first so many events, and frees the text of all others, those that were taken included.
void ep_drop_events(ep_state *state, size_t kept);
/// Raises an event, at the present tick, that involves another entity or a named part. Either may be NULL.
void ep_raise_about(ep_state *state, ep_event_kind kind, const ep_entity *entity, const ep_entity *other,
                    const char *part);

/// The blow is in the entity's own frame.
void ep_raise_collision(ep_state *state, const ep_entity *entity, const ep_blow *blow);

/// Raises `destroyed`, once. The entity goes at the end of the tick.
void ep_destroy(ep_state *state, ep_entity *entity, double speed);

/// Puts the events from index `first` on in order of time. Those of one instant keep their order.
void ep_order_events(ep_state *state, size_t first);

/// Encodes an entity into the state's scratch bytes.
const ep_bytes *ep_state_encode(ep_state *state, const ep_entity *entity);
uint64_t ep_state_hash(ep_state *state);
