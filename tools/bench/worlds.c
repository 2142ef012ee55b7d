#include "tools/bench/worlds.h"

#include <inttypes.h>

#include "sim/math/elementary.h"

ep_id bench_scatter(ep_world *world, ep_random *random, const char *class, const char *body, double lowest,
                    double highest)
{
    double altitude = ep_random_between(random, lowest, highest);
    double tilt = ep_degrees(acos(ep_random_between(random, -1, 1)));
    double node = ep_random_between(random, 0, 360);
    return bench_apply(world, "entity.spawn",
                       "'class': '%s', 'frame': '%s', 'orbit': {'altitude': %.1f, 'inclination_deg': %f, "
                       "'ascending_node_deg': %f, 'true_anomaly_deg': %f}",
                       class, body, altitude, tilt, node, ep_random_between(random, 0, 360));
}

ep_id bench_launch(ep_world *world, ep_random *random)
{
    ep_id ship = bench_scatter(world, random, "shuttle", "Earth", 4e5, 2e6);
    double thrust = ep_random_between(random, 0.1, 1);
    double pitch = ep_random_between(random, -0.05, 0.05);
    bench_apply(world, "entity.control", "'entity': '%" PRIu64 "', 'thrust': [0, 0, %f], 'torque': [%f, %f, 0]", ship,
                -thrust, pitch, ep_random_between(random, 0.01, 0.05));
    return ship;
}
