#include "tools/bench/battlefield.h"

#include <math.h>

#include "sim/math/vector.h"
#include "tools/bench/host.h"

enum {
    SIDE = 45
};
/// Metres from the middle of the fleet, within which the ships start.
static const double FLEET_RADIUS = 7000;

static const char RULES[] = "\"classes\": ["
                            "{\"name\": \"soldier\", \"kind\": \"character\", \"mass\": 80, \"weapons\": [{\"name\": "
                            "\"rifle\", \"speed\": 400, "
                            "\"range\": 300, \"interval\": 0.5, \"position\": [0, 0.4, -0.4]}]},"
                            "{\"name\": \"fighter\", \"mass\": 20000, \"size\": [8, 4, 20], \"thrust\": [1e5, 1e5, "
                            "2e5], \"torque\": [1e6, 1e6, 4e5], "
                            "\"weapons\": [{\"name\": \"gun\", \"speed\": 1000, \"range\": 5000, \"interval\": 0.5, "
                            "\"position\": [0, 0, -11]}]}],"
                            "\"script\": {\"source\": \"on('hit', function(hit) if hit.entity and hit.account then "
                            "local key = 'score/' .. hit.account call('data.set', {key = key, value = "
                            "(call('data.get', {key = key}).value or 0) + 1}) "
                            "end end)\"},";

/// Even numbers walk, in rows 5 m apart on natural ground. Odd ones fly in low orbit.
static void place(FILE *file, ep_random *random, int number)
{
    if (number % 2 == 0) {
        // This spreads the probes, which come last, through the crowd.
        int spot = number / 2 * 251 % (SIDE * SIDE);
        (void)fprintf(file,
                      "\"class\": \"soldier\", \"surface\": {\"body\": \"Earth\", \"latitude_deg\": %.7f, "
                      "\"longitude_deg\": %.7f}",
                      4.5e-5 * (spot % SIDE), 20 + 4.5e-5 * floor(1.0 * spot / SIDE));
        return;
    }
    ep_vec3 offset = {1, 1, 1};
    while (ep_length(offset) > 1) {
        offset.x = ep_random_between(random, -1, 1);
        offset.y = ep_random_between(random, -1, 1);
        offset.z = ep_random_between(random, -1, 1);
    }
    offset = ep_scale(offset, FLEET_RADIUS);
    (void)fprintf(
        file, "\"class\": \"fighter\", \"frame\": \"Earth\", \"position\": [%f, %f, %f], \"velocity\": [0, 0, -7650]",
        6800000 + offset.x, offset.y, offset.z);
}

void bench_write_battlefield(int players)
{
    bench_write_world(RULES, players, place, 0);
}
