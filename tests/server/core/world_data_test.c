// Who is told of world data, timers and custom events.
#include <string.h>

#include "sim/base/hash.h"
#include "tests/support/fake_host.h"

enum {
    ADMIN,
    ADA,
    BO,
    SPECTATOR,
    ADA_AGAIN,
    CONTROLLER,
    STRANGER,
    EVERYONE
};

/// Ada is in her ship's cabin, and Bo is outside. The stranger has not said hello, and Ada's second connection has no
/// watch.
static fake_host *gathering(void)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'owner': 'ada', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'owner': 'ada', 'frame': 'ship/interior'");
    SPAWN(place,
          "'name': 'bo', 'class': 'character', 'owner': 'bo', 'frame': 'ship/interior', 'position': [0, -2.6, 35]");
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    greet(test, BO, EP_ROLE_PLAYER, "bo");
    greet(test, SPECTATOR, EP_ROLE_SPECTATOR, "eve");
    greet(test, ADA_AGAIN, EP_ROLE_PLAYER, "ada");
    greet(test, CONTROLLER, EP_ROLE_ADMIN, "rules");
    open_connection(test, STRANGER, NULL);
    request(test, ADMIN, "watch", "'frame': 'Earth'");
    request(test, ADA, "watch", "'entity': 'ada'");
    request(test, BO, "watch", "'entity': 'bo'");
    request(test, SPECTATOR, "watch", "'frame': 'Mars'");
    request(test, CONTROLLER, "event.subscribe", "");
    return test;
}

/// A letter for each connection that gets an event with the name "news". `event` is then what the last one got.
static const char *hearers(fake_host *test, const cJSON **event)
{
    const char *letters = "";
    pass_time(test, 0.1);
    for (size_t who = 0; who < EVERYONE; who++) {
        for (const cJSON *told = take_notices(test, who, "event")->child; told != NULL; told = told->next) {
            if (json_at(told, "name") != NULL) {
                letters = text("%s%c", letters, "RABEaCS"[who]);
                *event = told;
            }
        }
    }
    return letters;
}

Test(world_data_rpc, an_event_reaches_just_those_that_it_is_for)
{
    static const char *const CASES[][4] = {
        {"event.emit", "", "RABEaC", ""},
        {"event.emit", ", 'to': 'ada'", "RAaC", ""},
        {"event.emit", ", 'to': ['eve', 'bo', 'bo', 'ad']", "RBEC", ""},
        {"event.emit", ", 'to': []", "RC", ""},
        {"event.emit", ", 'entity': 'ship'", "RABC", "placed"},
        {"event.emit", ", 'entity': 'ada'", "RAC", "placed"},
        {"event.emit", ", 'entity': 'ada', 'to': 'bo'", "RBC", ""},
        {"timer.set", ", 'after': 0.02", "RC", ""},
    };
    fake_host *test = gathering();
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s%s", CASES[i][0], CASES[i][1]);
        const cJSON *event = NULL;
        EXPECT_TEXT(verdict_on(test, ADMIN, CASES[i][0], text("'name': 'news', 'data': {'n': 1}%s", CASES[i][1])),
                    "ok");
        EXPECT_TEXT(hearers(test, &event), CASES[i][2]);
        EXPECT_EQUAL(number_at(event, "data.n"), 1);
        EXPECT(json_at(event, "to") == NULL);
        EXPECT((json_at(event, "entity") != NULL) == (strstr(CASES[i][1], "entity") != NULL));
        EXPECT((json_at(event, "position") != NULL) == (CASES[i][3][0] != '\0'));
    }
    EXPECT_TEXT(verdict_on(test, ADMIN, "event.emit", "'name': 'news', 'entity': 'nobody'"), "unknown_entity");
    EXPECT_TEXT(verdict_on(test, ADMIN, "event.emit", "'name': 'news', 'to': true"), "invalid_params");
}

Test(world_data_rpc, a_private_key_is_absent_to_all_but_admins)
{
    fake_host *test = gathering();
    request(test, ADMIN, "data.set", "'key': 'a', 'value': 1, 'public': true");
    EXPECT_EQUAL(number_at(request(test, SPECTATOR, "data.get", "'key': 'a'"), "result.value"), 1);
    // A second value for one key is no retry of the first.
    EXPECT_TEXT(verdict_on(test, ADMIN, "data.set", "'key': 'a', 'value': 2"), "ok");
    EXPECT_EQUAL(number_at(request(test, ADMIN, "data.get", "'key': 'a'"), "result.value"), 2);
    EXPECT_TEXT(printed(json_at(request(test, ADA, "data.get", "'key': 'a'"), "result")), "{\"value\":null}");
    EXPECT_TEXT(printed(json_at(request(test, ADA, "data.list", ""), "result")), "{\"entries\":[],\"next\":null}");
}

enum {
    KEYS = 1000
};

/// They are in order, since all have three digits.
static const char *key_at(int index)
{
    return text("%d/%02d", index / 100, index % 100);
}

static const char *paged_keys(fake_host *test, size_t who, const char *prefix, const char *after, int limit)
{
    const char *keys = "";
    while (after != NULL) {
        pass_time(test, 0.01);
        const cJSON *page = json_at(
            request(test, who, "data.list", text("'prefix': '%s', 'after': '%s', 'limit': %d", prefix, after, limit)),
            "result");
        for (const cJSON *entry = json_at(page, "entries")->child; entry != NULL; entry = entry->next) {
            keys = text("%s %s=%g", keys, text_at(entry, "key"), number_at(entry, "value"));
        }
        after = ep_json_get_text(page, "next");
        EXPECT(after != NULL ? count_at(page, "entries") == limit : count_at(page, "entries") <= limit);
    }
    return keys;
}

Test(world_data_rpc, pages_add_up_to_what_a_scan_of_all_keys_finds)
{
    enum {
        ABSENT,
        PRIVATE,
        PUBLIC
    };
    static const char *const PREFIXES[] = {"", "3", "3/", "3/4", "3/45", "3/456", "/", "a"};
    static const char *const STARTS[] = {"", "2", "3/", "3/45", "3/4x", "9/99"};
    fake_host *test = open_fake_host(open_test_world(POINT_MASS));
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    ep_random random = {.seed = 3};
    uint64_t states[KEYS] = {0};
    for (int turn = 0; turn < 2 * KEYS; turn++) {
        int index = (int)(ep_random_bits(&random) % KEYS);
        states[index] = ep_random_bits(&random) % 3;
        request(test, ADMIN, "data.set",
                text("'key': '%s', 'value': %s, 'public': %s", key_at(index),
                     states[index] == ABSENT ? "null" : text("%d", index), states[index] == PUBLIC ? "true" : "false"));
    }
    for (size_t i = 0; i < 2 * EP_COUNT(PREFIXES) * EP_COUNT(STARTS); i++) {
        size_t who = i % 2 == 0 ? ADMIN : ADA;
        const char *prefix = PREFIXES[i / 2 % EP_COUNT(PREFIXES)];
        const char *after = STARTS[i / 2 / EP_COUNT(PREFIXES)];
        const char *wanted = "";
        for (int index = 0; index < KEYS; index++) {
            const char *key = key_at(index);
            if (states[index] >= (who == ADMIN ? PRIVATE : PUBLIC) && strncmp(key, prefix, strlen(prefix)) == 0 &&
                strcmp(key, after) > 0) {
                wanted = text("%s %s=%d", wanted, key, index);
            }
        }
        in_case("prefix %s after %s for %zu", prefix, after, who);
        EXPECT_TEXT(paged_keys(test, who, prefix, after, 1 + (int)(ep_random_bits(&random) % 60)), wanted);
    }
}

Test(world_data_rpc, a_page_of_large_values_ends_early_and_says_where_to_go_on)
{
    test_world *place = open_test_world(POINT_MASS);
    for (int i = 0; i < 20; i++) {
        call(place, "data.set", "'key': '%02d', 'value': '%016382d'", i, 0);
    }
    const cJSON *page = call(place, "data.list", " ");
    EXPECT_EQUAL(count_at(page, "entries"), 15);
    EXPECT_TEXT(text_at(page, "next"), "14");
    EXPECT_EQUAL(count_at(call(place, "data.list", "'after': '14'"), "entries"), 5);
}

Test(event_ring, large_events_shorten_how_far_back_a_subscription_can_start)
{
    ep_event_ring ring = {0};
    const char *json = text("%*s", 16000, "");
    for (uint64_t seq = 1; seq <= 3000; seq++) {
        ep_event_ring_add(&ring, seq, json);
    }
    EXPECT_EQUAL(ring.count, floor(EP_MAX_RECENT_EVENT_BYTES / 16000.0));
    EXPECT_TEXT(ep_event_ring_get(&ring, 3001 - ring.count), json);
    ep_event_ring_reset(&ring, 0);
}
