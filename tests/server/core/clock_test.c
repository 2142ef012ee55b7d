#include "tests/support/fake_host.h"

static int64_t tick_of(const fake_host *test)
{
    return ep_world_tick(test->place->world);
}

static fake_host *with_a_flying_ship(int tick_hz)
{
    test_world *place = open_test_world(POINT_MASS ", 'tick_hz': %d", tick_hz);
    SPAWN(place, "'orbit': {'periapsis': 7e6}");
    call(place, "entity.control", "'entity': '1', 'thrust': [0, 0, -1e-6]");
    fake_host *test = open_fake_host(place);
    join(test, 0, EP_ROLE_ADMIN);
    return test;
}

Test(clock, an_hour_of_late_timers_leaves_no_drift)
{
    fake_host *test = with_a_flying_ship(60);
    pass_time(test, 3600.001);
    EXPECT_EQUAL(tick_of(test), 3600 * 60);
    EXPECT_EQUAL(ep_world_stats(test->place->world).looks, 3600 * 60);
}

Test(clock, setting_the_same_warp_again_and_again_loses_no_time)
{
    fake_host *test = with_a_flying_ship(64);
    for (int i = 0; i < 1000; i++) {
        pass_time(test, 0.01001);
        request(test, 0, "warp.set", "'rate': 1");
    }
    EXPECT_EQUAL(tick_of(test), 640);
}

Test(clock, a_pause_stops_time_and_commands_still_work)
{
    fake_host *test = with_a_flying_ship(64);
    pass_time(test, 1);
    request(test, 0, "warp.set", "'rate': 0");
    pass_time(test, 100);
    EXPECT_TEXT(text_at(request(test, 0, "entity.spawn", "'position': [1e7, 0, 0]"), "result.id"), "2");
    EXPECT_EQUAL(tick_of(test), 64);
    EXPECT_EQUAL(test->stored_commands, 1);
}

Test(clock, an_overloaded_world_slows_the_clock_says_so_and_skips_no_tick)
{
    fake_host *test = with_a_flying_ship(64);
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
    test_world *place = open_bundled("sol");
    SPAWN(place, "'frame': 'Moon', 'position': [2.5e6, 0, 0], 'velocity': [-1500, 300, 0]");
    fake_host *test = open_fake_host(place);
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
    test_world *reference = open_traffic();
    fake_host *test = open_fake_host(restored(reference));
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

Test(clock, the_time_for_which_the_process_was_frozen_is_lost_and_not_run_at_once)
{
    fake_host *test = with_a_flying_ship(64);
    pass_time(test, 1);
    test->now += 10;
    deliver(test, (ep_io_event){.kind = EP_TIMER});
    EXPECT_BETWEEN(tick_of(test), 64, 66);
    EXPECT_CONTAINS(test->log, "did not run for 10 s");
    pass_time(test, 1);
    EXPECT_BETWEEN(tick_of(test), 128, 130);
}

Test(clock, slow_motion_ends_when_it_was_told_to)
{
    fake_host *test = with_a_flying_ship(64);
    request(test, 0, "warp.set", "'rate': 0.5, 'until': 2");
    pass_time(test, 10);
    EXPECT_NEAR(ep_world_time(test->place->world), 2 + 6, 0.05);
}

Test(clock, players_cannot_ask_for_more_than_the_worlds_greatest_warp)
{
    static const struct {
        const char *keys;
        double rate;
    } CASES[] = {{"", 1e5}, {", 'max_warp': 50", 50}, {", 'max_warp': 1e9", 1e9}};
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        fake_host *test =
            open_fake_host(open_test_world("'players': {'guests': true, 'choose_warp': true%s}", CASES[i].keys));
        greet_as_guest(test, 0, NULL);
        EXPECT_EQUAL(number_at(request(test, 0, "warp.request", "'rate': 1e12"), "result.rate"), CASES[i].rate);
        greet(test, 1, EP_ROLE_ADMIN, "root");
        request(test, 1, "world.set", "'players': {'choose_warp': true, 'max_warp': 3}");
        EXPECT_EQUAL(number_at(request(test, 1, "world.get", ""), "result.warp"), 3);
    }
}

Test(clock, the_end_of_time_is_logged_and_fails_readiness_even_after_a_restart)
{
    fake_host *test = open_fake_host(open_bundled("sol"));
    join(test, 0, EP_ROLE_ADMIN);
    request(test, 0, "warp.set", "'rate': 1e12");
    pass_time(test, 9);
    EXPECT(ep_core_status(test->core, test->now).readiness_error == NULL);
    pass_time(test, 2);
    for (int restarts = 0; restarts < 2; restarts++) {
        EXPECT_CONTAINS(test->log, "end of its time");
        EXPECT_CONTAINS(ep_core_status(test->core, test->now).readiness_error, "end of its time");
        EXPECT_CONTAINS(keep(ep_core_metrics(test->core), free), "epicycle_time_ended 1\n");
        test = open_fake_host(restored(test->place));
    }
}
