#include "sim/rules/autopilot_checks.h"

#include "sim/base/error.h"

/// A ship needs this many times its weight to leave the ground, or to land on it.
static const double LEAST_WEIGHTS = 1.12;

const char *ep_sphere_name(const ep_cockpit *cockpit)
{
    return cockpit->craft.body != NULL ? ep_body_label(cockpit->craft.body) : cockpit->space->id;
}

bool ep_check_autopilot_engines(const ep_cockpit *cockpit)
{
    const ep_entity *ship = cockpit->ship;
    const ep_autopilot *pilot = cockpit->pilot;
    const char *class = ship->class->name;
    if (ep_thrust_scale(ship) == 0 || ep_torque_scale(ship) == 0) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "its %s is 0",
                       ep_thrust_scale(ship) == 0 ? "thrust_scale" : "torque_scale");
    }
    if (ep_is_zero(ship->class->thrust) || !ep_class_can_turn(ship->class)) {
        return EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s lacks the thrust or the torque to fly itself",
                       class);
    }
    if (pilot->mode == EP_AUTOPILOT_DOCK && ship->class->port_count == 0) {
        return EP_FAIL(cockpit->error, EP_WRONG_KIND, "entity", "a %s has no port", class);
    }
    return pilot->target == 0 || pilot->mode == EP_AUTOPILOT_RAM || ep_craft_can_translate(&cockpit->craft) ||
           EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s needs thrust along all three axes to fly near a hull",
                   class);
}

bool ep_check_budget(const ep_cockpit *cockpit, double delta_v)
{
    double available = ep_craft_delta_v(&cockpit->craft);
    cockpit->pilot->needed = delta_v;
    return delta_v <= available || EP_FAIL(cockpit->error, EP_NO_PROPELLANT, "",
                                           "it needs about %.4g m/s, and the %.6g kg of propellant left give %.4g m/s",
                                           delta_v, cockpit->ship->propellant, available);
}

bool ep_check_weight(const ep_cockpit *cockpit, double thrust, const char *deed)
{
    const ep_craft *craft = &cockpit->craft;
    double weight = craft->mass * ep_gravity_at_radius(craft->body, craft->body->def->radius);
    return thrust >= LEAST_WEIGHTS * weight ||
           EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "to %s %s it needs %.4g N of thrust, and has %.4g N", deed,
                   ep_sphere_name(cockpit), LEAST_WEIGHTS * weight, thrust);
}

bool ep_check_lift_off(const ep_cockpit *cockpit)
{
    return !ep_is_grounded(cockpit->ship) || ep_check_weight(cockpit, cockpit->craft.thrust.y, "lift off from");
}

bool ep_check_main_engine(const ep_cockpit *cockpit)
{
    return cockpit->craft.thrust.z > 0 ||
           EP_FAIL(cockpit->error, EP_NO_ENGINE, "entity", "a %s has no thrust ahead, so it cannot fly a burn",
                   cockpit->ship->class->name);
}
