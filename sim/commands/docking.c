// The commands that dock a hull to another, and undock it.
#include <inttypes.h>

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/rules/attachment.h"
#include "sim/rules/disengage.h"
#include "sim/rules/membership.h"
#include "sim/rules/tick.h"

// How near two ports must be for the clamps to catch.
static const double CAPTURE_DISTANCE = 2;
static const double CAPTURE_SPEED = 1;
static const double CAPTURE_ANGLE_DEG = 20;

/// One hull of a docking, at a pose in the host's frame.
typedef struct side {
    const ep_entity *hull;
    ep_pose pose;
    const char *name, *key; ///< Of the port that was asked for, if any, and of the param that did.
    size_t port;
} side;

static ep_pose port_of(const side *party, size_t port)
{
    return ep_port_pose(&party->hull->class->ports[port], party->pose);
}

/// The port that was named, or else the free one nearest to `toward`.
static bool choose_port(side *party, ep_vec3 toward, ep_error *error)
{
    const ep_class_def *class = party->hull->class;
    if (party->name != NULL) {
        return ep_find_part(class, ep_ports_of(class), party->name, party->key, &party->port, error) &&
               (!ep_is_port_taken(party->hull, party->port) ||
                EP_FAIL(error, EP_OCCUPIED, party->key, "that port is in use"));
    }
    double nearest = INFINITY;
    for (size_t i = 0; i < class->port_count; i++) {
        double distance = ep_distance(port_of(party, i).position, toward);
        if (distance < nearest && !ep_is_port_taken(party->hull, i)) {
            nearest = distance;
            party->port = i;
        }
    }
    return isfinite(nearest) || EP_FAIL(error, class->port_count > 0 ? EP_OCCUPIED : EP_WRONG_KIND, party->key,
                                        "the %s has no free port", class->name);
}

static bool check_capture(const side *guest, const side *host, ep_error *error)
{
    ep_pose own = port_of(guest, guest->port);
    ep_pose docked = ep_docked_pose(&guest->hull->class->ports[guest->port], &host->hull->class->ports[host->port]);
    double distance = ep_distance(own.position, port_of(host, host->port).position);
    double angle =
        ep_degrees(ep_length(ep_rotation_vector(ep_compose(docked.orientation, ep_inverse(guest->pose.orientation)))));
    return (distance <= CAPTURE_DISTANCE && ep_length(own.velocity) <= CAPTURE_SPEED && angle <= CAPTURE_ANGLE_DEG) ||
           EP_FAIL(
               error, EP_OUT_OF_REACH, "target",
               "the ports are %.2f m, %.2f m/s and %.0f degrees apart; they catch within %g m, %g m/s and %g degrees",
               distance, ep_length(own.velocity), angle, CAPTURE_DISTANCE, CAPTURE_SPEED, CAPTURE_ANGLE_DEG);
}

static bool check_parties(const ep_entity *guest, const ep_entity *host, ep_error *error)
{
    if (!ep_is_in_space(guest)) {
        return EP_FAIL(error, EP_WRONG_STATE, "entity", "it is %s, and has to be in flight to dock",
                       ep_motion_name(guest->motion));
    }
    if (host->class->port_count == 0) {
        return EP_FAIL(error, EP_WRONG_KIND, "target", "a %s has no port", host->class->name);
    }
    return ep_can_board(guest, host) ||
           EP_FAIL(error, EP_WRONG_STATE, "target",
                   "a hull cannot dock to itself or to one that it holds, or nest more than %d deep", EP_MAX_NESTING);
}

bool ep_apply_dock(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_dock *dock = &command->params.dock;
    ep_state *state = &world->state;
    ep_entity *hull = ep_find_kind(world, dock->entity, EP_CLASS_HULL, "entity", error);
    const ep_entity *target = hull != NULL ? ep_find_kind(world, dock->target, EP_CLASS_HULL, "target", error) : NULL;
    *created = 0;
    if (target == NULL || !check_parties(hull, target, error)) {
        return false;
    }
    side guest = {
        .hull = hull, .pose = ep_pose_in(state, hull, &target->interior->frame), .name = dock->port, .key = "port"};
    side host = {.hull = target, .pose = EP_REST_POSE, .name = dock->target_port, .key = "target_port"};
    // The host's port is chosen twice, since the guest's may be far from its centre.
    if (!choose_port(&host, guest.pose.position, error) ||
        !choose_port(&guest, port_of(&host, host.port).position, error) ||
        !choose_port(&host, port_of(&guest, guest.port).position, error) || !check_capture(&guest, &host, error)) {
        return false;
    }
    ep_take_over(state, hull);
    ep_edit_cold(hull)->berth = host.port;
    ep_edit_cold(hull)->port = guest.port;
    ep_take_aboard(state, hull, EP_MOTION_DOCKED, target);
    ep_raise_about(state, EP_EVENT_DOCKED, hull, target, target->class->ports[host.port].name);
    ep_settle(state, hull);
    return true;
}

bool ep_apply_undock(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    ep_state *state = &world->state;
    ep_entity *hull = ep_find_kind(world, command->params.subject.entity, EP_CLASS_HULL, "entity", error);
    *created = 0;
    if (hull == NULL || !ep_check_motion(hull, EP_MOTION_DOCKED, "entity", error)) {
        return false;
    }
    const ep_entity *host = ep_host_of(hull->course.frame);
    const char *port = host->class->ports[hull->cold->berth].name;
    ep_let_go(state, hull);
    ep_raise_about(state, EP_EVENT_UNDOCKED, hull, host, port);
    ep_settle(state, hull);
    return true;
}
