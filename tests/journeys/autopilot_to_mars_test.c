// From a pad on Earth to a place on Mars, with one request for each leg.
#include "tests/support/autopilot.h"

#include "tests/support/random.h"

typedef enum manner {
    STEPPED, ///< Through all that is powered.
    SAVED,   ///< And restored, at seeded moments of every stage.
} manner;

typedef struct journey {
    test_world *place;
    manner way;
    ep_random random;
} journey;

/// Runs a second at a time while anything is awake, and otherwise from one look to the next.
static void run_until(journey *trip, double end)
{
    while (ep_world_tick(trip->place->world) < tick_at(trip->place, end)) {
        ep_world *world = trip->place->world;
        int64_t last = tick_at(trip->place, end);
        int64_t next = ep_world_next_tick(world) < last ? ep_world_next_tick(world) : last;
        run_ticks(trip->place, next - 1 - ep_world_tick(world));
        double until = fmin(ep_world_time(world) + 1, end);
        (trip->way == STEPPED ? step_to : run_to)(trip->place, until);
        if (trip->way == SAVED && between(&trip->random, 0, 1) < 0.03) {
            trip->place = restored(trip->place);
        }
    }
}

enum {
    LEGS = 5
};

static void order_leg(test_world *place, int leg)
{
    static const char *const ORDERS[LEGS] = {
        "'mode': 'orbit', 'altitude': 3e5, 'inclination_deg': 51.6",
        "'mode': 'dock', 'target': 'station'",
        "'mode': 'orbit', 'altitude': 5e5",
        NULL,
        "'mode': 'land', 'surface': {'body': 'Mars', 'pad': 'Jezero'}",
    };
    if (ORDERS[leg] != NULL) {
        ENGAGE(place, "%s", ORDERS[leg]);
    } else {
        adopt_plan(place, call(place, "plan.transfer",
                               "'entity': 'ship', 'target': 'Mars', 'altitude': 3e5, 'inclination_deg': 30"));
    }
}

static test_world *on_the_pad(void)
{
    test_world *place = open_bundled("sol");
    call(place, "pad.set", "'body': 'Mars', 'pad': {'name': 'Jezero', 'latitude_deg': 18.4, 'longitude_deg': 77.5}");
    SPAWN(place, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4.2e5, "
                 "'inclination_deg': 51.6}");
    call(place, "entity.control", "'entity': 'station', 'hold': 'surface_up'");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'frame': 'ship/interior', 'position': [0, -1.4, -7]");
    call(place, "character.sit", "'entity': 'ada', 'seat': 'pilot'");
    SPAWN(place, "'name': 'bob', 'class': 'character', 'frame': 'ship/interior'");
    return place;
}

/// Fills in the time at which each leg ends. The landing is ordered with the transfer, and waits for it.
static test_world *fly_to_mars(double ends[LEGS])
{
    test_world *place = on_the_pad();
    for (int leg = 0; leg < LEGS; leg++) {
        in_case("leg %d", leg);
        order_leg(place, leg);
        if (leg != 3) {
            await_arrival(place, 6 * YEAR);
        }
        run_to(place, ceil(ep_world_time(place->world)));
        ends[leg] = ep_world_time(place->world);
        EXPECT(leg != 1 || entity(place, "ship").motion == EP_MOTION_DOCKED);
    }
    return place;
}

Test(journeys, an_autopilot_takes_a_crew_from_a_pad_to_the_station_and_to_a_place_on_mars)
{
    test_world *place = fly_to_mars((double[LEGS]){0});
    EXPECT(entity(place, "ship").motion == EP_MOTION_LANDED);
    EXPECT_BETWEEN(distance_to_place(place, "ship", "Mars", 18.4, 77.5), 0, 5);
    EXPECT_EQUAL(count_events(place, "collision") + count_events(place, "maneuver_failed"), 0);
    EXPECT(entity(place, "ada").motion == EP_MOTION_SEATED);
    EXPECT_TEXT(frame_of(place, "bob"), "i:2");
}

Test(journeys, that_flight_to_mars_is_the_same_stepped_jumped_and_saved)
{
    double ends[LEGS];
    test_world *jumped = fly_to_mars(ends);
    for (manner way = STEPPED; way <= SAVED; way++) {
        journey trip = {.place = on_the_pad(), .way = way, .random = {3}};
        for (int leg = 0; leg < LEGS; leg++) {
            order_leg(trip.place, leg);
            run_until(&trip, ends[leg]);
        }
        expect_same_history(trip.place, jumped);
    }
}
