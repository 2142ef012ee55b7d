// Which events each watch is sent, and when.
#include <string.h>

#include "server/replication/replication.h"
#include "server/session/meter.h"
#include "sim/lookup/lookup.h"
#include "sim/lookup/privacy.h"
#include "tests/support/fake_client.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

enum {
    ADMIN,
    ADA,
    BO,
    CY
};

static const char *at(double metres)
{
    return text("'frame': 'Earth', 'position': [7e6, %.17g, 0], 'velocity': [0, 0, -7546]", metres);
}

static void watch_own(fake_host *test, size_t connection, const char *account, const char *more)
{
    const char *own = text_at(greet(test, connection, EP_ROLE_PLAYER, account), "result.entity");
    EXPECT_TEXT(verdict_on(test, connection, "watch", text("'entity': '%s', 'rate': 0.001%s", own, more)), "ok");
}

/// Raises a shot, or with a victim a hit, as a weapon would.
static void fire(fake_host *test, ep_id shooter, ep_id victim)
{
    ep_state *state = &test->place->world->state;
    const ep_entity *from = ep_entities_get(&state->entities, shooter);
    ep_event *event = ep_raise(state, victim != 0 ? EP_EVENT_HIT : EP_EVENT_SHOT,
                               victim != 0 ? ep_entities_get(&state->entities, victim) : from, ep_now(state));
    event->weapon = "gun";
    if (victim != 0) {
        event->other = shooter;
        ep_format(event->account, sizeof event->account, "%s", from->cold->owner != NULL ? from->cold->owner : "");
    }
    ep_publish_events(&test->core->context, &test->core->events);
}

static const char *kinds_told(fake_host *test, size_t connection)
{
    const char *kinds = "";
    for (const cJSON *event = take_notices(test, connection, "event")->child; event != NULL; event = event->next) {
        kinds = text("%s%s%s", kinds, *kinds != '\0' ? " " : "", text_at(event, "event"));
    }
    return kinds;
}

static void forget_events(fake_host *test)
{
    pass_time(test, 0.2);
    for (size_t i = 0; i < test->connections; i++) {
        take_notices(test, i, "event");
    }
}

Test(event_interest, a_watch_chooses_its_kinds_and_its_range)
{
    test_world *place = open_test_world(" ");
    SPAWN(place, "'owner': 'ada', %s", at(0));
    SPAWN(place, "'owner': 'bo', %s", at(100));
    SPAWN(place, "'owner': 'cy', %s", at(200));
    SPAWN(place, "'name': 'near', %s", at(900));
    SPAWN(place, "'name': 'far', %s", at(30000));
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    watch_own(test, ADA, "ada", "");
    watch_own(test, BO, "bo", ", 'events': ['shot', 'removed'], 'event_range': 5e4");
    watch_own(test, CY, "cy", ", 'event_range': 1000");
    forget_events(test);
    fire(test, 4, 0);
    fire(test, 5, 0);
    fire(test, 5, 4);
    request(test, ADMIN, "event.emit", "'name': 'hum', 'entity': 'near'");
    request(test, ADMIN, "entity.remove", "'entity': 'far'");
    EXPECT_TEXT(kinds_told(test, ADA), "shot hit custom removed");
    EXPECT_TEXT(kinds_told(test, BO), "shot shot removed");
    EXPECT_TEXT(kinds_told(test, CY), "shot hit custom");

    request(test, ADA, "watch", "'entity': '1', 'events': []");
    fire(test, 4, 1);
    request(test, ADMIN, "event.emit", "'name': 'hum', 'entity': '1'");
    request(test, ADMIN, "event.emit", "'name': 'to all'");
    EXPECT_TEXT(kinds_told(test, ADA), "custom");
    cJSON *refusal = request(test, ADA, "watch", "'entity': '1', 'events': ['hit', 'colision']");
    EXPECT_TEXT(text_at(refusal, "error.data.path"), "events[1]");
    EXPECT_CONTAINS(text_at(refusal, "error.message"), "did you mean \"collision\"");
}

/// Ada's probe, and 40 more at 100 m, 200 m and so on, which each fire four times a second. The last fires at her.
Test(event_interest, over_budget_the_farthest_go_first_and_what_a_player_is_party_to_is_kept)
{
    enum {
        SHOOTERS = 40,
        SECONDS = 10,
        BUDGET = 96000
    };
    test_world *place = open_test_world(" ");
    for (int i = 0; i <= SHOOTERS; i++) {
        SPAWN(place, "'owner': '%s', 'class': 'probe', %s", i == 0 ? "ada" : "bo", at(100 * i));
    }
    fake_host *test = open_fake_host(place);
    fake_client *client =
        open_fake_client(test, ADA, EP_ROLE_PLAYER, "ada", text("'entity': '1', 'budget': %d", BUDGET));
    for (int step = 0; step < (SECONDS + 2) * 4 * SHOOTERS; step++) {
        if (step == 2 * 4 * SHOOTERS) {
            client->notices = keep_json(cJSON_CreateArray());
            client->bytes_sent = client->packets = 0;
        }
        // They come one at a time, far and near mixed.
        fire(test, 2 + (ep_id)(step * 17 % SHOOTERS), 0);
        if (step % (4 * SHOOTERS) == 0) {
            fire(test, 1 + SHOOTERS, 1);
        }
        pass_time(test, 0.25 / SHOOTERS);
        service_fake_client(client);
    }
    int shots[2 + SHOOTERS] = {0};
    int hits = 0;
    for (const cJSON *raw = client->notices->child; raw != NULL; raw = raw->next) {
        const cJSON *event = parsed(raw->valuestring);
        if (json_at(event, "event") == NULL) {
            continue;
        }
        bool is_hit = strcmp(text_at(event, "event"), "hit") == 0;
        hits += is_hit;
        shots[strtol(text_at(event, "entity"), NULL, 10)] += !is_hit;
    }
    EXPECT_EQUAL(hits, SECONDS);
    EXPECT_EQUAL(shots[2], 4 * SECONDS);
    for (int id = 12; id <= 1 + SHOOTERS; id++) {
        EXPECT_EQUAL(shots[id], 0);
    }
    EXPECT_BETWEEN(8.0 * (double)client->bytes_sent / SECONDS, BUDGET / 3.0, BUDGET);
    EXPECT(client->packets >= (size_t)19 * SECONDS);
}

Test(event_interest, a_hit_names_its_shooter_only_to_those_who_sense_them)
{
    test_world *place = open_test_world("'players': {'sensor_range': 1000}");
    SPAWN(place, "'owner': 'ada', %s", at(0));
    SPAWN(place, "'owner': 'bo', %s", at(1600));
    SPAWN(place, "'owner': 'cy', %s", at(800));
    fake_host *test = open_fake_host(place);
    watch_own(test, ADA, "ada", "");
    watch_own(test, BO, "bo", "");
    watch_own(test, CY, "cy", "");
    forget_events(test);
    fire(test, 2, 0);
    fire(test, 2, 1);
    pass_time(test, 0.01);
    cJSON *told = take_notices(test, ADA, "event");
    EXPECT(count_at(told, "") == 1 && json_at(told, "0.other") == NULL && json_at(told, "0.account") == NULL);
    EXPECT_TEXT(text_at(told, "0.event"), "hit");
    // To fire blind must not find her.
    EXPECT_TEXT(kinds_told(test, BO), "shot");
    EXPECT_TEXT(text_at(take_notices(test, CY, "event"), "1.account"), "bo");
}

Test(event_interest, a_crowd_is_sent_batches_in_order_and_those_out_of_range_cost_nothing)
{
    enum {
        CROWD = 300
    };
    test_world *place = open_test_world(" ");
    for (int i = 0; i < CROWD; i++) {
        SPAWN(place, "'owner': 'p%d', %s", i, at(10 * i));
    }
    SPAWN(place, "%s", at(-1e5));
    fake_host *test = open_fake_host(place);
    for (size_t i = 0; i < CROWD; i++) {
        test->is_unread[i > 1 ? i - 1 : CROWD] = true;
        watch_own(test, i, text("p%zu", i), ", 'events': ['shot', 'hit', 'custom']");
    }
    forget_events(test);
    size_t commits = test->commits;
    for (int i = 0; i < 10; i++) {
        fire(test, 5, 0);
        fire(test, 5, 1);
        pass_time(test, 0.002);
    }
    pass_time(test, 0.1);
    EXPECT(test->commits - commits <= 4);
    cJSON *told = take_notices(test, 0, "event");
    EXPECT_EQUAL(count_at(told, ""), 20);
    for (const cJSON *event = told->child; event->next != NULL; event = event->next) {
        EXPECT(number_at(event->next, "seq") == number_at(event, "seq") + 1);
    }

    double before = test->core->context.own_work;
    uint64_t sent = test->core->context.metrics.stream_out;
    fire(test, CROWD + 1, 0);
    pass_time(test, 0.2);
    EXPECT(test->core->context.metrics.stream_out == sent);
    EXPECT_BETWEEN(test->core->context.own_work - before, 0, 500 * EP_COST_OF_BYTE_WRITTEN);
}

/// As the protocol describes a view, by the ids of frames.
static bool takes_in(test_world *place, const char *viewer, bool is_frame, bool is_map, const char *frame)
{
    ep_state *state = &place->world->state;
    ep_frame *seen = ep_state_frame(state, frame);
    ep_frame *own = is_frame ? ep_state_frame(state, viewer) : ep_state_frame(state, entity(place, viewer).frame);
    if (is_frame) {
        return ep_frame_is_within(seen, own) || ep_frame_is_within(own, seen);
    }
    while (seen->kind == EP_FRAME_INTERIOR) {
        seen = seen->parent;
    }
    const ep_body *body = ep_body_of(own);
    return is_map || ep_body_of(seen) == body || ep_frame_is_within(&body->inertial, seen);
}

Test(event_interest, a_watch_that_chooses_nothing_gets_every_event_in_its_view_as_things_move_about)
{
    static const char *const PLACES[] = {
        "'frame': 'Earth', 'orbit': {'altitude': 5e5, 'true_anomaly_deg': %g}",
        "'frame': 'Moon', 'orbit': {'altitude': 5e5, 'true_anomaly_deg': %g}",
        "'frame': 'Sun', 'orbit': {'altitude': 9e10, 'true_anomaly_deg': %g}",
        "'surface': {'body': 'Moon', 'longitude_deg': %g}",
        "'surface': {'body': 'Earth', 'longitude_deg': %g}",
        "'frame': 'i:1', 'rotation_deg': [0, %g, 0]",
    };
    static const char *const VIEWS[] = {"2", "3", "4", (EARTH_FRAME), (MOON_FRAME), "i:1"};
    ep_random random = {.seed = 7};
    test_world *place = open_test_world(" ");
    SPAWN(place, "'class': 'carrier', %s", at(0));
    for (int i = 1; i < 6; i++) {
        SPAWN(place, "'class': 'crate', %s", at(1000 * i));
    }
    fake_host *test = open_fake_host(place);
    for (size_t i = 0; i <= EP_COUNT(VIEWS); i++) {
        greet(test, i, EP_ROLE_ADMIN, "root");
    }
    for (size_t i = 0; i < EP_COUNT(VIEWS); i++) {
        request(test, i + 1, "watch",
                text("'%s': '%s', 'map': %s, 'rate': 0.001", i < 3 ? "entity" : "frame", VIEWS[i],
                     i == 2 ? "true" : "false"));
    }
    for (int round = 0; round < 200; round++) {
        int moved = 1 + (int)between(&random, 0, 6);
        const char *where = PLACES[(size_t)between(&random, 0, moved == 1 ? 3 : 6)];
        const char *angle = text("%g", between(&random, -180, 180));
        size_t split = strcspn(where, "%");
        request(test, ADMIN, "entity.teleport",
                text("'entity': '%d', %.*s%s%s", moved, (int)split, where, angle, where + split + 2));
        forget_events(test);
        const char *source = text("%d", 1 + (int)between(&random, 0, 6));
        request(test, ADMIN, "event.emit", text("'name': 'hum', 'entity': '%s'", source));
        for (size_t i = 0; i < EP_COUNT(VIEWS); i++) {
            in_case("round %d, watch %zu", round, i);
            bool is_due = takes_in(place, VIEWS[i], i >= 3, i == 2, frame_of(place, source));
            EXPECT_TEXT(kinds_told(test, i + 1), is_due ? "custom" : "");
        }
    }
}
