// The importer's geometry, held against coordinates worked out by hand.
#include "sim/math/quaternion.h"
#include "tests/import/models.h"

TestSuite(import_shapes, .init = enter_sandbox);

/// A quarter turn to the left, which takes +X to -Z.
#define QUARTER_TURN "'rotation': [0, 0.70710678, 0, 0.70710678]"

Test(import_shapes, a_child_is_scaled_then_turned_then_moved_by_its_parent)
{
    write_gltf_scene("'nodes': [0]",
                     "{'children': [1], 'translation': [10, 0, 0], 'scale': [2, 3, 1], " QUARTER_TURN "},"
                     "{'mesh': 1, 'translation': [1, 0, 1]}");
    EXPECT_JSON(imported("model.gltf"), "interior.colliders",
                "[{'vertices': [[11, 0, -4], [11, 0, -2], [11, 3, -2]], 'triangles': [[0, 2, 1]]}]");
}

Test(import_shapes, a_mirrored_triangle_still_faces_the_same_way)
{
    write_gltf("{'mesh': 1, 'scale': [-1, 1, 1]}");
    EXPECT_JSON(imported("model.gltf"), "interior.colliders",
                "[{'vertices': [[-1, 0, 0], [0, 0, 0], [0, 1, 0]], 'triangles': [[0, 1, 2]]}]");
}

Test(import_shapes, a_convex_box_stays_a_box_unless_it_is_sheared)
{
    write_gltf_scene("'nodes': [0, 1]",
                     "{'name': 'UCX_Hull_01', 'mesh': 0, 'translation': [1, 2, 3], 'scale': [-1, 2, 3], " QUARTER_TURN
                     "},"
                     "{'scale': [2, 1, 1], 'children': [2]},"
                     "{'name': 'UCX_Hull_02', 'mesh': 0, 'rotation': [0, 0.38268343, 0, 0.92387953]}");
    cJSON *class = imported("model.gltf");
    EXPECT_JSON(class, "interior.colliders.0",
                "{'position': [1, 2, 3], 'rotation_deg': [0, 90, 0], 'size': [2, 4, 6]}");
    EXPECT_JSON(class, "interior.colliders.1.points",
                "[[-2.8284, -1, 0], [-2.8284, 1, 0], [0, -1, -1.4142], [0, -1, 1.4142], [0, 1, -1.4142],"
                "[0, 1, 1.4142], [2.8284, -1, 0], [2.8284, 1, 0]]");
}

/// Its sides run along (4, 0, -3) and (6, 0, 8), so it is turned by the angle of a 3-4-5 triangle.
Test(import_shapes, a_box_whose_rotation_was_applied_is_found_by_its_edges)
{
    write_file("model.obj", "o UBX_Wall\nv 0 0 0\nv 4 0 -3\nv 10 0 5\nv 6 0 8\nv 0 1 0\nv 4 1 -3\nv 10 1 5\nv 6 1 8\n"
                            "f 1 2 3 4\nf 5 6 7 8\n");
    EXPECT_JSON(imported("model.obj"), "interior.colliders",
                "[{'position': [5, 0.5, 2.5], 'rotation_deg': [0, 36.8699, 0], 'size': [5, 1, 10]}]");
}

Test(import_shapes, meshes_are_welded_into_one_without_slivers_or_repeats)
{
    write_file("model.obj", "mtllib missing.mtl\nusemtl paint\n"
                            "o One\nv 0 0 0\nv 1 0 0\nv 0 0 1.23456\nf 1 3 2\nf 1 2 3\nf 1 1 2\nl 1 2\n"
                            "o Other\nv 1.00002 0 0\nv -0.00001 0 1.23458\nv 1 0 1\nv 0.5 0 0\nf 4 5 6\nf 1 7 2\n");
    EXPECT_JSON(
        imported("model.obj"), "interior.colliders",
        "[{'vertices': [[0, 0, 0], [0, 0, 1.2346], [1, 0, 0], [1, 0, 1]], 'triangles': [[0, 1, 2], [1, 3, 2]]}]");
}

static double area_of(const cJSON *mesh)
{
    double area = 0;
    for (const cJSON *face = json_at(mesh, "triangles")->child; face != NULL; face = face->next) {
        ep_vec3 at[3];
        for (int i = 0; i < 3; i++) {
            at[i] = vector_at(mesh, text("vertices.%g", number_at(face, text("%d", i))));
        }
        area += ep_length(ep_cross(ep_sub(at[1], at[0]), ep_sub(at[2], at[0]))) / 2;
    }
    return area;
}

Test(import_shapes, the_side_of_a_staircase_keeps_its_area_from_whichever_corner_it_starts)
{
    enum {
        STEPS = 6,
        CORNERS = 2 * STEPS + 2
    };
    const char *vertices = text("v %d %d 0\nv %d 0 0\n", STEPS, STEPS, STEPS);
    for (int i = 0; i < STEPS; i++) {
        vertices = text("%sv %d %d 0\nv %d %d 0\n", vertices, i, i, i, i + 1);
    }
    for (int start = 0; start < CORNERS; start++) {
        const char *face = "f";
        for (int i = 0; i < CORNERS; i++) {
            face = text("%s %d", face, (start + i) % CORNERS + 1);
        }
        write_file("model.obj", text("%s%s\n", vertices, face));
        EXPECT_NEAR(area_of(json_at(imported("model.obj"), "interior.colliders.0")), 1 + 2 + 3 + 4 + 5 + 6, 1e-9);
    }
}

Test(import_shapes, godots_suffixes_choose_what_collides)
{
    write_gltf_scene("'nodes': [0, 1, 2, 3, 4, 6]",
                     "{'name': 'Wall-col.001', 'mesh': 1}, {'name': 'Ramp.002_ColOnly', 'mesh': 1, 'scale': [2, 2, 2]},"
                     "{'name': 'Crate-convcolonly', 'mesh': 0}, {'name': 'Mast', 'mesh': 0, 'scale': [1, 5, 1]},"
                     "{'name': 'Backdrop-noimp', 'children': [5]}, {'name': 'Sky-col', 'mesh': 0, 'scale': [99, 9, 9]},"
                     "{'name': 'Pods-convcol', 'children': [7]}, {'mesh': 0, 'translation': [3, 0, 0]}");
    cJSON *class = imported("model.gltf");
    EXPECT_JSON(class, "size", "[8, 10, 2]");
    EXPECT_JSON(class, "interior.colliders.0", "{'size': [2, 2, 2]}");
    EXPECT_JSON(class, "interior.colliders.1", "{'position': [3, 0, 0], 'size': [2, 2, 2]}");
    EXPECT_EQUAL(count_at(class, "interior.colliders.2.triangles"), 2);
    EXPECT_CONTAINS(notes_of("model.gltf"), "\"Mast\" and other unmarked meshes (1 in all) do not collide");
    EXPECT_EQUAL(count_at(imported("model.gltf --unmarked mesh"), "interior.colliders.2.triangles"), 14);
}

Test(import_shapes, with_no_marks_all_collides_but_what_says_not_to)
{
    write_gltf("{'name': 'Door_frame', 'mesh': 0}, {'name': 'Lamp-nocol', 'mesh': 1},"
               "{'name': 'Flag', 'mesh': 1, 'extras': {'epicycle': {'collision': 'none'}}}");
    EXPECT_EQUAL(count_at(imported("model.gltf"), "interior.colliders.0.triangles"), 12);
    EXPECT_TEXT(notes_of("model.gltf"), "");
}

Test(import_shapes, a_flat_convex_mesh_collides_as_a_mesh)
{
    write_file("model.obj", "o Sheet-convcol\nv 0 0 0\nv 1 0 0.33333\nv 1 1 1\nv 0 1 0.66667\nf 1 2 3 4\n");
    EXPECT_EQUAL(count_at(imported("model.obj"), "interior.colliders.0.triangles"), 2);
    EXPECT_CONTAINS(notes_of("model.obj"), "\"Sheet-convcol\" is flat");
    expect_failure(1, "epicycle import model.obj --name sheet --kind prop", "it is flat");
}

Test(import_shapes, a_ball_of_many_points_is_cut_down_evenly)
{
    output_of("awk 'BEGIN { for (i = 0; i < 3000; i++) { y = (i + 0.5) / 1500 - 1; r = sqrt(1 - y * y);"
              "print \"v\", r * cos(2.39996 * i), y, r * sin(2.39996 * i); if (i %% 3 == 2) print \"f -1 -2 -3\" } }'"
              "> ball.obj");
    cJSON *class = imported("ball.obj --kind prop");
    EXPECT_EQUAL(count_at(class, "points"), 64);
    for (int i = 0; i < 100; i++) {
        ep_vec3 direction = ep_unit(vec(sin(i), sin(2.7 * i + 1), cos(1.3 * i)));
        double reach = 0;
        for (int point = 0; point < 64; point++) {
            reach = ep_max(reach, ep_dot(direction, vector_at(class, text("points.%d", point))));
        }
        EXPECT_BETWEEN(reach, 0.92, 1.0001);
    }
    EXPECT_CONTAINS(notes_of("ball.obj --kind prop"), "is cut down to 64 points");
}

Test(import_shapes, size_is_about_the_origin_and_gear_reaches_the_underside)
{
    write_file("model.obj", text("%s%s", obj_box("Foot", vec(-3, -1, -4), vec(2, 0, 3)),
                                 obj_box("Top", vec(-1, 0, -6), vec(4, 5, 1))));
    cJSON *tower = imported("./model.obj --kind structure");
    EXPECT_TEXT(text_at(tower, "model"), "model.obj");
    EXPECT_JSON(tower, "size", "[8, 10, 12]");
    EXPECT_JSON(tower, "gear", "[3, 1, 4]");
    EXPECT_JSON(tower, "interior.volume", "[{'position': [0.5, 2, -1.5], 'size': [7, 6, 9]}]");
    EXPECT_JSON(imported("model.obj"), "gear", "[3, 5, 4]");
    EXPECT_CONTAINS(notes_of("model.obj"), "it will stand 4.00 m clear of the ground");
    write_file("model.obj", obj_box("Hut", vec(-1, 0, -1), vec(1, 3, 1)));
    EXPECT_JSON(imported("model.obj --kind structure"), "gear", "[1, 0.005, 1]");
}

/// A wedge's centroid is a third of the way from its right angle. The middle of its bounds is on its slope.
Test(import_shapes, a_prop_whose_origin_is_outside_it_is_refused_and_can_be_centred)
{
    write_file("model.obj", "v 1 1 1\nv 4 1 1\nv 1 7 1\nv 1 1 3\nv 4 1 3\nv 1 7 3\nf 1 2 3\nf 4 5 6\n");
    expect_failure(1, "epicycle import model.obj --name wedge --kind prop",
                   "centre of mass, and this one's is outside");
    cJSON *class = imported("model.obj --kind prop --centre");
    EXPECT_JSON(class, "points", "[[-1, -2, -1], [-1, -2, 1], [-1, 4, -1], [-1, 4, 1], [2, -2, -1], [2, -2, 1]]");
    EXPECT_JSON(class, "size", "[4, 8, 2]");
    EXPECT_JSON(class, "data.model_transform", "{'position': [-2, -3, -2]}");
    EXPECT_JSON(imported("model.obj --centre"), "data.model_transform", "{'position': [-2.5, -4, -2]}");
}

Test(import_shapes, options_scale_and_turn_a_model_and_say_so_for_clients)
{
    write_file("model.obj", obj_box("UBX_Hull", vec(0, 0, 0), vec(100, 400, 200)));
    cJSON *class = imported("model.obj --scale 0.01 --up z");
    EXPECT_JSON(class, "interior.colliders", "[{'position': [0.5, 1, -2], 'size': [1, 2, 4]}]");
    EXPECT_JSON(class, "data.model_transform", "{'rotation_deg': [-90, 0, 0], 'scale': 0.01}");
    EXPECT_JSON(imported("model.obj --scale 0.01 --forward z"), "interior.colliders.0.position", "[-0.5, 2, -1]");
}

/// The numbers follow from tools/models/sampler.py. The file is in centimetres, and its nodes have Z up.
Test(import_shapes, an_fbx_file_from_blender_comes_out_in_metres_with_y_up)
{
    cJSON *class = imported("'" SOURCE_ROOT "/tests/import/sampler.fbx'");
    EXPECT_JSON(class, "interior.colliders",
                "[{'position': [0, -1.9, 0], 'size': [6, 0.2, 10]},"
                "{'vertices': [[2, 1, -2], [2, 1, 0], [2, 2, -2]], 'triangles': [[0, 2, 1]]}]");
    EXPECT_JSON(class, "interior.seats", "[{'name': 'helm', 'position': [0, -1.8, -4], 'yaw_deg': 30, 'pilot': true}]");
    EXPECT_JSON(class, "ports", "[{'name': 'side', 'position': [3, 0, 0], 'rotation_deg': [0, -90, 0]}]");
    EXPECT_JSON(class, "zones", "[{'name': 'stern', 'position': [0, 0, 4], 'size': [6, 4, 2]}]");
    EXPECT_JSON(class, "interior.parts.0.colliders", "[{'position': [1, 0.5, 0], 'size': [2, 1, 0.1]}]");
    EXPECT_JSON(class, "interior.parts.0.stops.1.rotation_deg", "[0, 90, 0]");
    EXPECT_EQUAL(number_at(class, "mass"), 2500);
}

Test(import_shapes, the_ship_of_three_decks_has_its_triangles_and_its_lift)
{
    cJSON *class = imported("'" SOURCE_ROOT "/tests/import/three_decks.glb'");
    EXPECT_JSON(class, "size", "[12.4, 11, 40]");
    EXPECT(count_at(class, "interior.colliders.-1.triangles") > 20000);
    EXPECT_JSON(class, "interior.parts.0.stops",
                "[{'name': 'lower', 'position': [0, -4.5, 10.5]}, {'name': 'middle', 'position': [0, -1.5, 10.5]},"
                "{'name': 'upper', 'position': [0, 1.5, 10.5]}]");
}

Test(import_shapes, the_demos_classes_are_what_its_models_import_as)
{
    output_of("python3 " SOURCE_ROOT "/tools/models/demo_ships.py epicycle . 2>notes && for file in *.glb *.json; do "
              "cmp $file " SOURCE_ROOT "/proto/worlds/demo/$file || exit; done");
}
