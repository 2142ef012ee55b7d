// What the importer makes of names and extras.
#include "tests/import/models.h"

TestSuite(import_markers, .init = enter_sandbox);

#define QUARTER_TURN "'rotation': [0, 0.70710678, 0, 0.70710678]"

Test(import_markers, empties_become_seats_spawn_points_ports_and_sockets)
{
    write_gltf(FLOOR
               ", {'name': 'PILOT', 'translation': [0, -1.9, -3]},"
               "{'name': 'SEAT_crew', 'translation': [1, -1.9, 0], " QUARTER_TURN "},"
               "{'name': 'SEAT_crew.001', 'translation': [-1, -1.9, 0], 'scale': [-1, 1, 1]},"
               "{'name': 'SOCKET_SEAT_guest.004'}, {'name': 'SPAWN.001'}, {'name': 'BERTH', 'rotation': [0, 1, 0, 0]},"
               "{'name': 'PORT_top', 'translation': [0, 2, 0], 'rotation': [0.70710678, 0, 0, 0.70710678]},"
               "{'name': 'SOCKET_muzzle', 'translation': [0, 0, -4]}");
    cJSON *class = imported("model.gltf");
    EXPECT_JSON(class, "interior.seats",
                "[{'name': 'pilot', 'position': [0, -1.9, -3], 'pilot': true},"
                "{'name': 'crew', 'position': [1, -1.9, 0], 'yaw_deg': 90},"
                "{'name': 'crew_001', 'position': [-1, -1.9, 0]}, {'name': 'guest'}]");
    EXPECT_JSON(class, "interior.spawn_points", "[{}, {'yaw_deg': 180, 'for_hulls': true}]");
    EXPECT_JSON(class, "ports", "[{'name': 'top', 'position': [0, 2, 0], 'rotation_deg': [90, 0, 0]}]");
    EXPECT_JSON(class, "data.sockets", "[{'name': 'muzzle', 'position': [0, 0, -4]}]");
    EXPECT_JSON(class, "interior.volume", "[{'position': [0, -0.05, 0], 'size': [8, 4.1, 8]}]");
}

Test(import_markers, doors_zones_and_volumes_are_boxes_and_no_colliders)
{
    write_gltf(FLOOR ", {'name': 'DOOR_ramp', 'mesh': 0, 'translation': [0, 0, 3], 'scale': [1, 1, 0.1],"
                     "  'extras': {'epicycle': {'starts_open': true}}},"
                     "{'name': 'OPEN_ramp', 'translation': [0, -2, 5], 'scale': [1, 0.1, 1]},"
                     "{'name': 'VOLUME', 'scale': [4, 2, 4]}, {'name': 'ZONE_bay', 'mesh': 0, " QUARTER_TURN "},"
                     "{'name': 'ZONE_near-sphere', 'mesh': 0, 'scale': [500, 500, 500]}");
    cJSON *class = imported("model.gltf");
    EXPECT_JSON(class, "interior.doors",
                "[{'name': 'ramp', 'closed': {'position': [0, 0, 3], 'size': [2, 2, 0.2]}, 'starts_open': true,"
                "'open': {'position': [0, -2, 5], 'size': [2, 0.2, 2]}}]");
    EXPECT_JSON(class, "interior.volume", "[{'size': [8, 4, 8]}]");
    EXPECT_JSON(class, "zones",
                "[{'name': 'bay', 'rotation_deg': [0, 90, 0], 'size': [2, 2, 2]}, {'name': 'near', 'radius': 500}]");
    EXPECT_JSON(class, "size", "[8, 4.2, 8]");
    EXPECT_EQUAL(count_at(class, "interior.colliders"), 1);
}

Test(import_markers, a_parts_colliders_are_in_its_own_axes_and_it_starts_where_it_stands)
{
    write_gltf_scene("'nodes': [0, 1, 3, 4]",
                     FLOOR ", {'name': 'PART_gate', 'translation': [1, 0, 0], 'scale': [2, 2, 2], 'children': [2],"
                           "  'extras': {'epicycle': {'speed': 3}}, " QUARTER_TURN "},"
                           "{'name': 'Leaf', 'mesh': 1, 'translation': [0, 0, 1]},"
                           "{'name': 'STOP_gate_ajar', 'translation': [1, 0, 0]},"
                           "{'name': 'STOP_gate_shut', 'translation': [1, 0, 0], " QUARTER_TURN "}");
    EXPECT_JSON(
        imported("model.gltf"), "interior.parts",
        "[{'name': 'gate', 'stops': [{'name': 'shut', 'position': [1, 0, 0], 'rotation_deg': [0, 90, 0]},"
        "{'name': 'ajar', 'position': [1, 0, 0]}],"
        "'colliders': [{'vertices': [[0, 0, 2], [0, 2, 2], [2, 0, 2]], 'triangles': [[0, 2, 1]]}], 'speed': 3}]");
}

Test(import_markers, copies_of_a_part_keep_their_own_stops)
{
    write_gltf(FLOOR
               ", {'name': 'PART_lift', 'mesh': 0}, {'name': 'PART_lift.001', 'mesh': 0, 'translation': [3, 0, 0]},"
               "{'name': 'STOP_lift_up.001', 'translation': [3, 5, 0]},"
               "{'name': 'STOP_lift_up', 'translation': [0, 5, 0]}");
    cJSON *class = imported("model.gltf");
    EXPECT_JSON(class, "interior.parts.0.stops", "[{'name': 'start'}, {'name': 'up', 'position': [0, 5, 0]}]");
    EXPECT_TEXT(text_at(class, "interior.parts.1.name"), "lift_001");
    EXPECT_JSON(class, "interior.parts.1.stops.1.position", "[3, 5, 0]");
}

Test(import_markers, extras_stand_in_for_names_and_the_command_line_wins)
{
    write_gltf_scene("'nodes': [0, 1], 'extras': {'epicycle': {'mass': 5, 'thrust': [1, 2, 3],"
                     "  'interior': {'gravity': [0, -1, 0]}}}",
                     FLOOR ", {'name': 'Chair', 'extras': {'other': 1, 'epicycle': {'role': 'seat', 'name': 'helm'}}}");
    cJSON *class = imported("model.gltf --set '{\"mass\": 7}'");
    EXPECT_JSON(class, "interior.seats", "[{'name': 'helm'}]");
    EXPECT_JSON(class, "interior.gravity", "[0, -1, 0]");
    EXPECT_JSON(class, "thrust", "[1, 2, 3]");
    EXPECT_EQUAL(number_at(class, "mass"), 7);
}

Test(import_markers, in_an_obj_file_a_marker_is_where_its_mesh_is)
{
    write_file("model.obj", text("%s%s%s", obj_box("Deck", vec(-4, -1, -4), vec(4, 0, 4)),
                                 obj_box("SEAT_left", vec(1, 0, 1), vec(2, 1, 2)),
                                 obj_box("PORT_fore", vec(-1, -1, -5), vec(1, 1, -3))));
    cJSON *class = imported("model.obj");
    EXPECT_JSON(class, "interior.seats", "[{'name': 'left', 'position': [1.5, 0, 1.5]}]");
    EXPECT_JSON(class, "ports", "[{'name': 'fore', 'position': [0, 0, -4]}]");
    EXPECT_EQUAL(count_at(class, "interior.colliders.0.triangles"), 12);
}

Test(import_markers, a_fault_in_a_marker_names_its_node)
{
    const char *const cases[][2] = {
        {"{'name': 'SEAT_far', 'translation': [50, 0, 0]}",
         "node \"SEAT_far\": interior.seats[0].position: it is outside"},
        {"{'name': 'PART_a', 'mesh': 0, 'extras': {'epicycle': {'sped': 1}}}", "did you mean \"speed\"?"},
        {"{'name': 'Wall', 'extras': {'epicycle': {'colision': 'box'}}}", "did you mean \"collision\"?"},
        {"{'name': 'Wall', 'extras': {'epicycle': {'role': 'chair'}}}",
         "node \"Wall\": epicycle.role: it must be one of"},
        {"{'name': 'Wall', 'extras': {'epicycle': '{speed'}}", "node \"Wall\": epicycle"},
        {"{'name': 'STOP_lift_up'}", "node \"STOP_lift_up\": it belongs to no part"},
        {"{'name': 'OPEN_ramp'}", "there is no DOOR_ramp"},
        {"{'name': 'PART_lift'}", "node \"PART_lift\": nothing in it collides"},
        {"{'name': 'PORT_a'}, {'name': 'PORT_a'}", "there is already a port \"a\""},
    };
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        write_gltf(text(FLOOR ", %s", cases[i][0]));
        expect_failure(1, "epicycle import model.gltf --name ship", cases[i][1]);
    }
}
