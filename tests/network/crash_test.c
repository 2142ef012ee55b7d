// The real server, killed and starved of disk.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/expect.h"
#include "tests/support/program.h"
#include "tests/support/random.h"

TestSuite(crashes, .init = enter_sandbox);

/// Each spawn that is answered is a promise. Every tenth request is for a checkpoint.
static int load_and_kill(server *host, ep_random *random, int round)
{
    ep_client *client = connect_as(host, "admin", false);
    ep_error error;
    int acknowledged = 0;
    int sent = 0;
    for (int wanted = (int)between(random, 1, 120); acknowledged < wanted;) {
        for (; sent < acknowledged + 30; sent++) {
            ep_client_send(
                client, "entity.spawn",
                json_text("{'owner': 'round %d', 'position': [1e11, %d, %d]}", round, 10000 * round, 10000 * sent),
                &error);
            (void)(sent % 10 == 0 && ep_client_send(client, "save.checkpoint", NULL, &error));
        }
        acknowledged += strstr(await_message(client, EP_MESSAGE_RESULT)->json, "\"id\"") != NULL;
    }
    usleep((useconds_t)between(random, 0, 3000));
    stop_server(host, SIGKILL);
    for (const ep_message *last; (last = ep_client_poll(client, 1000 * PATIENCE))->kind == EP_MESSAGE_RESULT;) {
        acknowledged += strstr(last->json, "\"id\"") != NULL;
    }
    return acknowledged;
}

/// Kills the server a seeded moment after it has begun its backup. Returns whether the migration was still under way.
static bool kill_in_migration(ep_random *random)
{
    output_of("rm -f world.db*");
    copy_file(SOURCE_ROOT "/tests/fixtures/format-1.db", "world.db");
    output_of("epicycle serve --listen 127.0.0.1:0 >/dev/null 2>log & until [ -e world.db.partial ] || [ -e "
              "world.db.format-1 ] || ! kill -0 $!; do :; done; "
              "i=%d; while [ $i -gt 0 ]; do i=$((i - 1)); done; kill -9 $!; wait $! || true",
              (int)scaled_between(random, 1, 20000));
    return strstr(read_file("log"), "migrated") == NULL;
}

Test(crashes, no_kill_loses_an_acknowledged_command_and_each_file_verifies)
{
    ep_random random = {200};
    int in_migration = 0;
    for (int round = 0; round < rounds(6, 200); round++) {
        in_case("round %d", round);
        if (round % 4 == 0) {
            in_migration += kill_in_migration(&random);
            EXPECT_CONTAINS(output_of("epicycle replay world.db --verify"),
                            text_at(parsed(read_file(SOURCE_ROOT "/tests/fixtures/format-1.json")), "hash"));
        }
        int acknowledged = load_and_kill(start_server(""), &random, round);
        const char *rest = output_of("epicycle replay world.db --verify --json");
        for (const char *owner = text("\"round %d\"", round); (rest = strstr(rest + 1, owner)) != NULL;) {
            acknowledged--;
        }
        EXPECT_BETWEEN(acknowledged, -40, 0);
    }
    (void)(rounds(0, 1) && printf("%d kills came during a migration\n", in_migration));
}

Test(crashes, a_full_disk_pauses_the_server_until_there_is_room)
{
    server *host = start_server("demo");
    ep_client *admin = connect_as(host, "admin", false);
    ep_client *other = connect_as(host, "admin", false);
    ep_error error;
    struct rlimit room;
    ask(admin, "warp.set", "'rate': 0");
    EXPECT(prlimit(host->process, RLIMIT_FSIZE, NULL, &room) == 0 &&
           prlimit(host->process, RLIMIT_FSIZE, &(struct rlimit){4096, room.rlim_max}, NULL) == 0);
    ep_client_send(admin, "entity.remove", "{\"entity\": \"courier\"}", &error);
    await_text(".server", "cannot be saved");
    expect_failure(1, text("epicycle health --ready --server %s", host->address), "cannot be saved");
    EXPECT(ep_client_call(other, "entity.remove", "{\"entity\": \"ring\"}", &error) == NULL &&
           error.reason == EP_CANNOT_SAVE);
    EXPECT_EQUAL(ep_client_poll(admin, 0)->kind, EP_MESSAGE_NONE);

    EXPECT(prlimit(host->process, RLIMIT_FSIZE, &room, NULL) == 0);
    await_message(admin, EP_MESSAGE_RESULT);
    output_of("epicycle health --ready --server %s", host->address);
    stop_server(host, SIGKILL);
    EXPECT_EQUAL(count_at(last_line(output_of("epicycle replay world.db --verify --json")), "entities"), 9);
}
