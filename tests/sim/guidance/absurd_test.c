// Orders for ships and planets of no sense. ABSURD_SEEDS in the environment asks for a longer run.
#include "sim/world/work.h"
#include "tests/support/autopilot.h"
#include "tests/support/health.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

/// Anywhere within so many decades of the usual value.
static double around(ep_random *random, double usual, double decades)
{
    return usual * pow(10, decades * between(random, -1, 1));
}

static const char *any_class(ep_random *random, const char *name, double decades)
{
    double values[14];
    static const double USUAL[] = {1e4, 1e4, 3e4, 4, 4, 9, 1e5, 4e5, 4e5, 1e5, 1e5, 1e5, 9, 3};
    for (size_t i = 0; i < EP_COUNT(values); i++) {
        values[i] = i >= 6 && i <= 8 && between(random, 0, 1) < 0.1
                        ? 0
                        : around(random, USUAL[i], i >= 3 && i <= 5 ? decades / 3 : decades);
    }
    return text("{'name': '%s', 'mass': %g, 'propellant': %g, 'exhaust_velocity': %g, 'size': [%g, %g, %g], 'thrust': "
                "[%g, %g, %g], "
                "'torque': [%g, %g, %g], 'drag_area': %g, 'landing_speed': %g, 'crash_speed': 1e8, 'ports': [{'name': "
                "'a', 'position': [0, 0, -1]}], 'interior': {'colliders': [{'size': [%g, 0.1, %g]}]}}",
                name, values[0], values[1], ep_clamp(values[2], 1, 1e8), values[3], values[4], values[5], values[6],
                values[7], values[8], values[9], values[10], values[11], values[12], ep_clamp(values[13], 0.01, 1e4),
                3 * values[3], 3 * values[5]);
}

static const char *any_planet(ep_random *random, double radius, double decades)
{
    double gm = radius * radius * around(random, 5, decades);
    double relief = radius * fmin(around(random, 2e-3, decades), 0.1);
    double day = around(random, 5e4, decades);
    double density = around(random, 0.5, decades);
    double scale_height = radius * fmin(around(random, 2e-3, decades), 0.05);
    const char *air = between(random, 0, 1) < 0.5
                          ? ""
                          : text(", 'atmosphere': {'density': %g, 'scale_height': %g}", density, scale_height);
    return text("{'name': 'Odd', 'radius': %g, 'gm': %g, 'relief': %g, 'rotation_period': %g, 'orbit': "
                "{'semi_major_axis': 2e13}%s}",
                radius, gm, relief, day, air);
}

static const char *any_place(ep_random *random, double radius)
{
    double size = around(random, 2 * radius, 0.3);
    double eccentricity = around(random, 0.1, 1.2);
    double angle = between(random, -90, 90);
    const char *velocity = vector_text(any_vector(random, 1e-3, 1e5));
    return ONE_OF(random, text("'surface': {'body': 'Odd', 'latitude_deg': %g}", angle),
                  "'surface': {'body': 'Odd', 'latitude_deg': 90}",
                  text("'frame': 'Odd', 'orbit': {'periapsis': %g, 'eccentricity': %g, 'inclination_deg': %g}", size,
                       eccentricity, angle + 90),
                  text("'frame': 'Odd', 'orbit': {'periapsis': %g}", 1.5 * radius),
                  text("'frame': 'Odd', 'position': [0, %g, 0]", size),
                  text("'frame': 'Odd', 'position': [%g, 40, 0], 'velocity': %s", 1.5 * radius, velocity));
}

static bool attempt(test_world *place, const char *method, const char *members)
{
    return try_call(place, method, json_text("%s", members), &(ep_error){0}) != NULL;
}

/// Returns how many orders were accepted.
static int endure(uint64_t seed)
{
    ep_random random = {seed};
    double decades = 1 + (double)(seed % 4) * 2;
    double radius = around(&random, 1e6, fmin(decades, 3));
    test_world *place = open_test_world("'tick_hz': %d", seed % 3 == 0 ? 1 : 30);
    const char *planet = any_planet(&random, radius, decades);
    if (!attempt(place, "body.add", text("'parent': 'Sun', 'body': %s", planet))) {
        return 0;
    }
    const char *const names[] = {"ship", "target"};
    for (size_t i = 0; i < EP_COUNT(names); i++) {
        attempt(place, "class.set", text("'class': %s", any_class(&random, names[i], decades)));
        attempt(place, "entity.spawn",
                text("'name': '%s', 'class': '%s', %s", names[i], names[i], any_place(&random, radius)));
    }
    int accepted = 0;
    for (int i = 0; i < 6; i++) {
        double altitude = around(&random, radius / 2, 1);
        const char *offset = vector_text(any_vector(&random, 0.1, 1e5));
        const char *order =
            ONE_OF(&random, text("'orbit', 'altitude': %g", altitude),
                   text("'orbit', 'altitude': %g, 'inclination_deg': 180", altitude),
                   "'land', 'surface': {'body': 'Odd', 'latitude_deg': -90}", "'land', 'surface': {'body': 'Odd'}",
                   "'land', 'target': 'target'", "'dock', 'target': 'target'", "'ram', 'target': 'target'",
                   text("'approach', 'target': 'target', 'offset': %s", offset));
        uint64_t steps = ep_world_work_done(place->world).guidance_steps;
        bool is_accepted = attempt(place, "autopilot.set", text("'entity': 'ship', 'mode': %s", order));
        // Two plans and a first tick.
        EXPECT_BETWEEN(ep_world_work_done(place->world).guidance_steps - steps, 0, 3.06 * EP_MAX_GUIDANCE_STEPS);
        if (is_accepted) {
            accepted++;
            ep_world_advance(place->world, INT64_MAX / 2 * (i == 5) + ep_world_tick(place->world) + 10000000,
                             (size_t)scaled_between(&random, 10, 30000));
            ep_error report;
            REQUIRE(sickness_of(place->world, &report) == NULL, "%s", report.message);
        }
    }
    return accepted;
}

Test(autopilot, no_order_poisons_a_world_however_absurd_the_ship_or_the_planet)
{
    const char *asked = getenv("ABSURD_SEEDS");
    uint64_t seeds = asked != NULL ? strtoull(asked, NULL, 10) : 60;
    int accepted = 0;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        size_t kept = count_kept();
        in_case("seed %d", (int)seed);
        accepted += endure(seed);
        release_kept(kept);
    }
    EXPECT_BETWEEN(accepted, (double)seeds / 4, INFINITY);
}
