#include "tests/simulator/unruly.h"

#include <math.h>
#include <string.h>

#include "sim/base/text.h"
#include "sim/world/authority.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

/// The simulator's own price for a byte of JSON, and the largest answer that its worlds can give, with what it is made
/// from.
static const double COST_OF_BYTE = 20e-9;
static const double LARGEST_ANSWER = 6 << 20;

static const char *account_of(const unruly *client)
{
    return text("unruly %zu", client->first);
}

static void call_on(const unruly *client, size_t connection, const char *method, const char *members)
{
    say(client->test, connection, "{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {%s}}\n", method, members);
}

static void connect_one(unruly *client, size_t index)
{
    fake_host *test = client->test;
    size_t connection = client->first + index;
    client->is_open[index] = test->is_unread[connection] = true;
    test->is_deaf[connection] = client->habit == NEVER_READS;
    if (client->habit == STAYS_SILENT) {
        open_connection(test, connection, "192.0.2.1");
    } else if (client->habit == NEVER_READS) {
        greet_as_guest(test, connection, "192.0.2.2");
    } else {
        greet(test, connection, client->habit == WATCHES_EVERYTHING ? EP_ROLE_SPECTATOR : EP_ROLE_PLAYER,
              account_of(client));
    }
}

static void disconnect_one(unruly *client, size_t index)
{
    if (client->is_open[index]) {
        client->is_open[index] = false;
        hang_up(client->test, client->first + index);
    }
}

unruly *start_unruly(fake_host *test, habit its_habit, size_t first, uint64_t seed)
{
    unruly *client = keep(EP_NEW(unruly), free);
    *client =
        (unruly){.test = test, .habit = its_habit, .random = {.seed = seed}, .first = first, .started_at = test->now};
    client->count = its_habit == NEVER_READS ? UNRULY_GUESTS : EP_MAX_CONNECTIONS_PER_ACCOUNT;
    if (its_habit == STAYS_SILENT) {
        client->count = UNRULY_SOCKETS;
        EXPECT(first + client->count < FAKE_CONNECTIONS);
    }
    for (size_t i = 0; i < client->count; i++) {
        connect_one(client, i);
    }
    return client;
}

void stop_unruly(unruly *client)
{
    for (size_t i = 0; i < client->count; i++) {
        disconnect_one(client, i);
    }
}

static void search_stars(const unruly *client, size_t connection)
{
    const char *line = "";
    for (int i = 0; i < 100; i++) {
        line = text("%s%c{'jsonrpc': '2.0', 'id': 1, 'method': 'system.list', 'params': {'frame': 'Sun', 'radius': "
                    "5e17, 'limit': 10000}}",
                    line, i == 0 ? '[' : ',');
    }
    say(client->test, connection, "%s]\n", line);
}

static void watch_everything(unruly *client, size_t connection)
{
    const char *frame = ONE_OF(&client->random, "universe", "Sun", "Earth", "Moon", "Mars", "Venus");
    call_on(client, connection, "watch",
            text("'frame': '%s', 'map': true, 'limit': 10000, 'rate': 1000, 'encoding': '%s'", frame,
                 ONE_OF(&client->random, "json", "json", "binary")));
}

static void command_own_ship(unruly *client, size_t connection)
{
    int own = (int)ep_world_player_entity(client->test->core->context.world, account_of(client));
    double soon = ceil(ep_world_time(client->test->core->context.world) + 0.5);
    if (client->habit == QUEUES_BURNS) {
        call_on(client, connection, "maneuver.add",
                text("'entity': '%d', 'trigger': {'time': %g}, 'delta_v': {'normal': 0.01}", own, soon));
    } else {
        call_on(client, connection, "warp.request", "'rate': 1e12");
        call_on(client, connection, "entity.control",
                text("'entity': '%d', 'assist': %s", own, ONE_OF(&client->random, "true", "false")));
    }
}

static void indulge(unruly *client, size_t index)
{
    size_t connection = client->first + index;
    switch (client->habit) {
    case SEARCHES_STARS:
        search_stars(client, connection);
        break;
    case LISTS_EVERYTHING:
        call_on(client, connection, "entity.list", "'limit': 10000");
        break;
    case MAPS_TERRAIN:
    case NEVER_READS:
        call_on(client, connection, "terrain.patch", "'body': 'Moon', 'spacing': 9, 'side': 65");
        break;
    case WATCHES_EVERYTHING:
        watch_everything(client, connection);
        break;
    case RECONNECTS:
        call_on(client, connection, "terrain.patch", "'body': 'Moon', 'spacing': 9");
        disconnect_one(client, index);
        break;
    case TALKS_NONSENSE:
        say(client->test, connection, "%s\n",
            ONE_OF(&client->random, "{'jsonrpc': '2.0', 'id': 1, 'method': 'none'}", "{", "[[[[1]]]]", ""));
        break;
    case COMMANDS_UNDER_WARP:
    case QUEUES_BURNS:
        command_own_ship(client, connection);
        break;
    case POLLS:
        call_on(client, connection, "world.get", "");
        break;
    case SENDS_MESSAGES:
        call_on(client, connection, "message.send", text("'data': '%*s'", 16000, ""));
        break;
    default:
        break;
    }
}

double work_seen_by(const unruly *client)
{
    double bytes = 0;
    for (size_t i = 0; i < client->count; i++) {
        bytes += (double)client->test->sent[client->first + i];
    }
    return COST_OF_BYTE * bytes;
}

static double size_of(const ep_job *job)
{
    return job != NULL ? (double)job->size : 0;
}

/// From the buffers themselves, and not from the core's own totals.
static void check_memory(const unruly *client)
{
    double output = 0;
    for (size_t i = 0; i < client->count; i++) {
        const ep_session *session = ep_session_at(&client->test->core->context, client->first + i);
        if (session != NULL) {
            output += (double)(client->test->unsent[client->first + i] + session->answer.text.count +
                               session->draft.text.count) +
                      size_of(session->answer.job) + size_of(session->draft.job);
            EP_EACH (held, &session->held) {
                output += (double)(held->shared != NULL ? held->shared->size : strlen(held->line));
            }
            EXPECT_BETWEEN(session->input.bytes.count, 0, 2 * EP_MAX_REQUEST_BYTES);
        }
    }
    // A list's answers go out together, so it may reach the limit for one client before it is dropped.
    double answer = client->habit == SEARCHES_STARS ? EP_MAX_BACKLOG_BYTES + LARGEST_ANSWER : LARGEST_ANSWER;
    REQUIRE(output <= EP_OUTPUT_SHARE_BYTES + answer, "habit %d holds %.0f bytes", client->habit, output);
}

void misbehave(unruly *client)
{
    fake_host *test = client->test;
    for (int i = 0; i < (client->habit == SEARCHES_STARS ? 1 : 8); i++) {
        size_t index = client->next++ % client->count;
        if (test->is_closed[client->first + index]) {
            disconnect_one(client, index);
        }
        if (!client->is_open[index]) {
            connect_one(client, index);
        }
        if (!test->is_paused[client->first + index] && !test->is_closed[client->first + index]) {
            indulge(client, index);
        }
    }
    double allowed = EP_WORK_SHARE * (test->now - client->started_at) + EP_DEEP_IN_DEBT;
    REQUIRE(work_seen_by(client) <= allowed, "habit %d has had %.3f s of work, and its share is %.3f s", client->habit,
            work_seen_by(client), allowed);
    check_memory(client);
}
