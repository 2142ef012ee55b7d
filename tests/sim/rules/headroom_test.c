#include "sim/lookup/lookup.h"
#include "sim/rules/gear.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

static const char *const BODIES[] = {"Earth", "Moon", "Phobos", "Deimos"};

static const ep_body *body_named(test_world *place, const char *name)
{
    return ep_centre_of(ep_frame_named(place->world, name, "", &(ep_error){0}));
}

/// With two pads that overlap, and stand far above and below the land.
static test_world *open_with_pads(const char *body)
{
    test_world *place = open_bundled("sol");
    call(place, "pad.set", "'body': '%s', 'pad': {'name': 'Low', 'latitude_deg': 10, 'radius': 40, 'height': -300}",
         body);
    call(place, "pad.set", "'body': '%s', 'pad': {'name': 'High', 'latitude_deg': 10.001, 'radius': 15, 'height': 400}",
         body);
    return place;
}

Test(headroom, no_slope_is_steeper_than_its_bound)
{
    ep_random random = {1};
    for (size_t i = 0; i < EP_COUNT(BODIES); i++) {
        const ep_terrain *terrain = &body_named(open_with_pads(BODIES[i]), BODIES[i])->terrain;
        double radius = terrain->def->radius;
        for (int sample = 0; sample < 10000; sample++) {
            ep_vec3 from =
                sample % 2 == 0
                    ? any_direction(&random)
                    : ep_unit(ep_add_scaled(ep_direction_at_deg(10, 0), any_vector(&random, 1, 200), 1 / radius));
            ep_vec3 to = ep_unit(ep_add_scaled(from, any_vector(&random, 0.01, 300), 1 / radius));
            double distance = ep_distance(from, to) * radius;
            EXPECT_BETWEEN(fabs(ep_terrain_height(terrain, to) - ep_terrain_height(terrain, from)), 0,
                           ep_terrain_steepest(terrain, from, distance) * distance + 1e-9);
        }
    }
}

Test(headroom, a_ship_that_drifts_and_turns_near_the_ground_touches_on_the_tick_that_a_corner_does)
{
    ep_random random = {2};
    for (size_t i = 0; i < 24; i++) {
        const char *name = BODIES[i % EP_COUNT(BODIES)];
        in_case("ship %zu, at %s", i, name);
        test_world *place = open_bundled("sol");
        SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'surface': {'body': '%s', 'latitude_deg': %g}", name,
              between(&random, -80, 80));
        call(place, "entity.control", "'entity': 'ship', 'assist': true, 'thrust': [0, %g, 0]",
             between(&random, 0.02, 0.2));
        run_for(place, 4);
        double ahead = between(&random, -0.05, 0.05);
        call(place, "entity.control", "'entity': 'ship', 'thrust': [0, -0.03, %g], 'torque': %s", ahead,
             vector_text(any_vector(&random, 1e-4, 0.02)));
        const char *fixed = text("%s/fixed", name);
        while (count_events(place, "landed") == 0) {
            ep_entity_info ship = entity_in(place, "ship", fixed);
            EXPECT_BETWEEN(ep_least_corner_height(body_named(place, name), ship.class_def, ship.pose), 0, 200);
            run_ticks(place, 1);
        }
    }
}

Test(headroom, ground_that_a_patch_raises_is_met_at_once)
{
    test_world *place = open_bundled("sol");
    call(place, "pad.set", "'body': 'Moon', 'pad': {'name': 'Lift', 'height': 0}");
    SPAWN(place, "'name': 'ship', 'surface': {'body': 'Moon'}");
    call(place, "entity.control", "'entity': 'ship', 'assist': true, 'thrust': [0, 0.1, 0]");
    run_for(place, 3);
    call(place, "entity.control", "'entity': 'ship', 'thrust': [0, -0.01, 0]");
    run_for(place, 4);
    double height = ep_length(pose_in(place, "ship", "Moon").position) - LUNA_RADIUS;
    call(place, "pad.set", "'body': 'Moon', 'pad': {'name': 'Lift', 'height': %.17g}", height - 1.5);
    await_event(place, "landed", 0.6);
}
