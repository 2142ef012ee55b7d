// What is hidden must look just like what is not there.
#include <string.h>

#include "server/rpc/methods.h"
#include "tests/support/fake_host.h"

enum {
    ADMIN,
    EVE
};

/// A closed carrier with the ship "ghost" in its hangar, if that is asked for. Eve flies the probe beside it.
static fake_host *beside_a_carrier(bool has_ghost)
{
    test_world *place = open_test_world(" ");
    SPAWN(
        place,
        "'name': 'carrier', 'class': 'carrier', 'frame': 'Earth', 'position': [8e6, 0, 0], 'velocity': [0, 0, -7000]");
    SPAWN(place,
          "'name': 'mine', 'owner': 'eve', 'frame': 'Earth', 'position': [8.001e6, 0, 0], 'velocity': [0, 0, -7000]");
    if (has_ghost) {
        SPAWN(place, "'name': 'ghost', 'class': 'shuttle', 'frame': 'carrier/interior'");
    }
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, EVE, EP_ROLE_PLAYER, "eve");
    return test;
}

Test(privacy, a_ray_passes_through_a_ship_in_a_closed_hangar)
{
    fake_host *test = beside_a_carrier(true);
    ep_vec3 above = ep_add(pose_in(test->place, "ghost", "Earth").position, vec(0, 8, 0));
    const char *ray = text("'frame': 'Earth', 'origin': %s, 'direction': [0, -1, 0]", vector_text(above));
    EXPECT_TEXT(text_at(request(test, ADMIN, "ray.cast", ray), "result.entity"), "3");
    EXPECT_TEXT(text_at(request(test, EVE, "ray.cast", ray), "result.entity"), "1");
    EXPECT_TEXT(printed(request(test, EVE, "ray.cast", ray)),
                printed(request(beside_a_carrier(false), EVE, "ray.cast", ray)));
}

/// Params that are sound but for the text at `wanted`, which is NULL for none.
static const char *params_for(const ep_schema *schema, const ep_field *wanted, const char *probe)
{
    static const char *const VALUES[] = {
        [EP_TYPE_BOOL] = "true", [EP_TYPE_INTEGER] = "1",        [EP_TYPE_NUMBER] = "1",
        [EP_TYPE_ID] = "'1'",    [EP_TYPE_VECTOR] = "[1, 0, 0]", [EP_TYPE_JSON] = "1"};
    const char *members = "";
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const char *value = field->required && field->type < EP_COUNT(VALUES) ? VALUES[field->type] : NULL;
        if (field == wanted) {
            value = text("'%s'", probe);
        } else if (field->type == EP_TYPE_TEXT && field->required) {
            value = field->meaning == EP_MEANS_ENTITY ? "'mine'" : "'Earth'";
        } else if (field->type == EP_TYPE_OBJECT && (field->required || strcmp(field->key, "trigger") == 0)) {
            value = text("{%s%s}", strcmp(field->key, "trigger") == 0 ? "'at': 'periapsis'" : "'prograde': 1",
                         *params_for(field->schema, wanted, probe) != '\0'
                             ? text(", %s", params_for(field->schema, wanted, probe))
                             : "");
        }
        members =
            value != NULL ? text("%s%s'%s': %s", members, *members != '\0' ? ", " : "", field->key, value) : members;
    }
    return members;
}

static int compare_answers(fake_host *const worlds[2], const char *method, const ep_schema *params,
                           const ep_schema *schema)
{
    static const char *const PROBES[] = {"ghost",          "ghosts", "3",       "ghost/interior",
                                         "GHOST/Interior", "i:3",    "i:ghost", "ghost/fixed"};
    int count = 0;
    for (const ep_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        count += field->type == EP_TYPE_OBJECT ? compare_answers(worlds, method, params, field->schema) : 0;
        for (size_t i = 0; field->type == EP_TYPE_TEXT && i < EP_COUNT(PROBES); i++, count++) {
            const char *members = params_for(params, field, PROBES[i]);
            in_case("%s {%s}", method, members);
            EXPECT_TEXT(printed(request(worlds[0], EVE, method, members)),
                        printed(request(worlds[1], EVE, method, members)));
            pass_time(worlds[0], 0.11);
            pass_time(worlds[1], 0.11);
        }
    }
    return count;
}

Test(privacy, no_text_param_of_any_method_tells_a_hidden_ship_from_an_absent_one)
{
    fake_host *const worlds[] = {beside_a_carrier(true), beside_a_carrier(false)};
    int count = 0;
    for (int i = 0; i < EP_METHOD_COUNT; i++) {
        const ep_command_type *type = &ep_command_types[i];
        count +=
            type->access != EP_ACCESS_ADMIN ? compare_answers(worlds, type->name, &type->params, &type->params) : 0;
    }
    for (size_t i = 0; ep_server_method_at(i) != NULL; i++) {
        const ep_server_method *type = ep_server_method_at(i);
        if (type->access != EP_ACCESS_ADMIN && type->params->field_count > 0) {
            count += compare_answers(worlds, type->name, type->params, type->params);
        }
    }
    EXPECT(count > 400);
}

Test(privacy, docking_opens_the_station_and_not_the_ship_at_its_other_port)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'name': 'station', 'class': 'station', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    for (int side = -1; side <= 1; side += 2) {
        const char *name = side < 0 ? "eve" : "ada";
        SPAWN(place,
              "'name': '%s', 'owner': '%s', 'class': 'shuttle', 'frame': 'station/interior', 'position': [0, 0, %d], "
              "'rotation_deg': [0, %d, 0]",
              name, name, 44 * side, 90 * side);
        call(place, "hull.dock", "'entity': '%s', 'target': 'station'", name);
    }
    SPAWN(place, "'name': 'keeper', 'class': 'character', 'frame': 'station/interior'");
    SPAWN(place, "'name': 'loot', 'class': 'crate', 'frame': 'ada/interior'");
    fake_host *test = open_fake_host(place);
    greet(test, EVE, EP_ROLE_PLAYER, "eve");
    EXPECT_TEXT(verdict_on(test, EVE, "entity.get", "'entity': 'keeper'"), "ok");
    EXPECT_TEXT(verdict_on(test, EVE, "entity.get", "'entity': 'ada'"), "ok");
    EXPECT_TEXT(verdict_on(test, EVE, "entity.get", "'entity': 'loot'"), "unknown_entity");
    request(test, EVE, "watch", "'entity': 'eve'");
    pass_time(test, 0.1);
    const char *seen = printed(take_notices(test, EVE, "snapshot"));
    EXPECT(strstr(seen, "keeper") != NULL && strstr(seen, "loot") == NULL);
}
