// Saves that the release wrote: one that it stopped cleanly, and one that a SIGKILL left with its -wal.
#include <signal.h>
#include <string.h>

#include "tests/release/recording.h"

TestSuite(release_saves, .init = enter_release);

/// Unpacks a save as world.db, and returns what the release found in it.
static const cJSON *unpack(const char *name)
{
    output_of("for file in '%s'/%s.db*.gz; do gzip -dc \"$file\" >\"world.$(basename \"${file##*/%s.}\" .gz)\"; done",
              RECORDINGS, name, name);
    return parsed(read_file(text("%s/%s.json", RECORDINGS, name)));
}

static void expect_printed(const cJSON *facts, const char *key, const char *words)
{
    in_case("epicycle %s", words);
    expect_still_there(key, json_at(facts, key), last_line(output_of("epicycle %s", words)));
}

static void expect_rows(const cJSON *facts, const char *key, const char *words)
{
    in_case("epicycle %s", words);
    expect_still_there(key, json_at(facts, key), parsed(text("[%s]", output_of("epicycle %s | paste -sd ,", words))));
}

/// New columns may only follow the old, since a reader may go by position.
static void expect_columns(const cJSON *facts, const char *what, const char *options)
{
    const char *columns = text_at(facts, text("columns.%s", what));
    const char *table = output_of("epicycle export %s world.db %s", what, options);
    EXPECT_TEXT(text("%.*s", (int)strlen(columns), table), columns);
}

static void expect_history(const cJSON *facts, const char *path)
{
    expect_printed(facts, "journalled", text("replay %s --at journalled --json", path));
    expect_printed(facts, "checkpointed", text("replay %s --at checkpointed --json", path));
}

static void expect_readable(const char *name)
{
    const cJSON *facts = unpack(name);
    expect_printed(facts, "info", "info world.db --json");
    expect_history(facts, "world.db");
    expect_printed(facts, "end", "replay world.db --json");
    expect_printed(facts, "end", "replay world.db --verify --json");

    expect_rows(facts, "events", "export events world.db --format jsonl");
    expect_rows(facts, "trajectory",
                "export trajectories world.db --entity walker --to journalled --every 1.25 --format jsonl");
    expect_columns(facts, "events", "");
    expect_columns(facts, "trajectories", "--entity walker --to journalled --every 1.25");
    output_of("epicycle export state world.db --at checkpointed >moment.json");
    expect_printed(facts, "checkpointed", "run moment.json --for 0 --json");
}

Test(release_saves, a_stopped_save_can_be_read_verified_and_exported)
{
    expect_readable("stopped");
}

Test(release_saves, a_killed_save_can_be_read_verified_and_exported)
{
    expect_readable("killed");
}

static void expect_copyable(const char *name)
{
    const cJSON *facts = unpack(name);
    output_of("epicycle backup world.db backup.db");
    expect_history(facts, "backup.db");
    expect_printed(facts, "end", "replay backup.db --verify --json");
    output_of("epicycle fork world.db fork.db --at checkpointed");
    expect_printed(facts, "checkpointed", "replay fork.db --verify --json");
}

Test(release_saves, a_stopped_save_can_be_backed_up_and_forked)
{
    expect_copyable("stopped");
}

Test(release_saves, a_killed_save_can_be_backed_up_and_forked)
{
    expect_copyable("killed");
}

static ep_client *connect_to(const server *host, const char *role, const char *account)
{
    return connect_with((ep_client_options){.server = host->address, .token = token_of(role, account)});
}

static void expect_last_entities(const cJSON *facts, ep_client *admin)
{
    expect_still_there("entities", json_at(facts, "end.entities"), json_at(ask(admin, "entity.list", " "), "entities"));
}

static void expect_bans(const cJSON *facts, const server *host)
{
    for (const cJSON *account = json_at(facts, "banned.0"); account != NULL; account = account->next) {
        ep_error error = {0};
        ep_client_options options = {
            .server = host->address, .token = token_of("player", account->valuestring), .timeout_ms = 1000 * PATIENCE};
        ep_client_close(ep_client_connect(&options, &error));
        REQUIRE(error.reason == EP_BANNED, "%s is no longer banned", account->valuestring);
    }
}

static void expect_receipts(const cJSON *facts, const server *host)
{
    for (const cJSON *call = json_at(facts, "keyed.0"); call != NULL; call = call->next) {
        ep_client *client = connect_to(host, text_at(call, "role"), text_at(call, "account"));
        const char *params = printed(json_at(call, "params"));
        expect_still_there(params, json_at(call, "result"),
                           ask(client, text_at(call, "method"), "%.*s", (int)strlen(params) - 2, params + 1));
    }
}

static void expect_events(const cJSON *facts, ep_client *admin)
{
    EXPECT(number_at(ask(admin, "event.subscribe", "'after': 0"), "seq") >= count_at(facts, "events"));
    for (const cJSON *event = json_at(facts, "events.0"); event != NULL; event = event->next) {
        expect_still_there("event", event, parsed(await_message(admin, EP_MESSAGE_EVENT)->json));
    }
}

static void expect_servable(const char *name)
{
    const cJSON *facts = unpack(name);
    // Naming the world's file has the server check that the save is still known to be of that world.
    server *host = start_server("'" RECORDINGS "/world.json' --warp 0");
    ep_client *admin = connect_to(host, "admin", "root");
    EXPECT_EQUAL(number_at(ask(admin, "world.get", " "), "tick"), number_at(facts, "end.tick"));
    expect_events(facts, admin);
    expect_bans(facts, host);
    expect_receipts(facts, host);
    expect_last_entities(facts, admin);
    EXPECT_EQUAL(count_at(ask(admin, "maneuver.list", "'entity': 'ferry'"), "maneuvers"), 1);

    run_until(admin, number_at(facts, "end.tick") / RECORDED_TICK_HZ + 0.25);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    output_of("epicycle replay world.db --verify");
    expect_history(facts, "world.db");
}

Test(release_saves, a_stopped_save_is_served_with_its_bans_keys_and_events)
{
    expect_servable("stopped");
}

Test(release_saves, a_killed_save_is_served_with_its_bans_keys_and_events)
{
    expect_servable("killed");
}

Test(release_saves, a_save_is_played_to_clients)
{
    const cJSON *facts = unpack("stopped");
    const server *host = start_program("", "replay world.db --serve --listen 127.0.0.1:0 --warp 0");
    ep_client *admin = connect_to(host, "admin", "root");
    const char *replay =
        json_text("{'start': 0, 'end': %.17g, 'time': 0, 'rate': 0}", number_at(facts, "end.tick") / RECORDED_TICK_HZ);
    expect_still_there("replay.get", parsed(replay), ask(admin, "replay.get", " "));
    ask(admin, "replay.seek", "'time': %.17g", number_at(facts, "end.tick") / RECORDED_TICK_HZ);
    expect_last_entities(facts, admin);
}
