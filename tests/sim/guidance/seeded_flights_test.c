// Seeded flights of every mode. AUTOPILOT_CASES=200 flies more, and AUTOPILOT_SEED=N just that one.
#include <stdio.h>
#include <string.h>

#include "tests/support/autopilot.h"
#include "tests/support/random.h"

static const double PATIENCE = 60 * DAY;

typedef struct setting {
    const char *body;
    double radius;
    double lowest, highest; ///< Altitudes of orbits.
    const char *classes[3]; ///< Those that can land there, and leave.
} setting;

static const setting SETTINGS[] = {
    {"Earth", 6371008, 2.5e5, 1.5e6, {"shuttle", "probe", "shuttle"}},
    {"Moon", 1737400, 3e4, 6e5, {"shuttle", "probe", "lander"}},
    {"Mars", 3389500, 2.5e5, 1.5e6, {"shuttle", "probe", "shuttle"}},
    {"Titan", 2574730, 7e5, 1.5e6, {"shuttle", "probe", "shuttle"}},
    {"Europa", 1560800, 2e4, 8e5, {"shuttle", "probe", "lander"}},
    {"Mercury", 2439400, 5e4, 1e6, {"shuttle", "probe", "shuttle"}},
    {"Phobos", 11080, 2500, 9000, {"shuttle", "probe", "lander"}},
};

typedef struct flight {
    test_world *place;
    ep_random random;
    const setting *at;
    const char *class;
    const char *order; ///< The params of `autopilot.set`.
    double altitude, inclination_deg, latitude_deg, longitude_deg;
    ep_vec3 offset;
} flight;

static const char *any_orbit(flight *trip, double most_inclination_deg)
{
    ep_random *random = &trip->random;
    double low = scaled_between(random, trip->at->lowest, trip->at->highest);
    double high = between(random, 0, 1) < 0.5 ? low : between(random, low, trip->at->highest);
    double angles[] = {between(random, 0, most_inclination_deg), between(random, 0, 360), between(random, 0, 360),
                       between(random, 0, 360)};
    return text("'frame': '%s', 'orbit': {'periapsis': %.17g, 'eccentricity': %.17g, 'inclination_deg': %g, "
                "'ascending_node_deg': %g, 'periapsis_argument_deg': %g, 'true_anomaly_deg': %g}",
                trip->at->body, trip->at->radius + low, (high - low) / (high + low + 2 * trip->at->radius), angles[0],
                angles[1], angles[2], angles[3]);
}

static const char *surface_at(flight *trip, double latitude_deg, double longitude_deg)
{
    trip->latitude_deg = latitude_deg;
    trip->longitude_deg = longitude_deg;
    return text("'surface': {'body': '%s', 'latitude_deg': %.17g, 'longitude_deg': %.17g, 'yaw_deg': %g}",
                trip->at->body, latitude_deg, longitude_deg, between(&trip->random, -180, 180));
}

static const char *any_surface(flight *trip, double most_latitude_deg)
{
    double latitude_deg = between(&trip->random, -most_latitude_deg, most_latitude_deg);
    return surface_at(trip, latitude_deg, between(&trip->random, -170, 170));
}

static void spawn_ship(flight *trip, const char *where)
{
    SPAWN(trip->place, "'name': 'ship', 'class': '%s', %s", trip->class, where);
}

/// Two in three tumble, at up to a turn in a minute and a half.
static void spawn_target(flight *trip, const char *class)
{
    const char *orbit = any_orbit(trip, 30);
    bool spins = between(&trip->random, 0, 3) > 1;
    ep_vec3 spin = spins ? any_vector(&trip->random, 0.005, 0.07) : EP_ZERO;
    SPAWN(trip->place, "'name': 'target', 'class': '%s', %s, 'angular_velocity': %s, 'rotation_deg': %s", class, orbit,
          vector_text(spin), vector_text(any_vector(&trip->random, 20, 80)));
}

static void order_orbit(flight *trip, double least_inclination_deg, double most_inclination_deg)
{
    trip->altitude = scaled_between(&trip->random, trip->at->lowest, trip->at->highest);
    trip->inclination_deg = between(&trip->random, least_inclination_deg, most_inclination_deg);
    trip->order =
        text("'mode': 'orbit', 'altitude': %.17g, 'inclination_deg': %.17g", trip->altitude, trip->inclination_deg);
}

static void launch(flight *trip)
{
    spawn_ship(trip, any_surface(trip, 60));
    order_orbit(trip, fmax(fabs(trip->latitude_deg) - 10, 0), 120);
}

static void change_orbit(flight *trip)
{
    trip->class = strcmp(trip->class, "probe") == 0 ? "tug" : trip->class;
    spawn_ship(trip, any_orbit(trip, 60));
    order_orbit(trip, 0, 60);
}

static void land(flight *trip)
{
    spawn_ship(trip, any_orbit(trip, 110));
    trip->order = text("'mode': 'land', %s", any_surface(trip, 70));
}

static void hop(flight *trip)
{
    spawn_ship(trip, any_surface(trip, 60));
    ep_vec3 way = any_vector(&trip->random, 2e-5, 0.02);
    double scale = ep_degrees(sqrt(1e6 / trip->at->radius));
    trip->order = text("'mode': 'land', %s",
                       surface_at(trip, trip->latitude_deg + way.x * scale, trip->longitude_deg + way.y * scale));
}

static void dock(flight *trip)
{
    trip->class = strcmp(trip->class, "probe") == 0 ? "tug" : "shuttle";
    spawn_ship(trip, any_orbit(trip, 30));
    spawn_target(trip, "station");
    trip->order = "'mode': 'dock', 'target': 'target'";
}

static void launch_and_dock(flight *trip)
{
    trip->class = "shuttle";
    spawn_ship(trip, any_surface(trip, 30));
    spawn_target(trip, "station");
    trip->order = "'mode': 'dock', 'target': 'target', 'port': 'aft'";
}

static void enter_hangar(flight *trip)
{
    trip->class = strcmp(trip->class, "lander") == 0 ? "tug" : trip->class;
    spawn_ship(trip, any_orbit(trip, 30));
    spawn_target(trip, "carrier");
    trip->order = "'mode': 'land', 'target': 'target'";
}

static void approach(flight *trip)
{
    spawn_ship(trip, any_orbit(trip, 30));
    spawn_target(trip, "station");
    trip->offset = any_vector(&trip->random, 60, strcmp(trip->class, "lander") == 0 ? 61 : 200);
    trip->order = text("'mode': 'approach', 'target': 'target', 'offset': %s", vector_text(trip->offset));
}

static void expect_orbit(const flight *trip)
{
    ep_orbit orbit = entity(trip->place, "ship").orbit;
    double radius = trip->at->radius + trip->altitude;
    EXPECT_NEAR(orbit.periapsis, radius, 2.1e-5 * radius);
    EXPECT_NEAR(orbit.apoapsis, radius, 2.1e-5 * radius);
    EXPECT_NEAR(orbit.inclination_deg, trip->inclination_deg, 0.006);
}

static void expect_landed(const flight *trip)
{
    EXPECT(entity(trip->place, "ship").motion == EP_MOTION_LANDED);
    EXPECT_BETWEEN(distance_to_place(trip->place, "ship", trip->at->body, trip->latitude_deg, trip->longitude_deg), 0,
                   5);
}

static void expect_aboard(const flight *trip)
{
    EXPECT_TEXT(frame_of(trip->place, "ship"), "i:2");
    EXPECT(entity(trip->place, "ship").motion == (strstr(trip->order, "dock") ? EP_MOTION_DOCKED : EP_MOTION_LANDED));
}

static void expect_on_station(const flight *trip)
{
    run_for(trip->place, 60);
    EXPECT_VECTOR(pose_in(trip->place, "ship", "target/interior").position, trip->offset, 0.2);
}

static const struct {
    void (*set_up)(flight *trip);
    void (*check)(const flight *trip);
} KINDS[] = {
    {launch, expect_orbit}, {land, expect_landed},         {dock, expect_aboard},
    {hop, expect_landed},   {enter_hangar, expect_aboard}, {change_orbit, expect_orbit},
    {land, expect_landed},  {approach, expect_on_station}, {launch_and_dock, expect_aboard},
};

/// Whether it arrived. One that did not must be unharmed, and have said why.
static bool fly(uint64_t seed)
{
    static const int RATES[] = {64, 20, 30, 10};
    flight trip = {.random = {seed}, .at = &SETTINGS[seed % EP_COUNT(SETTINGS)]};
    trip.class = trip.at->classes[(int)between(&trip.random, 0, 3)];
    trip.place =
        open_test_world("'tick_hz': %d, 'seed': '%d', " AUTOPILOT_CLASSES, RATES[seed % EP_COUNT(RATES)], (int)seed);
    KINDS[seed % EP_COUNT(KINDS)].set_up(&trip);
    const char *label = text("AUTOPILOT_SEED=%d (a %s at %s: %s)", (int)seed, trip.class, trip.at->body, trip.order);
    in_case("%s", label);
    double propellant = entity(trip.place, "ship").propellant;

    ep_error error;
    const char *reason = error.message;
    if (try_call(trip.place, "autopilot.set", json_text("'entity': 'ship', %s", trip.order), &error) != NULL) {
        cJSON *outcome = await_outcome(trip.place, PATIENCE);
        REQUIRE(outcome != NULL, "it never ended: %s", printed(call(trip.place, "entity.get", "'entity': 'ship'")));
        REQUIRE(count_events(trip.place, "collision") == 0, "it hit something: %s", printed(trip.place->events));
        reason = json_at(outcome, "message") != NULL ? text_at(outcome, "message") : NULL;
    }
    if (reason != NULL) {
        printf("%s failed: %s\n", label, reason);
        run_for(trip.place, 60);
        EXPECT_EQUAL(count_events(trip.place, "collision"), 0);
        return false;
    }
    if (getenv("AUTOPILOT_SEED") != NULL) {
        printf("%s took %.0f s, %d burns and %.0f m/s\n", label, ep_world_time(trip.place->world),
               count_events(trip.place, "burn"), delta_v_since(trip.place, "ship", propellant));
    }
    KINDS[seed % EP_COUNT(KINDS)].check(&trip);
    return true;
}

Test(autopilot_cases, nearly_all_seeded_flights_arrive_and_the_rest_say_why_and_are_unharmed)
{
    const char *one = getenv("AUTOPILOT_SEED");
    const char *asked = getenv("AUTOPILOT_CASES");
    uint64_t first = one != NULL ? strtoull(one, NULL, 10) : 0;
    uint64_t count = asked != NULL ? strtoull(asked, NULL, 10) : one != NULL ? 1 : 2 * EP_COUNT(KINDS);
    uint64_t arrivals = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        size_t kept = count_kept();
        arrivals += fly(seed);
        release_kept(kept);
    }
    if (asked != NULL) {
        printf("%d of %d arrived\n", (int)arrivals, (int)count);
    }
    in_case("the count of arrivals");
    EXPECT_BETWEEN(arrivals, 0.98 * (double)count, (double)count);
}
