// What must hold, whatever befalls the server.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "tests/simulator/simulator.h"
#include "tests/support/expect.h"

/// Whoever is seen to go into the vault is seen to arrive. An error may repeat what its caller said.
void check_discretion(const cJSON *line)
{
    const char *all = printed(line);
    bool may_name_vault = json_at(line, "error") != NULL || json_at(line, "params.from") != NULL;
    REQUIRE(strstr(all, "secret") == NULL && (may_name_vault || strstr(all, "\"" VAULT_FRAME "\"") == NULL),
            "someone was told %s", all);
}

/// An event named "for ada" is addressed to her alone, and is about someone in the vault.
static void check_address(const fake_client *client, const cJSON *line)
{
    simulation *run = client->context;
    const char *name = ep_json_get_text(json_at(line, "params"), "name");
    const char *account = name != NULL ? ep_text_after(name, "for ") : NULL;
    if (account != NULL) {
        REQUIRE(client->connection == (strcmp(account, "ada") == 0 ? ADA : BO), "the wrong account was told %s",
                printed(line));
        run->totals->whispers++;
    }
    run->totals->public_values += json_at(line, "result.entries.0") != NULL;
}

/// Of what every telling of an event has.
static uint64_t hash_of_event(const char *json)
{
    static const char *const SECRETS[] = {"other", "account", "part", "from", "maneuver", "delta_v"};
    cJSON *event = parsed(json);
    for (size_t i = 0; i < EP_COUNT(SECRETS); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(event, SECRETS[i]);
    }
    if (json_at(event, "shot") != NULL && strcmp(text_at(event, "event"), "hit") != 0) {
        cJSON_DeleteItemFromObjectCaseSensitive(event, "entity");
        cJSON_DeleteItemFromObjectCaseSensitive(event, "point");
    }
    return ep_hash_text(printed(event));
}

void check_line(fake_client *client, const cJSON *line)
{
    simulation *run = client->context;
    const char *method = ep_json_get_text(line, "method");
    double id = ep_json_get_number(line, "id");
    if (method != NULL && strcmp(method, "replay.offered") == 0) {
        EXPECT(client->connection == ADA);
        note_offer(run, json_at(line, "params"));
    } else if (client->connection != ADMIN) {
        check_discretion(line);
        check_address(client, line);
        if (run->has_sensors) {
            check_sensed(client, line);
        }
    } else if (id > 1 && json_at(line, "result") != NULL) {
        run->book.acknowledged = (int)id;
        run->totals->acknowledgements++;
    }
    if (method != NULL && strcmp(method, "event") == 0) {
        size_t seq = (size_t)number_at(line, "params.seq");
        uint64_t hash = hash_of_event(printed(json_at(line, "params")));
        REQUIRE(seq < MOST_EVENTS && (run->book.events[seq] == 0 || run->book.events[seq] == hash),
                "event %zu was delivered as two different things", seq);
        run->book.events[seq] = hash;
        run->totals->events++;
        run->totals->timers += strcmp(text_at(line, "params.event"), "timer") == 0;
    }
}

void check_replica(const fake_client *client)
{
    ep_id ids[MOST_ENTITIES];
    ep_sighting seen;
    for (size_t left = ep_replica_entities(client->replica, ids, MOST_ENTITIES); left > 0; left--) {
        REQUIRE(ep_replica_get(client->replica, ids[left - 1], "universe", &seen) &&
                    isfinite(ep_length(seen.pose.position)),
                "a replica cannot place entity %d", (int)ids[left - 1]);
        EXPECT(ep_replica_get(client->replica, ids[left - 1], NULL, &seen));
        EXPECT(client->connection == ADMIN || strcmp(seen.frame, VAULT_FRAME) != 0);
    }
}

/// Returns the nearest body on the way to the root that has anything of ours near it, or NULL.
static const char *check_chain(ep_world *world, const char *id)
{
    const char *around = NULL;
    ep_frame_info frame = {0};
    ep_error error;
    ep_format(frame.parent, sizeof frame.parent, "%s", id);
    for (int depth = 0; frame.parent[0] != '\0'; depth++) {
        char next[EP_FRAME_ID_SIZE];
        memcpy(next, frame.parent, sizeof next);
        REQUIRE(depth < 24 && ep_world_get_frame(world, next, (ep_instant){ep_world_tick(world)}, &frame, &error),
                "%s does not lead to the root", id);
        around = around != NULL                   ? around
                 : strcmp(next, MOON_FRAME) == 0  ? MOON_FRAME
                 : strcmp(next, EARTH_FRAME) == 0 ? EARTH_FRAME
                                                  : NULL;
    }
    EXPECT_TEXT(frame.id, "universe");
    return around;
}

/// Legs and knocks can change a speed by some metres a second. A missing term of a frame's motion is tens or hundreds.
static void check_continuity(ep_id id, const nearest_query *before, const nearest_query *after, double seconds,
                             double approach)
{
    double kick = ep_distance(before->pose.velocity, after->pose.velocity);
    double leap =
        ep_distance(after->pose.position, ep_add_scaled(before->pose.position, before->pose.velocity, seconds));
    REQUIRE(kick < 12 + 2 * approach && leap < 0.5 + kick * seconds,
            "entity %d went from %s to %s with a leap of %g m and a kick of %g m/s", (int)id, before->frame,
            after->frame, leap, kick);
}

/// The speed at which something came aboard from open space. It may hit the doorway on its way in, and bounce.
static double approach_of(ep_world *world, const nearest_query *before, const nearest_query *after)
{
    ep_pose pose = before->pose;
    ep_error error;
    bool came_aboard = before->frame[0] == 'b' && after->frame[0] == 'i';
    EXPECT(ep_world_reframe(world, &pose, before->around, after->frame, (ep_instant){ep_world_tick(world)}, &error));
    return came_aboard ? ep_length(pose.velocity) : 0;
}

/// Whether nothing has happened since the last glimpse that may rightly move something at once.
static bool was_calm(const simulation *run, uint64_t commands)
{
    const ep_core *core = run->test->core;
    int64_t ticks = ep_world_tick(core->context.world) - run->book.glimpsed_at;
    bool is_calm = ticks == 1 && commands == run->book.commands_then;
    for (size_t back = 0; is_calm && back < 32 && back < core->events.lines.count; back++) {
        const char *event = core->events.lines.items[core->events.lines.count - 1 - back];
        is_calm = number_at(parsed(event), "tick") < (double)run->book.glimpsed_at ||
                  (strstr(event, "\"speed\"") == NULL && strstr(event, "\"removed\"") == NULL);
    }
    return is_calm;
}

void check_world(simulation *run)
{
    ep_world *world = run->test->core->context.world;
    const ep_saving *saving = &run->test->core->context.saving;
    uint64_t commands = run->test->stored_commands + saving->sealed.entries.count + saving->recorder.open.entries.count;
    if (ep_world_tick(world) == run->book.glimpsed_at) {
        return;
    }
    for (ep_id id = ep_world_next_entity(world, 0); id != 0; id = ep_world_next_entity(world, id)) {
        ep_entity_info info;
        ep_error error;
        EXPECT(id < MOST_ENTITIES && ep_world_get_entity(world, id, NULL, &info, &error));
        nearest_query *before = &run->book.glimpses[id];
        nearest_query now = {.around = check_chain(world, info.frame)};
        memcpy(now.frame, info.frame, sizeof now.frame);
        EXPECT(ep_world_get_entity(world, id, now.around, &info, &error));
        now.pose = info.pose;
        EXPECT(isfinite(ep_length(now.pose.position) + ep_length(now.pose.velocity) +
                        ep_length(now.pose.angular_velocity) + now.pose.orientation.w));
        if (strcmp(before->frame, now.frame) != 0 && now.around != NULL && before->around == now.around &&
            was_calm(run, commands)) {
            check_continuity(id, before, &now, 1.0 / ep_world_tick_hz(world), approach_of(world, before, &now));
            run->totals->frame_changes++;
        }
        *before = now;
    }
    run->book.glimpsed_at = ep_world_tick(world);
    run->book.commands_then = commands;
}

void check_promises(const simulation *run, ep_world *world)
{
    ep_entity_info vault;
    ep_commit saved = {0};
    ep_error error;
    EXPECT(ep_world_get_entity(world, 1, NULL, &vault, &error));
    EXPECT_BETWEEN(strtol(vault.game.data, NULL, 10), run->book.acknowledged, run->book.written);
    ep_data_info count = {.value = "1"};
    ep_world_get_data(world, COUNT_KEY, &count);
    EXPECT_TEXT(count.value, run->keeps_books ? vault.game.data : "1");
    EXPECT(ep_store_events(run->store, 0, MOST_EVENTS, &saved, &error));
    for (size_t seq = ep_world_stats(world).events + 1; seq < MOST_EVENTS; seq++) {
        REQUIRE(run->book.events[seq] == 0, "event %zu was delivered, and then undone", seq);
    }
    EP_EACH (event, &saved.events) {
        uint64_t delivered = run->book.events[event->seq];
        REQUIRE(delivered == 0 || delivered == hash_of_event(event->json),
                "event %d was saved otherwise than it was delivered", (int)event->seq);
    }
    if (run->has_script) {
        check_handled(world, &saved);
    }
    ep_commit_clear(&saved);
}
