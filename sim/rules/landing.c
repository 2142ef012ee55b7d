#include "sim/rules/landing.h"

#include "sim/base/assert.h"
#include "sim/rules/engine.h"
#include "sim/rules/gear.h"
#include "sim/rules/headroom.h"
#include "sim/rules/physics_step.h"

enum {
    MOST_SAMPLES = 64,
    REFINEMENTS = 16
};

/// A straight stretch of flight, in the body's fixed axes.
typedef struct sweep {
    const ep_body *body;
    const ep_class_def *class;
    ep_vec3 start;
    ep_pose end;
} sweep;

static ep_pose pose_along(const sweep *path, double part)
{
    ep_pose pose = path->end;
    pose.position = ep_combine(path->start, 1 - part, path->end.position, part);
    return pose;
}

/// A hull that is leaving the ground does not touch it, though a foot may still scrape as it turns.
static bool touches_at(const sweep *path, double part)
{
    ep_pose pose = pose_along(path, part);
    if (path->body->def->giant) {
        return ep_length(pose.position) <= path->body->def->radius;
    }
    return ep_clearance(path->body, path->class, pose) <= 0 &&
           (ep_height_over_ground(path->body, pose.position) < 0 ||
            ep_dot(pose.velocity, ep_terrain_ground(&path->body->terrain, ep_unit(pose.position)).normal) < 0);
}

/// The parts of a stretch between which it is within `radius` of the centre. False if it never is.
static bool clip(ep_vec3 start, ep_vec3 end, double radius, double *first, double *last)
{
    double length = ep_distance(start, end);
    ep_vec3 heading = ep_unit(ep_sub(end, start));
    double miss = ep_length(ep_flatten(start, heading));
    if (miss >= radius) {
        return false;
    }
    double nearest = -ep_dot(start, heading);
    double half_chord = sqrt((radius - miss) * (radius + miss));
    *first = length > 0 ? ep_max((nearest - half_chord) / length, 0) : 0;
    *last = length > 0 ? ep_min((nearest + half_chord) / length, 1) : 1;
    return *first <= *last;
}

static double refined(const sweep *path, double clear, double touching)
{
    for (int i = 0; i < REFINEMENTS; i++) {
        double middle = (clear + touching) / 2;
        if (touches_at(path, middle)) {
            touching = middle;
        } else {
            clear = middle;
        }
    }
    return touching;
}

/// Samples the whole stretch, not just its end, so that no ridge or small moon is passed through between ticks.
static bool find_touch(const sweep *path, double first, double last, double *part)
{
    double length = ep_distance(path->start, path->end.position) * (last - first);
    int samples = 1 + (int)ep_min(length / ep_class_reach(path->class), MOST_SAMPLES - 1);
    for (int i = 1; i <= samples; i++) {
        double at = first + (last - first) * i / samples;
        if (touches_at(path, at)) {
            *part = refined(path, at - (last - first) / samples, at);
            return true;
        }
    }
    return false;
}

void ep_set_down(ep_state *state, ep_entity *entity, ep_body *body, ep_pose pose)
{
    assert(ep_is_hull(entity) && !body->def->giant);
    pose = ep_reframe(ep_resting_pose(body, entity->class, pose), &body->fixed, &body->inertial, ep_now(state));
    ep_set_pose(state, entity, EP_MOTION_LANDED, &body->inertial, pose);
}

/// A star has no fixed frame, and does not turn.
static ep_frame *ground_frame(ep_body *body)
{
    return body->parent != NULL ? &body->fixed : &body->inertial;
}

/// Its point is on the ground beneath the entity's centre.
static void raise_collision(ep_state *state, const ep_entity *entity, ep_body *body, ep_pose pose)
{
    ep_vec3 up = ep_unit(pose.position);
    ep_vec3 normal = body->def->giant ? up : ep_terrain_ground(&body->terrain, up).normal;
    ep_pose ground = {.position = ep_add_scaled(pose.position, up,
                                                body->def->giant ? 0 : -ep_height_over_ground(body, pose.position)),
                      .orientation = EP_IDENTITY};
    ground = ep_reframe(ground, ground_frame(body), &body->inertial, ep_now(state));
    ep_raise_collision(state, entity,
                       &(ep_blow){.speed = ep_length(pose.velocity),
                                  .point = ground.position,
                                  .normal = ep_rotate(ground.orientation, normal)});
}

static void touch(ep_state *state, ep_entity *entity, ep_body *body, ep_pose pose)
{
    double speed = ep_length(pose.velocity);
    bool is_fatal = body->def->giant || speed > entity->class->crash_speed;
    ep_edit_cold(entity)->touchdown_speed = speed;
    // A prop or a character that survives is stopped, and the resolver then gives it to the ground's contact world.
    ep_pose struck = pose;
    struck.velocity = is_fatal || ep_is_hull(entity) ? pose.velocity : EP_ZERO;
    ep_set_pose(state, entity, EP_MOTION_FLYING, &body->inertial,
                ep_reframe(struck, ground_frame(body), &body->inertial, ep_now(state)));
    if (is_fatal || speed > entity->class->landing_speed) {
        raise_collision(state, entity, body, pose);
    }
    if (is_fatal) {
        ep_destroy(state, entity, speed);
    } else if (ep_is_hull(entity)) {
        ep_set_down(state, entity, body, pose);
    }
}

/// At least the length of a stretch in the body's fixed axes. It needs no second pose of those, which would be dear.
static double travel_over_ground(const ep_body *body, ep_vec3 before, const ep_course *after, ep_instant from)
{
    double seconds = ep_seconds_between(from, after->epoch, body->clock->tick_hz);
    double turn = ep_body_spin(body) * seconds;
    ep_vec3 carried = ep_add_scaled(before, ep_body_wind(body, before), seconds);
    return ep_distance(carried, after->point.position) + turn * turn * ep_length(before);
}

bool ep_meet_ground(ep_state *state, ep_entity *entity, ep_instant from, ep_vec3 before)
{
    const ep_course *after = &entity->course;
    ep_body *body = ep_centre_of(after->frame);
    if (body == NULL || body->def->radius == 0) {
        return false;
    }
    double top = body->def->radius + body->terrain.highest + ep_class_reach(entity->class);
    double first;
    double last;
    if (!clip(before, after->point.position, top, &first, &last)) {
        return false;
    }
    sweep path = {.body = body, .class = entity->class};
    path.end = ep_reframe(ep_pose_at(state, entity, after->epoch), after->frame, ground_frame(body), after->epoch);
    if (body->parent != NULL && !body->def->giant &&
        ep_has_headroom(state, entity, body, path.end, travel_over_ground(body, before, after, from))) {
        return false;
    }
    path.start = ep_reframe_position(before, after->frame, ground_frame(body), from);
    ep_vec3 chord = ep_sub(path.end.position, path.start);
    if (ep_length(chord) > ep_class_reach(entity->class)) {
        // The end of so long a step may be deep underground, where the air and the pull are nothing that it met.
        path.end.velocity = ep_scale(chord, 1 / ep_seconds_between(from, after->epoch, ep_state_hz(state)));
    }
    double part;
    if (!find_touch(&path, first, last, &part)) {
        return false;
    }
    touch(state, entity, body, pose_along(&path, part));
    return true;
}

static bool outdoes_weight(const ep_state *state, const ep_entity *entity, ep_body *body)
{
    ep_pose pose = ep_pose_in(state, entity, &body->fixed);
    ep_hover hover = ep_hover_at(body, pose.position, EP_ZERO, pose.orientation);
    ep_vec3 force = ep_asked_force(entity, ep_can_hover(entity, body) ? &hover : NULL, ep_state_hz(state));
    ep_vec3 net = ep_rotate(pose.orientation, ep_add_scaled(hover.pull, force, 1 / ep_entity_mass(entity)));
    // It must rise, and also leave the slope, or it would land again at once.
    ep_vec3 up = ep_unit(pose.position);
    double least = 1e-3 * ep_length(hover.pull);
    return ep_dot(net, up) > least && ep_dot(net, ep_terrain_ground(&body->terrain, up).normal) > least;
}

bool ep_may_lift_off(const ep_state *state, const ep_entity *entity)
{
    ep_frame *frame = entity->course.frame;
    if (frame->kind == EP_FRAME_INTERIOR) {
        return ep_asked_force(entity, NULL, 1).y > 0;
    }
    return !ep_is_zero(entity->thrust) && outdoes_weight(state, entity, ep_body_of(frame));
}

void ep_lift_off(ep_state *state, ep_entity *entity)
{
    assert(entity->motion == EP_MOTION_LANDED && ep_has_contact(entity->course.frame));
    // A deck's gravity holds people and not ships, so only a planet's weight is there to be outdone.
    ep_frame *ground = ep_outermost(entity)->course.frame;
    if (ep_may_lift_off(state, entity) &&
        (ground->kind != EP_FRAME_SURFACE || outdoes_weight(state, entity, ep_body_of(ground)))) {
        ep_wake_around(state, entity);
        ep_set_pose(state, entity, EP_MOTION_FLYING, entity->course.frame, ep_pose_now(state, entity));
        ep_edit_cold(entity)->departure = entity->course.point.position;
        entity->has_lifted = true;
    }
}
