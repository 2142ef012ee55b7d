// Contact worlds on real threads, against the same worlds with none.
#include <pthread.h>
#include <stdatomic.h>

#include "sim/world/threads.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

enum {
    MOST_THREADS = 8,
    CABINS = 30,
    SITES = 8,
    CREW = 12 ///< Props and characters in each of those.
};

typedef struct test_pool {
    size_t threads;
    size_t loops;
    ep_task *task;
    void *data;
    size_t count;
    atomic_size_t next, lanes;
} test_pool;

/// The last is taken first, so that even threads that never overlap keep no order.
static void *take_tasks(void *context)
{
    test_pool *pool = context;
    size_t lane = pool->lanes++;
    for (size_t taken; (taken = pool->next++) < pool->count;) {
        pool->task(pool->data, pool->count - 1 - taken, lane);
    }
    return NULL;
}

static void for_each(void *context, size_t count, ep_task *task, void *data)
{
    test_pool *pool = context;
    *pool = (test_pool){.threads = pool->threads, .loops = pool->loops + 1, .task = task, .data = data, .count = count};
    pthread_t threads[MOST_THREADS] = {0};
    for (size_t i = 1; i < pool->threads; i++) {
        REQUIRE(pthread_create(&threads[i], NULL, take_tasks, pool) == 0, "no thread");
    }
    take_tasks(pool);
    for (size_t i = 1; i < pool->threads; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void lend(test_world *place, test_pool *pool)
{
    ep_world_use_threads(place->world,
                         (ep_thread_pool){.for_each = for_each, .context = pool, .threads = pool->threads});
}

/// Characters walk, jump and fire their jetpacks, and crates are thrown.
static void stir(test_world *place, ep_random *random, const char *name, bool is_character)
{
    double yaw = between(random, -180, 180);
    double roll = between(random, 0, 1);
    if (!is_character) {
        ep_vec3 impulse = any_vector(random, 10, 600);
        call(place, "entity.push", "'entity': '%s', 'impulse': [%g, %g, %g]", name, impulse.x, impulse.y, impulse.z);
        return;
    }
    call(place, "character.control", "'entity': '%s', 'move': [0, 0, -1], 'yaw_deg': %g, 'run': true, 'jump': %s", name,
         yaw, roll < 0.3 ? "true" : "false");
    if (roll < 0.1) {
        call(place, "entity.control", "'entity': '%s', 'thrust': [0, 1, 0]", name);
    }
}

static void add_thing(test_world *place, ep_random *random, bool is_character, const char *where)
{
    const char *name = text("thing%zu", ep_world_stats(place->world).entities);
    SPAWN(place, "'name': '%s', 'class': '%s', %s", name, is_character ? "character" : "crate", where);
    stir(place, random, name, is_character);
}

static const char *on_the_moon(double longitude_deg, int east, int north)
{
    static const double METRES_IN_DEGREE = 30323;
    return text("'surface': {'body': 'Moon', 'latitude_deg': %.9f, 'longitude_deg': %.9f}", north / METRES_IN_DEGREE,
                longitude_deg + east / METRES_IN_DEGREE);
}

/// The ids of one frame's things are far apart.
static test_world *cabins_and_sites(int tick_hz)
{
    ep_random random = {.seed = 1};
    test_world *place = open_test_world("'tick_hz': %d", tick_hz);
    for (int i = 0; i < CABINS; i++) {
        SPAWN(place, "'name': 'ship%d', 'class': 'shuttle', 'frame': 'Moon', 'orbit': {'altitude': %d}", i,
              100000 + 5000 * i);
    }
    for (int j = 0; j < CREW; j++) {
        for (int i = 0; i < CABINS; i++) {
            add_thing(place, &random, j % 3 != 0,
                      text("'frame': 'ship%d/interior', 'position': [%d, -1.4, %d]", i, j % 2 * 3 - 1, j / 2 * 2 - 5));
        }
        for (int i = 0; i < SITES; i++) {
            add_thing(place, &random, j % 3 != 0, on_the_moon(10 * (i + 1), j % 4 * 2, j / 4 * 2));
        }
    }
    return place;
}

/// One patch changes the ground under the first site, and another replaces every frame.
static void play(test_world *place)
{
    run_for(place, 0.5);
    static const char PAD[] = "'body': 'Moon', 'pad': {'name': 'pad', 'longitude_deg': 10.004, 'radius': 50}";
    call(place, "pad.set", "%s", PAD);
    run_for(place, 0.5);
    call(place, "body.add", "'parent': 'Earth', 'body': {'gm': 1e6, 'radius': 1e3, 'orbit': {'periapsis': 1e8}}");
}

/// Returns the world that had no threads.
static test_world *expect_same_on_any_threads(test_world *start)
{
    static const size_t THREADS[] = {1, 2, MOST_THREADS};
    test_world *alone = restored(start);
    play(alone);
    run_for(alone, 0.5);
    for (size_t i = 0; i < EP_COUNT(THREADS); i++) {
        in_case("%zu threads", THREADS[i]);
        test_pool pool = {.threads = THREADS[i]};
        test_world *shared = restored(start);
        lend(shared, &pool);
        play(shared);
        size_t loops = pool.loops;
        run_for(shared, 0.5);
        expect_same_history(shared, alone);
        EXPECT(ep_world_hash(shared->world) == ep_world_hash(alone->world));
        // It has them still, though a new body has had the world built again.
        EXPECT(pool.threads == 1 ? pool.loops == 0 : loops > 0 && pool.loops > loops);
    }
    return alone;
}

Test(threads, many_cabins_and_sites_have_one_history)
{
    EXPECT(count_events(expect_same_on_any_threads(cabins_and_sites(64)), "collision") > 10);
}

Test(threads, so_they_have_when_a_tick_takes_several_steps)
{
    EXPECT(count_events(expect_same_on_any_threads(cabins_and_sites(20)), "collision") > 10);
}

Test(threads, so_has_a_crowd_on_one_site)
{
    ep_random random = {.seed = 2};
    test_world *place = open_test_world(" ");
    for (int i = 0; i < 700; i++) {
        add_thing(place, &random, i % 10 != 0, on_the_moon(10, i % 35 * 7 - 120, i / 35 * 2 - 20));
    }
    expect_same_on_any_threads(place);
}

Test(threads, none_is_woken_for_a_few_walkers)
{
    ep_random random = {.seed = 3};
    test_world *place = open_test_world(" ");
    for (int i = 0; i < 100; i++) {
        add_thing(place, &random, true, on_the_moon(10 * (i % 4), i, 0));
    }
    test_pool pool = {.threads = MOST_THREADS};
    lend(place, &pool);
    run_for(place, 0.25);
    EXPECT_EQUAL(pool.loops, 0);
}
