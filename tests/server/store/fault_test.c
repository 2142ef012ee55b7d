// The store on a disk that fails, and on a file that has rotted.
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/journal/recorder.h"
#include "server/store/store.h"
#include "sim/base/hash.h"
#include "tests/support/disk.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"
#include "tests/support/test_world.h"

TestSuite(faults, .init = enter_sandbox);

#define FIRST_FORMAT SOURCE_ROOT "/tests/fixtures/format-1.db"

enum {
    COMMITS = 5
};

/// The hashes that a save may hold: of the last write that was acknowledged, and of one that was not.
typedef struct promise {
    uint64_t kept, attempted;
    disk *mending; ///< Unless it is NULL, it mends once a write has failed, and then the retry must not.
} promise;

static ep_commit next_commit(ep_recorder *recorder, int number)
{
    ep_error error;
    ep_command spawn = {EP_ENTITY_SPAWN, .params.spawn.where.position = &(ep_vec3){1e11, 1e5 * number, 0}};
    EXPECT(ep_world_apply(recorder->world, &spawn, NULL, &error));
    ep_record_command(recorder, &spawn);
    ep_world_advance(recorder->world, ep_world_tick(recorder->world) + 3, SIZE_MAX);
    size_t count;
    const ep_event *events = ep_world_take_events(recorder->world, &count);
    for (size_t i = 0; i < count; i++) {
        ep_record_event(recorder, &events[i]);
    }
    return ep_recorder_seal(recorder, number % 2 == 1);
}

/// Tries once more, as a server would, unless the disk is gone for good.
static bool write_down(ep_store *store, ep_commit commit, promise *made)
{
    ep_error error;
    made->attempted = commit.end.hash;
    bool is_written = ep_store_write(store, &commit, &error);
    if (!is_written && made->mending != NULL) {
        *made->mending = (disk){0};
    }
    is_written = is_written || ep_store_write(store, &commit, &error);
    REQUIRE(is_written || made->mending == NULL, "%s", error.message);
    made->kept = is_written ? commit.end.hash : made->kept;
    ep_commit_clear(&commit);
    return is_written;
}

/// Begins a save or migrates one, and then appends, checkpoints, thins and closes. Returns whether all was written.
static bool write_history(promise *made)
{
    ep_error error;
    ep_store *store = ep_store_open("world.db", EP_STORE_WRITE, &error);
    bool is_new = store != NULL && ep_store_is_empty(store);
    ep_world *world = store == NULL ? NULL
                      : is_new      ? ep_world_copy(open_test_world(POINT_MASS)->world)
                                    : ep_store_resume(store, &error);
    ep_recorder recorder = world != NULL ? ep_recorder_start(world) : (ep_recorder){0};
    bool is_well = world != NULL && (!is_new || write_down(store, ep_recorder_seal_first(&recorder, 1), made));
    for (int i = 0; is_well && i < COMMITS; i++) {
        ep_store_keep(store, i == COMMITS - 2);
        is_well = write_down(store, next_commit(&recorder, i), made);
    }
    ep_store_close(store);
    ep_world_destroy(world);
    return is_well;
}

/// 0 for an empty save.
static uint64_t hash_on_disk(void)
{
    ep_error error;
    ep_replay_report report;
    ep_store *store = ep_store_open("world.db", EP_STORE_WRITE, &error);
    REQUIRE(store != NULL, "%s", error.message);
    ep_world *world = ep_store_is_empty(store) ? NULL : ep_store_verify(store, EP_THE_END, &report, &error);
    REQUIRE(world != NULL || ep_store_is_empty(store), "%s", error.message);
    uint64_t hash = world != NULL ? ep_world_hash(world) : 0;
    ep_world_destroy(world);
    ep_store_close(store);
    return hash;
}

static void lay_out(const char *fixture)
{
    static const char *const LEFTOVERS[] = {"", "-wal", "-shm", "-journal", ".format-1"};
    for (size_t i = 0; i < EP_COUNT(LEFTOVERS); i++) {
        unlink(text("world.db%s", LEFTOVERS[i]));
    }
    if (fixture != NULL) {
        copy_file(fixture, "world.db");
    }
}

static void fail_each_change(const char *fixture, int stride)
{
    disk *drive = use_test_disk();
    lay_out(fixture);
    uint64_t first = hash_on_disk();
    drive->changes = 0;
    EXPECT(write_history(&(promise){0}));
    long changes = drive->changes;
    long recovered = 0;
    for (long turn = 0; turn < 4 * changes; turn += stride) {
        lay_out(fixture);
        in_case("change %ld of %ld, in way %ld", turn / 4 + 1, changes, turn % 4);
        *drive = (disk){.fails_at = turn / 4 + 1, .stays_broken = turn & 1, .is_torn = turn & 2};
        promise made = {.kept = first, .attempted = first};
        recovered += write_history(&made);
        *drive = (disk){0};
        uint64_t found = hash_on_disk();
        EXPECT(found == made.kept || found == made.attempted);
    }
    EXPECT(changes > 100 && recovered > changes / stride);
}

Test(faults, failing_each_write_and_sync_in_turn_never_gives_a_wrong_world)
{
    fail_each_change(NULL, rounds(3, 1));
}

Test(faults, nor_does_it_in_a_migration)
{
    fail_each_change(FIRST_FORMAT, rounds(11, 1));
}

Test(faults, wherever_the_disk_broke_saving_goes_on_once_it_has_mended)
{
    static const char *const FIXTURES[] = {FIRST_FORMAT, SOURCE_ROOT "/tests/fixtures/format-3.db"};
    disk *drive = use_test_disk();
    for (size_t i = 0; i < EP_COUNT(FIXTURES); i++) {
        lay_out(FIXTURES[i]);
        *drive = (disk){0};
        EXPECT(write_history(&(promise){0}));
        // A save of the latest format starts its write-ahead log within its first few changes.
        for (long turn = 0, changes = drive->changes; turn < 2 * changes; turn += turn < 32 ? 1 : rounds(23, 1)) {
            lay_out(FIXTURES[i]);
            in_case("save %zu, change %ld, in way %ld", i, turn / 2 + 1, turn % 2);
            *drive = (disk){.fails_at = turn / 2 + 1, .stays_broken = true, .is_torn = turn & 1};
            promise made = {.mending = drive};
            bool is_written = write_history(&made);
            *drive = (disk){0};
            EXPECT(!is_written || hash_on_disk() == made.kept);
        }
    }
}

/// All that a server would take from a save, as one number, or 0 if it refuses it.
static uint64_t meaning_of(const char *path)
{
    ep_error error;
    ep_commit recalled = {0};
    ep_store *store = ep_store_open(path, EP_STORE_READ, &error);
    ep_world *world = store != NULL ? ep_store_verify(store, EP_THE_END, &(ep_replay_report){0}, &error) : NULL;
    uint64_t meaning = world != NULL && ep_store_recall(store, &recalled, &error) ? ep_world_hash(world) : 0;
    REQUIRE(meaning != 0 || strstr(error.message, path) == error.message, "it does not name the file: %s",
            error.message);
    for (size_t i = 0; meaning != 0 && i < recalled.events.count; i++) {
        meaning += ep_hash_text(recalled.events.items[i].json);
    }
    for (size_t i = 0; meaning != 0 && i < recalled.bans.count; i++) {
        meaning += ep_hash_text(recalled.bans.items[i].account);
    }
    ep_commit_clear(&recalled);
    ep_world_destroy(world);
    ep_store_close(store);
    return meaning;
}

static uint64_t loaded_hash(const char *path)
{
    ep_error error;
    ep_store *store = ep_store_open(path, EP_STORE_READ, &error);
    ep_world *world = store != NULL ? ep_store_load(store, EP_THE_END, &error) : NULL;
    uint64_t hash = world != NULL ? ep_world_hash(world) : 0;
    ep_world_destroy(world);
    ep_store_close(store);
    return hash;
}

/// Most of a small file is empty, so only bytes that hold something are tried.
Test(faults, a_flipped_bit_is_refused_or_does_no_harm)
{
    static const char SOUND[] = SOURCE_ROOT "/tests/fixtures/format-2.db";
    uint64_t meaning = meaning_of(SOUND);
    uint64_t hash = loaded_hash(SOUND);
    struct stat status;
    REQUIRE(meaning != 0 && stat(SOUND, &status) == 0, "the fixture does not open");
    const char *bytes = read_file(SOUND);
    ep_random random = {7};
    int refused = 0;
    for (int tried = 0; tried < rounds(100, 20000);) {
        uint64_t bit = ep_random_bits(&random) % (8 * (uint64_t)status.st_size);
        if (bytes[bit / 8] != 0) {
            in_case("bit %llu", (unsigned long long)bit);
            ((char *)bytes)[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
            write_bytes("world.db", bytes, (size_t)status.st_size);
            ((char *)bytes)[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
            uint64_t found[] = {meaning_of("world.db"), loaded_hash("world.db")};
            EXPECT((found[0] == 0 || found[0] == meaning) && (found[1] == 0 || found[1] == hash));
            refused += found[0] == 0;
            tried++;
        }
    }
    EXPECT(refused > 50);
}

Test(faults, a_damaged_index_does_not_hide_the_last_checkpoint_of_older_rules)
{
    enum {
        BIT = 163662 ///< In the last entry of checkpoint_by_tick.
    };
    static const char SOUND[] = SOURCE_ROOT "/tests/fixtures/format-2.db";
    struct stat status;
    REQUIRE(stat(SOUND, &status) == 0, "the fixture does not open");
    char *bytes = read_file(SOUND);
    bytes[BIT / 8] = (char)(bytes[BIT / 8] ^ 1 << BIT % 8);
    write_bytes("world.db", bytes, (size_t)status.st_size);
    expect_failure(1, "epicycle replay world.db", "its checkpoints disagree with their index");
    output_of("epicycle recover world.db recovered.db");
    EXPECT(loaded_hash("recovered.db") == loaded_hash(SOUND));
}

static long reads_to_restart(int commits)
{
    ep_error error;
    disk *drive = use_test_disk();
    lay_out(NULL);
    ep_store *store = ep_store_open("world.db", EP_STORE_CREATE, &error);
    test_world *place = open_test_world(POINT_MASS);
    for (int i = 0; i < 20; i++) {
        SPAWN(place, "'position': [1e11, %d, 0]", 10000 * i);
        call(place, "entity.control", "'entity': '%d', 'thrust': [0, 0, -1]", i + 1);
    }
    ep_recorder recorder = ep_recorder_start(place->world);
    EXPECT(write_down(store, ep_recorder_seal_first(&recorder, 1), &(promise){0}));
    for (int i = 0; i < commits; i++) {
        run_ticks(place, 1);
        EXPECT(write_down(store, ep_recorder_seal(&recorder, true), &(promise){0}));
    }
    ep_store_close(store);
    drive->reads = 0;
    EXPECT(loaded_hash("world.db") == ep_world_hash(place->world));
    return drive->reads;
}

Test(faults, a_restart_reads_about_as_much_of_an_old_world_as_of_a_young_one)
{
    long young = reads_to_restart(50);
    EXPECT_BETWEEN(reads_to_restart(1500), 1, 2 * (double)young);
}
