// A class with a mesh of megabytes, on its way into a server and out to its clients.
#include <stdlib.h>
#include <string.h>

#include "proto/json/codec.h"
#include "sim/base/text.h"
#include "sim/state/class.h"
#include "tests/support/fake_client.h"

/// Triangles that share no vertex, as the members of `class.set`.
static const char *rubble(int triangles)
{
    ep_bytes out = {0};
    char piece[200];
    ep_json_append(&out, "'class': {'name': 'rubble', 'interior': {'colliders': [{'vertices': [", NULL);
    for (int i = 0; i < triangles; i++) {
        ep_format(piece, sizeof piece, "%s[%d.0625,0,0],[%d.5625,0.0312,-0.0625],[%d.0625,0.0312,1.0625]",
                  i > 0 ? "," : "", i % 999, i % 999, i % 999);
        ep_json_append(&out, piece, NULL);
    }
    ep_json_append(&out, "], 'triangles': [", NULL);
    for (int i = 0; i < triangles; i++) {
        ep_format(piece, sizeof piece, "%s[%d,%d,%d]", i > 0 ? "," : "", 3 * i, 3 * i + 1, 3 * i + 2);
        ep_json_append(&out, piece, NULL);
    }
    ep_put_bytes(&out, "]}]}}", sizeof "]}]}}");
    return keep(out.items, free);
}

Test(large_class, an_admin_can_set_one_and_it_does_not_hold_up_a_replica)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'name': 'probe', 'frame': 'u:1,2,3'");
    fake_client *client = open_fake_client(open_fake_host(place), 0, EP_ROLE_ADMIN, "ada", "'entity': 'probe'");
    const char *members = rubble(14000);
    EXPECT(strlen(members) > EP_MAX_REQUEST_BYTES);
    greet(client->test, 1, EP_ROLE_SPECTATOR, "bob");
    say(client->test, 1, "{'jsonrpc': '2.0', 'id': 1, 'method': 'class.set', 'params': {%s}}\n", members);
    EXPECT_CONTAINS(text_at(client->test->inboxes[1], "-1.error.message"), "at most 1048576 bytes");
    EXPECT_TEXT(verdict_on(client->test, 0, "class.set", members), "ok");
    request(client->test, 0, "entity.spawn", "'class': 'rubble', 'frame': 'u:1,2,3', 'position': [0, 5000, 0]");
    play_for(client, 1);
    request(client->test, 0, "entity.spawn", "'frame': 'u:1,2,3', 'position': [0, 50, 0]");
    expect_converged(client, 1);
}

Test(large_class, the_text_that_is_kept_is_the_class_and_goes_with_a_patch)
{
    test_world *place = open_test_world(POINT_MASS);
    for (int triangles = 2; triangles <= 3; triangles++) {
        call(place, "class.set", "%s", rubble(triangles));
        const ep_class_def *class = ep_world_get_class(place->world, "rubble", &(ep_error){0});
        const char *wanted = printed(keep_json(ep_encode(&ep_class_schema, class)));
        EXPECT_TEXT(printed(call(place, "class.get", "'class': 'rubble'")), wanted);
        EXPECT_TEXT(printed(json_at(call(place, "world.definition", " "), "classes.-1")), wanted);
    }
}
