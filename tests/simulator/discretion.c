// The seeds that have sensors and private plans, and the check of all that their players are told against an oracle.
#include <string.h>

#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "sim/world/authority.h"
#include "tests/simulator/simulator.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

static const char *const ACCOUNTS[CLIENTS] = {[ADA] = "ada", [BO] = "bo", [EVE] = "eve"};

/// The id of a request about the plans of the drifter, which no player commands.
enum {
    ABOUT_PLANS = -1
};

/// Near the orbit where players are spawned: a ship that burns out of their range and back, and one that is quiet.
void add_strangers(test_world *place)
{
    call(place, "class.set", "'class': {'name': 'lurker', 'signature': 0.02, 'sensor_range': 3000}");
    SPAWN(place,
          "'name': 'lurker', 'class': 'lurker', 'access': ['eve'], 'frame': 'Moon', 'orbit': {'altitude': 89600}");
    SPAWN(place,
          "'name': 'drifter', 'class': 'shuttle', 'owner': 'root', 'frame': 'Moon', 'orbit': {'altitude': 90700}");
    call(place, "entity.control", "'entity': 'drifter', 'target': 'hopper'");
    static const double BURNS[][2] = {{0.8, 400}, {2.5, -800}, {4.2, 400}, {3000, 10}};
    for (size_t i = 0; i < EP_COUNT(BURNS); i++) {
        call(place, "maneuver.add", "'entity': 'drifter', 'trigger': {'time': %g}, 'delta_v': {'radial': %g}",
             BURNS[i][0], BURNS[i][1]);
    }
}

static ep_id id_of(const simulation *run, const char *name)
{
    ep_id id;
    ep_world_find_entity(run->test->core->context.world, name, &id, &(ep_error){0});
    return id;
}

void pry_with_sensors(simulation *run, fake_client *client)
{
    ep_random *random = &run->random;
    const char *name = ONE_OF(random, "drifter", "lurker", "hopper", "ring", "vault");
    ep_entity_info info;
    if (!ep_world_get_entity(run->test->core->context.world, id_of(run, name), "Moon", &info, &(ep_error){0})) {
        return;
    }
    // The ray runs along its path, so that it is still in the way when the request arrives.
    const char *ray = text("'ray.cast', 'params': {'frame': 'Moon', 'origin': %s, 'direction': %s, 'range': 2000}",
                           vector_text(info.pose.position), vector_text(ep_add(info.pose.velocity, vec(0, 1e-9, 0))));
    const char *plans = text("'%s', 'params': {'entity': 'drifter'}", ONE_OF(random, "maneuver.list", "path.get"));
    const char *request = ONE_OF(random, ray, ray, plans, text("'entity.get', 'params': {'entity': '%s'}", name),
                                 "'entity.list'", text("'frame.get', 'params': {'frame': '%s/interior'}", name));
    send_up(client, text("{'jsonrpc': '2.0', 'id': %d, 'method': %s}", request == plans ? ABOUT_PLANS : 0, request));
}

void note_what_is_sensed(simulation *run)
{
    ep_world *world = run->test->core->context.world;
    survey_world(&run->oracle, world, "Moon");
    for (size_t who = ADA; who < CLIENTS; who++) {
        for (size_t i = 0; i < run->oracle.count; i++) {
            ep_id id = run->oracle.items[i].id;
            if (sensing_of(&run->oracle, ACCOUNTS[who], i) != UNSENSED) {
                run->book.was_sensed[who][id] = true;
            } else {
                run->totals->unsensed++;
            }
        }
    }
}

/// A line may have waited for the disk, so it may tell of whatever was sensed since the last time that none waited.
void forget_what_was_sensed(simulation *run, size_t who)
{
    const ep_session *session = ep_session_at(&run->test->core->context, who);
    if (session != NULL && session->held.count == 0 && !session->answer.is_begun &&
        run->test->inboxes[who]->child == NULL) {
        memset(run->book.was_sensed[who], 0, sizeof run->book.was_sensed[who]);
    }
}

static void check_mention(const fake_client *client, const char *digits, const cJSON *line)
{
    simulation *run = client->context;
    ep_id id;
    if (ep_parse_id(digits, &id) && id < MOST_ENTITIES && !run->book.was_sensed[client->connection][id]) {
        note_what_is_sensed(run);
        REQUIRE(run->book.was_sensed[client->connection][id], "%s does not sense entity %d, and was told %s",
                ACCOUNTS[client->connection], (int)id, printed(line));
    }
}

static void check_mentions(const fake_client *client, const cJSON *json, const cJSON *line)
{
    for (const cJSON *item = json->child; item != NULL; item = item->next) {
        const char *key = item->string != NULL ? item->string : "";
        if (!cJSON_IsString(item)) {
            check_mentions(client, item, line);
        } else if (ep_text_after(item->valuestring, "i:") != NULL) {
            check_mention(client, item->valuestring + strlen("i:"), line);
        } else if (strstr(" entity other target carrying ", text(" %s ", key)) != NULL ||
                   (strcmp(key, "id") == 0 && json_at(json, "class") != NULL)) {
            check_mention(client, item->valuestring, line);
        }
    }
}

static void check_plans(simulation *run, const cJSON *line)
{
    const char *entity = ep_json_get_text(json_at(line, "params"), "entity");
    bool is_event = entity != NULL && strtoull(entity, NULL, 10) == id_of(run, "drifter");
    if (is_event || (ep_json_get_number(line, "id") == ABOUT_PLANS && json_at(line, "result") != NULL)) {
        REQUIRE(strstr(printed(line), "\"maneuver\"") == NULL && strstr(printed(line), "\"delta_v\"") == NULL,
                "someone was told the plans in %s", printed(line));
        run->totals->private_plans++;
    }
}

void check_sensed(const fake_client *client, const cJSON *line)
{
    simulation *run = client->context;
    const char *name = ep_json_get_text(json_at(line, "params"), "name");
    // The game may address to anyone an event about anything.
    if (json_at(line, "error") == NULL && (name == NULL || ep_text_after(name, "for ") == NULL)) {
        check_mentions(client, line, line);
        check_plans(run, line);
        run->totals->rays += json_at(line, "result.entity") != NULL && json_at(line, "result.hit") != NULL;
    }
}
