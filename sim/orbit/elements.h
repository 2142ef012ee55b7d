// Classical orbital elements, to conics and back. The reference plane is XZ, the pole +Y, and angles count from +X.
#pragma once

#include "sim/orbit/conic.h"

/// Below this eccentricity an orbit counts as circular, and below this sine of its inclination as equatorial.
#define EP_DEGENERATE 1e-9

/// The conic with the periapsis, eccentricity and plane of `elements`, at its periapsis.
ep_conic ep_conic_from_elements(double gm, const ep_orbit *elements);

/// The state at a true anomaly. False at or past an asymptote.
bool ep_conic_point_at_anomaly(const ep_conic *conic, double true_anomaly_deg, ep_point *point);

/// The phase at a mean anomaly: E - e sin E, e sinh H - H, or Barker's D + D^3 / 3.
double ep_conic_phase_at_mean_anomaly(const ep_conic *conic, double mean_anomaly_deg);

/// The elements of a conic, with the true anomaly of `position` on it. Angles are in [0, 360).
ep_orbit ep_elements_of(const ep_conic *conic, ep_vec3 position);

/// The direction of the ascending node, or +X on an equatorial orbit.
ep_vec3 ep_conic_node(const ep_conic *conic);
/// The direction of true anomaly 0: the periapsis, or the node on a circular orbit.
ep_vec3 ep_conic_anomaly_origin(const ep_conic *conic);

/// The unit vector at right angles to `up`, and nearest to `ahead`, along which an orbit through `up` has this
/// inclination. Where the latitude is too high for that, it is the one that comes closest: due east or due west.
ep_vec3 ep_heading_for_inclination(ep_vec3 up, ep_vec3 ahead, double inclination_deg);
