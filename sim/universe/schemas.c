#include "sim/universe/schemas.h"

/// From a boulder to a quasar, in m^3/s^2.
#define ANY_GM .min = 1e-6, .max = 1e31

static const ep_field ORBIT_FIELDS[] = {
    EP_FIELD(ep_orbit_def, semi_major_axis, "The size, negative for a hyperbola.", EP_PLUS_OR_MINUS(EP_MAX_DISTANCE)),
    EP_FIELD(ep_orbit_def, periapsis, "The size, as the least distance from the centre.", .min = 1,
             .max = EP_MAX_REACH),
    EP_FIELD(ep_orbit_def, altitude, "The size, as the periapsis's height over the radius.",
             EP_PLUS_OR_MINUS(EP_MAX_REACH)),
    EP_FIELD(ep_orbit_def, eccentricity, "0 for a circle, 1 for a parabola.", .max = EP_MAX_ECCENTRICITY),
    EP_FIELD(ep_orbit_def, inclination_deg, "Against the frame's XZ plane.", EP_PLUS_OR_MINUS(180)),
    EP_FIELD(ep_orbit_def, ascending_node_deg, "From +X, anticlockwise about +Y.", EP_ANY_ANGLE),
    EP_FIELD(ep_orbit_def, periapsis_argument_deg, "From the ascending node.", EP_ANY_ANGLE),
    EP_FIELD(ep_orbit_def, true_anomaly_deg, "The phase, as the angle past the periapsis.", EP_ANY_ANGLE),
    EP_FIELD(ep_orbit_def, mean_anomaly_deg, "The phase, as an angle that grows evenly with time.", EP_ANY_ANGLE),
    EP_FIELD(ep_orbit_def, epoch, "The world time at which that phase holds. By default the present, or 0 for a body.",
             EP_PLUS_OR_MINUS(EP_MAX_TIME)),
    EP_FIELD(ep_orbit_def, period, "By default it follows from the two masses.", .min = 1e-3, .max = 1e20),
};
const ep_schema ep_orbit_schema = {
    .size = sizeof(ep_orbit_def), .fields = ORBIT_FIELDS, .field_count = EP_COUNT(ORBIT_FIELDS) - 1};
static const ep_schema BODY_ORBIT = EP_SCHEMA(ep_orbit_def, ORBIT_FIELDS);

static const ep_field ATMOSPHERE_FIELDS[] = {
    EP_FIELD(ep_atmosphere_def, density, "In kg/m^3, at the body's radius.", .required = true, .min = 1e-6, .max = 1e4),
    EP_FIELD(ep_atmosphere_def, scale_height, "The climb over which density falls by a factor of e.", .required = true,
             .min = 1, .max = 1e15),
    EP_FIELD(ep_atmosphere_def, ceiling, "The altitude where the air ends. By default, where it thins to 1e-7 kg/m^3.",
             .min = 1, .max = 1e10),
};
static const ep_schema ATMOSPHERE = EP_SCHEMA(ep_atmosphere_def, ATMOSPHERE_FIELDS);

static const ep_field PAD_FIELDS[] = {
    EP_FIELD(ep_pad_def, name, "For a spawn to refer to.", EP_PLAIN_NAME),
    EP_FIELD(ep_pad_def, latitude_deg, "North is positive.", EP_PLUS_OR_MINUS(90)),
    EP_FIELD(ep_pad_def, longitude_deg, "East is positive.", EP_PLUS_OR_MINUS(360)),
    EP_FIELD(ep_pad_def, radius, "Of the level part, 100 by default. It blends into the land over twice as far again.",
             .min = 1, .max = 1e5),
    EP_FIELD(ep_pad_def, height, "Over the body's radius. By default, that of the ground or sea at its centre.",
             EP_PLUS_OR_MINUS(1e6)),
};
const ep_schema ep_pad_schema = EP_SCHEMA(ep_pad_def, PAD_FIELDS);

static const ep_field BODY_FIELDS[] = {
    EP_FIELD(ep_body_def, name, "Unique in the world, whatever its case.", EP_PLAIN_NAME),
    EP_FIELD(ep_body_def, gm, "Its mass times G, in m^3/s^2.", .required = true, ANY_GM),
    EP_FIELD(ep_body_def, radius, "The datum for heights and altitudes.", .required = true, .min = 1, .max = 1e13),
    EP_OBJECT_FIELD(ep_body_def, orbit, BODY_ORBIT, "At time 0, in its parent's inertial frame.", .required = true),
    EP_FIELD(ep_body_def, rotation_period, "Sidereal, and negative for a retrograde spin. 0 is no spin.",
             EP_PLUS_OR_MINUS(1e20)),
    EP_FIELD(ep_body_def, tilt_deg, "The angle of its pole from its parent's +Y.", EP_PLUS_OR_MINUS(180)),
    EP_FIELD(ep_body_def, tilt_node_deg, "The axis of that tilt, from the parent's +X about its +Y.", EP_ANY_ANGLE),
    EP_FIELD(ep_body_def, prime_meridian_deg, "How far longitude 0 has turned from +X at time 0.", EP_ANY_ANGLE),
    EP_OPTIONAL_OBJECT_FIELD(ep_body_def, atmosphere, ATMOSPHERE, "Its air, if it has any."),
    EP_FIELD(ep_body_def, giant, "It has no ground: whatever sinks to its radius is destroyed."),
    EP_FIELD(ep_body_def, relief, "The terrain stays within this height of the radius.", .max = 1e6),
    EP_FIELD(ep_body_def, sea_level, "The height of its sea, if it has one.", EP_PLUS_OR_MINUS(1e6)),
    EP_LIST_FIELD(ep_body_def, pads, pad_count, ep_pad_schema, "Level places on its ground.",
                  .max = EP_MAX_PADS_PER_BODY),
    EP_LIST_FIELD(ep_body_def, bodies, body_count, ep_body_schema, "Its moons.", .max = EP_MAX_BODIES_PER_PARENT),
};
const ep_schema ep_body_schema = EP_SCHEMA(ep_body_def, BODY_FIELDS);

static const ep_field GENERATED_BODY_FIELDS[] = {
    EP_FIELD(ep_generated_body_def, body, "The id of its frame, as `frame.get` lists it.", .required = true, EP_A_BODY),
    EP_LIST_FIELD(ep_generated_body_def, pads, pad_count, ep_pad_schema, "Level places on its ground.",
                  .max = EP_MAX_PADS_PER_BODY),
};
const ep_schema ep_generated_body_schema = EP_SCHEMA(ep_generated_body_def, GENERATED_BODY_FIELDS);

static const ep_field SYSTEM_FIELDS[] = {
    EP_FIELD(ep_system_def, id, "Letters, digits, _ and -. Its frame is s: and then this.", .required = true,
             .max = EP_MAX_SYSTEM_ID_BYTES),
    EP_FIELD(ep_system_def, name, "Of its star. By default, the id.", EP_PLAIN_NAME),
    EP_FIELD(ep_system_def, about, "Notes and credits.", .max = EP_MAX_TEXT_BYTES),
    EP_FIELD(ep_system_def, gm, "The star's mass times G, in m^3/s^2.", .required = true, ANY_GM),
    EP_FIELD(ep_system_def, radius, "Whatever sinks to it is destroyed. 0 is a point mass.", .max = 1e13),
    EP_FIELD(ep_system_def, reach, "The star's sphere of influence: by default 1e14, or twice its farthest body's.",
             .min = 1, .max = EP_MAX_REACH),
    EP_FIELD(ep_system_def, position, "From Sol's place. By default system n, from 0, is n light years along +X.",
             EP_PLUS_OR_MINUS(EP_MAX_DISTANCE / 10)),
    EP_LIST_FIELD(ep_system_def, bodies, body_count, ep_body_schema, "Its planets.", .max = EP_MAX_BODIES_PER_PARENT),
};
const ep_schema ep_system_schema = EP_SCHEMA(ep_system_def, SYSTEM_FIELDS);
