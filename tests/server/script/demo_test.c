// The rules of the demo's game, which are in proto/worlds/demo/.
#include <signal.h>
#include <string.h>

#include "sim/base/text.h"
#include "tests/support/program.h"
#include "tests/support/random.h"
#include "tests/support/test_world.h"

enum {
    BERTHS = 256
};

/// What an action returns, or else its error's message as a JSON string.
static cJSON *act(test_world *place, const char *account, const char *name)
{
    ep_error error;
    ep_format(place->session.claims.account, sizeof place->session.claims.account, "%s", account);
    cJSON *result = try_call(place, "action.call", json_text("'name': 'game.%s'", name), &error);
    for (const cJSON *event = place->events->child; event != NULL; event = event->next) {
        REQUIRE(strcmp(text_at(event, "event"), "script_failed") != 0, "%s", printed(event));
    }
    return result != NULL ? result : keep_json(cJSON_CreateString(error.message));
}

static const char *on_card(test_world *place, const char *account, const char *path)
{
    return text_at(act(place, account, "card"), path);
}

static double score_of(test_world *place, const char *account)
{
    return number_at(act(place, account, "card"), "score");
}

static cJSON *ships_of(test_world *place, const char *account)
{
    return json_at(call(place, "entity.list", "'class': 'corvette', 'owner': '%s'", account), "entities");
}

static const char *ship_of(test_world *place, const char *account)
{
    REQUIRE(cJSON_GetArraySize(ships_of(place, account)) == 1, "%s has not one ship", account);
    return text_at(ships_of(place, account)->child, "id");
}

static const char *avatar_of(test_world *place, const char *account)
{
    return on_card(place, account, "entity");
}

static double distance_between(test_world *place, const char *a, const char *b)
{
    return ep_length(ep_sub(pose_in(place, a, "Earth").position, pose_in(place, b, "Earth").position));
}

static void walk_ahead(test_world *place, const char *avatar, double seconds)
{
    call(place, "character.control", "'entity': '%s', 'move': [0, 0, -1], 'run': true", avatar);
    run_for(place, seconds);
    call(place, "character.control", "'entity': '%s', 'move': [0, 0, 0]", avatar);
}

/// Gives the account a ship, and puts them in its pilot's seat. Returns the ship.
static const char *seat(test_world *place, const char *account)
{
    act(place, account, "get_ship");
    const char *ship = ship_of(place, account);
    const char *avatar = avatar_of(place, account);
    call(place, "entity.teleport", "'entity': '%s', 'frame': 'i:%s', 'position': [0, 1.11, -8]", avatar, ship);
    call(place, "character.sit", "'entity': '%s', 'seat': 'pilot'", avatar);
    return ship;
}

static const char *seat_in_orbit(test_world *place, const char *account, double anomaly_deg)
{
    const char *ship = seat(place, account);
    call(place, "entity.teleport",
         "'entity': '%s', 'frame': 'Earth', 'orbit': {'altitude': 5e5, 'true_anomaly_deg': %g}", ship, anomaly_deg);
    return ship;
}

/// Sends a ship straight down into the ground, far from the pad, and stops once it is destroyed.
static double crash(test_world *place, const char *ship, double speed)
{
    ep_vec3 ground = vector_at(call(place, "terrain.get", "'body': 'Earth'"), "position");
    call(place, "entity.teleport",
         "'entity': '%s', 'frame': 'Earth/fixed', 'position': [%f, 0, 0], 'velocity': [%f, 0, 0]", ship, ground.x + 30,
         -speed);
    return number_at(await_event(place, "destroyed", 5), "speed");
}

/// Fires at the target's middle, with a lead, until it is destroyed.
static void shoot_down(test_world *place, const char *ship, const char *target)
{
    ep_error error;
    int before = count_events(place, "destroyed");
    call(place, "entity.control", "'entity': '%s', 'target': '%s', 'hold': 'target'", ship, target);
    for (int shots = 0; count_events(place, "destroyed") == before; shots++) {
        REQUIRE(shots < 200, "%s is still there", target);
        ep_pose own = pose_in(place, ship, "Earth");
        ep_pose other = pose_in(place, target, "Earth");
        ep_vec3 offset = ep_sub(other.position, own.position);
        ep_vec3 lead = ep_scale(ep_sub(other.velocity, own.velocity), ep_length(offset) / 900);
        ep_vec3 aim = ep_unrotate(own.orientation, ep_add(offset, lead));
        try_call(place, "weapon.fire",
                 json_text("'entity': '%s', 'weapon': 'cannon', 'direction': [%f, %f, %f]", ship, aim.x, aim.y, aim.z),
                 &error);
        run_for(place, 0.25);
    }
}

static const char *the_raider(test_world *place)
{
    cJSON *raiders = json_at(call(place, "entity.list", "'class': 'raider'"), "entities");
    return cJSON_GetArraySize(raiders) == 1 ? text_at(raiders->child, "id") : NULL;
}

static int count_listed(test_world *place, const char *method, const char *key)
{
    return cJSON_GetArraySize(json_at(call(place, method, " "), key));
}

Test(demo, it_keeps_its_ids_and_a_crowd_that_only_joins_leaves_no_trace_in_the_game)
{
    static const char *const NAMES[] = {"station", "courier",  "shuttle", "ada",    "cargo",
                                        "ring",    "resident", "carrier", "tender", "passenger"};
    test_world *place = open_bundled("demo");
    for (size_t i = 0; i < EP_COUNT(NAMES); i++) {
        EXPECT_TEXT(text_at(call(place, "entity.get", "'entity': '%s'", NAMES[i]), "id"), text("%zu", i + 1));
    }
    int keys = count_listed(place, "data.list", "entries");
    for (size_t i = 0; i < 50; i++) {
        EXPECT_TEXT(text_at(call(place, "player.spawn", "'account': 'bot%zu'", i), "id"),
                    text("%zu", EP_COUNT(NAMES) + 1 + i));
        call(place, "player.join", "'account': 'bot%zu'", i);
        call(place, "player.leave", "'account': 'bot%zu'", i);
    }
    EXPECT_EQUAL(count_listed(place, "data.list", "entries"), keys);
    EXPECT_EQUAL(count_listed(place, "timer.list", "timers") + count_events(place, "custom"), 0);
}

Test(demo, a_patrol_is_walked_flown_fought_and_landed)
{
    test_world *place = open_bundled("demo");
    act(place, "eve", "get_ship");
    const char *ship = ship_of(place, "eve");
    const char *avatar = avatar_of(place, "eve");
    EXPECT_TEXT(act(place, "eve", "fly_to_station")->valuestring, "refused: Go aboard your ship first.");
    walk_ahead(place, avatar, 8);
    EXPECT_EQUAL(score_of(place, "eve"), 10);
    call(place, "part.move", "'entity': '%s', 'part': 'lift', 'stop': 'bridge'", ship);
    await_event(place, "part_arrived", 3);
    EXPECT_EQUAL(score_of(place, "eve"), 30);
    walk_ahead(place, avatar, 3);
    call(place, "character.sit", "'entity': '%s'", avatar);
    EXPECT_EQUAL(score_of(place, "eve"), 50);
    EXPECT_TEXT(act(place, "eve", "hunt")->valuestring, "refused: Raiders keep to orbit. Fly to the station first.");

    act(place, "eve", "fly_to_station");
    await_event(place, "lifted_off", 1);
    await_event(place, "docked", 3 * DAY);
    EXPECT_EQUAL(score_of(place, "eve"), 250);
    EXPECT_EQUAL(entity(place, ship).propellant, 40000);

    act(place, "eve", "hunt");
    while (the_raider(place) == NULL) {
        await_event(place, "arrived", 600);
    }
    shoot_down(place, ship, the_raider(place));
    EXPECT_TEXT(on_card(place, "eve", "news.text"), "You shot the raider down.");
    EXPECT_TEXT(text_at(await_event(place, "replay_granted", 4), "account"), "eve");
    act(place, "eve", "kill_cam_watched");
    act(place, "eve", "kill_cam_watched");
    EXPECT_EQUAL(score_of(place, "eve"), 600);

    act(place, "eve", "land_at_pad");
    await_event(place, "landed", 3 * DAY);
    EXPECT_TEXT(on_card(place, "eve", "news.text"), "Home, with 1000 points.");
    EXPECT_BETWEEN(distance_between(place, ship, "shuttle"), 32, 40);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
    EXPECT_EQUAL(count_listed(place, "timer.list", "timers"), 0);

    act(place, "eve", "start_again");
    EXPECT_EQUAL(score_of(place, "eve"), 0);
    EXPECT_EQUAL(number_at(act(place, "eve", "card"), "best"), 1000);
}

Test(demo, a_second_order_replaces_the_first_and_a_pilot_who_takes_over_is_told_so)
{
    test_world *place = open_bundled("demo");
    const char *ship = seat_in_orbit(place, "eve", 0);
    act(place, "eve", "fly_to_station");
    run_for(place, 1);
    act(place, "eve", "land_at_pad");
    run_for(place, 1);
    EXPECT_TEXT(on_card(place, "eve", "hint"), "The autopilot is on its way to the pad.");
    call(place, "entity.control", "'entity': '%s', 'thrust': [0, 0, -1]", ship);
    EXPECT_TEXT(on_card(place, "eve", "news.text"), "You have taken over from the autopilot.");
    EXPECT(cJSON_IsFalse(json_at(act(place, "eve", "card"), "guides")));
}

Test(demo, a_lift_that_leaves_without_its_rider_scores_nothing_and_says_what_to_do)
{
    test_world *place = open_bundled("demo");
    act(place, "eve", "get_ship");
    walk_ahead(place, avatar_of(place, "eve"), 3);
    call(place, "part.move", "'entity': '%s', 'part': 'lift', 'stop': 'bridge'", ship_of(place, "eve"));
    await_event(place, "part_arrived", 3);
    EXPECT_CONTAINS(on_card(place, "eve", "news.text"), "without you");
    walk_ahead(place, avatar_of(place, "eve"), 3);
    call(place, "part.move", "'entity': '%s', 'part': 'lift', 'stop': 'hold'", ship_of(place, "eve"));
    await_event(place, "part_blocked", 3);
    EXPECT_CONTAINS(on_card(place, "eve", "news.text"), "in the lift's way");
    EXPECT_EQUAL(score_of(place, "eve"), 10);
}

Test(demo, a_save_of_the_first_demo_resumes_under_its_name_and_can_be_given_the_game, .init = enter_sandbox)
{
    output_of("epicycle run " SOURCE_ROOT "/tests/fixtures/first-demo.json --for 1 --save world.db");
    server *host = start_server("demo --warp 0");
    EXPECT_EQUAL(count_at(ask(connect_as(host, "admin", false), "data.list", " "), "entries"), 0);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    host = start_server("demo --update --warp 0");
    ep_client *player = connect_as(host, "player", false);
    ask(player, "action.call", "'name': 'game.get_ship'");
    EXPECT_EQUAL(count_at(ask(player, "entity.list", "'class': 'corvette'"), "entities"), 1);
    EXPECT_EQUAL(stop_server(host, SIGTERM), 0);
    output_of("epicycle replay world.db --verify");
}

Test(demo, a_crash_is_told_with_its_speed_and_the_ship_comes_back)
{
    static const double SPEEDS[] = {60, 900};
    for (size_t i = 0; i < EP_COUNT(SPEEDS); i++) {
        test_world *place = open_bundled("demo");
        const char *ship = seat(place, "eve");
        const char *told = text("Your corvette crashed on Earth at %.0f m/s.", crash(place, ship, SPEEDS[i]));
        run_for(place, 4.9);
        EXPECT_TEXT(on_card(place, "eve", "news.text"), i == 0 ? told : text("%s You did not survive.", told));
        EXPECT_EQUAL(cJSON_GetArraySize(ships_of(place, "eve")), 0);
        run_for(place, 0.2);
        EXPECT_BETWEEN(distance_between(place, ship_of(place, "eve"), "shuttle"), 35, 37);
        EXPECT_EQUAL(count_events(place, "replay_granted"), 1);
        act(place, "eve", "start_again");
        EXPECT_BETWEEN(distance_between(place, ship_of(place, "eve"), avatar_of(place, "eve")), 21, 23);
        EXPECT_CONTAINS(on_card(place, "eve", "hint"), "ramp");
    }
}

Test(demo, the_shuttle_comes_back_every_time_and_its_passengers_are_told)
{
    test_world *place = open_bundled("demo");
    call(place, "player.spawn", "'account': 'eve'");
    for (int round = 0; round < 2; round++) {
        call(place, "entity.teleport", "'entity': '%s', 'frame': 'shuttle/interior'", avatar_of(place, "eve"));
        const char *told = text("The shuttle crashed on Earth at %.0f m/s.", crash(place, "shuttle", 60));
        EXPECT_TEXT(on_card(place, "eve", "news.text"), told);
        run_for(place, 5.1);
        EXPECT_TEXT(printed(json_at(call(place, "entity.get", "'entity': 'shuttle'"), "open_doors")), "[\"ramp\"]");
        act(place, "eve", "start_again");
        EXPECT_BETWEEN(distance_between(place, "shuttle", avatar_of(place, "eve")), 30, 32);
    }
}

Test(demo, a_rammed_station_is_named_and_comes_back)
{
    test_world *place = open_bundled("demo");
    const char *ship = seat(place, "eve");
    call(place, "entity.teleport",
         "'entity': '%s', 'frame': 'station/interior', 'position': [0, 0, 100], 'velocity': [0, 0, -100]", ship);
    await_event(place, "destroyed", 5);
    EXPECT_CONTAINS(on_card(place, "eve", "news.text"), "Your corvette crashed into the station at 100 m/s.");
    run_for(place, 5.1);
    EXPECT_TEXT(text_at(call(place, "entity.get", "'entity': 'station'"), "controls.hold"), "surface_up");
}

Test(demo, a_raider_that_is_left_alone_wins_in_about_a_minute_and_then_nothing_of_it_is_left)
{
    test_world *place = open_bundled("demo");
    seat_in_orbit(place, "eve", 0);
    act(place, "eve", "hunt");
    EXPECT_TEXT(act(place, "eve", "hunt")->valuestring, "refused: One raider at a time is enough.");
    EXPECT_BETWEEN(number_at(await_event(place, "destroyed", 180), "time"), 40, 100);
    EXPECT_TEXT(on_card(place, "eve", "news.text"), "Your corvette was shot down by a raider.");
    run_for(place, 6);
    EXPECT(the_raider(place) == NULL);
    EXPECT_EQUAL(count_listed(place, "timer.list", "timers"), 0);
    act(place, "eve", "start_again");
    EXPECT_BETWEEN(distance_between(place, ship_of(place, "eve"), avatar_of(place, "eve")), 21, 23);
}

Test(demo, a_player_is_told_who_shot_them_but_cannot_be_shot_on_the_pad)
{
    test_world *place = open_bundled("demo");
    const char *eve = seat_in_orbit(place, "eve", 0);
    const char *bob = seat_in_orbit(place, "bob", 0.003);
    shoot_down(place, bob, eve);
    EXPECT_TEXT(on_card(place, "eve", "news.text"), "Your corvette was shot down by bob.");

    act(place, "eve", "start_again");
    eve = ship_of(place, "eve");
    call(place, "entity.teleport",
         "'entity': '%s', 'surface': {'body': 'Earth', 'latitude_deg': 24.5, 'longitude_deg': -44.4993, 'yaw_deg': 90}",
         bob);
    int hits = count_events(place, "hit");
    call(place, "weapon.fire", "'entity': '%s', 'weapon': 'cannon'", bob);
    run_for(place, 1);
    EXPECT_EQUAL(count_events(place, "hit"), hits + 1);
    EXPECT_EQUAL(number_at(parsed(entity(place, eve).game.data), "health"), 100);
}

Test(demo, starting_again_without_end_leaves_one_ship_and_strands_no_guest)
{
    test_world *place = open_bundled("demo");
    const char *ship = seat_in_orbit(place, "eve", 0);
    const char *bob = text_at(call(place, "player.spawn", "'account': 'bob', 'spawn': {'frame': 'i:%s'}", ship), "id");
    act(place, "eve", "hunt");
    act(place, "eve", "start_again");
    EXPECT_BETWEEN(distance_between(place, "shuttle", bob), 30, 32);
    size_t entities = ep_world_stats(place->world).entities;
    int keys = count_listed(place, "data.list", "entries");
    int removals = count_events(place, "removed");
    for (int i = 0; i < 100; i++) {
        act(place, "eve", i % 2 == 0 ? "start_again" : "get_ship");
        run_for(place, 0.125);
    }
    EXPECT_EQUAL(count_events(place, "removed") - removals, 2 * 4);
    EXPECT_EQUAL(ep_world_stats(place->world).entities, entities);
    EXPECT_EQUAL(count_listed(place, "data.list", "entries"), keys);
    EXPECT(the_raider(place) == NULL);
}

Test(demo, a_ship_that_is_parked_on_a_berth_does_not_keep_its_tenant_from_starting)
{
    test_world *place = open_bundled("demo");
    seat_in_orbit(place, "eve", 0);
    call(place, "entity.teleport",
         "'entity': '%s', 'surface': {'body': 'Earth', 'latitude_deg': 24.5, 'longitude_deg': -44.49964}",
         seat(place, "bob"));
    act(place, "eve", "start_again");
    EXPECT(distance_between(place, ship_of(place, "eve"), ship_of(place, "bob")) > 33);
}

Test(demo, when_every_berth_is_taken_the_longest_away_gives_theirs_up)
{
    test_world *place = open_bundled("demo");
    for (int i = 0; i < BERTHS; i++) {
        act(place, text("p%d", i), "get_ship");
    }
    run_for(place, 1);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
    EXPECT_CONTAINS(act(place, "eve", "get_ship")->valuestring, "All 256 ships are in use");
    act(place, "eve", "start_again");
    EXPECT_BETWEEN(distance_between(place, "shuttle", avatar_of(place, "eve")), 30, 32);

    static const char *const LEAVERS[] = {"p7", "p200", "p3"};
    for (size_t i = 0; i < EP_COUNT(LEAVERS); i++) {
        call(place, "player.leave", "'account': '%s'", LEAVERS[i]);
        run_for(place, 1);
    }
    act(place, "p7", "card");
    act(place, "eve", "get_ship");
    EXPECT_EQUAL(cJSON_GetArraySize(ships_of(place, "p200")), 0);
    EXPECT_TEXT(on_card(place, "p200", "news.text"), "Your ship went to another player while you were away.");
    EXPECT_EQUAL(cJSON_GetArraySize(json_at(call(place, "entity.list", "'class': 'corvette'"), "entities")), BERTHS);
    walk_ahead(place, avatar_of(place, "eve"), 5);
    EXPECT_EQUAL(score_of(place, "eve"), 10);
}

Test(demo, a_guest_takes_all_that_was_theirs_away_with_them)
{
    test_world *place = open_bundled("demo");
    int keys = count_listed(place, "data.list", "entries");
    size_t entities = ep_world_stats(place->world).entities;
    seat_in_orbit(place, "guest:1", 0);
    act(place, "guest:1", "hunt");
    call(place, "player.leave", "'account': 'guest:1', 'forget': true");
    EXPECT_EQUAL(count_listed(place, "data.list", "entries"), keys);
    EXPECT_EQUAL(count_listed(place, "timer.list", "timers"), 0);
    EXPECT_EQUAL(ep_world_stats(place->world).entities, entities);
}

Test(demo, a_third_ship_docks_in_place_of_the_one_that_came_first)
{
    static const char *const PILOTS[] = {"eve", "bob", "cy"};
    test_world *place = open_bundled("demo");
    for (size_t i = 0; i < EP_COUNT(PILOTS); i++) {
        const char *ship = seat(place, PILOTS[i]);
        call(place, "entity.teleport", "'entity': '%s', 'frame': 'station/interior', 'position': [0, 300, 0]", ship);
        EXPECT(!cJSON_IsString(act(place, PILOTS[i], "fly_to_station")));
        EXPECT_TEXT(text_at(await_event(place, "docked", 3600), "entity"), ship);
    }
    EXPECT_CONTAINS(on_card(place, "eve", "news.text"), "cast off");
    EXPECT_EQUAL(entity(place, ship_of(place, "bob")).motion, EP_MOTION_DOCKED);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

static int count_open_doors(test_world *place, const char *hull)
{
    return cJSON_GetArraySize(cJSON_GetObjectItem(call(place, "entity.get", "'entity': '%s'", hull), "open_doors"));
}

static void walk_sideways(test_world *place, const char *avatar, int side, double seconds)
{
    call(place, "character.control", "'entity': '%s', 'move': [%d, 0, 0]", avatar, side);
    run_for(place, seconds);
    call(place, "character.control", "'entity': '%s', 'move': [0, 0, 0]", avatar);
}

Test(demo, the_way_into_the_station_is_open_while_docked_and_nobody_leaves_from_the_airlock)
{
    test_world *place = open_bundled("demo");
    const char *ship = seat(place, "eve");
    const char *avatar = avatar_of(place, "eve");
    call(place, "entity.teleport", "'entity': '%s', 'frame': 'station/interior', 'position': [0, 300, 0]", ship);
    act(place, "eve", "fly_to_station");
    await_event(place, "docked", 3600);
    run_for(place, 5);
    call(place, "character.stand", "'entity': '%s'", avatar);
    call(place, "entity.teleport", "'entity': '%s', 'frame': 'i:%s', 'position': [5, 1.11, 2]", avatar, ship);
    EXPECT_CONTAINS(act(place, "eve", "hunt")->valuestring, "Step in from the airlock");

    walk_sideways(place, avatar, 1, 2);
    EXPECT_TEXT(text_at(call(place, "entity.get", "'entity': '%s'", avatar), "frame"), "i:1");
    EXPECT(cJSON_IsFalse(json_at(act(place, "eve", "card"), "guides")));
    call(place, "entity.teleport", "'entity': '%s', 'frame': 'i:%s', 'position': [0, 1.11, 2]", avatar, ship);
    EXPECT(cJSON_IsTrue(json_at(act(place, "eve", "card"), "guides")));

    act(place, "eve", "hunt");
    run_for(place, 2);
    EXPECT_EQUAL(count_events(place, "undocked"), 1);
    EXPECT_EQUAL(count_open_doors(place, ship) + count_open_doors(place, "station"), 0);
}

Test(demo, after_the_autopilot_has_landed_a_take_off_by_hand_is_gentle_and_closes_the_ramp)
{
    test_world *place = open_bundled("demo");
    const char *ship = seat(place, "eve");
    call(place, "entity.teleport",
         "'entity': '%s', 'surface': {'body': 'Earth', 'latitude_deg': 24.502, 'longitude_deg': -44.5}", ship);
    act(place, "eve", "land_at_pad");
    await_event(place, "arrived", 600);
    run_for(place, 1);
    EXPECT_EQUAL(count_open_doors(place, ship), 1);
    call(place, "entity.control", "'entity': '%s', 'thrust': [0, 0.2, 0]", ship);
    run_for(place, 10);
    EXPECT_BETWEEN(ep_length(pose_in(place, ship, "Earth/fixed").velocity), 15, 25);
    EXPECT_EQUAL(count_open_doors(place, ship), 0);
}

/// One of the things that can befall a player's ship, character or raider, by their own doing or an admin's.
static void meddle(test_world *place, ep_random *random, const char *account)
{
    static const char *const DEEDS[][2] = {
        {"entity.destroy", ""},
        {"entity.remove", ""},
        {"entity.teleport", ", 'frame': 'Earth', 'orbit': {'altitude': 5e5}"},
        {"entity.teleport", ", 'frame': 'station/interior', 'position': [0, 30, 90], 'velocity': [0, -30, -90]"},
        {"entity.teleport", ", 'frame': 'carrier/interior'"},
        {"entity.teleport", ", 'surface': {'body': 'Moon'}"},
        {"entity.teleport", ", 'frame': 'Sun', 'position': [7e8, 0, 0], 'velocity': [-2e6, 0, 0]"},
        {"entity.control", ", 'thrust': [0, 1, 0], 'torque': [0.3, 0, 0]"},
        {"entity.set", ", 'data': null"},
    };
    static const char *const CLASSES[] = {"corvette", "character", "raider", "station"};
    ep_error error;
    const char *const *deed = DEEDS[ep_random_bits(random) % EP_COUNT(DEEDS)];
    size_t kind = ep_random_bits(random) % EP_COUNT(CLASSES);
    const char *filter =
        kind < 2 ? text("'class': '%s', 'owner': '%s'", CLASSES[kind], account) : text("'class': '%s'", CLASSES[kind]);
    const cJSON *found = json_at(call(place, "entity.list", "%s", filter), "entities")->child;
    if (found != NULL) {
        try_call(place, deed[0], json_text("'entity': '%s'%s", text_at(found, "id"), deed[1]), &error);
    }
}

Test(demo, whatever_has_happened_no_handler_fails_and_everyone_can_start_again)
{
    static const char *const ACCOUNTS[] = {"eve", "bob", "guest:1"};
    static const char *const ACTIONS[] = {"card", "get_ship",    "start_again",     "fly_to_station",
                                          "hunt", "land_at_pad", "kill_cam_watched"};
    for (int seed = 1; seed <= rounds(3, 200); seed++) {
        in_case("seed %d", seed);
        ep_random random = {(uint64_t)seed};
        test_world *place = open_bundled("demo");
        for (int step = 0; step < 150; step++) {
            const char *account = ACCOUNTS[ep_random_bits(&random) % EP_COUNT(ACCOUNTS)];
            double choice = between(&random, 0, 1);
            if (choice < 0.4) {
                act(place, account, ACTIONS[ep_random_bits(&random) % EP_COUNT(ACTIONS)]);
            } else if (choice < 0.55) {
                seat_in_orbit(place, account, between(&random, 0, 0.01));
                act(place, account, "hunt");
            } else if (choice < 0.6) {
                call(place, "player.leave", "'account': '%s', 'forget': %s", account,
                     account[0] == 'g' ? "true" : "false");
            } else {
                meddle(place, &random, account);
            }
            run_for(place, scaled_between(&random, 0.02, 8));
        }
        run_for(place, 6);
        for (size_t i = 0; i < EP_COUNT(ACCOUNTS); i++) {
            act(place, ACCOUNTS[i], "get_ship");
            walk_ahead(place, avatar_of(place, ACCOUNTS[i]), 5);
            EXPECT_EQUAL(score_of(place, ACCOUNTS[i]), 10);
        }
        EXPECT(the_raider(place) == NULL);
        EXPECT_EQUAL(count_listed(place, "timer.list", "timers"), 0);
    }
}
