// Beams that are judged against what the shooter's screen showed, through a real replica on a bad network.
#include "server/store/store.h"
#include "tests/support/armoury.h"
#include "tests/support/fake_client.h"
#include "tests/support/program.h"
#include "tests/support/random.h"

enum {
    ADMIN,
    ADA,
    SHOTS = 100
};

/// A ping of 80 to 120 ms. The replica adds its own 100 ms of interpolation.
#define PING ((weather){.loss = 0.05, .delay = 0.04, .jitter = 0.02})

/// A cabin of 30 m square. Its far wall has a doorway of 16 m, and its floor goes on outside.
#define BARN                                                                                                           \
    "{'name': 'barn', 'size': [30, 8, 30], 'mass': 1e4, 'torque': [2e6, 2e6, 2e6], 'thrust': [1e5, 1e5, 1e5], "        \
    "'interior': {'colliders': [{'position': [0, -3.9, -10], 'size': [30, 0.2, 50]}, "                                 \
    "{'position': [-11.5, 0, -14.9], 'size': [7, 8, 0.2]}, {'position': [11.5, 0, -14.9], 'size': [7, 8, 0.2]}], "     \
    "'doors': [{'name': 'gate', 'closed': {'position': [0, 0, -14.9], 'size': [16, 8, 0.2]}, 'starts_open': true}]}}"
#define DECK (-2.9)

typedef struct range {
    test_world *place;
    fake_host *test;
    fake_client *client;
    ep_store *store;
    ep_random random;
    int frames_changed;
} range;

static test_world *open_barn(const char *players, const char *where)
{
    test_world *place = open_test_world("'players': {%s}, 'classes': [" BARN "]", players);
    arm(place, "character", RIFLE);
    SPAWN(place, "'name': 'barn', 'class': 'barn', %s", where);
    SPAWN(place, "'name': 'ada', 'owner': 'ada', 'class': 'character', 'frame': 'i:1', 'position': [0, %g, 12]", DECK);
    SPAWN(place, "'name': 'runner', 'class': 'character', 'frame': 'i:1', 'position': [0, %g, -8]", DECK);
    return place;
}

#define IN_ORBIT "'frame': 'Earth', 'orbit': {'altitude': 4e5}"
#define ON_THE_PAD "'surface': {'body': 'Earth', 'pad': 'Cape'}"

static range open_range(test_world *place, weather sky, uint64_t seed)
{
    ep_error error;
    ep_recorder recorder = ep_recorder_start(place->world);
    ep_commit first = ep_recorder_seal_first(&recorder, 1);
    range scene = {.place = place, .random = {seed}};
    scene.store = ep_store_open(text("range%d.db", (int)count_kept()), EP_STORE_CREATE, &error);
    REQUIRE(scene.store != NULL && ep_store_write(scene.store, &first, &error), "%s", error.message);
    ep_commit_clear(&first);
    scene.test = open_stored_fake_host(place, scene.store);
    greet(scene.test, ADMIN, EP_ROLE_ADMIN, "root");
    EXPECT_TEXT(verdict_on(scene.test, ADMIN, "event.subscribe", ""), "ok");
    scene.client = open_fake_client(scene.test, ADA, EP_ROLE_PLAYER, "ada", "'entity': 'ada'");
    scene.client->sky = sky;
    scene.client->random.seed = seed;
    play_for(scene.client, 2);
    return scene;
}

static void order(const range *scene, const char *method, const char *members)
{
    EXPECT_TEXT(verdict_on(scene->test, ADMIN, method, members), "ok");
}

/// The hits on an entity since this was last asked.
static int take_hits(range *scene, const char *victim)
{
    int hits = 0;
    for (const cJSON *event = take_notices(scene->test, ADMIN, "event")->child; event != NULL; event = event->next) {
        hits += strcmp(text_at(event, "event"), "hit") == 0 && json_at(event, "entity") != NULL &&
                strcmp(text_at(event, "entity"), id_of(scene->place, victim)) == 0;
        scene->frames_changed += strcmp(text_at(event, "event"), "frame_changed") == 0;
    }
    return hits;
}

static void expect_replay_verifies(const range *scene)
{
    ep_error error;
    deliver(scene->test, (ep_io_event){EP_STOP});
    ep_world *replayed = ep_store_verify(scene->store, EP_THE_END, &(ep_replay_report){0}, &error);
    REQUIRE(replayed != NULL, "%s", error.message);
    EXPECT(ep_world_hash(test_world_around(replayed)->world) == ep_world_hash(scene->place->world));
    ep_store_close(scene->store);
}

/// Ada looks straight at where her screen has the runner, and taps the trigger. It takes 0.2 s.
static void shoot(const range *scene)
{
    ep_sighting own = sighting_of(scene->client, "ada", NULL);
    ep_vec3 eye = ep_add(own.pose.position, vec(0, EYE_HEIGHT, 0));
    ep_vec3 way = ep_sub(sighting_of(scene->client, "runner", own.frame).pose.position, eye);
    ep_input input = {.entity = entity(scene->place, "ada").id,
                      .walks = true,
                      .turns = true,
                      .yaw_deg = atan2(-way.x, -way.z) * 180 / EP_PI,
                      .pitch_deg = asin(ep_unit(way).y) * 180 / EP_PI,
                      .triggers = 1};
    ep_replica_input(scene->client->replica, &input);
    play_for(scene->client, 0.015);
    input.triggers = 0;
    ep_replica_input(scene->client->replica, &input);
    play_for(scene->client, 0.185);
}

/// The hits on the runner, once all have arrived and the replay has verified.
static int finish_count(range *scene)
{
    play_for(scene->client, 1);
    int hits = take_hits(scene, "runner");
    expect_replay_verifies(scene);
    if (getenv("LAG_SEEDS") != NULL) {
        cr_log_warn("%d of %d", hits, SHOTS);
    }
    return hits;
}

/// The runner dashes at 6 m/s toward a new spot around `middle`, in the axes of a frame, after every third shot.
static int hits_on_runner(range *scene, const char *frame, ep_vec3 middle, ep_vec3 spread)
{
    for (int i = 0; i < SHOTS; i++) {
        if (i % 3 == 0) {
            ep_pose pose = pose_in(scene->place, "runner", frame);
            double side = i % 12 < 6 ? 1 : -1;
            ep_vec3 goal = ep_add_scaled(middle, ep_multiply(spread, vec(between(&scene->random, -1, 1), 0, side)), 1);
            ep_vec3 way = ep_unrotate(pose.orientation, ep_unit(ep_flatten(ep_sub(goal, pose.position), EP_UP)));
            order(scene, "character.control",
                  text("'entity': 'runner', 'run': true, 'move': [%f, 0, %f]", 0.999 * way.x, 0.999 * way.z));
        }
        shoot(scene);
    }
    return finish_count(scene);
}

static uint64_t seed_count(void)
{
    const char *asked = getenv("LAG_SEEDS");
    return asked != NULL ? strtoull(asked, NULL, 10) : 1;
}

static int hits_on_the_ground(const char *players, uint64_t seed)
{
    test_world *place = open_test_world("'players': {%s}", players);
    arm(place, "character", RIFLE);
    SPAWN(place, "'name': 'ada', 'owner': 'ada', 'class': 'character', " ON_THE_PAD);
    const char *ground = text("%s", frame_of(place, "ada"));
    ep_vec3 middle = ep_add(entity(place, "ada").pose.position, vec(0, 0, -30));
    SPAWN(place, "'name': 'runner', 'class': 'character', 'frame': '%s', 'position': %s", ground, vector_text(middle));
    range scene = open_range(place, PING, seed);
    return hits_on_runner(&scene, ground, middle, vec(15, 0, 3));
}

TestSuite(lag_compensation, .init = enter_sandbox);

Test(lag_compensation, perfect_aim_hits_a_runner_on_the_ground_and_without_it_mostly_misses)
{
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        EXPECT_BETWEEN(hits_on_the_ground("", seed), 99, 100);
    }
    EXPECT_BETWEEN(hits_on_the_ground("'max_rewind': 0", 1), 0, 40);
}

Test(lag_compensation, perfect_aim_hits_a_runner_in_a_hard_turning_ship)
{
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        range scene = open_range(open_barn("", IN_ORBIT), PING, seed);
        order(&scene, "entity.control", "'entity': 'barn', 'assist': true, 'torque': [1, 1, -1], 'thrust': [0, 0, -1]");
        EXPECT_BETWEEN(hits_on_runner(&scene, "i:1", vec(0, DECK, -5), vec(9, 0, 3)), 99, 100);
        EXPECT(ep_length(entity(scene.place, "barn").pose.angular_velocity) > 1.5);
    }
}

Test(lag_compensation, perfect_aim_hits_a_runner_who_goes_in_and_out_of_a_doorway)
{
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        range scene = open_range(open_barn("", ON_THE_PAD), PING, seed);
        EXPECT_BETWEEN(hits_on_runner(&scene, "i:1", vec(0, DECK, -15), vec(5, 0, 4)), 99, 100);
        EXPECT(scene.frames_changed >= 10);
    }
}

Test(lag_compensation, perfect_aim_hits_a_runner_who_dashes_out_of_a_ship_that_rolls_hard)
{
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        range scene = open_range(open_barn("", IN_ORBIT), PING, seed);
        order(&scene, "entity.control", "'entity': 'barn', 'assist': true, 'torque': [0, 0, 1]");
        for (int dash = 0; dash < SHOTS / 5; dash++) {
            order(
                &scene, "entity.teleport",
                text("'entity': 'runner', 'frame': 'i:1', 'position': [%f, -2.9, -9]", between(&scene.random, -4, 4)));
            order(&scene, "character.control", "'entity': 'runner', 'run': true, 'move': [0, 0, -1], 'yaw_deg': 0");
            play_for(scene.client, 0.9);
            EXPECT_TEXT(sighting_of(scene.client, "runner", NULL).frame, "i:1");
            for (int i = 0; i < 5; i++) {
                shoot(&scene);
            }
            EXPECT_TEXT(sighting_of(scene.client, "runner", NULL).frame, EARTH_FRAME);
        }
        EXPECT_BETWEEN(finish_count(&scene), 99, 100);
    }
}

Test(lag_compensation, perfect_aim_hits_a_spacewalker_through_the_doorway_of_a_ship_that_rolls_hard)
{
    for (uint64_t seed = 1; seed <= seed_count(); seed++) {
        test_world *place = open_barn("", IN_ORBIT);
        call(place, "entity.teleport", "'entity': 'runner', 'frame': 'i:1', 'position': [3, 0, -45]");
        range scene = open_range(place, PING, seed);
        order(&scene, "entity.control", "'entity': 'barn', 'assist': true, 'torque': [0, 0, 1]");
        for (int i = 0; i < SHOTS; i++) {
            // The jetpack takes them back and forth, at up to 2 m/s.
            if (i % 5 == 0) {
                order(&scene, "entity.control",
                      text("'entity': 'runner', 'thrust': [%d, 0, 0]", (i + 5) % 20 < 10 ? -1 : 1));
            }
            shoot(&scene);
        }
        play_for(scene.client, 1);
        EXPECT_TEXT(frame_of(place, "runner"), EARTH_FRAME);
        EXPECT_BETWEEN(take_hits(&scene, "runner"), 99, 100);
        expect_replay_verifies(&scene);
    }
}

/// Ada fires at once at a point of the cabin, and says that she saw it so long ago. Returns whether she hit.
static bool hits_at(range *scene, ep_vec3 point, double ago)
{
    ep_vec3 way = way_to(scene->place, "ada", vec(0, EYE_HEIGHT, 0), "i:1", point);
    EXPECT_TEXT(verdict_on(scene->test, ADA, "weapon.fire",
                           text("'entity': 'ada', 'weapon': 'rifle', 'direction': %s, 'seen_at': %.17g",
                                vector_text(way), ep_world_time(scene->place->world) - ago)),
                "ok");
    pass_time(scene->test, 0.125);
    return take_hits(scene, "runner") == 1;
}

static void set_gate(const range *scene, bool is_open)
{
    order(scene, "door.set", text("'entity': 'barn', 'door': 'gate', 'open': %s", is_open ? "true" : "false"));
}

Test(lag_compensation, nobody_is_hit_through_a_wall_or_a_door_that_was_shut)
{
    range scene = open_range(open_barn("", ON_THE_PAD), (weather){0}, 1);
    order(&scene, "entity.teleport", "'entity': 'runner', 'frame': 'i:1', 'position': [12, -2.9, -18]");
    pass_time(scene.test, 1);
    EXPECT(!hits_at(&scene, pose_in(scene.place, "runner", "i:1").position, 0.2));
    order(&scene, "entity.teleport", "'entity': 'runner', 'frame': 'i:1', 'position': [0, -2.9, -18]");
    ep_vec3 runner = vec(0, DECK, -18);
    set_gate(&scene, false);
    pass_time(scene.test, 1);
    set_gate(&scene, true);
    pass_time(scene.test, 0.1);
    EXPECT(!hits_at(&scene, runner, 0.15));
    EXPECT(hits_at(&scene, runner, 0.15));
    // She saw it open, though it has just shut.
    set_gate(&scene, false);
    pass_time(scene.test, 0.1);
    EXPECT(hits_at(&scene, runner, 0.15));
    EXPECT(!hits_at(&scene, runner, 0.15));
    expect_replay_verifies(&scene);
}

Test(lag_compensation, nobody_is_hit_past_the_worlds_bound_or_in_the_future)
{
    static const struct {
        const char *players;
        double ago;
        bool hits;
    } CASES[] = {{"", 0.45, true},
                 {"", 0.6, false},
                 {"", -0.3, false},
                 {"'max_rewind': 0.2", 0.18, true},
                 {"'max_rewind': 0.2", 0.3, false},
                 {"'max_rewind': 1", 0.95, true}};
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        in_case("%s, %g s ago", CASES[i].players, CASES[i].ago);
        range scene = open_range(open_barn(CASES[i].players, IN_ORBIT), (weather){0}, 1);
        order(&scene, "character.control", "'entity': 'runner', 'run': true, 'move': [1, 0, 0]");
        pass_time(scene.test, 1.6);
        request(scene.test, ADMIN, "world.get", "");
        ep_pose now = entity(scene.place, "runner").pose;
        EXPECT_NEAR(now.velocity.x, 6, 1e-6);
        ep_vec3 then = ep_add_scaled(now.position, now.velocity, -CASES[i].ago);
        const cJSON *ray = json_at(
            request(scene.test, ADA, "ray.cast",
                    text("'frame': 'i:1', 'origin': %s, 'direction': [0, 0, -1], 'time': %.17g",
                         vector_text(ep_add(then, vec(0, 0, 3))), ep_world_time(scene.place->world) - CASES[i].ago)),
            "result");
        EXPECT_EQUAL(cJSON_IsTrue(json_at(ray, "hit")) && fabs(number_at(ray, "distance") - 2.7) < 1e-3, CASES[i].hits);
        EXPECT_EQUAL(hits_at(&scene, then, CASES[i].ago), CASES[i].hits);
        ep_store_close(scene.store);
    }
}

Test(lag_compensation, rewinding_does_not_take_a_target_back_along_the_orbit_that_both_share)
{
    test_world *place = open_test_world(" ");
    arm(place, "shuttle", LASER);
    SPAWN(place, "'name': 'ada', 'owner': 'ada', 'class': 'shuttle', " IN_ORBIT);
    ep_pose own = entity(place, "ada").pose;
    SPAWN(place, "'name': 'runner', 'frame': 'Earth', 'position': %s, 'velocity': %s",
          vector_text(ep_add(own.position, vec(0, 1000, 0))), vector_text(ep_add(own.velocity, vec(40, 0, 0))));
    range scene = open_range(place, PING, 1);
    order(&scene, "entity.control", "'entity': 'ada', 'assist': true, 'torque': [0.3, 0.2, 0]");
    for (int i = 0; i < SHOTS; i++) {
        own = sighting_of(scene.client, "ada", NULL).pose;
        ep_vec3 target = sighting_of(scene.client, "runner", NULL).pose.position;
        ep_vec3 way = ep_sub(ep_unrotate(own.orientation, ep_sub(target, own.position)), vec(0, 0, -10));
        ep_input input = {.entity = 1, .triggers = 1, .aim = {(float)way.x, (float)way.y, (float)way.z}};
        ep_replica_input(scene.client->replica, &input);
        input.triggers = 0;
        ep_replica_input(scene.client->replica, &input);
        play_for(scene.client, 0.2);
    }
    play_for(scene.client, 1);
    EXPECT_BETWEEN(take_hits(&scene, "runner"), 99, 100);
    expect_replay_verifies(&scene);
}

Test(lag_compensation, a_pilot_who_predicts_fires_along_the_nose_as_it_is_now)
{
    for (int predicts = 0; predicts <= 1; predicts++) {
        test_world *place = open_test_world(POINT_MASS);
        arm(place, "probe", "{'name': 'laser'}");
        SPAWN(place, "'name': 'ada', 'owner': 'ada', 'frame': 'u:1,2,3', 'angular_velocity': [0, 0.5, 0]");
        // The nose sweeps over the one after 2 s, and over the other 0.25 s before.
        SPAWN(place, "'name': 'now', 'frame': 'u:1,2,3', 'position': [%f, 0, %f]", -100 * sin(1), -100 * cos(1));
        SPAWN(place, "'name': 'then', 'frame': 'u:1,2,3', 'position': [%f, 0, %f]", -100 * sin(0.875),
              -100 * cos(0.875));
        fake_host *test = open_fake_host(place);
        greet(test, ADA, EP_ROLE_PLAYER, "ada");
        request(test, ADA, "watch",
                text("'entity': 'ada', 'encoding': 'binary', 'predict': %s", predicts ? "true" : "false"));
        pass_time(test, 2.005);
        EXPECT_TEXT(verdict_on(test, ADA, "weapon.fire", "'entity': 'ada', 'weapon': 'laser', 'seen_at': 1.75"), "ok");
        pass_time(test, 0.1);
        EXPECT_TEXT(text_at(take_notices(test, ADA, "event"), "-1.entity"), id_of(place, predicts ? "now" : "then"));
    }
}

Test(lag_compensation, with_too_many_poses_to_keep_a_beam_is_judged_against_the_present)
{
    test_world *place =
        open_test_world(POINT_MASS ", 'classes': [{'name': 'gunboat', 'weapons': [{'name': 'laser', 'range': 1e6}]}]");
    SPAWN(place, "'name': 'ada', 'owner': 'ada', 'class': 'gunboat', 'frame': 'u:1,2,3'");
    SPAWN(place, "'frame': 'u:1,2,3', 'position': [-100, 0, -100], 'velocity': [100, 0, 0]");
    for (int i = 0; i < EP_MAX_RECORDED_POSES; i++) {
        ep_vec3 position = vec(i % 100 * 3000, 1e4, floor(i / 100.0) * 3000);
        ep_command spawn = {.method = EP_ENTITY_SPAWN,
                            .params.spawn.where = {.frame = "u:1,2,3", .position = &position}};
        EXPECT(ep_world_apply(place->world, &spawn, NULL, &(ep_error){0}));
    }
    fake_host *test = open_fake_host(place);
    greet(test, ADA, EP_ROLE_PLAYER, "ada");
    request(test, ADA, "watch", "'entity': 'ada', 'limit': 1");
    pass_time(test, 1.005);
    EXPECT_TEXT(verdict_on(test, ADA, "weapon.fire", "'entity': 'ada', 'weapon': 'laser', 'seen_at': 0.8"), "ok");
    pass_time(test, 0.1);
    EXPECT_TEXT(text_at(take_notices(test, ADA, "event"), "-1.entity"), "2");
    EXPECT_CONTAINS(test->log, "lag is not compensated");
}
