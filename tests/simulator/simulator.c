#include "tests/simulator/simulator.h"

#include <unistd.h>

#include "server/session/warp.h"
#include "sim/base/text.h"
#include "tests/support/expect.h"
#include "tests/support/health.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

/// Seconds of the fake clock.
static const double STEP = 0.01;
static const double STORMY = 6;
static const double CALM = 4.5;

static test_world *make_world(ep_random *random, uint64_t seed, bool has_sensors)
{
    const char *rate = ONE_OF(random, "64", "64", "60", "20");
    test_world *place =
        open_test_world("'tick_hz': %s, 'seed': '%llu', 'players': {'spawn': {'frame': 'Moon', 'orbit': {'altitude': "
                        "9e4}}, 'on_disconnect': '%s', 'guests': true%s}",
                        rate, (unsigned long long)seed, ONE_OF(random, "neutral", "hover"), has_sensors ? SENSING : "");
    SPAWN(place, "'name': 'vault', 'class': 'shuttle', 'owner': 'root', 'data': 1, 'server_data': 'secret', "
                 "'owner_data': 'secret', "
                 "'frame': 'Moon', 'orbit': {'altitude': 51000}");
    SPAWN(place, "'name': 'secret agent', 'class': 'character', 'frame': '" VAULT_FRAME "'");
    gather_crew(place, seed);
    SPAWN(place, "'name': 'hopper', 'class': 'shuttle', 'surface': {'body': 'Earth', 'latitude_deg': %g}",
          between(random, -60, 60));
    SPAWN(place, "'name': 'ring', 'class': 'ring', 'frame': 'Moon', 'orbit': {'altitude': 52000}");
    SPAWN(place, "'name': 'leaver', 'class': 'character', 'frame': 'ring/interior'");
    call(place, "door.set", "'entity': 'ring', 'door': 'airlock', 'open': true");
    call(place, "character.control", "'entity': 'leaver', 'run': true, 'move': [0, 0, %g]", between(random, -1, -0.4));
    if (has_sensors) {
        add_strangers(place);
    }
    return place;
}

static bool happens(simulation *run, double times_a_second)
{
    return between(&run->random, 0, 1) < times_a_second * STEP;
}

/// In these seeds the few clients are served as a crowd would be, by a worker that takes its time.
static bool is_crowded(const simulation *run)
{
    return run->random.seed % 7 % 2 == 0;
}

/// What is told in the midst of catching up may be of something that is out of range again by the end of the step.
static void note_after_leap(void *run)
{
    note_what_is_sensed(run);
}

static void boot(simulation *run)
{
    ep_error error;
    *run->drive = (disk){0};
    run->store = ep_store_open("world.db", EP_STORE_WRITE, &error);
    ep_world *world = run->store != NULL ? ep_store_resume(run->store, &error) : NULL;
    REQUIRE(world != NULL, "%s", error.message);
    check_promises(run, world);
    run->test = open_stored_fake_host(test_world_around(world), run->store);
    run->test->on_leap = run->has_sensors ? note_after_leap : NULL;
    run->test->context = run;
    if (is_crowded(run)) {
        run->test->core->replicator.crowd = 1;
        run->test->core->context.settings.workers = 1;
    }
    run->book.glimpsed_at = -2;
    run->cam = (kill_cam){0};
    run->disk_mends_at = 0;
    for (int i = 0; i < CLIENTS; i++) {
        run->clients[i] = NULL;
        run->calm_at[i] = 0;
    }
    run->unruly = NULL;
}

/// The process dies at some point of whatever it is writing.
static void crash(simulation *run)
{
    *run->drive =
        (disk){.fails_at = (long)between(&run->random, 1, 12), .stays_broken = true, .is_torn = happens(run, 50)};
    run->test->is_disk_stuck = false;
    pass_time(run->test, STEP);
    for (int i = 0; i < CLIENTS; i++) {
        if (run->clients[i] != NULL) {
            service_fake_client(run->clients[i]);
        }
    }
    *run->drive = (disk){.fails_at = 1, .stays_broken = true};
    ep_store_close(run->store);
    run->totals->crashes++;
    boot(run);
}

/// A hello is answered at once only while the disk is well.
static void connect_client(simulation *run, size_t who)
{
    static const char *const ACCOUNTS[CLIENTS] = {"root", "ada", "bo", "eve"};
    static const ep_role ROLES[CLIENTS] = {EP_ROLE_ADMIN, EP_ROLE_PLAYER, EP_ROLE_PLAYER, EP_ROLE_SPECTATOR};
    static const char *const WATCHES[CLIENTS] = {
        [ADMIN] = "'frame': 'Earth'", [EVE] = "'frame': 'Moon', 'budget': 100000"};
    if (run->drive->fails_at == 0 && !run->test->is_disk_stuck && ep_core_fault(run->test->core) == NULL) {
        fake_client *client = run->clients[who] =
            open_fake_client(run->test, who, ROLES[who], ACCOUNTS[who], WATCHES[who]);
        client->random.seed = ep_random_bits(&run->random);
        client->overhear = check_line;
        client->on_delivered = run->has_sensors && who == ADMIN ? note_after_command : NULL;
        client->context = run;
    }
}

static void disconnect_client(simulation *run, size_t who)
{
    service_fake_client(run->clients[who]);
    run->clients[who] = NULL;
    run->test->unsent[who] = 0;
    hang_up(run->test, who);
    while (run->test->inboxes[who]->child != NULL) {
        cJSON_DeleteItemFromArray(run->test->inboxes[who], 0);
    }
    run->totals->reconnections++;
}

static const char *admins_whim(ep_random *random)
{
    double draw = between(random, 0, 1);
    const char *whims[] = {
        text("'warp.set', 'params': {'rate': %s}", ONE_OF(random, "0", "1", "1", "1", "1", "8")),
        text("'entity.control', 'params': {'entity': 'hopper', 'thrust': [0, %d, 0]}", draw < 0.8),
        text("'entity.teleport', 'params': {'entity': '%s', 'frame': '" VAULT_FRAME "'}", draw < 0.5 ? "box" : "bin"),
        text("'entity.push', 'params': {'entity': '2', 'impulse': [%g, 0, 0]}", 100 * draw),
        text("'character.%s', 'params': {'entity': '2'}", draw < 0.5 ? "sit" : "stand"),
        text("'class.set', 'params': {'class': {'name': 'crate', 'kind': 'prop', 'mass': %g, 'size': [0.8, 0.8, 0.8]}}",
             10 + 40 * draw),
        "'save.checkpoint'",
        "'world.set', 'params': {'players': {'spawn': {'frame': 'Moon', 'orbit': {'altitude': 9e4}}, 'guests': true}}",
    };
    return one_of(random, whims, EP_COUNT(whims));
}

static const char *prying(ep_random *random)
{
    return ONE_OF(random, "'entity.get', 'params': {'entity': '2'}", "'entity.get', 'params': {'entity': 'vault'}",
                  "'entity.list'", "'entity.list', 'params': {'frame': 'vault/interior'}",
                  "'entity.get', 'params': {'entity': 'secre agent'}",
                  "'door.set', 'params': {'entity': 'vault', 'door': 'ramp', 'open': true}",
                  "'event.subscribe', 'params': {'after': 0}");
}

static const char *rule_of_the_game(ep_random *random)
{
    const char *account = ONE_OF(random, "ada", "bo");
    const char *hull = ONE_OF(random, "tender", "guest", "hopper");
    const char *scale = ONE_OF(random, "0", "0.3", "1");
    const char *rules[] = {
        text("'event.emit', 'params': {'name': 'for %s', 'to': '%s', 'entity': '2'}", account, account),
        "'event.emit', 'params': {'name': 'secret', 'entity': '2'}",
        text("'entity.set', 'params': {'entity': '%s', 'thrust_scale': %s, 'merge': {'%s': %s}}", hull, scale, account,
             scale),
        text("'entity.set', 'params': {'entity': '%s', 'torque_scale': %s}", hull, scale),
        "'player.spawn', 'params': {'account': 'di', 'spawn': {'frame': 'Moon', 'orbit': {'altitude': 2e5}}}",
    };
    return between(random, 0, 1) < 0.6 ? bookkeeping_command(random) : one_of(random, rules, EP_COUNT(rules));
}

static const char *reading(ep_random *random)
{
    return ONE_OF(random, "'data.list'", "'data.list', 'params': {'prefix': 'a', 'limit': 1}",
                  "'data.get', 'params': {'key': 'a'}", "'data.get', 'params': {'key': 'b secret'}", "'timer.list'");
}

/// The admin counts in the vault's data and, in the same transaction, in a key of the world's.
static void count_up(simulation *run, fake_client *client)
{
    int number = ++run->book.written;
    const char *command = text("'entity.set', 'params': {'entity': 'vault', 'data': %d}", number);
    if (run->keeps_books) {
        command =
            text("'batch', 'params': {'commands': [{'method': %s}, {'method': 'data.set', 'params': {'key': '" COUNT_KEY
                 "', 'value': %d}}]}",
                 command, number);
    }
    send_up(client, text("{'jsonrpc': '2.0', 'id': %d, 'method': %s}", number, command));
}

static void send_any_request(simulation *run, fake_client *client, bool is_admin)
{
    const char *(*choose)(ep_random * random) = happens(run, 75) ? unwise_command : is_admin ? admins_whim : prying;
    const char *request = choose(&run->random);
    // A patch of the players keeps their sensors.
    if (run->has_sensors && ep_text_after(request, "'world.set'") != NULL) {
        request = text("%.*s" SENSING "}}", (int)(strlen(request) - strlen("}}")), request);
    }
    send_up(client, text("{'jsonrpc': '2.0', 'id': 0, 'method': %s}", request));
}

static void act(simulation *run, fake_client *client)
{
    ep_random *random = &run->random;
    bool is_admin = client->connection == ADMIN;
    if (happens(run, is_admin ? 12 : 3)) {
        send_any_request(run, client, is_admin);
    }
    if (run->has_sensors && !is_admin && happens(run, 6)) {
        pry_with_sensors(run, client);
    }
    if (run->has_sensors && is_admin && happens(run, 4)) {
        open_fire(run, client);
    }
    if (is_admin && happens(run, 8)) {
        count_up(run, client);
    }
    if (run->has_script && happens(run, 2)) {
        send_up(client, text("{'jsonrpc': '2.0', 'id': 0, 'method': %s}", use_of_script(random, is_admin)));
    }
    if (run->keeps_books && happens(run, is_admin ? 12 : 3)) {
        send_up(client,
                text("{'jsonrpc': '2.0', 'id': 0, 'method': %s}", (is_admin ? rule_of_the_game : reading)(random)));
    }
    if ((client->connection == ADA || client->connection == BO) && happens(run, 8)) {
        ep_input input = {client->connection == ADA ? 6 : 7, true, any_vector(random, 0.1, 1), .turns = true};
        input.yaw_deg = between(random, -180, 180);
        input.run = happens(run, 30);
        input.jump = happens(run, 10);
        ep_replica_input(client->replica, &input);
    }
}

static void afflict_client(simulation *run, size_t who)
{
    fake_client *client = run->clients[who];
    double now = run->test->now;
    if (happens(run, 0.1)) {
        client->stream_due[0] = client->stream_due[1] = run->calm_at[who] =
            fmax(client->stream_due[0], client->stream_due[1]) + between(&run->random, 0.2, 2.5);
    }
    client->address.bytes[1] += happens(run, 0.05);
    client->sky = run->sky;
    client->sky.largest = now < run->calm_at[who] ? 1 : run->sky.largest;
    act(run, client);
    if (happens(run, 0.1) || run->test->is_closed[who]) {
        disconnect_client(run, who);
    }
}

static void mend_disk(simulation *run)
{
    run->totals->disk_faults += ep_core_fault(run->test->core) != NULL && run->drive->fails_at != 0;
    *run->drive = (disk){0};
    run->test->is_disk_stuck = false;
}

static void afflict_server(simulation *run)
{
    if (run->test->now >= run->disk_mends_at) {
        mend_disk(run);
    }
    if (happens(run, 0.15)) {
        run->test->is_disk_stuck = happens(run, 40);
        *run->drive = (disk){.fails_at = (long)between(&run->random, 1, 30), .stays_broken = happens(run, 50)};
        run->drive->is_torn = happens(run, 50);
        run->disk_mends_at = run->test->now + between(&run->random, 0.1, 1.5);
    }
    if (happens(run, 0.1)) {
        run->test->now += between(&run->random, 0.05, 2);
    }
    // A crash has the most to lose while the disk hangs.
    if (happens(run, run->test->is_disk_stuck ? 2 : 0.15)) {
        crash(run);
    }
}

/// It comes once the others have, since they rely on the ids that they are given.
static void let_unruly_act(simulation *run)
{
    if (run->unruly == NULL && run->habit < HABIT_COUNT && run->clients[ADA] != NULL && run->clients[BO] != NULL) {
        run->test->core->context.settings.most_connections = EP_SPARE_CONNECTIONS + 2 * UNRULY_GUESTS;
        run->unruly = start_unruly(run->test, run->habit, CLIENTS, ep_random_bits(&run->random));
    }
    if (run->unruly != NULL) {
        misbehave(run->unruly);
    }
}

static void step(simulation *run, bool is_stormy)
{
    if (is_stormy) {
        afflict_server(run);
        run->test->are_workers_stuck =
            is_crowded(run) && ep_hash_fraction(ep_hash_mix(run->random.seed, run->random.drawn)) < 0.6;
        let_unruly_act(run);
        if (run->has_sensors) {
            use_kill_cam(run);
        }
    }
    pass_time(run->test, STEP);
    check_world(run);
    for (size_t who = 0; who < CLIENTS; who++) {
        if (run->clients[who] == NULL) {
            if (!is_stormy || happens(run, 10)) {
                connect_client(run, who);
            }
            continue;
        }
        service_fake_client(run->clients[who]);
        if (run->has_sensors) {
            forget_what_was_sensed(run, who);
            note_what_is_sensed(run);
        }
        if (happens(run, 10)) {
            check_replica(run->clients[who]);
        }
        if (is_stormy) {
            afflict_client(run, who);
        }
    }
}

static void calm_down(simulation *run)
{
    mend_disk(run);
    close_kill_cam(run);
    run->test->are_workers_stuck = false;
    if (run->unruly != NULL) {
        stop_unruly(run->unruly);
    }
    for (int left = (int)(CALM / STEP); left > 0; left--) {
        for (size_t who = 0; who < CLIENTS; who++) {
            if (run->clients[who] != NULL) {
                run->clients[who]->sky = (weather){0};
                left += run->clients[who]->stream_due[1] > run->test->now ||
                        run->clients[who]->stream_due[0] > run->test->now + 1;
            }
        }
        run->test->core->context.order.rate = 0;
        ep_review_warp(&run->test->core->context);
        step(run, false);
    }
}

static void finish(simulation *run)
{
    ep_error error;
    ep_world *world = run->test->core->context.world;
    for (size_t who = 0; who < CLIENTS; who++) {
        if (run->test->core->context.sessions.items[who]->watches.count > 0) {
            expect_in_step(run->clients[who]);
        }
    }
    REQUIRE(sickness_of(world, &error) == NULL, "%s", error.message);
    deliver(run->test, (ep_io_event){EP_STOP});
    ep_world *replayed = ep_store_verify(run->store, EP_THE_END, &(ep_replay_report){0}, &error);
    REQUIRE(replayed != NULL, "%s", error.message);
    EXPECT(run->test->has_stopped && ep_world_hash(test_world_around(replayed)->world) == ep_world_hash(world));
    check_promises(run, replayed);
    if (run->has_script) {
        check_fork_goes_on(run, ep_world_tick(world) / 2);
    }
    ep_store_close(run->store);
    EXPECT(unlink("world.db") == 0);
}

void simulate(uint64_t seed, tally *totals)
{
    ep_error error;
    simulation *run = keep(EP_NEW(simulation), free);
    *run = (simulation){{seed}, use_test_disk(), .book = {1, 1}, .totals = totals};
    // Every other seed has an unruly client, with each habit in turn.
    run->habit = seed % 2 == 1 ? (habit)(seed / 2 % HABIT_COUNT) : HABIT_COUNT;
    run->keeps_books = seed % 4 != 0;
    run->sky = (weather){.duplication = 0.05, .jitter = 0.05};
    run->sky.loss = between(&run->random, 0, 0.35);
    run->sky.delay = between(&run->random, 0, 0.15);
    run->sky.largest = happens(run, 15) ? 600 : 0;
    run->has_script = seed % 3 == 0;
    run->has_sensors = seed % 5 == 2 || seed % 5 == 3;
    test_world *place = make_world(&run->random, seed, run->has_sensors);
    if (run->has_script) {
        give_script(place);
    }
    ep_recorder recorder = ep_recorder_start(place->world);
    ep_commit first = ep_recorder_seal_first(&recorder, 1);
    ep_store *store = ep_store_open("world.db", EP_STORE_CREATE, &error);
    REQUIRE(store != NULL && ep_store_write(store, &first, &error), "%s", error.message);
    ep_commit_clear(&first);
    ep_store_close(store);

    boot(run);
    for (int left = (int)(STORMY / STEP); left > 0; left--) {
        step(run, true);
    }
    calm_down(run);
    finish(run);
    free(run->oracle.items);
}
