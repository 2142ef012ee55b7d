#include "sim/rules/attachment.h"

#include "sim/base/assert.h"
#include "sim/rules/gravity.h"
#include "sim/rules/physics_step.h"

typedef struct pace {
    double speed, turn_rate;
} pace;

static const pace CLAMPS = {.speed = 0.5, .turn_rate = 0.1};
static const pace LIMBS = {.speed = 3, .turn_rate = 6};

ep_pose ep_port_pose(const ep_port_def *port, ep_pose pose)
{
    return ep_pose_to_parent(pose,
                             (ep_pose){.position = port->position, .orientation = ep_rotation_of(port->rotation_deg)});
}

ep_pose ep_docked_pose(const ep_port_def *own, const ep_port_def *hosts)
{
    ep_pose facing =
        ep_pose_to_parent(ep_port_pose(hosts, EP_REST_POSE), (ep_pose){.orientation = ep_turn_deg(EP_UP, 180)});
    return ep_pose_to_parent(facing, ep_pose_from_parent(ep_port_pose(own, EP_REST_POSE), EP_REST_POSE));
}

static ep_pose place_of(const ep_entity *entity)
{
    assert(ep_host_of(entity->course.frame) != NULL);
    ep_frame *frame = entity->course.frame;
    const ep_class_def *host = ep_host_of(frame)->class;
    if (entity->motion == EP_MOTION_DOCKED) {
        return ep_docked_pose(&entity->class->ports[entity->cold->port], &host->ports[entity->cold->berth]);
    }
    if (entity->motion == EP_MOTION_CARRIED) {
        return (ep_pose){.position = {0, host->size.y / 10, -0.55 * (host->size.z + entity->class->size.z)},
                         .orientation = EP_IDENTITY};
    }
    const ep_seat_def *seat = &host->interior->seats[entity->cold->berth];
    ep_quat orientation = ep_upright(frame, seat->position, seat->yaw_deg);
    return (ep_pose){.position =
                         ep_add_scaled(seat->position, ep_rotate(orientation, EP_UP), entity->class->size.y / 2),
                     .orientation = orientation};
}

static bool is_same_rotation(ep_quat a, ep_quat b)
{
    return a.w == b.w && a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool is_in_place(const ep_entity *entity, const ep_pose *place)
{
    return ep_distance(entity->course.point.position, place->position) == 0 &&
           is_same_rotation(entity->attitude.orientation, place->orientation);
}

bool ep_is_berthing(const ep_entity *entity)
{
    if (entity->motion != EP_MOTION_DOCKED && entity->motion != EP_MOTION_SEATED &&
        entity->motion != EP_MOTION_CARRIED) {
        return false;
    }
    ep_pose place = place_of(entity);
    return !is_in_place(entity, &place) || !ep_is_zero(entity->course.point.velocity) ||
           !ep_is_zero(entity->attitude.angular_velocity);
}

void ep_draw_in(ep_state *state, ep_entity *entity)
{
    int hz = ep_state_hz(state);
    ep_pose now = ep_pose_now(state, entity);
    ep_pose next = place_of(entity);
    if (!is_in_place(entity, &next)) {
        pace most = entity->motion == EP_MOTION_DOCKED ? CLAMPS : LIMBS;
        ep_vec3 way = ep_sub(next.position, now.position);
        ep_vec3 turn = ep_rotation_vector(ep_compose(next.orientation, ep_inverse(now.orientation)));
        double ticks = ep_max(hz * ep_max(ep_length(way) / most.speed, ep_length(turn) / most.turn_rate), 1);
        next.velocity = ep_scale(way, hz / ticks);
        next.angular_velocity = ep_scale(turn, hz / ticks);
        if (ticks > 1) {
            next.position = ep_add_scaled(now.position, way, 1 / ticks);
        }
        if (ticks > 1) {
            next.orientation = ep_spin(now.orientation, turn, 1 / ticks);
        }
    }
    ep_set_pose(state, entity, entity->motion, entity->course.frame, next);
    ep_wake_around(state, entity);
}

ep_entity *ep_holder_of(const ep_entity *host, ep_motion motion, size_t berth)
{
    EP_LIST_EACH (member, &ep_occupants_of(&host->interior->frame)->members) {
        if (ep_entity_of(member)->motion == motion && ep_entity_of(member)->cold->berth == berth) {
            return ep_entity_of(member);
        }
    }
    return NULL;
}

bool ep_is_port_taken(const ep_entity *hull, size_t port)
{
    return (hull->motion == EP_MOTION_DOCKED && hull->cold->port == port) ||
           ep_holder_of(hull, EP_MOTION_DOCKED, port) != NULL;
}
