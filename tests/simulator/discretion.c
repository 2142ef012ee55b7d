// The seeds that have sensors and private plans, and the check of all that their players are told against an oracle.
#include <string.h>

#include "server/replication/event_ring.h"
#include "sim/base/text.h"
#include "sim/math/vector.h"
#include "sim/world/authority.h"
#include "tests/simulator/simulator.h"
#include "tests/support/armoury.h"
#include "tests/support/random.h"
#include "tests/support/random_commands.h"

static const char *const ACCOUNTS[CLIENTS] = {[ADA] = "ada", [BO] = "bo", [EVE] = "eve"};

/// The id of a request about the plans of the drifter, which no player commands.
enum {
    ABOUT_PLANS = -1
};

static const double BEAM_RANGE = 5000;
#define ALL_ROUND "'range': 5000, 'arc_deg': 180"
#define WEAPONS "{'name': 'laser', " ALL_ROUND "}, {'name': 'gun', 'speed': 4000, " ALL_ROUND "}"

/// Near the orbit where players are spawned: a ship that burns out of their range and back, and one that is quiet.
void add_strangers(test_world *place)
{
    call(place, "class.set", "'class': {'name': 'lurker', 'signature': 0.02, 'sensor_range': 3000}");
    static const char *const ARMED[] = {"lurker", "shuttle", "carrier", "ring"};
    for (size_t i = 0; i < EP_COUNT(ARMED); i++) {
        arm(place, ARMED[i], WEAPONS);
    }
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

static ep_id find_id(const simulation *run, const char *name)
{
    ep_id id;
    ep_world_find_entity(run->test->core->context.world, name, &id, &(ep_error){0});
    return id;
}

static bool find(const simulation *run, const char *name, const char *frame, ep_entity_info *info)
{
    return ep_world_get_entity(run->test->core->context.world, find_id(run, name), frame, info, &(ep_error){0});
}

/// Each way to ask what is at an entity's place.
static const char *search_for(simulation *run, const ep_entity_info *sought)
{
    const char *origin = vector_text(sought->pose.position);
    // The ray runs along its path, so that it is still in the way when the request arrives.
    const char *ray = text("'ray.cast', 'params': {'frame': 'Moon', 'origin': %s, 'direction': %s, 'range': 2000",
                           origin, vector_text(ep_add(sought->pose.velocity, vec(0, 1e-9, 0))));
    return ONE_OF(&run->random, text("%s}", ray), text("%s, 'through_frames': true}", ray),
                  text("%s, 'time': %.17g}", ray, ep_world_time(run->test->core->context.world)),
                  text("'entity.near', 'params': {'frame': 'Moon', 'position': %s, 'radius': 3000}", origin));
}

void pry_with_sensors(simulation *run, fake_client *client)
{
    ep_random *random = &run->random;
    const char *name = ONE_OF(random, "drifter", "lurker", "hopper", "ring", "vault");
    ep_entity_info info;
    if (!find(run, name, "Moon", &info)) {
        return;
    }
    const char *search = search_for(run, &info);
    const char *plans = text("'%s', 'params': {'entity': 'drifter'}", ONE_OF(random, "maneuver.list", "path.get"));
    const char *request =
        ONE_OF(random, search, search, search, plans, text("'entity.get', 'params': {'entity': '%s'}", name),
               "'entity.list'", text("'frame.get', 'params': {'frame': '%s/interior'}", name));
    send_up(client, text("{'jsonrpc': '2.0', 'id': %d, 'method': %s}", request == plans ? ABOUT_PLANS : 0, request));
}

void open_fire(simulation *run, fake_client *admin)
{
    // The players are aboard the first, and sense the ring from there only if it comes nearer.
    static const char *const DUELS[][2] = {{"big", "ring"}, {"big", "vault"}, {"lurker", "drifter"}};
    ep_random *random = &run->random;
    const char *const *duel = DUELS[ep_random_bits(random) % EP_COUNT(DUELS)];
    size_t side = ep_random_bits(random) % 2;
    ep_entity_info shooter;
    ep_entity_info victim;
    if (find(run, duel[side], "Moon", &shooter) && find(run, duel[!side], "Moon", &victim)) {
        ep_vec3 aim = ep_unrotate(shooter.pose.orientation, ep_sub(victim.pose.position, shooter.pose.position));
        send_up(admin, text("{'jsonrpc': '2.0', 'id': 0, 'method': 'weapon.fire', 'params': {'entity': '%s', 'weapon': "
                            "'%s', 'direction': %s}}",
                            duel[side], ONE_OF(random, "laser", "gun"), vector_text(ep_unit(aim))));
    }
}

static void note_sensed_in(simulation *run, ep_world *world)
{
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

void note_what_is_sensed(simulation *run)
{
    note_sensed_in(run, run->test->core->context.world);
}

/// After a stall the server runs many ticks at once, so only the save shows what was sensed since an event.
static void note_sensed_since(simulation *run, int64_t first)
{
    for (int64_t tick = first; tick < ep_world_tick(run->test->core->context.world); tick++) {
        ep_world *past = ep_store_load(run->store, (ep_moment){tick, INT64_MAX}, &(ep_error){0});
        if (past == NULL) {
            return;
        }
        note_sensed_in(run, past);
        run->oracle.count = 0;
        ep_world_destroy(past);
    }
}

void note_after_command(fake_client *admin)
{
    note_what_is_sensed(admin->context);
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
        if (!run->book.was_sensed[client->connection][id] && json_at(line, "params.seq") != NULL) {
            note_sensed_since(run, (int64_t)number_at(line, "params.tick"));
        }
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
                   (strcmp(key, "id") == 0 && (json_at(json, "class") != NULL || json_at(json, "distance") != NULL))) {
            check_mention(client, item->valuestring, line);
        }
    }
}

static void check_plans(simulation *run, const cJSON *line)
{
    const char *entity = ep_json_get_text(json_at(line, "params"), "entity");
    bool is_event = entity != NULL && strtoull(entity, NULL, 10) == find_id(run, "drifter");
    if (is_event || (ep_json_get_number(line, "id") == ABOUT_PLANS && json_at(line, "result") != NULL)) {
        REQUIRE(strstr(printed(line), "\"maneuver\"") == NULL && strstr(printed(line), "\"delta_v\"") == NULL,
                "someone was told the plans in %s", printed(line));
        run->totals->private_plans++;
    }
}

/// A ray or a search finds nobody in the vault, though it may find the vault.
static void check_found(simulation *run, const cJSON *result)
{
    ep_entity_info agent;
    if (result != NULL && find(run, "secret agent", NULL, &agent) && strcmp(agent.frame, VAULT_FRAME) == 0) {
        const char *all = printed(result);
        REQUIRE(strstr(all, text("\"id\":\"%d\",\"distance\"", (int)agent.id)) == NULL &&
                    strstr(all, text("\"entity\":\"%d\"", (int)agent.id)) == NULL,
                "someone found the agent in %s", all);
    }
    run->totals->rays += json_at(result, "entity") != NULL && json_at(result, "hit") != NULL;
    run->totals->searches += json_at(result, "entities.0.distance") != NULL;
}

/// A beam that stops short tells where its victim is. The next event is its hit.
static void check_beam(const fake_client *client, const cJSON *line)
{
    simulation *run = client->context;
    const cJSON *beam = json_at(line, "params");
    const ep_event_ring *ring = &run->test->core->events;
    uint64_t next = (uint64_t)number_at(beam, "seq") + 1;
    const cJSON *hit = next <= ring->last ? parsed(ep_event_ring_get(ring, next)) : NULL;
    if (hit == NULL || strcmp(text_at(hit, "event"), "hit") != 0 || json_at(hit, "entity") == NULL ||
        strcmp(text_at(hit, "shot"), text_at(beam, "shot")) != 0) {
        return;
    }
    if (ep_distance(vector_at(beam, "position"), vector_at(beam, "point")) < BEAM_RANGE - 0.01) {
        check_mention(client, text_at(hit, "entity"), line);
    } else {
        run->totals->blind_beams++;
    }
}

static void check_combat(const fake_client *client, const cJSON *line)
{
    simulation *run = client->context;
    const char *kind = ep_json_get_text(json_at(line, "params"), "event");
    if (kind != NULL && strcmp(kind, "shot") == 0 && json_at(line, "params.point") != NULL) {
        check_beam(client, line);
    }
    run->totals->unseen_shooters += kind != NULL && strcmp(kind, "hit") == 0 && json_at(line, "params.other") == NULL;
}

void check_sensed(const fake_client *client, const cJSON *line)
{
    simulation *run = client->context;
    const char *name = ep_json_get_text(json_at(line, "params"), "name");
    // The game may address to anyone an event about anything.
    if (json_at(line, "error") == NULL && (name == NULL || ep_text_after(name, "for ") == NULL)) {
        check_mentions(client, line, line);
        check_plans(run, line);
        check_found(run, json_at(line, "result"));
        check_combat(client, line);
    }
}
