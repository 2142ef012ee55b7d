// A weapon's rate, arc and ammunition, and turrets.
#include "sim/world/authority.h"
#include "tests/support/armoury.h"
#include "tests/support/room_fixture.h"

/// The turret's barrel is 2 m long, and turns about a point 5 m up.
#define GUNSHIP                                                                                                        \
    "{'name': 'gunship', 'size': [10, 6, 10], 'interior': {'colliders': [{'position': [0, -0.5, 0], 'size': [10, 1, "  \
    "10]}], 'seats': [{'name': 'helm', 'position': [-1, 0, 0], 'pilot': true}, {'name': 'top', 'position': [1, 0, "    \
    "0]}], 'parts': [{'name': 'barrel', 'colliders': [{'position': [0, 0, -1], 'size': [0.4, 0.4, 2]}], 'stops': "     \
    "[{'name': 'rest', 'position': [0, 5, 0]}]}]}, 'weapons': [{'name': 'nose', 'arc_deg': 10, 'ammunition': 3}, "     \
    "{'name': 'turret', 'position': [0, 5, -2], 'seat': 'top', 'part': 'barrel', 'arc_deg': 120}]}"

static test_world *open_gunship(void)
{
    test_world *place = open_test_world(POINT_MASS ", 'classes': [" GUNSHIP "]");
    SPAWN(place, "'name': 'ship', 'class': 'gunship', 'owner': 'ada', 'frame': 'u:1,2,3'");
    put_aboard(place, "character", vec(1, 0.9, 1), ", 'name': 'bo', 'owner': 'bo'");
    call(place, "character.sit", "'entity': 'bo', 'seat': 'top'");
    return place;
}

static ep_reason fire_as(test_world *place, const char *account, ep_weapon_fire params)
{
    ep_error error = {0};
    params.entity = "ship";
    ep_command command = {.method = EP_WEAPON_FIRE, .params.weapon_fire = params};
    return ep_world_apply_for(place->world, account, &command, NULL, &error) ? EP_OK : error.reason;
}

Test(weapons, a_weapon_keeps_its_rate_at_any_tick_rate)
{
    static const int RATES[] = {7, 20, 60, 64, 240};
    for (size_t i = 0; i < EP_COUNT(RATES); i++) {
        in_case("%d Hz", RATES[i]);
        test_world *place = open_test_world("'tick_hz': %d, " POINT_MASS, RATES[i]);
        arm(place, "probe", "{'name': 'gun', 'interval': 0.1}");
        SPAWN(place, "'name': 'ship', 'frame': 'u:1,2,3'");
        int fired = 0;
        for (int tick = 0; tick < 10 * RATES[i]; tick++) {
            fired += fire_as(place, NULL, (ep_weapon_fire){.weapon = "gun"}) == EP_OK;
            EXPECT_EQUAL(fire_as(place, NULL, (ep_weapon_fire){.weapon = "gun"}), EP_TOO_SOON);
            run_ticks(place, 1);
        }
        EXPECT_EQUAL(fired, RATES[i] < 10 ? 10 * RATES[i] : 100);
    }
}

Test(weapons, a_weapon_is_held_to_its_arc_and_its_ammunition)
{
    test_world *place = open_gunship();
    EXPECT_TEXT(refusal(place, "weapon.fire", "'entity': 'ship', 'weapon': 'nose', 'direction': [0.18, 0, -1]"),
                "out_of_reach: direction: it is outside the weapon's arc of 10 degrees");
    EXPECT_CONTAINS(refusal(place, "weapon.fire", "'entity': 'ship', 'weapon': 'nose', 'direction': [0, 0, 0]"),
                    "points nowhere");
    EXPECT_CONTAINS(refusal(place, "weapon.fire", "'entity': 'ship', 'weapon': 'nos'"), "did you mean \"nose\"");
    EXPECT_CONTAINS(refusal(place, "weapon.fire", "'entity': 'ship', 'weapon': 'nsoe'"), "did you mean \"nose\"");
    for (int left = 2; left >= 0; left--) {
        fire(place, "ship", "nose", vec(0.17, 0, -1));
        EXPECT_EQUAL(number_at(call(place, "entity.get", "'entity': 'ship'"), "weapons.0.ammunition"), left);
        run_for(place, 1);
    }
    place = restored(place);
    EXPECT_CONTAINS(refusal(place, "weapon.fire", "'entity': 'ship', 'weapon': 'nose'"), "no ammunition left");
    EXPECT_CONTAINS(refusal(place, "weapon.reload", "'entity': 'ship', 'weapon': 'nose', 'ammunition': 4"), "0 to 3");
    EXPECT_CONTAINS(refusal(place, "weapon.reload", "'entity': 'ship', 'weapon': 'turret'"), "never runs out");
    call(place, "weapon.reload", "'entity': 'ship', 'weapon': 'nose', 'ammunition': 2");
    fire(place, "ship", "nose", EP_FORWARD);
    EXPECT_EQUAL(number_at(call(place, "entity.get", "'entity': 'ship'"), "weapons.0.ammunition"), 1);
}

Test(weapons, a_turret_is_aimed_and_fired_from_its_seat_alone)
{
    test_world *place = open_gunship();
    SPAWN(place, "'name': 'target', 'frame': 'u:1,2,3', 'position': [-100, 105, 0]");
    WALK(place, "bo", "'yaw_deg': 90");
    WALK(place, "bo", "'pitch_deg': 45");
    EXPECT_EQUAL(fire_as(place, "ada", (ep_weapon_fire){.weapon = "turret"}), EP_FORBIDDEN);
    EXPECT_EQUAL(fire_as(place, "bo", (ep_weapon_fire){.weapon = "nose"}), EP_FORBIDDEN);
    EXPECT_EQUAL(fire_as(place, "bo", (ep_weapon_fire){.weapon = "turret", .account = "ada"}), EP_FORBIDDEN);
    ep_beam_outcome claimed = {.entity = "target"};
    EXPECT_EQUAL(fire_as(place, "bo", (ep_weapon_fire){.weapon = "turret", .outcome = &claimed}), EP_FORBIDDEN);
    place = restored(place);
    EXPECT_EQUAL(fire_as(place, "bo", (ep_weapon_fire){.weapon = "turret"}), EP_OK);
    EXPECT_VECTOR(vector_at(await_event(place, "shot", 1), "position"), vec(-sqrt(2), 5 + sqrt(2), 0), 1e-4);
    cJSON *hit = await_event(place, "hit", 1);
    EXPECT_TEXT(text_at(hit, "entity"), "3");
    EXPECT_TEXT(text_at(hit, "account"), "bo");

    // The barrel is solid where it now points, and no longer where it was.
    const char *down = "'frame': 'i:1', 'through_frames': true, 'direction': [0, -1, 0], 'range': 5, 'origin': %s";
    EXPECT_TEXT(text_at(call(place, "entity.get", "'entity': 'ship'"), "parts.0.state"), "aimed");
    EXPECT_NEAR(vector_at(call(place, "ray.cast", "%s", text(down, "[-1, 8, 0]")), "position").y, 6 + 0.2 * sqrt(2),
                1e-9);
    EXPECT(cJSON_IsFalse(json_at(call(place, "ray.cast", "%s", text(down, "[0, 8, -1.5]")), "hit")));

    WALK(place, "bo", "'yaw_deg': 170, 'pitch_deg': 0");
    EXPECT_VECTOR(vector_at(call(place, "entity.get", "'entity': 'ship'"), "weapons.1.aim"), vec(-sqrt(0.75), 0, 0.5),
                  1e-12);
    arm(place, "gunship", "");
    EXPECT_EQUAL(count_at(call(restored(place), "entity.get", "'entity': 'ship'"), "parts"), 0);
}

Test(weapons, a_long_gun_does_not_reach_through_a_wall)
{
    test_world *place = open_room(64, "");
    arm(place, "character",
        "{'name': 'pike', 'position': [0, 0.5, -1]}, {'name': 'bow', 'position': [0, 0.5, -1], 'speed': 50}");
    put_aboard(place, "character", vec(0, 0.9, -19.6), "");
    put_aboard(place, "character", vec(0, 0.9, -23), "");
    fire(place, "2", "pike", EP_FORWARD);
    fire(place, "2", "bow", EP_FORWARD);
    for (int i = 0; i < 2; i++) {
        cJSON *hit = await_event(place, "hit", 1);
        EXPECT_TEXT(text_at(hit, "entity"), "1");
        EXPECT_NEAR(vector_at(hit, "point").z, -20, 1e-9);
    }
}

Test(weapons, a_weapon_that_makes_no_sense_is_refused)
{
    static const char *const CASES[][2] = {
        {"'kind': 'prop', 'weapons': [{'name': 'a'}]", "only a hull, a structure or a character"},
        {"'weapons': [{'name': 'a'}, {'name': 'a'}]", "weapons[1].name: there is already a weapon"},
        {"'weapons': [{'name': 'a', 'seat': 'top'}]", "weapons[0].seat: a x has no seat \"top\""},
        {"'weapons': [{'name': 'a', 'part': 'top'}]", "weapons[0].part: a x has no part \"top\""},
        {"'weapons': [{'name': 'a', 'speed': 1}]", "at most 600 s, which at this speed is 600 m"},
        {"'kind': 'character', 'weapons': [{'name': 'a', 'rotation_deg': [1, 0, 0]}]", "the way that it looks"},
    };
    test_world *place = open_test_world(POINT_MASS);
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_CONTAINS(refusal(place, "class.set", "'class': {'name': 'x', %s}", CASES[i][0]), CASES[i][1]);
    }
}
