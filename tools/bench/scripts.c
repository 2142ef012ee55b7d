// One rule, as a handler in the server and as a controller on loopback: an event, a query, a sum and a command.
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "epicycle/client.h"
#include "server/rpc/script_queries.h"
#include "server/script/scripting.h"
#include "sim/base/text.h"
#include "tools/bench/bench.h"
#include "tools/bench/host.h"

enum {
    HANDLER_CALLS = 20000,
    CONTROLLER_CALLS = 200,
    TURNS = 7
};

static const char RULE[] = "on('timer', function(event)\n"
                           "  local ship = call('entity.get', {entity = 'bot-0'})\n"
                           "  local v = ship.velocity\n"
                           "  local speed = math.sqrt(v[1] * v[1] + v[2] * v[2] + v[3] * v[3])\n"
                           "  call('data.set', {key = 'speed', value = speed + event.seq})\n"
                           "end)";

typedef struct contest {
    ep_world *world;
    ep_recorder recorder;
    ep_scripting *scripting;
    ep_client *controller;
} contest;

static void fail_on_line(void *context, const char *line)
{
    (void)context;
    bench_require(false, "%s", line);
}

/// With the tick that raises the event, and with the journal's record of both the event and the command.
static double time_handler(void *context)
{
    contest *both = context;
    double start = bench_clock();
    for (int i = 0; i < HANDLER_CALLS; i++) {
        size_t count;
        ep_scripting_advance(both->scripting, ep_world_tick(both->world) + 1, SIZE_MAX);
        const ep_event *events = ep_world_take_events(both->world, &count);
        bench_require(count == 1, "a tick raised %zu events", count);
        ep_record_event(&both->recorder, events);
    }
    double seconds = bench_clock() - start;
    bench_require(both->recorder.open.entries.count == HANDLER_CALLS, "the handler gave no command");
    ep_commit_clear(&both->recorder.open);
    return seconds / HANDLER_CALLS;
}

static double wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static cJSON *ask(ep_client *client, const char *method, const char *params)
{
    ep_error error;
    const char *result = ep_client_call(client, method, params, &error);
    bench_require(result != NULL, "%s: %s", method, error.message);
    return cJSON_Parse(result);
}

/// Without the wait for the event, which would add a commit.
static double time_controller(void *context)
{
    contest *both = context;
    double start = wall_clock();
    for (int i = 0; i < CONTROLLER_CALLS; i++) {
        cJSON *ship = ask(both->controller, "entity.get", "{\"entity\": \"bot-0\"}");
        double square = 0;
        for (const cJSON *part = ep_json_get(ship, "velocity")->child; part != NULL; part = part->next) {
            square += part->valuedouble * part->valuedouble;
        }
        cJSON_Delete(ship);
        cJSON_Delete(ask(both->controller, "data.set",
                         ep_printable_of("{\"key\": \"speed\", \"value\": %.17g}", sqrt(square) + i).text));
    }
    return (wall_clock() - start) / CONTROLLER_CALLS;
}

static void place_in_orbit(FILE *file, ep_random *random, int number)
{
    (void)number;
    bench_put_orbit(file, random);
}

void bench_scripts(void)
{
    ep_error error;
    contest both = {.world = bench_world(" ")};
    bench_apply(both.world, "entity.spawn", "'name': 'bot-0', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    bench_apply(both.world, "timer.set", "'name': 'beat', 'time': 0.015625, 'every': 0.015625");
    ep_world_apply(both.world, &(ep_command){.method = EP_SCRIPT_SET, .params.script.source = RULE}, NULL, &error);
    ep_world_take_events(both.world, &(size_t){0});
    both.recorder = ep_recorder_start(both.world);
    both.scripting = ep_scripting_create(
        &(ep_scripting_settings){.reach = ep_script_reach_of(both.world, &both.recorder), .log = fail_on_line});

    bench_write_world("", 1, place_in_orbit, 0);
    bench_host host = bench_start_host();
    both.controller =
        ep_client_connect(&(ep_client_options){.server = host.address, .token = host.admin_token}, &error);
    bench_require(both.controller != NULL, "%s", error.message);
    puts("a rule that reads a ship and stores a number");
    bench_compare("a script's handler", "a controller on loopback",
                  bench_race(TURNS, time_handler, time_controller, &both));
    ep_client_close(both.controller);
    bench_stop_host(&host);
    ep_scripting_destroy(both.scripting);
    ep_world_destroy(both.world);
}
