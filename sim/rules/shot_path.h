// The path of one shot: a conic in open space, and in an interior a fall under that frame's own gravity.
#pragma once

#include "sim/state/state.h"

/// The course from a point of any frame. It is in the innermost interior around the frame whose volume holds the
/// point, or else in the sphere.
ep_shot_course ep_shot_course_from(ep_state *state, ep_frame *frame, ep_instant at, ep_point point);

/// The first frame from `frame` outward that is no interior, or whose volume holds the pose, which it takes there.
ep_frame *ep_leave_volumes(ep_frame *frame, ep_instant at, ep_pose *pose);

/// NULL if its host has gone, or has lost its interior.
ep_frame *ep_shot_frame(const ep_state *state, const ep_shot_course *course);

/// For a course in an interior, so many seconds after its epoch.
ep_point ep_shot_aboard(const ep_shot_course *course, double seconds);

/// Gives a shot in open space the leg that covers the tick that is just ending.
void ep_start_leg(const ep_state *state, ep_shot *shot, ep_frame *frame);

/// Whether it is known if the leg lands within so many seconds of its start.
static inline bool ep_is_leg_swept(const ep_shot_leg *leg, double seconds)
{
    return leg->swept == 1 || seconds < leg->swept * leg->seconds;
}

/// Finds that out, for a leg around `body`.
void ep_sweep_leg(const ep_state *state, ep_shot_leg *leg, ep_body *body, double seconds);

EP_INLINE ep_vec3 ep_leg_position(const ep_shot_leg *leg, double seconds)
{
    return ep_add_scaled(leg->position, ep_add_scaled(leg->velocity, leg->half_gravity, seconds), seconds);
}

static inline ep_point ep_leg_point(const ep_shot_leg *leg, double seconds)
{
    return (ep_point){.position = ep_leg_position(leg, seconds),
                      .velocity = ep_add_scaled(leg->velocity, leg->half_gravity, 2 * seconds)};
}

/// Raises the event from which a client can carry the shot along a course in `frame`.
void ep_announce_shot(ep_state *state, ep_event_kind kind, const ep_shot *shot, const ep_shot_course *course,
                      const ep_frame *frame);
