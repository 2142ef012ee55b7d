#include "tests/support/rig.h"

static int64_t tick_of(const rig *test)
{
    return ep_world_tick(test->place->world);
}

static rig *with_a_flying_ship(int tick_hz)
{
    lab *place = open_lab(POINT_MASS ", 'tick_hz': %d", tick_hz);
    SPAWN(place, "'orbit': {'periapsis': 7e6}");
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 0, -1e-6]");
    rig *test = open_rig(place);
    join(test, 0, EP_ROLE_ADMIN);
    return test;
}

Test(clock, an_hour_of_late_timers_leaves_no_drift)
{
    rig *test = with_a_flying_ship(60);
    pass_time(test, 3600.001);
    EXPECT_EQUAL(tick_of(test), 3600 * 60);
    EXPECT_EQUAL(ep_world_stats(test->place->world).looks, 3600 * 60);
}

Test(clock, setting_the_same_warp_again_and_again_loses_no_time)
{
    rig *test = with_a_flying_ship(64);
    for (int i = 0; i < 1000; i++) {
        pass_time(test, 0.01001);
        request(test, 0, "warp.set", "'rate': 1");
    }
    EXPECT_EQUAL(tick_of(test), 640);
}

Test(clock, a_pause_stops_time_and_commands_still_work)
{
    rig *test = with_a_flying_ship(64);
    pass_time(test, 1);
    request(test, 0, "warp.set", "'rate': 0");
    pass_time(test, 100);
    EXPECT_TEXT(text_at(request(test, 0, "entity.spawn", "'position': [1e7, 0, 0]"), "result.id"), "2");
    EXPECT_EQUAL(tick_of(test), 64);
    EXPECT_EQUAL(test->stored_commands, 1);
}

Test(clock, an_overloaded_world_slows_the_clock_says_so_and_skips_no_tick)
{
    rig *test = with_a_flying_ship(64);
    request(test, 0, "warp.set", "'rate': 1e7");
    pass_time(test, 1.1);
    EXPECT_CONTAINS(test->log, "the clock is slowed");
    EXPECT_EQUAL(ep_world_stats(test->place->world).looks, tick_of(test));
    int64_t before = tick_of(test);
    request(test, 0, "warp.set", "'rate': 1");
    pass_time(test, 1);
    EXPECT_NEAR((double)(tick_of(test) - before), 64, 200);
}

static cJSON *impact_under_warp(double rate)
{
    lab *place = open_bundled("sol");
    SPAWN(place, "'frame': 'Moon', 'position': [2.5e6, 0, 0], 'velocity': [-1500, 300, 0]");
    rig *test = open_rig(place);
    join(test, 0, EP_ROLE_ADMIN);
    request(test, 0, "watch", "'frame': 'Moon', 'rate': 0.01");
    request(test, 0, "warp.set", text("'rate': %g", rate));
    pass_time(test, 1 + 600 / rate);
    return take_notices(test, 0, "event");
}

Test(clock, an_impact_comes_on_the_same_tick_at_1_and_at_ten_million_times)
{
    cJSON *slow = impact_under_warp(1);
    EXPECT_TEXT(text_at(slow, "1.event"), "destroyed");
    EXPECT_TEXT(printed(impact_under_warp(1e7)), printed(slow));
}

Test(clock, a_warp_that_changes_on_every_tick_gives_the_same_history)
{
    lab *reference = open_traffic();
    rig *test = open_rig(restored(reference));
    join(test, 0, EP_ROLE_ADMIN);
    request(test, 0, "watch", "'entity': 'courier', 'rate': 1");
    for (int i = 0; ep_world_time(test->place->world) < 6 * DAY; i++) {
        request(test, 0, "warp.set", text("'rate': %g", i % 7 == 0 ? 0 : pow(10, i % 6) / 3));
        pass_time(test, 1.0 / 64);
    }
    run_ticks(reference, tick_of(test));
    EXPECT_EQUAL(count_at(reference->events, ""), 3);
    EXPECT_TEXT(printed(take_notices(test, 0, "event")), printed(reference->events));
    EXPECT(ep_world_hash(test->place->world) == ep_world_hash(reference->world));
}
