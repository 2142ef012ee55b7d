#include <string.h>

#include "sim/universe/galaxy.h"
#include "tests/support/test_world.h"

static cJSON *stars_near_sol(test_world *place, double light_years)
{
    return json_at(
        call(place, "system.list", "'frame': 'Sun', 'radius': %g, 'limit': 10000", light_years * EP_LIGHT_YEAR),
        "systems");
}

Test(galaxy, the_catalogue_neighbours_come_first_at_their_real_distances)
{
    cJSON *stars = stars_near_sol(open_bundled("sol"), 7);
    EXPECT_EQUAL(count_at(stars, ""), 4);
    EXPECT_TEXT(text_at(stars, "0.frame"), "s:SOL");
    EXPECT_TEXT(text_at(stars, "1.name"), "Proxima Centauri");
    EXPECT_TEXT(text_at(stars, "2.frame"), "s:HIP71683");
    EXPECT_NEAR(number_at(stars, "1.distance") / EP_LIGHT_YEAR, 4.2465, 1e-3);
    EXPECT_NEAR(number_at(stars, "3.distance") / EP_LIGHT_YEAR, 5.963, 1e-3);
    // Alpha Centauri is at an ecliptic longitude of 239.48 degrees and a latitude of -42.59.
    ep_vec3 toward = ep_unit(vector_at(stars, "2.position"));
    EXPECT_NEAR(ep_degrees(asin(toward.y)), -42.59, 0.02);
    EXPECT_NEAR(360 + ep_degrees(atan2(-toward.z, toward.x)), 239.48, 0.02);
}

Test(galaxy, there_is_about_a_tenth_of_a_star_to_a_cubic_parsec)
{
    double parsecs = 50 * EP_LIGHT_YEAR / EP_PARSEC;
    EXPECT_NEAR(count_at(stars_near_sol(open_bundled("sol"), 50), "") / (4 * EP_PI / 3 * pow(parsecs, 3)), 0.1, 0.015);
}

Test(galaxy, a_generated_system_is_found_from_its_id_alone_and_depends_on_the_seed)
{
    test_world *first = open_test_world("'seed': 'one'");
    cJSON *stars = stars_near_sol(first, 25);
    const char *id = text_at(stars, "-1.frame");
    call(first, "frame.get", "'frame': '%s'", text_at(stars, "-2.frame"));
    EXPECT_TEXT(printed(call(open_test_world("'seed': 'one'"), "frame.get", "'frame': '%s'", id)),
                printed(call(first, "frame.get", "'frame': '%s'", id)));
    EXPECT(strcmp(printed(stars_near_sol(open_test_world("'seed': 'two'"), 25)), printed(stars)) != 0);
}

typedef struct census {
    int planets, moons, with_air, with_relief;
} census;

/// Each sphere must stay inside its parent's, and clear of its parent's ground and of the sphere before it.
static void inspect(test_world *place, const char *id, int depth, census *found)
{
    ep_frame_info info;
    ep_error error;
    EXPECT(ep_world_get_frame(place->world, id, (ep_instant){0}, &info, &error));
    double sphere = info.sphere;
    double clear = info.body->radius;
    found->planets += depth == 1;
    found->moons += depth == 2;
    found->with_air += info.body->atmosphere != NULL;
    found->with_relief += info.body->relief > 0;
    char child[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(place->world, id, i, child); i++) {
        in_case("%s", child);
        EXPECT(ep_world_get_frame(place->world, child, (ep_instant){0}, &info, &error));
        double axis = *info.body->orbit.semi_major_axis;
        EXPECT(axis * (1 - info.body->orbit.eccentricity) - info.sphere > clear);
        clear = axis * (1 + info.body->orbit.eccentricity) + info.sphere;
        EXPECT(clear < sphere);
        inspect(place, child, depth + 1, found);
    }
}

Test(galaxy, generated_moons_and_planets_keep_inside_their_parents_spheres)
{
    test_world *place = open_bundled("sol");
    census found = {0};
    for (const cJSON *star = json_at(stars_near_sol(place, 45), "1"); star != NULL; star = star->next) {
        inspect(place, text_at(star, "frame"), 0, &found);
    }
    EXPECT(found.planets > 3000 && found.moons > 3000 && found.with_air > 1000 && found.with_relief > 3000);
}

Test(galaxy, systems_stream_in_and_out_and_never_show_in_the_hash)
{
    test_world *place = open_bundled("sol");
    uint64_t hash = ep_world_hash(place->world);
    call(place, "frame.get", "'frame': 'Sirius A'");
    EXPECT(ep_world_hash(place->world) == hash);
    SPAWN(place, "'frame': 'Wolf 359', 'position': [1e13, 0, 0]");
    run_ticks(place, 1);
    EXPECT_EQUAL(ep_world_stats(place->world).systems, 2);
    call(place, "entity.remove", "'entity': '1'");
    run_ticks(place, 1);
    EXPECT_EQUAL(ep_world_stats(place->world).systems, 1);
}

Test(galaxy, a_ship_leaves_sol_crosses_sectors_and_is_captured_at_alpha_centauri)
{
    test_world *place = open_bundled("sol");
    ep_vec3 star = vector_at(stars_near_sol(place, 5), "2.position");
    ep_vec3 start = vec(0, 2e12, 0);
    SPAWN(place, "'position': %s, 'velocity': %s", vector_text(start), vector_text(ep_scale(ep_unit(star), 3e7)));
    EXPECT_CONTAINS(text_at(await_event(place, "frame_changed", YEAR), "to"), "u:");
    run_to(place, ep_length(star) / 3e7 - 20 * DAY);
    EXPECT_TEXT(frame_of(place, "1"), "s:HIP71683");
    EXPECT_BETWEEN(count_events(place, "frame_changed"), ep_length(star) / 0x1p40, 2 * ep_length(star) / 0x1p40);
    EXPECT_EQUAL(ep_world_stats(place->world).systems, 2);
    // The Sun's pull at the start takes 2 m/s, and bends the path by a few million kilometres.
    EXPECT_VECTOR(pose_in(place, "1", "Sun").position,
                  ep_add_scaled(start, ep_unit(star), 3e7 * ep_world_time(place->world)), 2e10);
    adopt_plan(place, call(place, "plan.circularize", "'entity': '1'"));
    run_for(place, 1000 * YEAR);
    EXPECT_TEXT(frame_of(place, "1"), "s:HIP71683");
    EXPECT_NEAR(entity(place, "1").orbit.eccentricity, 0, 1e-6);
}
