// Triggers in binary inputs, shots in a replica, and what rays and searches keep from a player.
#include "tests/support/armoury.h"
#include "tests/support/fake_client.h"

enum {
    ADMIN,
    ADA,
    BO
};

#define WEAPONS                                                                                                        \
    "{'name': 'gun', 'speed': 200, 'range': 600, 'interval': 0.1}, {'name': 'flare', 'ammunition': 2}, "               \
    "{'name': 'turret', 'position': [0, 4, 0], 'seat': 'left'}"

/// Ada's shuttle is entity 1, in orbit, with Bo in the seat of its turret.
static fake_host *open_gunship(void)
{
    test_world *place = open_test_world(" ");
    arm(place, "shuttle", WEAPONS);
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'owner': 'ada', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'name': 'bo', 'class': 'character', 'owner': 'bo', 'frame': 'i:1', 'position': [-2, -1.4, -5]");
    call(place, "character.sit", "'entity': 'bo', 'seat': 'left'");
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    request(test, ADMIN, "event.subscribe", "");
    return test;
}

static cJSON *take_events(fake_host *test, const char *kind)
{
    cJSON *found = keep_json(cJSON_CreateArray());
    for (const cJSON *event = take_notices(test, ADMIN, "event")->child; event != NULL; event = event->next) {
        if (strcmp(text_at(event, "event"), kind) == 0) {
            cJSON_AddItemToArray(found, cJSON_Duplicate(event, true));
        }
    }
    return found;
}

static int count_notices(const fake_client *client, const char *part)
{
    int count = 0;
    for (const cJSON *notice = client->notices->child; notice != NULL; notice = notice->next) {
        count += strstr(notice->valuestring, part) != NULL;
    }
    return count;
}

static void pull(fake_client *client, ep_input input, double seconds)
{
    ep_replica_input(client->replica, &input);
    play_for(client, seconds);
}

Test(triggers, a_held_trigger_fires_at_the_weapons_rate_until_it_is_let_go_or_the_player_leaves)
{
    fake_host *test = open_gunship();
    fake_client *ada = open_fake_client(test, ADA, EP_ROLE_PLAYER, "ada", "'entity': 'ship'");
    play_for(ada, 1);
    pull(ada, (ep_input){.entity = 1, .triggers = 1}, 2.95);
    pull(ada, (ep_input){.entity = 1}, 1);
    EXPECT_EQUAL(cJSON_GetArraySize(take_events(test, "shot")), 30);
    // Tapping gains nothing.
    for (int i = 0; i < 200; i++) {
        pull(ada, (ep_input){.entity = 1, .triggers = (uint32_t)(i % 2)}, 0.005);
    }
    hang_up(test, ADA);
    pass_time(test, 2);
    EXPECT_BETWEEN(cJSON_GetArraySize(take_events(test, "shot")), 10, 11);
    EXPECT_EQUAL(count_notices(ada, "input_failed"), 0);
}

Test(triggers, a_trigger_that_cannot_fire_is_refused_once_for_each_pull)
{
    fake_host *test = open_gunship();
    fake_client *ada = open_fake_client(test, ADA, EP_ROLE_PLAYER, "ada", "'entity': 'ship'");
    for (int i = 0; i < 20; i++) {
        pull(ada, (ep_input){.entity = 1, .triggers = 2 | 4 | 1U << 31}, 0.05);
    }
    EXPECT_EQUAL(cJSON_GetArraySize(take_events(test, "shot")), 2);
    EXPECT_EQUAL(count_notices(ada, "no ammunition left"), 1);
    EXPECT_EQUAL(count_notices(ada, "no character in the seat"), 1);
    EXPECT_EQUAL(count_notices(ada, "no weapon for bit 31"), 1);
    request(test, ADMIN, "world.set", "'players': {'denied': ['weapon.fire']}");
    pull(ada, (ep_input){.entity = 1, .triggers = 1}, 0.5);
    EXPECT_EQUAL(count_notices(ada, "may not call weapon.fire"), 1);
    EXPECT_EQUAL(cJSON_GetArraySize(take_events(test, "shot")), 0);
}

Test(triggers, a_seated_characters_input_aims_and_fires_its_turret)
{
    fake_host *test = open_gunship();
    ep_pose ship = entity(test->place, "ship").pose;
    request(test, ADMIN, "entity.spawn",
            text("'frame': 'Earth', 'position': %s, 'velocity': %s",
                 vector_text(ep_add(ship.position, ep_rotate(ship.orientation, vec(200, 4, 0)))),
                 vector_text(ship.velocity)));
    fake_client *bo = open_fake_client(test, BO, EP_ROLE_PLAYER, "bo", "'entity': 'bo'");
    play_for(bo, 1);
    pull(bo, (ep_input){.entity = 2, .walks = true, .turns = true, .yaw_deg = -90, .triggers = 1}, 0.05);
    cJSON *hit = take_events(test, "hit");
    EXPECT_TEXT(text_at(hit, "0.entity"), "3");
    EXPECT_TEXT(text_at(hit, "0.other"), "1");
    EXPECT_TEXT(text_at(hit, "0.account"), "bo");
}

Test(triggers, a_fight_sends_nothing_to_a_player_who_is_out_of_range)
{
    fake_host *test = open_gunship();
    request(test, ADMIN, "entity.spawn", "'name': 'far', 'owner': 'cy', 'frame': 'Earth', 'orbit': {'altitude': 5e5}");
    fake_client *ada = open_fake_client(test, ADA, EP_ROLE_PLAYER, "ada", "'entity': 'ship'");
    greet(test, BO, EP_ROLE_PLAYER, "cy");
    EXPECT_TEXT(verdict_on(test, BO, "watch", "'entity': 'far'"), "ok");
    pull(ada, (ep_input){.entity = 1, .triggers = 1}, 1.95);
    EXPECT_EQUAL(count_notices(ada, "\"event\":\"shot\""), 20);
    EXPECT(strstr(printed(take_notices(test, BO, "event")), "shot") == NULL);
}

/// Follows the one shot until it is gone, and requires it to end at the server's hit. Returns the frames it was in.
static int follow_to_hit(fake_client *client)
{
    ep_shot_sighting last = {0};
    double seen_at = 0;
    int frames = 0;
    for (int i = 0; i < 600; i++) {
        ep_shot_sighting shot;
        play_for(client, 0.005);
        size_t count = ep_replica_shots(client->replica, &shot, 1);
        EXPECT(count <= 1);
        if (count == 1) {
            frames += strcmp(shot.where.frame, last.where.frame) != 0;
            last = shot;
            seen_at = ep_replica_time(client->replica);
        }
    }
    cJSON *hit = take_events(client->test, "hit")->child;
    double left = number_at(hit, "time") - seen_at;
    EXPECT_BETWEEN(left, 0, 0.0052);
    EXPECT_TEXT(last.where.frame, text_at(hit, "frame"));
    EXPECT_VECTOR(ep_add_scaled(last.where.pose.position, last.where.pose.velocity, left), vector_at(hit, "point"),
                  2e-3);
    return frames;
}

Test(triggers, a_replica_carries_a_shot_from_its_record_to_its_hit)
{
    test_world *place = open_test_world(" ");
    arm(place, "character", "{'name': 'sling', 'speed': 20, 'range': 100}, " RIFLE);
    SPAWN(place, "'class': 'shuttle', 'frame': 'Earth', 'orbit': {'altitude': 4e5}");
    SPAWN(place, "'class': 'ring', 'frame': 'Earth', 'orbit': {'altitude': 5e5}");
    SPAWN(place, "'name': 'ada', 'owner': 'ada', 'class': 'character', 'frame': 'i:1', 'position': [2, -1.4, 0]");
    ep_pose ship = entity(place, "1").pose;
    call(place, "class.set", "'class': {'name': 'barn', 'size': [20, 20, 20]}");
    SPAWN(place, "'class': 'barn', 'frame': 'Earth', 'position': %s, 'velocity': %s",
          vector_text(ep_add(ship.position, ep_rotate(ship.orientation, vec(45, 0, 0)))), vector_text(ship.velocity));
    call(place, "door.set", "'entity': '1', 'door': 'airlock', 'open': true");
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    request(test, ADMIN, "event.subscribe", "");
    fake_client *ada = open_fake_client(test, ADA, EP_ROLE_PLAYER, "ada", "'entity': 'ada'");
    play_for(ada, 1);
    request(test, ADMIN, "weapon.fire", "'entity': 'ada', 'weapon': 'sling', 'direction': [1, 0, 0]");
    EXPECT_EQUAL(follow_to_hit(ada), 2);

    request(test, ADMIN, "entity.teleport", "'entity': 'ada', 'frame': 'i:2'");
    play_for(ada, 1);
    request(test, ADMIN, "weapon.fire", "'entity': 'ada', 'weapon': 'sling', 'direction': [1, 0.3, 0]");
    EXPECT_EQUAL(follow_to_hit(ada), 1);

    ep_shot_sighting beam;
    request(test, ADMIN, "weapon.fire", "'entity': 'ada', 'weapon': 'rifle'");
    play_for(ada, 0.15);
    EXPECT(ep_replica_shots(ada->replica, &beam, 1) == 1 && beam.is_beam && beam.shooter == 3);
    EXPECT_TEXT(beam.weapon, "rifle");
    play_for(ada, 0.1);
    EXPECT_EQUAL(ep_replica_shots(ada->replica, NULL, 0), 0);
}

static const char *answer(fake_host *test, size_t connection, const char *method, const char *members)
{
    return printed(json_at(request(test, connection, method, members), "result"));
}

/// What Ada is told by a ray, a ray in the past and a search, all aimed 20 m from her at the middle of a cabin.
static const char *probe_cabin(fake_host *test, size_t connection, double ago)
{
    ep_pose ship = entity(test->place, "ship").pose;
    const char *place = text("'frame': '%s'", frame_of(test->place, "ship"));
    const char *ray = text("%s, 'origin': %s, 'direction': %s, 'range': 12, 'through_frames': true", place,
                           vector_text(ep_add(ship.position, ep_rotate(ship.orientation, vec(0, -1.4, 4)))),
                           vector_text(ep_rotate(ship.orientation, EP_FORWARD)));
    const cJSON *past =
        request(test, connection, "ray.cast", text("%s, 'time': %.17g", ray, ep_world_time(test->place->world) - ago));
    return text("%s %s %d", answer(test, connection, "ray.cast", ray), printed(json_at(past, "result.hit")),
                count_at(request(test, connection, "entity.near", "'entity': 'ship', 'radius': 9"), "result.entities"));
}

Test(triggers, rays_and_searches_reveal_nobody_in_a_closed_cabin_or_out_of_sensor_range)
{
    test_world *place = open_test_world("'players': {'max_rewind': 1, 'sensor_range': 200}");
    SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'owner': 'bo', 'surface': {'body': 'Earth', 'pad': 'Cape'}");
    SPAWN(place, "'name': 'ada', 'class': 'character', 'owner': 'ada', 'frame': 'i:1', 'position': [20, -2.6, 0]");
    SPAWN(place, "'name': 'bo', 'class': 'character', 'owner': 'bo', 'frame': 'i:1', 'position': [0, -1.4, 0]");
    SPAWN(place, "'name': 'far', 'class': 'shuttle', 'frame': 'i:1', 'position': [0, 500, 0]");
    call(place, "entity.control", "'entity': 'far', 'assist': true");
    fake_host *test = open_fake_host(place);
    greet(test, ADMIN, EP_ROLE_ADMIN, "root");
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    greet(test, BO, EP_ROLE_PLAYER, "bo");
    pass_time(test, 1);
    EXPECT_TEXT(probe_cabin(test, ADA, 0.3), "{\"hit\":false} false 1");
    EXPECT_CONTAINS(probe_cabin(test, BO, 0.3), "} true 2");
    // He is in plain sight now, but was not then.
    request(test, ADMIN, "entity.teleport", "'entity': 'bo', 'frame': 'i:1', 'position': [25, -2.6, 0]");
    pass_time(test, 0.1);
    EXPECT_TEXT(probe_cabin(test, ADA, 0.3), "{\"hit\":false} false 1");
    EXPECT_TEXT(probe_cabin(test, BO, 0.3), "{\"hit\":false} true 1");

    const char *up =
        text("'frame': '%s', 'origin': %s, 'direction': [0, 1, 0], 'range': 900, 'through_frames': true",
             frame_of(place, "ship"), vector_text(ep_add(entity(place, "ship").pose.position, vec(0, 9, 0))));
    EXPECT_CONTAINS(answer(test, ADMIN, "ray.cast", up), "\"entity\":\"4\"");
    EXPECT_TEXT(answer(test, ADA, "ray.cast", up), "{\"hit\":false}");
    EXPECT_EQUAL(count_at(request(test, ADMIN, "entity.near", "'entity': 'ada', 'radius': 900"), "result.entities"), 4);
    EXPECT_EQUAL(count_at(request(test, ADA, "entity.near", "'entity': 'ada', 'radius': 900"), "result.entities"), 3);
    EXPECT_TEXT(verdict_on(test, ADA, "ray.cast", "'frame': 'Moon', 'direction': [0, 1, 0], 'time': 0.9"),
                "time_passed");
}
