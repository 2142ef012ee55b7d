#include "sim/contact/broad.h"
#include "sim/contact/collide.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"

static ep_placed_shape any_shape(ep_random *random, int kind)
{
    ep_vec3 half = {between(random, 0.1, 1), 0, 0};
    half.y = between(random, 0.1, 1);
    half.z = between(random, 0.1, 1);
    ep_placed_shape placed = {kind == 0 ? (ep_shape){half} : (ep_shape){{0, kind == 1 ? 0 : half.y, 0}, half.x / 2}};
    placed.position = any_vector(random, 0.1, 2);
    placed.orientation = any_rotation(random);
    return placed;
}

static ep_vec3 nearest_in_core(const ep_placed_shape *placed, ep_vec3 point)
{
    ep_vec3 local = ep_unrotate(placed->orientation, ep_sub(point, placed->position));
    ep_vec3 half = placed->shape.half;
    local =
        vec(ep_clamp(local.x, -half.x, half.x), ep_clamp(local.y, -half.y, half.y), ep_clamp(local.z, -half.z, half.z));
    return ep_add(placed->position, ep_rotate(placed->orientation, local));
}

static double distance_to(const ep_placed_shape *placed, ep_vec3 point)
{
    return ep_distance(point, nearest_in_core(placed, point)) - placed->shape.radius;
}

/// Projecting onto each of two convex sets in turn converges on their nearest points.
static double true_distance(const ep_placed_shape *a, const ep_placed_shape *b)
{
    ep_vec3 point = a->position;
    for (int i = 0; i < 2000; i++) {
        point = nearest_in_core(a, nearest_in_core(b, point));
    }
    return distance_to(b, point) - a->shape.radius;
}

Test(collide, every_pair_of_shapes_agrees_with_a_brute_force_distance)
{
    ep_random random = {.seed = 1};
    int touching = 0;
    for (int i = 0; i < 3600; i++) {
        in_case("pair %d", i);
        ep_placed_shape a = any_shape(&random, i % 3);
        ep_placed_shape b = any_shape(&random, i / 3 % 3);
        double distance = true_distance(&a, &b);
        ep_manifold manifold = ep_collide(&a, &b, 0);
        if (distance > 0.02) {
            // Between boxes it is the gap along one axis, which may be less than their distance.
            EXPECT_BETWEEN(manifold.separation, i % 9 == 0 ? 0 : distance - 0.01, distance + 1e-6);
            EXPECT_EQUAL(manifold.count, 0);
        } else if (distance < 1e-9) {
            EXPECT(manifold.separation < 1e-6 && manifold.count > 0);
            touching++;
        }
    }
    EXPECT_BETWEEN(touching, 1000, 3000);
}

Test(collide, moving_out_along_the_normal_ends_a_shallow_overlap)
{
    ep_random random = {.seed = 2};
    for (int i = 0; i < 9000; i++) {
        in_case("pair %d", i);
        ep_placed_shape a = any_shape(&random, i % 3);
        ep_placed_shape b = any_shape(&random, i / 3 % 3);
        ep_manifold manifold = ep_collide(&a, &b, 0);
        if (manifold.separation < 0 && manifold.separation > -0.05) {
            for (int j = 0; j < manifold.count; j++) {
                EXPECT(distance_to(&a, manifold.points[j].position) < 0.05 &&
                       distance_to(&b, manifold.points[j].position) < 0.05);
            }
            b.position = ep_add_scaled(b.position, manifold.normal, 0.01 - manifold.separation);
            EXPECT_BETWEEN(true_distance(&a, &b), 1e-4, 0.02);
        }
    }
}

Test(collide, figures_that_are_clearly_apart_never_come_within_the_margin)
{
    ep_random random = {.seed = 5};
    int apart = 0;
    for (int i = 0; i < 1800; i++) {
        in_case("pair %d", i);
        ep_placed_shape a = any_shape(&random, i % 3);
        ep_placed_shape b = any_shape(&random, i / 3 % 3);
        ep_vec3 shift = any_vector(&random, 0.01, 2);
        if (ep_are_clearly_apart(&a, &b, shift, 0.05)) {
            apart++;
            for (int quarter = 0; quarter <= 4; quarter++) {
                EXPECT(true_distance(&a, &b) > 0.05);
                b.position = ep_add_scaled(b.position, shift, 0.25);
            }
        }
    }
    EXPECT(apart > 200);
}

Test(collide, a_ray_hits_where_marching_along_it_does)
{
    ep_random random = {.seed = 3};
    int hits = 0;
    for (int i = 0; i < 3000; i++) {
        in_case("ray %d", i);
        ep_placed_shape placed = any_shape(&random, i % 3);
        ep_ray ray = {any_vector(&random, 4, 5), .length = 10};
        ray.direction = ep_unit(ep_sub(ep_add(placed.position, any_vector(&random, 0.1, 1.5)), ray.origin));
        double marched = 0;
        for (int step = 0; step < 20000 && marched < 10; step++) {
            marched += distance_to(&placed, ep_add_scaled(ray.origin, ray.direction, marched));
        }
        EXPECT(ep_cast_ray(&ray, &placed) == (marched < 10));
        if (marched < 10) {
            ep_vec3 point = ep_add_scaled(ray.origin, ray.direction, marched);
            EXPECT_NEAR(ray.length, marched, 1e-6);
            EXPECT_NEAR(distance_to(&placed, ep_add(point, ray.normal)), 1, 1e-6);
            hits++;
        }
    }
    EXPECT(hits > 1000);
}

enum {
    MOST_PROXIES = 300
};

static void expect_pairs_of_brute_force(size_t count, double spread)
{
    ep_random random = {.seed = 4};
    ep_proxy all[MOST_PROXIES];
    ep_broad_phase broad = {0};
    for (size_t i = 0; i < count; i++) {
        ep_placed_shape placed = any_shape(&random, 0);
        placed.position = ep_scale(placed.position, spread);
        all[i] = (ep_proxy){ep_shape_bounds(&placed, EP_ZERO, 0), i, i % 3 == 0};
        EP_PUSH(&broad.proxies, all[i]);
    }
    ep_find_pairs(&broad);
    ep_pairs pairs = broad.pairs;
    size_t next = 0;
    for (size_t i = 0; i < count * count; i++) {
        const ep_proxy *a = &all[i / count];
        const ep_proxy *b = &all[i % count];
        bool overlaps = a < b && !(a->is_passive && b->is_passive);
        for (int axis = 0; axis < 3; axis++) {
            overlaps &= ep_part(a->bounds.low, axis) <= ep_part(b->bounds.high, axis) &&
                        ep_part(b->bounds.low, axis) <= ep_part(a->bounds.high, axis);
        }
        EXPECT(!overlaps ||
               (next < pairs.count && pairs.items[next].first == a->index && pairs.items[next++].second == b->index));
    }
    EXPECT(next == pairs.count && next > count);
    ep_broad_phase_free(&broad);
}

Test(collide, the_broad_phase_finds_just_the_pairs_that_brute_force_does)
{
    expect_pairs_of_brute_force(MOST_PROXIES, 8);
    expect_pairs_of_brute_force(24, 2);
}
