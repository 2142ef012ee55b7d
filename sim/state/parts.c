#include "sim/state/parts.h"

#include <stdlib.h>

static const double DEFAULT_SPEED = 1;
static const double DEFAULT_TURN_SPEED_DEG = 90;

static int compare_part(const void *index, const void *state)
{
    return EP_ORDER(*(const size_t *)index, ((const ep_part_state *)state)->part);
}

const ep_part_state *ep_find_part_state(const ep_part_state *states, size_t count, size_t part)
{
    return count > 0 ? bsearch(&part, states, count, sizeof(ep_part_state), compare_part) : NULL;
}

ep_part_state *ep_part_state_of(const ep_entity *hull, size_t part)
{
    return (ep_part_state *)ep_find_part_state(hull->cold->parts.items, hull->cold->parts.count, part);
}

ep_part_state *ep_edit_part(ep_entity *hull, size_t part)
{
    ep_part_state *state = ep_part_state_of(hull, part);
    if (state == NULL) {
        ep_entity_cold *cold = ep_edit_cold(hull);
        EP_PUSH(&cold->parts, (ep_part_state){0});
        for (state = &cold->parts.items[cold->parts.count - 1]; state > cold->parts.items && state[-1].part > part;
             state--) {
            state[0] = state[-1];
        }
        *state = (ep_part_state){.part = part};
    }
    return state;
}

static ep_vec3 turn_between(ep_quat from, ep_quat to)
{
    return ep_rotation_vector(ep_compose(to, ep_inverse(from)));
}

ep_pose ep_pose_of_part(const ep_part_model *model, const ep_part_state *state, int64_t tick, int hz)
{
    ep_pose stop = model->stops[state != NULL ? state->stop : 0];
    if (state == NULL || state->phase == EP_PART_AT_STOP) {
        return stop;
    }
    ep_pose pose = {.position = state->position, .orientation = state->orientation};
    if (state->phase == EP_PART_MOVING && tick > state->since) {
        double seconds = (double)state->ticks / hz;
        double done = ep_min((double)(tick - state->since) / (double)state->ticks, 1);
        ep_vec3 turn = turn_between(pose.orientation, stop.orientation);
        pose.velocity = ep_scale(ep_sub(stop.position, pose.position), 1 / seconds);
        pose.angular_velocity = ep_scale(turn, 1 / seconds);
        pose.position = ep_combine(pose.position, 1 - done, stop.position, done);
        pose.orientation = ep_spin(pose.orientation, turn, done);
    }
    return pose;
}

ep_pose ep_part_pose(const ep_entity *hull, size_t part, int64_t tick, int hz)
{
    return ep_pose_of_part(&ep_model_of(hull->class)->parts[part], ep_part_state_of(hull, part), tick, hz);
}

void ep_start_part(ep_entity *hull, size_t part, size_t stop, int64_t tick, int hz)
{
    const ep_part_def *def = &hull->class->interior->parts[part];
    ep_pose from = ep_part_pose(hull, part, tick, hz);
    ep_pose to = ep_model_of(hull->class)->parts[part].stops[stop];
    double turn_speed = (def->turn_speed_deg > 0 ? def->turn_speed_deg : DEFAULT_TURN_SPEED_DEG) * EP_PI / 180;
    double seconds = ep_max(ep_distance(from.position, to.position) / (def->speed > 0 ? def->speed : DEFAULT_SPEED),
                            ep_length(turn_between(from.orientation, to.orientation)) / turn_speed);
    ep_part_state *state = ep_edit_part(hull, part);
    // Rounding must not add a tick to a journey of a whole number of them.
    *state = (ep_part_state){.part = part,
                             .stop = stop,
                             .phase = EP_PART_MOVING,
                             .position = from.position,
                             .orientation = from.orientation,
                             .since = tick,
                             .ticks = 1 + (int64_t)ep_max(seconds * hz - 1e-6, 0)};
}

void ep_trim_parts(ep_entity *hull)
{
    ep_entity_cold *cold = ep_edit_cold(hull);
    size_t kept = 0;
    EP_EACH (state, &cold->parts) {
        if (state->part < ep_parts_of(hull->class).count &&
            state->stop < hull->class->interior->parts[state->part].stop_count &&
            (state->phase != EP_PART_AT_STOP || state->stop != 0)) {
            cold->parts.items[kept++] = *state;
        }
    }
    cold->parts.count = kept;
}
