#include "sim/universe/authored_orbit.h"

#include "sim/base/error.h"
#include "sim/orbit/elements.h"

static bool periapsis_of(const ep_orbit_def *orbit, double radius, double *periapsis, ep_error *error)
{
    if ((orbit->semi_major_axis != NULL) + (orbit->periapsis != NULL) + (orbit->altitude != NULL) != 1) {
        return EP_INVALID(error, "", "give exactly one of \"semi_major_axis\", \"periapsis\" and \"altitude\"");
    }
    if (orbit->semi_major_axis != NULL) {
        *periapsis = *orbit->semi_major_axis * (1 - orbit->eccentricity);
        return *periapsis >= 1 ||
               EP_INVALID(error, "semi_major_axis",
                          "with an eccentricity of %.10g this leaves no periapsis; an ellipse's axis is positive, a "
                          "hyperbola's is negative, and a parabola needs \"periapsis\"",
                          orbit->eccentricity);
    }
    *periapsis = orbit->altitude != NULL ? radius + *orbit->altitude : *orbit->periapsis;
    return *periapsis >= 1 || EP_INVALID(error, "altitude", "that is at or below the centre, %.10g m down", radius);
}

static bool set_phase(const ep_orbit_def *orbit, ep_conic *conic, ep_point *point, ep_error *error)
{
    if (orbit->mean_anomaly_deg != NULL) {
        conic->phase = ep_conic_phase_at_mean_anomaly(conic, *orbit->mean_anomaly_deg);
        *point = ep_conic_at(conic, 0);
        return orbit->true_anomaly_deg == NULL ||
               EP_INVALID(error, "", "give only one of \"true_anomaly_deg\" and \"mean_anomaly_deg\"");
    }
    double degrees = orbit->true_anomaly_deg != NULL ? *orbit->true_anomaly_deg : 0;
    return (ep_conic_point_at_anomaly(conic, degrees, point) &&
            ep_conic_phase_at_angle(conic, ep_radians(degrees), &conic->phase)) ||
           EP_INVALID(error, "true_anomaly_deg", "%.10g is past the asymptote of an escape with eccentricity %.10g",
                      degrees, orbit->eccentricity);
}

bool ep_authored_orbit(const ep_orbit_def *orbit, double gm, double radius, double time, ep_conic *conic,
                       ep_point *point, ep_error *error)
{
    ep_orbit elements = {
        .eccentricity = orbit->eccentricity,
        .inclination_deg = orbit->inclination_deg,
        .ascending_node_deg = orbit->ascending_node_deg,
        .periapsis_argument_deg = orbit->periapsis_argument_deg,
    };
    if (!periapsis_of(orbit, radius, &elements.periapsis, error)) {
        return false;
    }
    if (orbit->period > 0 && orbit->eccentricity < 1) {
        // The mass that gives this period keeps the velocity equal to the rate of the position.
        double axis = elements.periapsis / (1 - orbit->eccentricity);
        double speed = EP_TAU * axis / orbit->period;
        gm = speed * speed * axis;
    }
    *conic = ep_conic_from_elements(gm, &elements);
    if (!set_phase(orbit, conic, point, error)) {
        return false;
    }
    if (orbit->epoch != NULL && *orbit->epoch != time) {
        conic->phase = ep_conic_phase(conic, time - *orbit->epoch);
        *point = ep_conic_at(conic, 0);
    }
    return true;
}
