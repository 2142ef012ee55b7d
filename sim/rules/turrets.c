#include "sim/rules/turrets.h"

#include "sim/rules/attachment.h"
#include "sim/rules/gravity.h"
#include "sim/rules/physics_step.h"
#include "sim/state/parts.h"
#include "sim/state/weapons.h"

ep_vec3 ep_aim_of(const ep_entity *hull, size_t weapon)
{
    ep_vec3 aim = ep_weapon_state_of(hull, weapon).aim;
    return ep_is_zero(aim) ? ep_rotate(ep_weapon_of(hull, weapon)->rest, EP_FORWARD) : aim;
}

/// The unit vector at right angles to `axis` that is nearest to `direction`, or any if that is along the axis.
static ep_vec3 across(ep_vec3 direction, ep_vec3 axis)
{
    ep_vec3 flat = ep_flatten(direction, axis);
    return ep_length(flat) > 1e-6 ? ep_unit(flat) : ep_perpendicular(axis);
}

ep_quat ep_turret_turn(const ep_weapon_model *weapon, ep_vec3 aim)
{
    ep_quat aimed = ep_quat_from_axes(across(ep_rotate(weapon->rest, EP_UP), aim), ep_scale(aim, -1));
    return ep_normalise(ep_compose(aimed, ep_inverse(weapon->rest)));
}

static ep_vec3 held_to_arc(const ep_weapon_model *weapon, ep_vec3 direction)
{
    ep_vec3 middle = ep_rotate(weapon->rest, EP_FORWARD);
    if (ep_dot(direction, middle) >= weapon->arc_cosine) {
        return direction;
    }
    return ep_combine(middle, weapon->arc_cosine, across(direction, middle), weapon->arc_sine);
}

void ep_aim_turret(ep_state *state, ep_entity *hull, size_t weapon, ep_vec3 direction)
{
    const ep_weapon_model *model = ep_weapon_of(hull, weapon);
    // Adding zero turns a negative zero, which would show in the hash, into zero.
    ep_vec3 aim = ep_add(held_to_arc(model, ep_add(direction, EP_ZERO)), EP_ZERO);
    if (ep_distance(aim, ep_aim_of(hull, weapon)) == 0) {
        return;
    }
    ep_before_change(state, hull);
    ep_edit_weapon(hull, weapon)->aim = aim;
    if (model->part != EP_NO_MOUNT) {
        const ep_part_model *part = &ep_model_of(hull->class)->parts[model->part];
        *ep_edit_part(hull, model->part) =
            (ep_part_state){.part = model->part,
                            .phase = EP_PART_AIMED,
                            .position = part->stops[0].position,
                            .orientation = ep_compose(ep_turret_turn(model, aim), part->stops[0].orientation),
                            .since = state->tick};
        ep_wake_near(state, &hull->interior->frame, part->stops[0].position, part->geometry.extent);
    }
    ep_mark_dirty(state, hull);
}

void ep_aim_from_seat(ep_state *state, const ep_entity *gunner, const double *yaw_deg)
{
    ep_entity *hull = ep_host_of(gunner->course.frame);
    for (size_t i = 0; i < hull->class->weapon_count; i++) {
        if (ep_weapon_of(hull, i)->seat != gunner->cold->berth) {
            continue;
        }
        ep_vec3 seat = hull->class->interior->seats[gunner->cold->berth].position;
        ep_quat level = ep_upright(gunner->course.frame, seat, yaw_deg != NULL ? *yaw_deg : 0);
        ep_vec3 up = ep_rotate(level, EP_UP);
        ep_vec3 ahead = yaw_deg != NULL ? ep_rotate(level, EP_FORWARD) : across(ep_aim_of(hull, i), up);
        ep_aim_turret(state, hull, i, ep_rotate(ep_turn_deg(ep_cross(ahead, up), gunner->cold->walk.pitch_deg), ahead));
    }
}

const ep_entity *ep_gunner_of(const ep_entity *hull, size_t weapon)
{
    return ep_holder_of(hull, EP_MOTION_SEATED, ep_weapon_of(hull, weapon)->seat);
}
