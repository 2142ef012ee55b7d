// The command that sets a ship's autopilot.

#include "sim/rules/autopilot.h"

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/commands/placement.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/tick.h"

/// Refuses a key that the mode has no use for, and the lack of one that it needs.
static bool check_keys(const ep_autopilot_set *set, ep_error *error)
{
    ep_autopilot_mode mode = set->mode;
    bool is_orbit = mode == EP_AUTOPILOT_ORBIT;
    bool is_land = mode == EP_AUTOPILOT_LAND;
    const struct {
        const char *key;
        bool is_given, is_allowed, is_needed;
    } keys[] = {
        {"altitude", set->altitude != NULL, is_orbit, is_orbit},
        {"inclination_deg", set->inclination_deg != NULL, is_orbit, false},
        {"surface", set->surface != NULL, is_land, false},
        {"target", set->target != NULL, mode >= EP_AUTOPILOT_LAND, mode > EP_AUTOPILOT_LAND},
        {"port", set->port != NULL, mode == EP_AUTOPILOT_DOCK, false},
        {"offset", set->offset != NULL, mode == EP_AUTOPILOT_APPROACH, false},
    };
    for (size_t i = 0; i < EP_COUNT(keys); i++) {
        if (keys[i].is_given ? !keys[i].is_allowed : keys[i].is_needed) {
            return EP_INVALID(error, keys[i].key, "the mode \"%s\" %s", ep_autopilot_mode_names[mode],
                              keys[i].is_given ? "has no use for it" : "needs it");
        }
    }
    return !is_land || (set->surface != NULL) != (set->target != NULL) ||
           EP_INVALID(error, "", "to land, give exactly one of \"surface\" and \"target\"");
}

static bool read_surface(ep_world *world, const ep_surface_def *surface, ep_autopilot *order, ep_error *error)
{
    const ep_body *body = ep_find_solid_body(&world->directory, surface->body, "surface.body", error);
    if (body == NULL || !ep_surface_direction(surface, body, &order->place, error)) {
        return false;
    }
    memcpy(order->frame, body->inertial.id, sizeof order->frame);
    order->has_place = true;
    order->yaw_deg = surface->yaw_deg;
    for (size_t i = 0; surface->pad != NULL && i < body->def->pad_count; i++) {
        if (ep_is_zero(ep_sub(body->terrain.pads[i].direction, order->place))) {
            order->tolerance = body->terrain.pads[i].radius;
        }
    }
    return true;
}

/// A ship that followed what its players cannot see would show them where that is. Their own things they always see.
static bool needs_sensor(const ep_entity *ship, const ep_entity *target)
{
    const ep_entity *pilot = ep_pilot_of(ship, NULL);
    const char *accounts[] = {ship->cold->owner, pilot != NULL ? pilot->cold->owner : NULL};
    bool is_shared = ship->cold->access != NULL && accounts[0] == NULL;
    for (size_t i = 0; i < EP_COUNT(accounts); i++) {
        is_shared = is_shared || (accounts[i] != NULL && !ep_is_owned_by(target, accounts[i]) &&
                                  !ep_is_granted(target, accounts[i]));
    }
    return is_shared;
}

static bool read_target(ep_world *world, const ep_autopilot_set *set, const ep_entity *ship, ep_autopilot *order,
                        ep_error *error)
{
    const ep_entity *target = ep_entities_find(&world->state.entities, set->target, "target", error);
    if (target == NULL) {
        return false;
    }
    if (target == ship) {
        return EP_INVALID(error, "target", "an entity cannot be its own target");
    }
    if (set->port != NULL &&
        !ep_find_part(target->class, ep_ports_of(target->class), set->port, "port", &order->port, error)) {
        return false;
    }
    order->port += set->port != NULL;
    order->target = target->id;
    order->needs_sensor = needs_sensor(ship, target);
    order->has_place = set->offset != NULL;
    order->place = set->offset != NULL ? *set->offset : EP_ZERO;
    return true;
}

static bool check_kind(const ep_entity *ship, ep_autopilot_mode mode, ep_error *error)
{
    bool is_free_flight = mode == EP_AUTOPILOT_APPROACH || mode == EP_AUTOPILOT_RAM;
    return ship->class->kind == EP_CLASS_HULL || (is_free_flight && !ep_is_structure(ship)) ||
           EP_FAIL(error, EP_WRONG_KIND, "entity", "a %s cannot \"%s\"", ep_class_kind_names[ship->class->kind],
                   ep_autopilot_mode_names[mode]);
}

bool ep_apply_autopilot_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_autopilot_set *set = &command->params.autopilot_set;
    ep_entity *ship = ep_find_to_change(world, set->entity, "entity", error);
    *created = 0;
    if (ship == NULL || !check_keys(set, error)) {
        return false;
    }
    ep_autopilot order = {.mode = set->mode, .altitude = set->altitude != NULL ? *set->altitude : 0};
    if (set->inclination_deg != NULL) {
        order.plane = (ep_plane_goal){.pole = EP_UP, .inclination_deg = *set->inclination_deg};
    }
    if (set->mode == EP_AUTOPILOT_NONE) {
        ep_disengage(&world->state, ship);
    } else if (!check_kind(ship, set->mode, error) ||
               (set->surface != NULL && !read_surface(world, set->surface, &order, error)) ||
               (set->target != NULL && !read_target(world, set, ship, &order, error)) ||
               !ep_engage(&world->state, ship, &order, error)) {
        return false;
    }
    ep_settle(&world->state, ship);
    return true;
}
