#include "sim/orbit/elements.h"

ep_conic ep_conic_from_elements(double gm, const ep_orbit *elements)
{
    ep_sincos node = ep_sincos_deg(elements->ascending_node_deg);
    ep_sincos tilt = ep_sincos_deg(elements->inclination_deg);
    ep_sincos argument = ep_sincos_deg(elements->periapsis_argument_deg);
    ep_vec3 ascending = {node.cos, 0, -node.sin};
    ep_vec3 highest = {-node.sin * tilt.cos, tilt.sin, -node.cos * tilt.cos};
    return ep_conic_from_shape(gm, elements->periapsis, elements->eccentricity,
                               ep_combine(ascending, argument.cos, highest, argument.sin),
                               ep_combine(ascending, -argument.sin, highest, argument.cos));
}

bool ep_conic_point_at_anomaly(const ep_conic *conic, double true_anomaly_deg, ep_point *point)
{
    ep_sincos anomaly = ep_sincos_deg(true_anomaly_deg);
    double divisor = conic->gm + conic->focal * anomaly.cos;
    if (!(divisor > 0)) {
        return false;
    }
    double radius = conic->periapsis * ((conic->gm + conic->focal) / divisor);
    point->position = ep_combine(conic->major, radius * anomaly.cos, conic->minor, radius * anomaly.sin);
    point->velocity = ep_combine(conic->major, -conic->gm * anomaly.sin / conic->momentum, conic->minor,
                                 (conic->focal + conic->gm * anomaly.cos) / conic->momentum);
    return true;
}

double ep_conic_phase_at_mean_anomaly(const ep_conic *conic, double mean_anomaly_deg)
{
    if (conic->beta > 0) {
        double turns = mean_anomaly_deg / 360;
        return (turns - floor(turns + 0.5)) * conic->period;
    }
    double seconds_per_radian = conic->beta < 0 ? conic->gm / (-conic->beta * sqrt(-conic->beta))
                                                : conic->periapsis * sqrt(2 * conic->periapsis / conic->gm);
    return ep_radians(mean_anomaly_deg) * seconds_per_radian;
}

static bool is_equatorial(const ep_conic *conic)
{
    return ep_length(ep_cross(EP_UP, ep_conic_normal(conic))) < EP_DEGENERATE;
}

ep_vec3 ep_conic_node(const ep_conic *conic)
{
    return is_equatorial(conic) ? EP_RIGHT : ep_unit(ep_cross(EP_UP, ep_conic_normal(conic)));
}

ep_vec3 ep_conic_anomaly_origin(const ep_conic *conic)
{
    return conic->focal < EP_DEGENERATE * conic->gm ? ep_conic_node(conic) : conic->major;
}

/// An angle about `axis`, in [0, 360). One that only rounding puts below 0 is 0.
static double bearing_deg(ep_vec3 axis, ep_vec3 from, ep_vec3 to)
{
    double degrees = ep_degrees(ep_angle_about(axis, from, to));
    return degrees > 0 ? degrees : degrees < -1e-12 ? degrees + 360 : 0;
}

static double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

ep_orbit ep_elements_of(const ep_conic *conic, ep_vec3 position)
{
    ep_orbit orbit = {
        .semi_major_axis = conic->beta != 0 ? conic->gm / conic->beta : NAN,
        .eccentricity = conic->momentum > 0 ? conic->focal / conic->gm : 1,
        .inclination_deg = NAN,
        .ascending_node_deg = NAN,
        .periapsis_argument_deg = NAN,
        .true_anomaly_deg = NAN,
        .periapsis = conic->periapsis,
        .apoapsis = finite_or_nan(ep_conic_apoapsis(conic)),
        .period = finite_or_nan(conic->period),
    };
    if (conic->momentum > 0) {
        ep_vec3 normal = ep_conic_normal(conic);
        ep_vec3 node = ep_conic_node(conic);
        ep_vec3 origin = ep_conic_anomaly_origin(conic);
        orbit.inclination_deg = ep_degrees(ep_atan2(ep_length(ep_cross(EP_UP, normal)), normal.y));
        orbit.ascending_node_deg = bearing_deg(EP_UP, EP_RIGHT, node);
        orbit.periapsis_argument_deg = bearing_deg(normal, node, origin);
        orbit.true_anomaly_deg = bearing_deg(normal, origin, position);
    }
    return orbit;
}

ep_vec3 ep_heading_for_inclination(ep_vec3 up, ep_vec3 ahead, double inclination_deg)
{
    ep_vec3 east = ep_cross(EP_UP, up);
    double cos_latitude = ep_length(east);
    if (cos_latitude < EP_DEGENERATE) {
        return ahead;
    }
    east = ep_unit(east);
    ep_vec3 north = ep_cross(up, east);
    ep_sincos tilt = ep_sincos_deg(inclination_deg);
    double northward = sqrt(ep_max((tilt.sin - up.y) * (tilt.sin + up.y), 0));
    return ep_unit(ep_combine(east, tilt.cos, north, ep_dot(ahead, north) < 0 ? -northward : northward));
}
