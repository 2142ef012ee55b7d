#include "sim/rules/headroom.h"

#include "sim/rules/gear.h"

/// Metres, which is far more than the rounding of a height.
static const double MARGIN = 1e-3;

/// How far a point that is `height` over the ground can move, any way, and stay over it.
static double free_distance(const ep_body *body, ep_vec3 position, double height, double reach)
{
    // A move near the centre sweeps more of the datum than its own length.
    double lowest = ep_length(position) - reach - height;
    if (height <= MARGIN || lowest < body->def->radius / 4) {
        return 0;
    }
    double stretch = body->def->radius / lowest;
    double steepest = ep_terrain_steepest(&body->terrain, ep_unit(position), stretch * (reach + height));
    return (height - MARGIN) / (1 + stretch * steepest);
}

static ep_headroom measure(const ep_class_def *class, const ep_body *body, ep_pose pose, double travel)
{
    // Near the ground it takes nine samples, which only a slow ship earns back.
    static const double SLOW = 0.03;
    double reach = ep_class_reach(class);
    double height = ep_height_over_ground(body, pose.position);
    double aloft = height - EP_CLEAR_REACHES * reach;
    ep_headroom room = {.centre = pose.position, .orientation = pose.orientation};
    if (aloft > reach || travel > SLOW * height) {
        room.radius = free_distance(body, pose.position, aloft, 0);
    } else {
        room.radius = free_distance(body, pose.position, ep_least_corner_height(body, class, pose), reach);
        room.swing = reach;
    }
    return room;
}

static bool holds(const ep_headroom *room, ep_pose pose, double travel)
{
    ep_quat turn = ep_compose(pose.orientation, ep_inverse(room->orientation));
    // Twice the sine of half the angle is the chord that a point swings through, for each metre of its arm.
    double swing = 2 * room->swing * ep_length((ep_vec3){turn.x, turn.y, turn.z});
    return ep_distance(pose.position, room->centre) + swing + travel < room->radius;
}

bool ep_has_headroom(const ep_state *state, ep_entity *entity, const ep_body *body, ep_pose end, double travel)
{
    ep_headroom *room = &ep_edit_cold(entity)->headroom;
    if (room->terrain == body->terrain.seed && room->patches == state->patches && holds(room, end, travel)) {
        return true;
    }
    *room = measure(entity->class, body, end, travel);
    room->terrain = body->terrain.seed;
    room->patches = state->patches;
    return travel < room->radius;
}
