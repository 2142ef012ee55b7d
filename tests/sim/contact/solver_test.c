#include "sim/base/hash.h"
#include "sim/contact/scene.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

enum {
    HEAP = 30
};

static ep_rigid_body any_rigid_body(ep_random *random, int index, ep_contacts *contacts)
{
    static const ep_shape SHAPES[] = {{{0.4, 0.3, 0.5}}, {{0.4, 0.4, 0.4}}, {.radius = 0.3}, {{0, 0.4, 0}, 0.2}};
    ep_shape shape = SHAPES[index % 4];
    ep_vec3 position = ep_add(any_vector(random, 0.1, 0.5), vec(0, 1 + 0.7 * index, 0));
    return (ep_rigid_body){.owner = (ep_id)index + 2,
                           .placed = {shape, position, index % 3 ? any_rotation(random) : EP_IDENTITY},
                           .friction = 0.5,
                           .restitution = 0.3,
                           .inverse_mass = 1,
                           .inverse_inertia = ep_divide(vec(1, 1, 1), ep_shape_inertia(shape)),
                           .up = EP_UP,
                           .acceleration = {0, -9.81, 0},
                           .contacts = contacts,
                           .is_awake = true};
}

/// Drops a heap on a floor, and hashes every pose and impulse on the way.
static uint64_t history_with_lanes(int lanes)
{
    ep_random random = {.seed = 1};
    ep_contacts contacts[HEAP] = {0};
    ep_stepper stepper = {.solver.lanes = lanes};
    ep_scene scene = {0};
    for (int i = 0; i < HEAP; i++) {
        EP_PUSH(&scene.bodies, any_rigid_body(&random, i, &contacts[i]));
    }
    EP_PUSH(&scene.bodies, (ep_rigid_body){1, .placed = {{{99, 1, 99}}, {0, -1, 0}, EP_IDENTITY}, .friction = 0.5});
    uint64_t hash = 0;
    for (int step = 0; step < 400; step++) {
        ep_scene_step(&scene, &stepper, 1.0 / 64);
        for (int i = 0; i < HEAP; i++) {
            hash = ep_hash_mix(hash, ep_hash_bytes(&scene.bodies.items[i].placed, sizeof(ep_placed_shape)));
            hash = ep_hash_mix(hash, ep_hash_bytes(contacts[i].items, contacts[i].count * sizeof(ep_contact)));
        }
    }
    for (int i = 0; i < HEAP; i++) {
        EXPECT_BETWEEN(scene.bodies.items[i].placed.position.y, 0.19, 3);
        free(contacts[i].items);
    }
    ep_stepper_free(&stepper);
    free(scene.bodies.items);
    return hash;
}

Test(solver, two_lanes_give_the_bits_of_the_widest_that_the_processor_has)
{
    EXPECT(history_with_lanes(2) == history_with_lanes(0));
}
