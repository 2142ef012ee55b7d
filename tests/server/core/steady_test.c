// A steady tick allocates nothing. The linker sends the project's own calls of these functions here.
#include "server/replication/batches.h"
#include "server/replication/client_state.h"
#include "sim/world/threads.h"
#include "tests/support/fake_client.h"

static _Thread_local size_t allocations;

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names.
typedef int comparison(const void *, const void *);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
void __real_qsort(void *items, size_t count, size_t size, comparison *compare);
void __wrap_qsort(void *items, size_t count, size_t size, comparison *compare);

void *__wrap_calloc(size_t count, size_t size)
{
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    allocations++;
    return __real_realloc(memory, size);
}

/// The C library takes room for a kilobyte or more from the heap.
void __wrap_qsort(void *items, size_t count, size_t size, comparison *compare)
{
    allocations += count * size >= 1024;
    __real_qsort(items, count, size, compare);
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

static test_world *busy_world(void)
{
    test_world *place = open_test_world(" ");
    for (int i = 1; i <= 450; i += 3) {
        SPAWN(place, "'frame': 'Moon', 'orbit': {'altitude': %d, 'true_anomaly_deg': %d}", 100000 + 50 * i, i / 90);
        SPAWN(place, "'frame': 'Moon', 'orbit': {'altitude': %d, 'inclination_deg': 1}", 200000 + 50 * i);
        call(place, "entity.control", "'entity': '%d', 'thrust': [0, 0, -0.1], 'torque': [0, 0.01, 0]", i);
        SPAWN(place, "'class': 'character', 'surface': {'body': 'Moon', 'latitude_deg': %g}", 1e-4 * i);
        call(place, "character.control", "'entity': '%d', 'move': [0, 0, -1], 'yaw_deg': 90", i + 2);
    }
    SPAWN(place, "'name': 'hopper', 'class': 'shuttle', 'surface': {'body': 'Moon', 'longitude_deg': 0.01}");
    call(place, "entity.control", "'entity': 'hopper', 'assist': true, 'thrust': [0, 0.01, 0]");
    SPAWN(place, "'name': 'ring', 'class': 'ring', 'frame': 'Moon', 'orbit': {'altitude': 5e5}");
    SPAWN(place, "'name': 'jogger', 'class': 'character', 'frame': 'ring/interior'");
    call(place, "character.control", "'entity': 'jogger', 'move': [1, 0, 0]");
    return place;
}

/// What a client and the disk do is left out of the count.
static size_t allocations_of_tick(fake_client *client)
{
    ep_core *core = client->test->core;
    ep_session *session = core->context.sessions.items[client->connection];
    size_t before = allocations;
    ep_world_advance(core->context.world, ep_world_tick(core->context.world) + 1, SIZE_MAX);
    core->context.now += 1.0 / 64;
    core->context.effects.count = 0;
    ep_arena_reuse(&core->context.effect_bytes);
    session->udp.heard = core->context.now;
    EP_PUSH(&core->replicator.due, client->connection);
    ep_start_batch(&core->context, &core->replicator);
    ep_note_acks(session->client_state,
                 &(ep_acks){core->context.now, UINT32_MAX, (uint16_t)session->client_state->recipient.link.sent});
    return allocations - before;
}

Test(steady, ticks_of_flying_walking_and_sending_allocate_nothing)
{
    fake_client *client =
        open_fake_client(open_fake_host(busy_world()), 1, EP_ROLE_ADMIN, "ada", "'entity': '3', 'budget': 8e6");
    play_for(client, 3);
    EXPECT(allocations > 0);
    for (int tick = 0; tick < 200; tick++) {
        allocations_of_tick(client);
    }
    uint64_t packets = client->test->core->context.metrics.packets_sent;
    size_t total = 0;
    for (int tick = 0; tick < 200; tick++) {
        total += allocations_of_tick(client);
    }
    EXPECT_EQUAL(total, 0);
    EXPECT(client->test->core->context.metrics.packets_sent >= packets + 200);
    EXPECT_EQUAL(entity(client->test->place, "hopper").motion, EP_MOTION_FLYING);
}

/// On this thread, where allocations are counted. No room goes with a lane, so that is no easier.
static void run_backwards(void *loops, size_t count, ep_task *task, void *data)
{
    ++*(size_t *)loops;
    while (count-- > 0) {
        task(data, count, 0);
    }
}

/// Out and back. New ground may make the terrain's cache grow, so only a lap that repeats another is steady.
static size_t allocations_of_lap(test_world *place, int walkers)
{
    size_t total = 0;
    for (int way = -1; way <= 1; way += 2) {
        for (int i = 1; i <= walkers; i++) {
            call(place, "character.control", "'entity': '%d', 'move': [%d, 0, 0]", i, way);
        }
        size_t before = allocations;
        ep_world_advance(place->world, ep_world_tick(place->world) + 40, SIZE_MAX);
        total += allocations - before;
    }
    return total;
}

Test(steady, nor_do_ticks_that_are_shared_out)
{
    for (int sites = 1; sites <= 6; sites += 5) {
        in_case("%d sites", sites);
        test_world *place = open_test_world(" ");
        for (int i = 1; i <= 600; i++) {
            SPAWN(place, "'class': 'character', 'surface': {'body': 'Moon', 'latitude_deg': %g, 'longitude_deg': %d}",
                  5e-5 * i, i % sites);
        }
        size_t loops = 0;
        ep_world_use_threads(place->world,
                             (ep_thread_pool){.for_each = run_backwards, .context = &loops, .threads = 4});
        EXPECT(allocations_of_lap(place, 600) > 0);
        allocations_of_lap(place, 600);
        loops = 0;
        EXPECT_EQUAL(allocations_of_lap(place, 600), 0);
        EXPECT_EQUAL(loops, 80);
    }
}
