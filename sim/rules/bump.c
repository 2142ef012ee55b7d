// The tick is stepped again in the hull's own coordinates, where only the thing moves.
#include "sim/rules/bump.h"

#include "sim/rules/engine.h"
#include "sim/rules/impact.h"
#include "sim/rules/passage.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"

/// Metres per second squared. Any less weight is too little to stand on.
static const double LEAST_WEIGHT = 0.05;

/// Metres per second at which an idle character floats off what it has touched. At rest against it, it could not sleep.
static const double PARTING_SPEED = 0.003;

/// What presses a character against a hull is whatever, besides gravity, holds the hull up or drives it on.
static ep_vec3 weight_on(const ep_state *state, const ep_entity *hull, ep_frame *frame, const ep_passage *outer,
                         ep_vec3 position)
{
    const ep_body *centre = ep_centre_of(frame);
    // A flight is taken to gain speed steadily, so its chord has the velocity of the middle of the tick.
    ep_vec3 change = ep_scale(ep_sub(outer->end.velocity, ep_steady_pose(outer, ep_state_hz(state)).velocity), 2);
    ep_vec3 pull = centre != NULL ? ep_body_gravity(centre, position) : EP_ZERO;
    return hull->motion == EP_MOTION_COASTING
               ? EP_ZERO
               : ep_unrotate(outer->end.orientation, ep_add_scaled(pull, change, -ep_state_hz(state)));
}

static void stand_up(ep_rigid_body *rigid, const ep_entity *character, ep_vec3 weight, const ep_passage *local, int hz)
{
    rigid->up = ep_scale(ep_unit(weight), -1);
    rigid->acceleration = weight;
    rigid->velocity = ep_add_scaled(local->end.velocity, weight, -1.0 / hz);
    ep_give_legs(rigid, character);
}

void ep_bump(ep_state *state, ep_entity *thing, const ep_entity *hull)
{
    assert(ep_is_in_space(thing) && !ep_is_hull(thing) && ep_is_hull(hull));
    int hz = ep_state_hz(state);
    ep_passage outer = ep_passage_of(state, hull, thing->course.frame);
    ep_passage own = ep_passage_of(state, thing, thing->course.frame);
    ep_passage local = ep_passage_seen_from(&outer, &own);
    local.start.velocity = ep_steady_pose(&local, hz).velocity;

    ep_scene_builder builder = ep_scene_builder_in(state);
    EP_PUSH(&builder.scene.bodies, ep_rigid_body_of(thing, local.start));
    ep_add_hull(&builder, hull, EP_REST_POSE);
    ep_rewind_hulls(&builder, 1.0 / hz);
    ep_rigid_body *rigid = &builder.scene.bodies.items[0];
    ep_vec3 weight = weight_on(state, hull, thing->course.frame, &outer, own.end.position);
    if (ep_is_character(thing) && !ep_is_powered(thing) && ep_length(weight) > LEAST_WEIGHT) {
        stand_up(rigid, thing, weight, &local, hz);
    }
    rigid->is_awake = rigid->is_driven = true;
    ep_scene_step(&builder.scene, &builder.workspace->stepper, 1.0 / hz);

    bool has_stood = rigid->legs.is_grounded || (rigid->legs.jump_speed > 0 && thing->cold->walk.is_grounded);
    if (rigid->was_pushed || has_stood) {
        ep_pose pose = {.position = ep_add(local.start.position, rigid->moved),
                        .velocity = rigid->velocity,
                        .orientation = has_stood ? ep_righted(rigid->placed.orientation, rigid->up, 1.0 / hz)
                                                 : rigid->placed.orientation,
                        .angular_velocity = rigid->angular_velocity};
        if (ep_is_character(thing) && !ep_is_powered(thing) && hull->motion == EP_MOTION_COASTING) {
            ep_vec3 away = ep_unit(ep_sub(rigid->velocity, local.start.velocity));
            pose.velocity = ep_add_scaled(pose.velocity, away, PARTING_SPEED);
        }
        pose = ep_pose_to_parent(outer.end, pose);
        if (ep_is_character(thing) && !has_stood) {
            pose.orientation = own.end.orientation;
            pose.angular_velocity = own.end.angular_velocity;
        }
        ep_deflect(state, thing, pose);
    }
    if (has_stood) {
        ep_edit_cold(thing)->walk.is_grounded = thing->has_moved = rigid->legs.is_grounded;
        ep_edit_cold(thing)->walk.jump = false;
    }
    ep_scene_builder_free(&builder);
}
