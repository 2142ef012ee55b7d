#include "sim/state/class.h"

#include "sim/base/error.h"
#include "sim/math/vector.h"
#include "sim/universe/schemas.h"

static const ep_field FIELDS[] = {
    EP_FIELD(ep_class_def, name, "What a spawn calls it.", .required = true, EP_ANY_NAME),
    EP_FIELD(ep_class_def, mass, "Without propellant. 1,000 by default.", .min = 1e-3, .max = 1e15),
    EP_FIELD(ep_class_def, propellant, "What its tanks hold.", .max = 1e15),
    EP_FIELD(ep_class_def, exhaust_velocity, "Without one, propellant is no limit.", .min = 1, .max = EP_MAX_SPEED),
    EP_FIELD(ep_class_def, size, "The hull's width, height and length. 2 each by default.", .min = 0.01, .max = 1e4),
    EP_FIELD(ep_class_def, thrust, "The most force along each of the hull's axes, either way.", .max = 1e18),
    EP_FIELD(ep_class_def, torque, "The most torque about each of the hull's axes.", .max = 1e21),
    EP_FIELD(ep_class_def, drag_area, "The drag coefficient times the area. By default, width times height.",
             .min = 1e-9, .max = 1e9),
    EP_FIELD(ep_class_def, gear, "Its four feet are at (±x, -y, ±z). By default they are the hull's lower corners.",
             .min = 0.005, .max = 1e4),
    EP_FIELD(ep_class_def, landing_speed, "A faster touchdown is a collision. 5 by default.", .min = 0.01, .max = 1e5),
    EP_FIELD(ep_class_def, crash_speed, "A faster one destroys it. By default, four times the landing speed.",
             .min = 0.01, .max = EP_MAX_SPEED),
};
const ep_schema ep_class_schema = EP_SCHEMA(ep_class_def, FIELDS);

static double or_default(double value, double fallback)
{
    return value != 0 ? value : fallback;
}

bool ep_class_complete(ep_class_def *def, ep_arena *arena, ep_error *error)
{
    def->mass = or_default(def->mass, 1000);
    def->size = ep_is_zero(def->size) ? (ep_vec3){2, 2, 2} : def->size;
    def->drag_area = or_default(def->drag_area, def->size.x * def->size.y);
    def->landing_speed = or_default(def->landing_speed, ep_min(5, or_default(def->crash_speed, 5)));
    def->crash_speed = or_default(def->crash_speed, 4 * def->landing_speed);
    ep_vec3 corner = ep_scale(def->size, 0.5);
    def->gear = def->gear != NULL ? def->gear : ep_arena_copy(arena, &corner, sizeof corner);
    if (def->gear->y < corner.y) {
        return EP_INVALID(error, "gear", "the feet must reach the hull's underside, %.10g m down", corner.y);
    }
    if (def->crash_speed < def->landing_speed) {
        return EP_INVALID(error, "crash_speed", "it must be at least the landing speed");
    }
    return def->propellant == 0 || ep_class_needs_propellant(def) ||
           EP_INVALID(error, "propellant", "a class with propellant needs an \"exhaust_velocity\"");
}

double ep_class_reach(const ep_class_def *def)
{
    return ep_max(ep_length(def->size) / 2, ep_length(*def->gear));
}

ep_vec3 ep_class_agility(const ep_class_def *def, double mass)
{
    ep_vec3 square = ep_multiply(def->size, def->size);
    ep_vec3 inertia = {square.y + square.z, square.x + square.z, square.x + square.y};
    return ep_divide(def->torque, ep_scale(inertia, mass / 12));
}
