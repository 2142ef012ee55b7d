// Convex hulls and meshes, against the boxes that they can imitate and against formulas.
#include "sim/contact/mesh.h"
#include "sim/state/colliders.h"
#include "tests/support/room_fixture.h"

#define CUBE_POINTS                                                                                                    \
    "[[-0.4, -0.4, -0.4], [0.4, -0.4, -0.4], [-0.4, 0.4, -0.4], [0.4, 0.4, -0.4], [-0.4, -0.4, 0.4], "                 \
    "[0.4, -0.4, 0.4], [-0.4, 0.4, 0.4], [0.4, 0.4, 0.4]]"

// Each floor has its top at y = 1, and runs from z = 2 to z = -10.
static const char *slab(void)
{
    return ", {'position': [0, 0.9, -4], 'size': [4, 0.2, 12]}";
}

static const char *tiles(void)
{
    const char *boxes = "";
    for (int row = 0; row < 24; row++) {
        for (int side = -1; side <= 1; side += 2) {
            boxes = text("%s, {'position': [%d, 0.9, %g], 'size': [2, 0.2, 0.5]}", boxes, side, 1.75 - 0.5 * row);
        }
    }
    return boxes;
}

/// Each triangle is a collider of its own, so that none is merged with another.
static const char *triangles(void)
{
    const char *meshes = "";
    for (int i = 0; i < 24; i++) {
        int x = i % 2 ? 2 : -2;
        int z = 2 - i / 2;
        meshes = text("%s, {'vertices': [[-2, 1, %d], [2, 1, %d], [%d, 1, %d]], 'triangles': [[0, 1, 2]]}", meshes, z,
                      z - 1, x, i % 2 ? z : z - 1);
    }
    return meshes;
}

static ep_pose after_sliding(const char *floor, const char *class, double height)
{
    test_world *place = open_room(64, floor);
    call(place, "class.set", "'class': {'name': 'cube', 'kind': 'prop', 'mass': 20, 'points': " CUBE_POINTS "}");
    put_aboard(place, class, vec(0.1, 1 + height, 0), ", 'velocity': [0, 0, -8]");
    run_for(place, height < 0.2 ? 1.2 : 3);
    return entity(place, "2").pose;
}

Test(shapes, a_tiled_or_triangulated_floor_acts_like_one_slab)
{
    const char *floors[] = {slab(), tiles(), triangles()};
    double distance = 8 * 8 / (2 * 0.5 * 9.81);
    for (size_t i = 0; i < EP_COUNT(floors); i++) {
        in_case("floor %zu", i);
        for (int is_convex = 0; is_convex < 2; is_convex++) {
            ep_pose crate = after_sliding(floors[i], is_convex ? "cube" : "crate", 0.4);
            EXPECT_VECTOR(crate.position, vec(0.1, 1.4, -distance), 0.03);
            EXPECT_NEAR(fabs(crate.orientation.w), 1, 1e-4);
        }
        // A ball that starts by sliding rolls on at five sevenths of its speed.
        EXPECT_VECTOR(after_sliding(floors[i], "ball", 0.1).velocity, after_sliding(slab(), "ball", 0.1).velocity,
                      0.01);
        EXPECT_NEAR(after_sliding(floors[i], "ball", 0.1).velocity.z, -8.0 * 5 / 7, 0.3);
        test_world *place = open_room(64, floors[i]);
        put_aboard(place, "character", vec(0, 1.9, 0), "");
        WALK(place, "2", "'move': [0, 0, -1]");
        run_for(place, 0.5);
        for (int tick = 0; tick < 200; tick++) {
            run_ticks(place, 1);
            EXPECT_VECTOR(entity(place, "2").pose.velocity, vec(0, 0, -2), 1e-3);
        }
    }
}

Test(shapes, a_convex_prop_comes_to_rest_on_a_face_aboard_and_on_the_ground)
{
    test_world *place = open_room(64, "");
    // A regular tetrahedron, whose faces are a third of its circumradius from its centre.
    const char *class = "'class': {'name': 'die', 'kind': 'prop', 'mass': 3, 'points': [[0.3, 0.3, 0.3], "
                        "[0.3, -0.3, -0.3], [-0.3, 0.3, -0.3], [-0.3, -0.3, 0.3]]}";
    call(place, "class.set", "%s", class);
    put_aboard(place, "die", vec(0, 2, 0), ", 'angular_velocity': [3, 1, 2]");
    run_every_way(place, 6);
    EXPECT_EQUAL(entity(place, "2").motion, EP_MOTION_RESTING);
    EXPECT_NEAR(position_of(place, "2").y, 0.3 * sqrt(3) / 3, 0.003);

    place = open_bundled("sol");
    call(place, "class.set", "%s", class);
    SPAWN(place,
          "'name': 'die', 'class': 'die', 'surface': {'body': 'Earth', 'pad': 'Cape'}, 'rotation_deg': [10, 0, 20]");
    double start = position_of(place, "die").y;
    run_for(place, 6);
    EXPECT_EQUAL(entity(place, "die").motion, EP_MOTION_RESTING);
    EXPECT_BETWEEN(start - position_of(place, "die").y, 0.05, 0.35);
}

Test(shapes, a_ray_meets_a_mesh_from_both_sides_and_a_convex_hull_at_its_face)
{
    test_world *place = open_room(64, text("%s, {'position': [9, 3, 0], 'points': " CUBE_POINTS "}", triangles()));
    const char *rays[] = {"[1, 4, -3], 'direction': [0, -1, 0]", "[1, 0.25, -3], 'direction': [0, 1, 0]",
                          "[5, 3, 0], 'direction': [1, 0, 0]"};
    const double distances[] = {3, 0.75, 3.6};
    for (size_t i = 0; i < EP_COUNT(rays); i++) {
        EXPECT_NEAR(number_at(call(place, "ray.cast", "'frame': 'i:1', 'origin': %s", rays[i]), "distance"),
                    distances[i], 1e-9);
    }
}

Test(shapes, a_slope_that_the_importer_has_rounded_merges_into_a_few_polygons_that_no_ray_passes_between)
{
    enum {
        SIDE = 16
    };
    ep_quat tilt = ep_turn_deg(ep_unit(vec(1, 2, 3)), 25);
    ep_vec3 vertices[(SIDE + 1) * (SIDE + 1)];
    ep_triangle triangles[2 * SIDE * SIDE];
    size_t count = 0;
    for (int i = 0; i < (int)EP_COUNT(vertices); i++) {
        int row = i / (SIDE + 1);
        int column = i % (SIDE + 1);
        ep_vec3 steps = ep_scale(ep_rotate(tilt, vec(0.5 * column, 0, 0.5 * row)), 1 / EP_FLAT);
        vertices[i] = ep_scale(vec(round(steps.x), round(steps.y), round(steps.z)), EP_FLAT);
        if (row < SIDE && column < SIDE) {
            triangles[count++] = (ep_triangle){{i, i + SIDE + 1, i + 1}};
            triangles[count++] = (ep_triangle){{i + 1, i + SIDE + 1, i + SIDE + 2}};
        }
    }
    ep_box_def mesh = {
        .vertices = vertices, .vertex_count = EP_COUNT(vertices), .triangles = triangles, .triangle_count = count};
    ep_collider_list pieces = {0};
    ep_arena arena = {0};
    EXPECT(ep_add_colliders(&pieces, &mesh, 1, "colliders", &arena, &(ep_error){0}));
    EXPECT_BETWEEN(pieces.count, 1, (double)count / 16);
    ep_vec3 down = ep_rotate(tilt, vec(0, -1, 0));
    for (size_t i = 0; i < EP_COUNT(vertices); i++) {
        ep_ray ray = {.origin = ep_sub(vertices[i], down), .direction = down, .length = 2};
        EP_EACH (piece, &pieces) {
            ep_cast_ray(&ray, &piece->placed);
        }
        EXPECT_NEAR(ray.length, 1, 5 * EP_FLAT);
    }
    free(pieces.items);
    ep_arena_free(&arena);
}
