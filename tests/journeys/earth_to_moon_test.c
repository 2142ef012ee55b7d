// A pilot with nothing but the methods that any client has.
#include "tests/support/test_world.h"

#define CONTROL(place, ...) call(place, "entity.control", "'entity': 'shuttle', " __VA_ARGS__)

static cJSON *shuttle_in(test_world *place, const char *frame)
{
    return call(place, "entity.get", "'entity': 'shuttle', 'frame': '%s'", frame);
}

/// Flies a plan's burn with the engine.
static void fly(test_world *place, const char *method, const char *members)
{
    cJSON *burn = json_at(call(place, method, "'entity': 'shuttle', %s", members), "maneuvers.0");
    call(place, "maneuver.add", "'entity': 'shuttle', 'trigger': %s, 'delta_v': %s, 'finite': true",
         printed(json_at(burn, "trigger")), printed(json_at(burn, "delta_v")));
    await_event(place, "burn", 10 * DAY);
}

static void climb_to_orbit(test_world *place)
{
    CONTROL(place, "'thrust': [0, 1, 0], 'hold': 'surface_up'");
    await_event(place, "lifted_off", 1);
    while (number_at(shuttle_in(place, "Earth"), "apsides.apoapsis") < EARTH_RADIUS + 6e5) {
        run_for(place, 1);
    }
    CONTROL(place, "'thrust': [0, 0, 0]");
    fly(place, "plan.circularize", "'trigger': 'apoapsis'");
    fly(place, "plan.circularize", "'trigger': 'apoapsis'");
    EXPECT(number_at(shuttle_in(place, "Earth"), "apsides.periapsis") > EARTH_RADIUS + 4e5);
}

static void cross_to_the_moon(test_world *place)
{
    fly(place, "plan.intercept", "'target': 'Moon', 'altitude': 6e4, 'flight_time': 300000");
    fly(place, "plan.intercept",
        text("'target': 'Moon', 'altitude': 6e4, 'flight_time': 290000, 'trigger': {'time': %.17g}",
             ep_world_time(place->world) + 1e4));
    fly(place, "plan.circularize", "'body': 'Moon'");
    EXPECT_TEXT(frame_of(place, "shuttle"), MOON_FRAME);
    EXPECT_NEAR(number_at(shuttle_in(place, "Moon"), "orbit.semi_major_axis"), LUNA_RADIUS + 6e4, 1000);
}

static double height_over_ground(test_world *place)
{
    ep_vec3 position = vector_at(shuttle_in(place, "Moon/fixed"), "position");
    cJSON *ground = call(place, "terrain.get", "'body': 'Moon', 'latitude_deg': %.17g, 'longitude_deg': %.17g",
                         ep_degrees(asin(ep_unit(position).y)), ep_degrees(atan2(-position.z, position.x)));
    return ep_length(position) - ep_length(vector_at(ground, "position"));
}

static void come_down(test_world *place)
{
    fly(place, "plan.match_velocity",
        text("'target': 'Moon', 'trigger': {'time': %.17g}", ep_world_time(place->world) + 600));
    CONTROL(place, "'assist': true");
    for (int second = 0; second < 2000 && count_events(place, "landed") == 0; second++) {
        // The ship falls until assist takes over, 20 km above the highest ground.
        bool is_assisted = ep_length(vector_at(shuttle_in(place, "Moon"), "position")) < LUNA_RADIUS + 28000;
        CONTROL(place, "'thrust': [0, %g, 0]", is_assisted ? -fmin(0.02 + height_over_ground(place) / 1000, 1) : 0);
        run_for(place, 1);
    }
}

Test(journeys, the_shuttle_flies_from_a_pad_to_orbit_to_the_moon_and_onto_its_ground)
{
    test_world *place = open_bundled("sol");
    SPAWN(place, "'name': 'shuttle', 'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    climb_to_orbit(place);
    cross_to_the_moon(place);
    come_down(place);
    EXPECT_CONTAINS(frame_of(place, "shuttle"), "sf:g:milky-way/s:SOL/b:2.0@");
    EXPECT_EQUAL(count_events(place, "collision") + count_events(place, "maneuver_failed"), 0);
    // No pilot could spend less than 9 km/s on orbit, 4 more on the Moon, and 2 on the landing.
    EXPECT_BETWEEN(entity(place, "shuttle").propellant, 1, 30000 * exp(-15000 / 1e5) - 20000);
}
