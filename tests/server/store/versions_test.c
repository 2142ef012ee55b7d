// Saves from older formats and older rules, and damaged ones.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "proto/json/compare.h"
#include "server/store/database.h"
#include "tests/support/disk.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(versions, .init = enter_sandbox);

static const char *fixture(int format, const char *extension)
{
    return text(SOURCE_ROOT "/tests/fixtures/format-%d.%s", format, extension);
}

/// A later build may add keys. The hash holds what was saved to the bit, but later rules may round otherwise where they
/// carry a coast to the present.
static void expect_kept(void *context, const char *path, const cJSON *then, const cJSON *now)
{
    bool is_rounding = *(bool *)context && then != NULL && now != NULL && ep_json_is_number(then) &&
                       fabs(now->valuedouble - then->valuedouble) <= 1e-10 * fmax(1, fabs(then->valuedouble));
    REQUIRE(then == NULL || is_rounding, "%s was %s, and is %s", path, printed(then),
            now != NULL ? printed(now) : "gone");
}

static void expect_whole(int format)
{
    bool has_older_rules =
        strstr(output_of("epicycle replay %s --verify 2>&1", fixture(format, "db")), "older rules") != NULL;
    ep_json_compare(parsed(read_file(fixture(format, "json"))),
                    last_line(output_of("epicycle replay world.db --verify --json")), expect_kept, &has_older_rules);
}

static void expect_every_kind(const char *state)
{
    static const char *const FRAMES[] = {"u:", "s:", "b:", "sf:", "i:"};
    for (ep_motion motion = 0; motion < EP_MOTION_COUNT; motion++) {
        EXPECT_CONTAINS(state, text("\"motion\":\"%s\"", ep_motion_name(motion)));
    }
    for (size_t i = 0; i < EP_COUNT(FRAMES); i++) {
        EXPECT_CONTAINS(state, text("\"frame\":\"%s", FRAMES[i]));
    }
}

Test(versions, a_save_of_each_format_opens_whole_and_is_backed_up_before_it_is_migrated)
{
    for (int format = 1; format <= ep_db_latest_version(); format++) {
        in_case("format %d", format);
        expect_every_kind(read_file(fixture(format, "json")));
        copy_file(fixture(format, "db"), "world.db");
        expect_whole(format);
        expect_failure(1, "epicycle serve sol --listen 127.0.0.1:0", "holds a different world");
        output_of("cmp world.db %s && test ! -e world.db.format-%d", fixture(format, "db"), format);

        server *host = start_server(SOURCE_ROOT "/tests/fixtures/everything.json --warp 0");
        expect_failure(
            1, text("epicycle ctl world.get --server %s --token %s", host->address, token_of("player", "mallory")),
            "griefing");
        EXPECT_TEXT(output_of("epicycle ctl --server %s entity.spawn '{\"key\": \"once\", \"position\": [1e11, 0, 0]}'",
                              host->address),
                    "{\"id\":\"13\"}\n");
        EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
        expect_whole(format);
        EXPECT_EQUAL(run_sql("world.db", "PRAGMA user_version"), ep_db_latest_version());
        if (format < ep_db_latest_version()) {
            EXPECT_EQUAL(run_sql(text("world.db.format-%d", format), "PRAGMA user_version"), format);
            output_of("epicycle diff world.db world.db.format-%d", format);
        }
    }
}

Test(versions, a_save_whose_migration_was_killed_half_way_can_be_read_at_once)
{
    sqlite3 *db = NULL;
    copy_file(fixture(1, "db"), "dying.db");
    EXPECT(sqlite3_open("dying.db", &db) == SQLITE_OK &&
           sqlite3_exec(db, "BEGIN; DELETE FROM entity_state", NULL, NULL, NULL) == SQLITE_OK &&
           sqlite3_db_cacheflush(db) == SQLITE_OK);
    output_of("cp dying.db world.db && cp dying.db-journal world.db-journal");
    sqlite3_close(db);
    expect_whole(1);
}

static void set_rules(int rules)
{
    run_sql("world.db",
            text("UPDATE checkpoint SET rules = %d; UPDATE checkpoint SET checksum = checksum(" EP_CHECKPOINT_COLUMNS
                 ", is_start)",
                 rules));
}

/// A push that the journal now gives another strength stands in for rules that gave the same push another outcome.
static void make_old_save(void)
{
    server *host = start_server("demo --warp 0");
    ep_client *admin = connect_as(host, "admin", false);
    for (int i = 1; i <= 3; i++) {
        ask(admin, "entity.push", "'entity': 'courier', 'impulse': [%d, 0, 0]", 110 * i);
        run_until(admin, 100 * i);
        ask(admin, i < 3 ? "save.checkpoint" : "world.get", " ");
    }
    stop_server(host, SIGKILL);
    run_sql("world.db", "UPDATE journal SET params = replace(replace(params, '220', '221'), '330', '331');"
                        "UPDATE journal SET checksum = checksum(seq, tick, method, params, inputs, hash, digests)");
    set_rules(EP_RULES_VERSION - 1);
}

Test(versions, a_save_from_older_rules_goes_on_and_says_what_it_cannot_reproduce)
{
    make_old_save();
    double second = run_sql("world.db", "SELECT tick / 64.0 FROM checkpoint ORDER BY seq LIMIT 1 OFFSET 1");
    EXPECT_CONTAINS(output_of("epicycle replay world.db --verify"),
                    text("older rules wrote the stretch from %.15g s to ", second));
    EXPECT_TEXT(shell("epicycle replay world.db --at 1").err, "");

    static const char *const VIEWS[] = {"replay world.db --at 199", "export state world.db --at 199",
                                        "export trajectories world.db --every 10 --entity courier",
                                        "fork world.db fork.db --at 199"};
    for (size_t i = 0; i < EP_COUNT(VIEWS); i++) {
        outcome view = shell("epicycle %s", VIEWS[i]);
        REQUIRE(view.status == 0 && strstr(view.out, i == 2 ? ",290," : "199") != NULL, "%s: %s", VIEWS[i], view.err);
        EXPECT_CONTAINS(view.err, "warning: world.db: older rules wrote this history");
    }

    server *host = start_server("");
    EXPECT_EQUAL(number_at(ask(connect_as(host, "admin", false), "world.get", " "), "stats.entities"), 10);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    EXPECT_CONTAINS(output_of("epicycle replay world.db --verify"), "verified otherwise");
    EXPECT_EQUAL(number_at(parsed(output_of("epicycle info world.db --json")), "history.1.rules"), EP_RULES_VERSION);
    set_rules(EP_RULES_VERSION + 1);
    expect_failure(1, "epicycle replay world.db", "from a newer Epicycle: its rules version");
}

Test(versions, damage_is_refused_untouched_and_the_last_sound_state_is_recovered)
{
    static const char *const CASES[][2] = {
        {"UPDATE entity_state SET frame = 's:SOL' WHERE checkpoint = (SELECT max(seq) FROM checkpoint)",
         "the very end"},
        {"UPDATE checkpoint SET tick = tick + 1 WHERE seq = (SELECT max(seq) FROM checkpoint)", "the very end"},
        {"UPDATE definition SET json = replace(json, 'Mars', 'Marr')", "the very end"},
        {"UPDATE world SET fingerprint = 1", "may be lost"},
        {"UPDATE ban SET reason = ''", "the very end"},
        {"UPDATE journal SET tick = 0 WHERE seq >= (SELECT max(seq) FROM journal WHERE inputs NOT NULL); DELETE FROM "
         "checkpoint WHERE seq = (SELECT max(seq) FROM checkpoint)",
         "may be lost"},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        // Recovery replays, which ends in the same bits only under the rules that made the save.
        copy_file(fixture(3, "db"), "world.db");
        run_sql("world.db", CASES[i][0]);
        const char *before = output_of("cksum world.db");
        expect_failure(1, "epicycle serve --listen 127.0.0.1:0", "world.db: the save is damaged");
        in_case("%s", CASES[i][0]);
        const char *result = output_of("rm -f new.db; epicycle recover world.db new.db");
        EXPECT_CONTAINS(result, CASES[i][1]);
        EXPECT_TEXT(output_of("cksum world.db"), before);
        output_of("epicycle replay new.db --verify && epicycle diff %s new.db --at %g", fixture(3, "db"),
                  strtod(strstr(result, " at ") + 4, NULL) - 1e-4);
    }
}

/// Older rules wrote it. Without its last checkpoint, the journal is replayed under today's, which round otherwise.
Test(versions, a_damaged_save_of_format_2_is_recovered_and_says_what_it_cannot_prove)
{
    static const struct {
        const char *damage;
        bool is_exact;
    } CASES[] = {
        {"UPDATE definition SET json = substr(json, 1, instr(json, 'Mars') + 2) || 'r' || substr(json, instr(json, "
         "'Mars') + 4)",
         true},
        {"UPDATE ban SET reason = ''", true},
        {"UPDATE entity_state SET frame = 's:SOL' WHERE checkpoint = (SELECT max(seq) FROM checkpoint)", false},
        {"UPDATE checkpoint SET tick = tick + 1 WHERE seq = (SELECT max(seq) FROM checkpoint)", false},
    };
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s", CASES[i].damage);
        copy_file(fixture(2, "db"), "world.db");
        run_sql("world.db", CASES[i].damage);
        const char *before = output_of("cksum world.db");
        expect_failure(1, "epicycle replay world.db --verify", "damaged");
        const char *result = output_of("rm -f new.db; epicycle recover world.db new.db 2>&1");
        EXPECT_CONTAINS(result, "the very end");
        EXPECT(CASES[i].is_exact || strstr(result, "older rules") != NULL);
        EXPECT_TEXT(output_of("cksum world.db"), before);
        EXPECT_EQUAL(run_sql("new.db", "PRAGMA user_version"), ep_db_latest_version());
        cJSON *wanted = parsed(read_file(fixture(2, "json")));
        if (!CASES[i].is_exact) {
            cJSON_DeleteItemFromObjectCaseSensitive(wanted, "hash");
        }
        ep_json_compare(wanted, last_line(output_of("epicycle replay new.db --verify --json")), expect_kept,
                        &(bool){true});
    }
}
