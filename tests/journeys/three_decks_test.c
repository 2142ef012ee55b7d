// A character walks an artist's ship from deck to deck, by stairs and by lift, while the ship launches.
#include "tests/import/models.h"
#include "tests/support/room_fixture.h"

/// To a point of a floor, which it must reach on its feet.
static void walk_to(test_world *place, ep_vec3 floor)
{
    ep_vec3 way = ep_flatten(ep_sub(floor, position_of(place, "ada")), EP_UP);
    in_case("on the way to %s", vector_text(floor));
    WALK(place, "ada", "'move': %s", vector_text(ep_unit(way)));
    for (int64_t end = ep_world_tick(place->world) + tick_at(place, ep_length(way) / 2);
         ep_world_tick(place->world) < end;) {
        run_ticks(place, 1);
        EXPECT(entity(place, "ada").character.is_grounded);
    }
    WALK(place, "ada", "'move': [0, 0, 0]");
    run_for(place, 0.5);
    EXPECT_VECTOR(position_of(place, "ada"), ep_add(floor, vec(0, 0.9, 0)), 0.1);
}

Test(three_decks, by_stairs_and_by_lift_during_a_launch, .init = enter_sandbox)
{
    test_world *place =
        open_test_world("'classes': [%s]", printed(imported("'" SOURCE_ROOT "/tests/import/three_decks.glb'")));
    SPAWN(place, "'name': 'ship', 'class': 'thing', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'frame': 'ship/interior'");
    call(place, "entity.control", "'entity': 'ship', 'thrust': [0, 1, 0], 'hold': 'surface_up'");
    call(place, "part.move", "'entity': 'ship', 'part': 'lift', 'stop': 'upper'");
    const ep_vec3 route[] = {{-5, -4.5, 7}, {-5, -1.5, -4}, {5, -1.5, -4}, {5, 1.5, 8}, {0, 1.5, 8}, {0, 1.5, 10.5}};
    for (size_t i = 0; i < EP_COUNT(route); i++) {
        walk_to(place, route[i]);
    }
    call(place, "part.move", "'entity': 'ship', 'part': 'lift', 'stop': 'lower'");
    run_for(place, 2);
    EXPECT_NEAR(position_of(place, "ada").y, -1.5 + 0.9, 1e-6);

    test_world *loaded = restored(place);
    test_world *both[] = {place, loaded};
    for (size_t i = 0; i < EP_COUNT(both); i++) {
        run_for(both[i], 2.5);
        walk_to(both[i], vec(0, -4.5, 7));
    }
    EXPECT(ep_world_hash(loaded->world) == ep_world_hash(place->world));
    EXPECT_EQUAL(count_events(place, "part_blocked"), 0);
    EXPECT_EQUAL(entity(place, "ship").motion, EP_MOTION_FLYING);
    EXPECT_BETWEEN(ep_length(entity(place, "ship").pose.position) - EARTH_RADIUS, 1000, 1e5);
}
