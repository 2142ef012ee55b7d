#include <string.h>

#include "tests/support/fake_host.h"

static fake_host *joined(ep_role role)
{
    test_world *place = open_traffic();
    SPAWN(place, "'name': 'mine', 'owner': 'ada', 'frame': 'Mars', 'orbit': {'altitude': 4e5}");
    fake_host *test = open_fake_host(place);
    EXPECT_TEXT(text_at(join(test, 0, role), "entity"), "4");
    return test;
}

static const char *reason_of(const cJSON *reply)
{
    return text_at(reply, "error.data.reason");
}

Test(rpc, nothing_works_before_hello_and_a_silent_connection_is_closed)
{
    fake_host *test = open_fake_host(open_traffic());
    deliver(test, (ep_io_event){EP_OPENED});
    EXPECT_TEXT(reason_of(request(test, 0, "world.get", "")), "hello_required");
    EXPECT_TEXT(reason_of(request(test, 0, "hello", "'protocol': 2, 'token': 'x'")), "unsupported_protocol");
    EXPECT_TEXT(reason_of(request(test, 0, "hello", "'protocol': 1, 'token': 'x'")), "bad_token");
    EXPECT_TEXT(reason_of(request(test, 0, "entity.remove", "'entity': '1'")), "hello_required");
    pass_time(test, EP_HELLO_TIMEOUT_SECONDS - 1);
    EXPECT(!test->is_closed[0]);
    pass_time(test, 2);
    EXPECT(test->is_closed[0]);
}

Test(rpc, a_hello_that_waits_for_a_busy_server_does_not_time_out)
{
    fake_host *test = open_fake_host(open_traffic());
    open_connection(test, 0, NULL);
    pass_time(test, EP_HELLO_TIMEOUT_SECONDS - 1);
    // Others have used up the slice, and the next comes only after the time limit.
    test->is_slow = true;
    test->core->turns.spent = INFINITY;
    say(test, 0, "{'jsonrpc': '2.0', 'id': 1, 'method': 'hello', 'params': {'protocol': 1, 'token': 'x'}}\n");
    EXPECT(test->inboxes[0]->child == NULL);
    test->now += 2;
    pass_time(test, 0.1);
    EXPECT(test->inboxes[0]->child != NULL);
    EXPECT_TEXT(reason_of(test->inboxes[0]->child), "bad_token");
    pass_time(test, 2);
    EXPECT(test->is_closed[0]);
}

Test(rpc, a_malformed_line_gets_an_error_changes_nothing_and_keeps_the_connection)
{
    static const struct {
        const char *line;
        int code;
        const char *part;
    } CASES[] = {
        {"{'jsonrpc': '2.0', 'id': 1, 'method': 'entity.remove', 'params': {'entity': '1'}", -32700, "ends too soon"},
        {"{'jsonrpc': '2.0', 'id': 1, 'method': '\xff'}", -32700, "UTF-8"},
        {"{'id': 1, 'method': 'world.get'}", -32600, "jsonrpc"},
        {"7", -32600, "a request is an object"},
        {"[]", -32600, "a batch holds"},
        {"{'jsonrpc': '2.0', 'id': 1, 'method': 'world.gte'}", -32601, "did you mean \"world.get\"?"},
        {"{'jsonrpc': '2.0', 'id': 1, 'method': 'warp.set', 'params': {'rate': -1}}", -32602, "rate"},
        {"{'jsonrpc': '2.0', 'id': 1, 'method': 'entity.remove', 'params': {'entity': '1', 'entity': '2'}}", -32602,
         "entity"},
    };
    fake_host *test = joined(EP_ROLE_ADMIN);
    uint64_t hash = ep_world_hash(test->place->world);
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s", CASES[i].line);
        say(test, 0, "%s\r\n", CASES[i].line);
        EXPECT_EQUAL(number_at(test->inboxes[0], "-1.error.code"), CASES[i].code);
        EXPECT_CONTAINS(text_at(test->inboxes[0], "-1.error.message"), CASES[i].part);
    }
    say(test, 0, "%*s{}\n", EP_MAX_ADMIN_REQUEST_BYTES, "");
    EXPECT_TEXT(reason_of(json_at(test->inboxes[0], "-1")), "limit_exceeded");
    EXPECT(ep_world_hash(test->place->world) == hash);
    EXPECT_EQUAL(number_at(request(test, 0, "world.get", ""), "result.tick"), 0);
}

Test(rpc, a_batch_may_come_a_byte_at_a_time_and_a_notification_gets_no_reply)
{
    fake_host *test = joined(EP_ROLE_ADMIN);
    for (const char *next =
             "[{'jsonrpc': '2.0', 'method': 'entity.control', 'params': {'entity': '1', 'assist': true}},"
             "{'jsonrpc': '2.0', 'id': 'é', 'method': 'entity.get', 'params': {'entity': '1'}}]\n";
         *next != '\0'; next++) {
        say(test, 0, "%c", *next);
    }
    EXPECT_EQUAL(count_at(test->inboxes[0], "1"), 1);
    EXPECT_TEXT(text_at(test->inboxes[0], "1.0.id"), "é");
    EXPECT(cJSON_IsTrue(json_at(test->inboxes[0], "1.0.result.controls.assist")));
}

Test(rpc, a_batch_of_commands_is_applied_whole_or_not_at_all)
{
    static const char FIRST[] = "{'method': 'entity.spawn', 'params': {'name': 'a', 'position': [1e11, 0, 0]}}";
    test_world *place = open_traffic();
    EXPECT_CONTAINS(
        refusal(place, "batch", "'commands': [%s, {'method': 'entity.remove', 'params': {'entity': 'b'}}]", FIRST),
        "unknown_entity: commands[1].params.entity");
    cJSON *result =
        call(place, "batch", "'commands': [%s, {'method': 'entity.set', 'params': {'entity': 'a', 'data': 7}}]", FIRST);
    EXPECT_TEXT(printed(result), "{\"ids\":[\"4\",null]}");
    EXPECT_TEXT(entity(place, "a").game.data, "7");
}

static const char *ids_found(fake_host *test, const char *members)
{
    const char *ids = "";
    const cJSON *entity;
    cJSON_ArrayForEach(entity, json_at(request(test, 0, "entity.list", members), "result.entities"))
    {
        ids = text("%s %s", ids, text_at(entity, "id"));
    }
    return ids;
}

Test(rpc, a_search_finds_an_id_or_part_of_a_name_a_class_or_an_owner_however_far_down_the_list)
{
    test_world *place = open_test_world(TERRA);
    for (int i = 1; i <= 600; i++) {
        SPAWN(place, "'orbit': {'altitude': %d}", 400000 + 1000 * i);
    }
    SPAWN(place, "'name': 'Aaab Cé', 'orbit': {'altitude': 2e6}");
    SPAWN(place, "'class': 'shuttle', 'owner': 'Caab', 'orbit': {'altitude': 3e6}");
    fake_host *test = open_fake_host(place);
    join(test, 0, EP_ROLE_SPECTATOR);
    EXPECT_TEXT(ids_found(test, "'search': 'aAB'"), " 601 602");
    EXPECT_TEXT(ids_found(test, "'search': 'aab', 'limit': 1"), " 601");
    EXPECT_TEXT(ids_found(test, "'search': 'b cé'"), " 601");
    EXPECT_TEXT(ids_found(test, "'search': 'huttl'"), " 602");
    EXPECT_TEXT(ids_found(test, "'search': '60'"), " 60");
    EXPECT_TEXT(ids_found(test, "'search': 'shuttles'"), "");
}

Test(rpc, a_path_with_proposed_burns_is_the_one_that_queuing_them_gives_and_asking_changes_nothing)
{
    static const char *const BURNS[] = {
        "'trigger': {'true_anomaly_deg': 70}, 'delta_v': {'prograde': 300}",
        "'trigger': {'at': 'apoapsis', 'body': 'Mars'}, 'delta_v': {'normal': 200}",
        "'trigger': {'time': 20000}, 'delta_v': [10, 20, 30]",
    };
    fake_host *test = joined(EP_ROLE_PLAYER);
    uint64_t hash = ep_world_hash(test->place->world);
    cJSON *proposed = request(test, 0, "path.get",
                              text("'entity': 'mine', 'maneuvers': [{%s}, {%s}, {%s}]", BURNS[0], BURNS[1], BURNS[2]));
    cJSON *refusal = request(test, 0, "path.get",
                             text("'entity': 'mine', 'maneuvers': [{%s}, {'trigger': {}, 'delta_v': {}}]", BURNS[1]));
    EXPECT_TEXT(text_at(refusal, "error.data.path"), "maneuvers[1].trigger");
    EXPECT(ep_world_hash(test->place->world) == hash);

    for (size_t i = 0; i < EP_COUNT(BURNS); i++) {
        EXPECT_TEXT(verdict_on(test, 0, "maneuver.add", text("'entity': 'mine', %s", BURNS[i])), "ok");
    }
    cJSON *queued = json_at(request(test, 0, "path.get", "'entity': 'mine'"), "result.segments");
    EXPECT_EQUAL(count_at(queued, ""), 4);
    cJSON *segment;
    cJSON_ArrayForEach(segment, queued)
    {
        cJSON_Delete(cJSON_DetachItemFromObject(segment, "maneuver"));
    }
    EXPECT_TEXT(printed(json_at(proposed, "result.segments")), printed(queued));
}
