// Rays share their hitboxes until something moves. A copy of the world, which has kept none, is the truth.
#include "epicycle/query.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

enum {
    SHIPS = 80,
    STEPS = 400
};

#define PLANK(length) "{'name': 'plank', 'mass': 1e3, 'size': [" length ", 2, 2], 'torque': [1e5, 1e5, 1e5]}"
#define NEAR_ORIGIN "'frame': 'Earth', 'position': [%f, %f, %f]"

static const ep_vec3 MIDDLE = {7e6, 0, 0};

static ep_vec3 any_place(ep_random *random)
{
    return ep_add(MIDDLE, any_vector(random, 20, 60));
}

static ep_id spawn(test_world *place, ep_random *random)
{
    ep_vec3 at = any_place(random);
    ep_id id;
    ep_parse_id(text_at(SPAWN(place, "'class': 'plank', " NEAR_ORIGIN, at.x, at.y, at.z), "id"), &id);
    return id;
}

/// Returns whether it hit.
static bool compare_ray(test_world *place, ep_random *random, ep_id target)
{
    ep_vec3 mark = ep_add(entity(place, ep_id_as_text(target).text).pose.position, any_vector(random, 0.3, 6));
    ep_vec3 way = any_vector(random, 9, 10);
    ep_ray_query ray = {
        .frame = "Earth", .origin = ep_sub(mark, way), .direction = way, .range = 20, .through_frames = true};
    ep_ray_hit hit;
    ep_ray_hit wanted;
    ep_world *copy = ep_world_copy(place->world);
    EXPECT(ep_world_cast_ray(place->world, &ray, &hit, &(ep_error){0}));
    EXPECT(ep_world_cast_ray(copy, &ray, &wanted, &(ep_error){0}));
    ep_world_destroy(copy);
    EXPECT_EQUAL(hit.entity, wanted.entity);
    EXPECT_EQUAL(hit.distance, wanted.distance);
    return hit.is_hit;
}

static void change(test_world *place, ep_random *random, ep_id *subject)
{
    static const char *const SIZES[] = {PLANK("6"), PLANK("14"), PLANK("22")};
    ep_vec3 at = any_place(random);
    switch (ep_random_bits(random) % 6) {
    case 0:
        call(place, "entity.teleport", "'entity': '%d', " NEAR_ORIGIN, (int)*subject, at.x, at.y, at.z);
        break;
    case 1:
        call(place, "entity.remove", "'entity': '%d'", (int)*subject);
        *subject = spawn(place, random);
        break;
    case 2:
        call(place, "class.set", "'class': %s", SIZES[ep_random_bits(random) % EP_COUNT(SIZES)]);
        break;
    case 3:
        run_ticks(place, 1);
        break;
    default:
        break;
    }
}

Test(kept_hitboxes, a_ray_sees_each_change_that_was_made_since_the_last)
{
    ep_random random = {3};
    test_world *place = open_test_world("'classes': [" PLANK("10") "]");
    ep_id ships[SHIPS];
    for (int i = 0; i < SHIPS; i++) {
        ships[i] = spawn(place, &random);
    }
    int hits = 0;
    for (int i = 0; i < STEPS; i++) {
        in_case("step %d", i);
        ep_id *subject = &ships[ep_random_bits(&random) % SHIPS];
        hits += compare_ray(place, &random, *subject);
        change(place, &random, subject);
        hits += compare_ray(place, &random, *subject);
    }
    EXPECT_BETWEEN(hits, STEPS / 2.0, 2 * STEPS);
}

Test(kept_hitboxes, a_door_that_opens_between_two_rays_lets_the_second_through)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': 'Earth', 'position': [7e6, 0, 0]");
    const ep_door_def *door = &entity(place, "ship").class_def->interior->doors[0];
    ep_ray_query ray = {
        .frame = "ship/interior", .direction = door->closed.position, .range = 50, .through_frames = true};
    ep_ray_hit hit;
    for (int i = 0; i < 4; i++) {
        call(place, "door.set", "'entity': 'ship', 'door': '%s', 'open': %s", door->name, i % 2 ? "true" : "false");
        EXPECT(ep_world_cast_ray(place->world, &ray, &hit, &(ep_error){0}));
        EXPECT_EQUAL(hit.is_hit, i % 2 == 0);
    }
}
