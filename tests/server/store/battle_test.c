// The save of a crowd that fights: its runs of inputs, shots and events, and its commits that have no hash.
#include <sqlite3.h>
#include <string.h>

#include "proto/wire/packet.h"
#include "server/journal/recorder.h"
#include "server/store/store.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "tests/support/program.h"
#include "tests/support/test_world.h"

TestSuite(battle_saves, .init = enter_sandbox);

enum {
    SOLDIERS = 300,
    ABREAST = 17,
    TICKS = 80,
    TICKS_A_COMMIT = 3,
    /// That of a shot with a key, and of a bookmark. It is in the middle of a commit.
    SPECIAL_TICK = 41
};

typedef struct battle {
    ep_recorder recorder;
    ep_random random;
    uint64_t hashes[TICKS + 1]; ///< At the end of each tick's commands.
    uint64_t bookmarked_hash;
    ep_commit told; ///< Every event.
    size_t commands;
} battle;

static void take_events(battle *fight)
{
    size_t count;
    const ep_event *events = ep_world_take_events(fight->recorder.world, &count);
    for (size_t i = 0; i < count; i++) {
        const char *json = ep_arena_text(&fight->told.arena, ep_record_event(&fight->recorder, &events[i]));
        EP_PUSH(&fight->told.events, (ep_journal_event){events[i].seq, events[i].at.tick, events[i].entity,
                                                        ep_event_name(events[i].kind), json});
    }
}

static void submit(battle *fight, ep_command command)
{
    EXPECT(ep_world_apply(fight->recorder.world, &command, NULL, &(ep_error){0}));
    ep_record_command(&fight->recorder, &command);
    fight->commands++;
}

/// Asking the world itself would take the hash that the recorder is to go without.
static uint64_t hash_after(ep_world *twin, const ep_commit *open, size_t *played, int64_t tick)
{
    ep_commit so_far = *open;
    so_far.end.tick = tick;
    for (ep_play_status status = EP_PLAYING; status != EP_PLAY_AT_END;) {
        *played += *played < open->entries.count && open->entries.items[*played].bookmark != NULL;
        status = ep_play_step(twin, &so_far, played, EP_THE_END, SIZE_MAX, &(ep_error){0});
        EXPECT(status != EP_PLAY_FAILED);
    }
    return ep_world_hash(twin);
}

static void play_tick(battle *fight, ep_world *twin, size_t *played, int64_t tick)
{
    ep_recorder *recorder = &fight->recorder;
    ep_world_advance(recorder->world, tick, SIZE_MAX);
    for (ep_id soldier = 1; soldier <= SOLDIERS; soldier++) {
        ep_input input = {soldier, true, {0, 0, -1}, .turns = true};
        input.yaw_deg = ep_random_between(&fight->random, -180, 180);
        input = ep_input_rounded(&input);
        ep_id_text id;
        ep_command control = ep_input_command(&input, &id);
        EXPECT(ep_world_apply(recorder->world, &control, NULL, &(ep_error){0}));
        ep_record_input(recorder, &input);
        fight->commands++;
        if ((soldier + (ep_id)tick) % 20 == 0) {
            submit(fight, (ep_command){EP_WEAPON_FIRE, .params.weapon_fire = {.entity = id.text, .weapon = "rifle"}});
        }
        if (tick == SPECIAL_TICK && soldier == 120 - SPECIAL_TICK) {
            EP_PUSH(&recorder->open.receipts,
                    (ep_idempotency_record){"ada", "once", .entries = recorder->open.entries.count});
        } else if (tick == SPECIAL_TICK && soldier == 200) {
            fight->bookmarked_hash = hash_after(twin, &recorder->open, played, tick);
            ep_record_bookmark(recorder, "midst", false);
        }
    }
    if (tick % 16 == 0) {
        submit(fight, (ep_command){EP_EVENT_EMIT, .params.event_emit.name = "bell"});
    }
    take_events(fight);
    fight->hashes[tick] = hash_after(twin, &recorder->open, played, tick);
}

static ep_store *fight_and_save(battle *fight)
{
    test_world *place = open_test_world("'classes': [{'name': 'soldier', 'kind': 'character', 'mass': 80, 'weapons': "
                                        "[{'name': 'rifle', 'speed': 400, 'range': 300, 'interval': 0.1}]}]");
    for (int i = 0; i < SOLDIERS; i++) {
        int row = i / ABREAST;
        SPAWN(place, "'class': 'soldier', 'surface': {'body': 'Moon', 'latitude_deg': %f, 'longitude_deg': %f}",
              1e-4 * row, 1e-4 * (i % ABREAST));
    }
    ep_error error;
    ep_world *world = ep_world_copy(place->world);
    ep_world *twin = ep_world_copy(world);
    ep_store *store = ep_store_open("battle.db", EP_STORE_CREATE, &error);
    fight->recorder = ep_recorder_start(world);
    EXPECT(ep_start_save(store, &fight->recorder, 1, NULL, &error));
    size_t played = 0;
    for (int64_t tick = 1; tick <= TICKS; tick++) {
        play_tick(fight, twin, &played, tick);
        if (tick % TICKS_A_COMMIT == 0 || tick == TICKS) {
            ep_commit commit = ep_recorder_seal(&fight->recorder, false);
            REQUIRE(ep_store_write(store, &commit, &error), "%s", error.message);
            ep_commit_clear(&commit);
            played = 0;
        }
    }
    EXPECT(ep_world_hash(world) == fight->hashes[TICKS]);
    ep_world_destroy(twin);
    ep_world_destroy(world);
    return store;
}

static void expect_moment(ep_store *store, ep_moment moment, uint64_t hash, size_t receipts, const ep_commit *told)
{
    ep_error error;
    ep_commit recalled = {0};
    ep_world *world = ep_store_branch(store, moment, &recalled, &error);
    REQUIRE(world != NULL, "%s", error.message);
    EXPECT(ep_world_hash(world) == hash);
    EXPECT_EQUAL(recalled.receipts.count, receipts);
    uint64_t last = ep_world_stats(world).events;
    EXPECT_TEXT(recalled.events.items[recalled.events.count - 1].json,
                told->events.items[last - told->events.items[0].seq].json);
    ep_commit_clear(&recalled);
    ep_world_destroy(world);
}

Test(battle_saves, each_moment_and_each_event_comes_back)
{
    battle fight = {0};
    ep_error error;
    ep_store *store = fight_and_save(&fight);
    for (int64_t tick = SPECIAL_TICK - 2; tick <= SPECIAL_TICK + 2; tick++) {
        in_case("tick %d", (int)tick);
        expect_moment(store, (ep_moment){tick, INT64_MAX}, fight.hashes[tick], tick >= SPECIAL_TICK, &fight.told);
    }
    in_case("the bookmark, and the end");
    ep_save_summary summary = {0};
    EXPECT(ep_store_summarize(store, &summary, &error));
    const ep_entry *bookmark = summary.bookmarks.entries.items;
    expect_moment(store, (ep_moment){bookmark->tick, bookmark->seq}, fight.bookmarked_hash, 1, &fight.told);
    ep_save_summary_free(&summary);
    expect_moment(store, EP_THE_END, fight.hashes[TICKS], 1, &fight.told);

    // The pages start and end within runs.
    ep_commit saved = {0};
    for (size_t count = 1; count != saved.events.count;) {
        count = saved.events.count;
        EXPECT(ep_store_events(store, count > 0 ? saved.events.items[count - 1].seq : 0, 37, &saved, &error));
        EXPECT_BETWEEN(saved.events.count - count, 0, 37);
    }
    EXPECT_EQUAL(saved.events.count, fight.told.events.count);
    for (size_t i = 0; i < saved.events.count; i++) {
        const ep_journal_event *read = &saved.events.items[i];
        const ep_journal_event *told = &fight.told.events.items[i];
        EXPECT(read->seq == told->seq && read->tick == told->tick && read->entity == told->entity);
        EXPECT_TEXT(read->kind, told->kind);
        EXPECT_TEXT(read->json, told->json);
    }
    ep_commit_clear(&saved);
    ep_commit_clear(&fight.told);
    ep_store_close(store);
}

static int64_t ask_sql(const char *sql)
{
    sqlite3 *db;
    sqlite3_stmt *statement = NULL;
    EXPECT(sqlite3_open("battle.db", &db) == SQLITE_OK &&
           sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
    int64_t answer = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    sqlite3_close(db);
    return answer;
}

static const char *verify(ep_replay_report *report, ep_error *error)
{
    ep_store *store = ep_store_open("battle.db", EP_STORE_READ, error);
    ep_world *world = ep_store_verify(store, EP_THE_END, report, error);
    const char *verdict = world != NULL ? "sound" : error->message;
    ep_world_destroy(world);
    ep_store_close(store);
    return verdict;
}

Test(battle_saves, it_has_few_rows_and_few_hashes_and_verifies)
{
    battle fight = {0};
    ep_store_close(fight_and_save(&fight));
    ep_error error;
    ep_replay_report report;
    EXPECT_TEXT(verify(&report, &error), "sound");
    EXPECT_EQUAL(report.commands, fight.commands);
    EXPECT_EQUAL(report.events, fight.told.events.count);
    EXPECT_BETWEEN(report.events, TICKS * SOLDIERS / 20.0 + 500, INFINITY);
    // The first, and one after each half of a second.
    EXPECT_EQUAL(ask_sql("SELECT count(*) FROM journal WHERE hash <> 0"), 3);
    EXPECT_EQUAL(ask_sql("SELECT count(*) FROM journal WHERE method = 'weapon.fire'"), 1);
    EXPECT_EQUAL(ask_sql("SELECT count(*) FROM event WHERE kind = 'custom'"), TICKS / 16.0);
    EXPECT_BETWEEN(ask_sql("SELECT count(*) FROM event WHERE kind = 'combat'"), 1, TICKS);

    ask_sql("UPDATE event SET run = (SELECT run FROM event WHERE run NOT NULL ORDER BY seq) WHERE run NOT NULL");
    EXPECT_CONTAINS(verify(&report, &error), "of its event table fails its checksum");
    ep_commit_clear(&fight.told);
}
