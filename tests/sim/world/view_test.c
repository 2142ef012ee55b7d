#include "sim/base/keyed_sort.h"
#include "sim/query/view.h"
#include "tests/support/random.h"
#include "tests/support/room_fixture.h"

enum {
    SHIPS = 200,
    LIMIT = 12
};

static void expect_brute_force(test_world *place, ep_id viewer, double guess)
{
    ep_keyed_list all = {0};
    ep_vec3 eye = position_of(place, text("%d", (int)viewer));
    for (ep_id id = ep_world_next_entity(place->world, 0); id != 0; id = ep_world_next_entity(place->world, id)) {
        EP_PUSH(&all, (ep_keyed_id){ep_distance(eye, position_of(place, text("%d", (int)id))), id});
    }
    ep_keyed_sort(&all);
    ep_seen seen[LIMIT];
    EXPECT_EQUAL(ep_world_nearest_in_view(place->world, &(ep_view){viewer}, guess, seen, LIMIT), all.count);
    for (size_t i = 0; i < LIMIT; i++) {
        EXPECT_EQUAL(seen[i].id, all.items[i].id);
    }
    ep_keyed_list_free(&all);
}

static const char *somewhere(ep_random *random)
{
    return text("'position': [%f, %f, %f], 'velocity': [0, 0, -6000]", 1e7 + between(random, 0, 2e4),
                between(random, 0, 2e4), between(random, 0, 2e4));
}

/// Positions are listed once a tick, so each kind of change within one has to be noticed.
Test(view, a_survey_finds_the_nearest_whatever_is_guessed_and_whatever_has_just_changed)
{
    test_world *place = open_test_world(POINT_MASS);
    ep_random random = {5};
    for (int id = 1; id <= SHIPS; id++) {
        SPAWN(place, "%s", somewhere(&random));
        call(place, "entity.control", "'entity': '%d', 'thrust': [0, %d, 0]", id, id % 3 != 0);
    }
    for (int id = 2; id < SHIPS; id++) {
        in_case("change %d", id);
        if (id % 5 == 0) {
            run_ticks(place, 7);
        } else if (id % 5 == 1) {
            call(place, "entity.remove", "'entity': '%d'", id);
        } else if (id % 5 == 2) {
            call(place, "entity.control", "'entity': '%d', 'thrust': [0, %d, 0]", id, id % 2);
        } else {
            call(place, "entity.teleport", "'entity': '%d', %s", id, somewhere(&random));
        }
        expect_brute_force(place, id % 5 == 1 ? 1 : (ep_id)id,
                           id % 4 == 0 ? INFINITY : scaled_between(&random, 10, 1e5));
    }
}
