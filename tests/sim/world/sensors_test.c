#include "sim/query/view.h"
#include "sim/world/authority.h"
#include "sim/world/work.h"
#include "tests/support/program.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"
#include "tests/support/sensor_oracle.h"
#include "tests/support/test_world.h"

#define SENSING                                                                                                        \
    "'players': {'sensor_range': 1000}, 'classes': [{'name': 'ghost', 'signature': 0.1}, {'name': 'blind', "           \
    "'sensor_range': 0}, {'name': 'radar', 'sensor_range': 3000, 'signature': 2}, {'name': 'dart', 'thrust': [1e3, "   \
    "1e3, 1e3], 'torque': [1e4, 1e4, 1e4]}]"

static const char *const ACCOUNTS[] = {"ada", "bo", "cy", "nobody"};

static const char *somewhere(ep_random *random)
{
    return text("'frame': 'Earth', 'position': %s, 'velocity': [%g, 0, -7000]",
                vector_text(ep_add(vec(8e6, 0, 0), any_vector(random, 500, 9000))), between(random, -200, 200));
}

/// Ada has one ship. Bo and Cy share a fleet, large enough for a tree of its own, and Cy has more by small groups.
static const char *holders_of(ep_random *random, int number)
{
    return number == 0   ? ", 'owner': 'ada'"
           : number < 20 ? ", 'access': ['bo', 'cy']"
           : number < 30 ? ONE_OF(random, ", 'owner': 'cy'", ", 'access': ['cy']", ", 'access': ['di', 'cy', 'cy']")
                         : "";
}

static void meddle(test_world *place, ep_random *random, int count)
{
    int id = 1 + (int)between(random, 0, ep_random_bits(random) % 2 ? 30 : count);
    if (ep_world_has_entity(place->world, (ep_id)id)) {
        const char *change = ONE_OF(random, "'owner': 'bo'", "'owner': ''", "'access': []", "'access': ['bo', 'cy']");
        double draw = between(random, 0, 1);
        call(place,
             draw < 0.5   ? "entity.set"
             : draw < 0.9 ? "entity.teleport"
                          : "entity.remove",
             "'entity': '%d'%s", id, draw < 0.9 ? text(", %s", draw < 0.5 ? change : somewhere(random)) : "");
    }
}

/// Returns how many are sensed.
static size_t expect_as_brute_force(test_world *place, const sensor_oracle *oracle, const char *account)
{
    size_t shown = 0;
    for (size_t i = 0; i < oracle->count; i++) {
        bool is_shown = ep_world_shows_entity(place->world, account, oracle->items[i].id);
        REQUIRE(sensing_of(oracle, account, i) != (is_shown ? UNSENSED : SENSED), "%s is wrong about entity %d",
                account, (int)oracle->items[i].id);
        shown += is_shown;
    }
    ep_view view = {.frame = EARTH_FRAME, .account = account};
    ep_seen *all = keep(ep_allocate(oracle->count * sizeof *all), free);
    ep_seen few[5];
    EXPECT_EQUAL(ep_world_nearest_in_view(place->world, &view, INFINITY, few, EP_COUNT(few)), shown);
    EXPECT_EQUAL(ep_world_nearest_in_view(place->world, &view, INFINITY, all, oracle->count), shown);
    EXPECT(ep_world_nearest_in_view(place->world, &view, 8e6, few, EP_COUNT(few)) >= (shown < 5 ? shown : 5));
    for (size_t i = 0; i < shown; i++) {
        EXPECT(ep_world_shows_entity(place->world, account, all[i].id));
        EXPECT(i >= EP_COUNT(few) || few[i].id == all[i].id);
    }
    return shown;
}

static size_t check_all(test_world *place, sensor_oracle *oracle)
{
    size_t shown = 0;
    survey_world(oracle, place->world, "Earth");
    for (size_t i = 0; i < EP_COUNT(ACCOUNTS); i++) {
        shown += expect_as_brute_force(place, oracle, ACCOUNTS[i]);
    }
    return shown;
}

Test(sensors, what_is_shown_agrees_with_brute_force_through_every_change)
{
    enum {
        COUNT = 300
    };
    sensor_oracle oracle = {0};
    for (int seed = 1; seed <= rounds(3, 100); seed++) {
        ep_random random = {.seed = (uint64_t)seed};
        in_case("seed %d", seed);
        test_world *place = open_test_world(SENSING);
        for (int i = 0; i < COUNT; i++) {
            const char *class = ONE_OF(&random, "ghost", "blind", "probe", "probe", "probe", "dart", "dart", "radar");
            SPAWN(place, "'class': '%s', %s%s", class, somewhere(&random), holders_of(&random, i));
            if (strcmp(class, "dart") == 0) {
                call(place, "entity.control", "'entity': '%d', 'thrust': [0, 0, 1]", i + 1);
            }
        }
        for (int round = 0; round < 8; round++) {
            EXPECT_BETWEEN(check_all(place, &oracle), 100, 3 * COUNT - 1);
            meddle(place, &random, COUNT);
            check_all(place, &oracle);
            ep_world_begin(place->world);
            ep_command give = {.method = EP_ENTITY_SET, .params.set = {.entity = "1", .owner = "nobody"}};
            ep_world_apply(place->world, &give, NULL, &(ep_error){0});
            check_all(place, &oracle);
            ep_world_rollback(place->world);
            check_all(place, &oracle);
            run_for(place, 1.5);
        }
    }
    free(oracle.items);
}

static bool shows(test_world *place, const char *account, const char *name)
{
    return ep_world_shows_entity(place->world, account, entity(place, name).id);
}

#define AT(metres) "'frame': 'u:1,2,3', 'position': [" #metres ", 0, 0]"

Test(sensors, a_pilot_has_the_range_of_the_ship_and_a_passenger_only_their_own)
{
    test_world *place = open_test_world("'players': {'sensor_range': 1000}, 'classes': [{'name': 'rider', 'kind': "
                                        "'character', 'sensor_range': 0}]");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', " AT(0));
    SPAWN(place, "'name': 'buoy', " AT(900));
    SPAWN(place,
          "'name': 'ada', 'class': 'rider', 'owner': 'ada', 'frame': 'ship/interior', 'position': [0, -1.4, -7]");
    EXPECT(shows(place, "ada", "ship") && !shows(place, "ada", "buoy"));
    call(place, "character.sit", "'entity': 'ada'");
    EXPECT(shows(place, "ada", "buoy"));
    call(place, "entity.set", "'entity': 'buoy', 'access': ['*']");
    EXPECT(shows(place, "eve", "ship") && !shows(place, "eve", "ada"));
}

Test(sensors, a_range_is_exact_when_a_fleet_spans_the_galaxy)
{
    test_world *place = open_test_world("'players': {'sensor_range': 1000}");
    SPAWN(place, "'owner': 'ada', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'owner': 'ada', " AT(0));
    SPAWN(place, "'name': 'in', " AT(1000));
    SPAWN(place, "'name': 'out', " AT(-1003));
    EXPECT(shows(place, "ada", "in") && !shows(place, "ada", "out"));
}

Test(sensors, a_hold_lets_go_of_a_target_that_leaves_the_range)
{
    test_world *place = open_test_world(SENSING);
    SPAWN(place, "'name': 'hunter', 'class': 'dart', " AT(0));
    SPAWN(place, "'name': 'prey', 'velocity': [100, 0, 0], " AT(500));
    call(place, "entity.control", "'entity': 'hunter', 'hold': 'target', 'target': 'prey'");
    run_to(place, 4.9);
    EXPECT(entity(place, "hunter").controls.hold == EP_HOLD_TARGET);
    place = run_every_way(place, 5.2);
    EXPECT(entity(place, "hunter").controls.hold == EP_HOLD_NONE);
}

Test(sensors, a_view_costs_neither_all_that_is_out_of_range_nor_a_fleet_times_what_it_sees)
{
    test_world *place = open_test_world("'players': {'sensor_range': 3000}");
    for (int i = 0; i < 2000; i++) {
        SPAWN(place, "'frame': 'Earth', 'orbit': {'altitude': 4e5, 'true_anomaly_deg': %g}, 'owner': '%s'", i * 0.01,
              i == 0       ? "ada"
              : i % 2 == 0 ? "bo"
                           : "cy");
    }
    ep_seen seen[10];
    uint64_t before = ep_world_work_done(place->world).visits;
    EXPECT_EQUAL(ep_world_nearest_in_view(place->world, &(ep_view){1, .account = "ada"}, INFINITY, seen, 10), 3);
    uint64_t between_them = ep_world_work_done(place->world).visits;
    EXPECT_EQUAL(ep_world_nearest_in_view(place->world, &(ep_view){3, .account = "bo"}, INFINITY, seen, 10), 2000);
    EXPECT_BETWEEN(between_them - before, 3, 50);
    EXPECT_BETWEEN(ep_world_work_done(place->world).visits - between_them, 2000, 5000);
}
