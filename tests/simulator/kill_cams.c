// Ada's kill-cams, in the seeds that have sensors. What they show is checked against the save, loaded at that tick.
#include <string.h>

#include "sim/base/text.h"
#include "tests/simulator/simulator.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

enum {
    CAM = FAKE_CONNECTIONS - 1
};

void note_offer(simulation *run, const cJSON *offer)
{
    ep_format(run->cam.token, sizeof run->cam.token, "%s", text_at(offer, "token"));
    EXPECT(ep_parse_id(text_at(offer, "entity"), &run->cam.offered.viewpoint));
    run->cam.offered.start = number_at(offer, "start");
    run->cam.offered.end = number_at(offer, "end");
}

/// Marks what the viewpoint senses, as the one thing that an account owns.
static void mark_sensed(simulation *run, int64_t tick, bool is_sensed[MOST_ENTITIES])
{
    ep_error error;
    ep_world *world = ep_store_load(run->store, (ep_moment){tick > 0 ? tick : 0, INT64_MAX}, &error);
    REQUIRE(world != NULL, "%s", error.message);
    survey_world(&run->oracle, world, "Moon");
    EP_EACH (entry, &run->oracle) {
        entry->owner = entry->id == run->cam.shown.viewpoint ? "eye" : NULL;
    }
    for (size_t i = 0; i < run->oracle.count; i++) {
        is_sensed[run->oracle.items[i].id] |= sensing_of(&run->oracle, "eye", i) != UNSENSED;
    }
    run->oracle.count = 0;
    ep_world_destroy(world);
}

/// `moment` has the `tick` and the `time` at which the entities were listed.
static void check_shown(simulation *run, const cJSON *moment, const cJSON *entities)
{
    EXPECT_BETWEEN(number_at(moment, "time"), run->cam.shown.start, run->cam.shown.end);
    bool is_sensed[MOST_ENTITIES] = {0};
    // It may have been made before the tick's commands.
    mark_sensed(run, (int64_t)number_at(moment, "tick") - 1, is_sensed);
    mark_sensed(run, (int64_t)number_at(moment, "tick"), is_sensed);
    for (const cJSON *entity = entities->child; entity != NULL; entity = entity->next) {
        REQUIRE(is_sensed[strtoul(text_at(entity, "id"), NULL, 10)], "a kill-cam from entity %d showed %s",
                (int)run->cam.shown.viewpoint, printed(entity));
        run->totals->kill_cam_sightings++;
    }
}

static void check_cam_line(simulation *run, const cJSON *line)
{
    const char *method = ep_json_get_text(line, "method");
    check_discretion(line);
    if (method != NULL && strcmp(method, "snapshot") == 0) {
        check_shown(run, json_at(line, "params"), json_at(line, "params.entities"));
    } else if (method != NULL && strcmp(method, "event") == 0) {
        EXPECT_BETWEEN(number_at(line, "params.time"), run->cam.shown.start, run->cam.shown.end);
    } else if (json_at(line, "1.result.entities") != NULL) {
        check_shown(run, json_at(line, "0.result"), json_at(line, "1.result.entities"));
    }
}

static void read_cam(simulation *run)
{
    for (cJSON *inbox = run->test->inboxes[CAM]; inbox->child != NULL; cJSON_DeleteItemFromArray(inbox, 0)) {
        check_cam_line(run, inbox->child);
    }
}

void close_kill_cam(simulation *run)
{
    if (run->cam.is_open) {
        read_cam(run);
        hang_up(run->test, CAM);
        run->cam.is_open = false;
    }
}

static void open_cam(simulation *run)
{
    close_kill_cam(run);
    run->cam.shown = run->cam.offered;
    run->cam.is_open = true;
    open_connection(run->test, CAM, NULL);
    say(run->test, CAM,
        "{'jsonrpc': '2.0', 'id': 0, 'method': 'hello', 'params': {'protocol': 1, 'token': '%s'}}\n"
        "{'jsonrpc': '2.0', 'id': 0, 'method': 'watch', 'params': {'entity': '%d', 'rate': 2, 'map': true}}\n",
        run->cam.token, (int)run->cam.shown.viewpoint);
    run->cam.token[0] = '\0';
}

static void pry(simulation *run)
{
    ep_random *random = &run->random;
    const char *listing = "[{'jsonrpc': '2.0', 'id': 0, 'method': 'world.get'}, "
                          "{'jsonrpc': '2.0', 'id': 1, 'method': 'entity.list'}]";
    say(run->test, CAM, "%s\n",
        ONE_OF(random, listing, "{'jsonrpc': '2.0', 'id': 0, 'method': 'watch', 'params': {'frame': 'Moon'}}",
               "{'jsonrpc': '2.0', 'id': 0, 'method': 'data.list'}",
               "{'jsonrpc': '2.0', 'id': 0, 'method': 'warp.set', 'params': {'rate': 20}}",
               text("{'jsonrpc': '2.0', 'id': 0, 'method': 'replay.seek', 'params': {'time': %g}}",
                    between(random, -1, 9))));
}

void use_kill_cam(simulation *run)
{
    ep_random *random = &run->random;
    if (run->clients[ADMIN] != NULL && between(random, 0, 1) < 0.006) {
        send_up(
            run->clients[ADMIN],
            text("{'jsonrpc': '2.0', 'id': 0, 'method': 'replay.grant', 'params': {'account': 'ada', 'entity': '%s', "
                 "'seconds': %g}}",
                 ONE_OF(random, "drifter", "lurker", "hopper", "leaver"), between(random, 0.5, 3)));
    }
    if (run->cam.token[0] != '\0') {
        open_cam(run);
    }
    if (run->cam.is_open && !run->test->is_closed[CAM] && between(random, 0, 1) < 0.03) {
        pry(run);
    }
    if (run->cam.is_open) {
        read_cam(run);
    }
}
