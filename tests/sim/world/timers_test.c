// Timers fire on the ticks that whole-number arithmetic gives, however the world is run.
#include "tests/support/test_world.h"

static const char *names_fired(const test_world *place)
{
    const char *names = "";
    for (const cJSON *event = place->events->child; event != NULL; event = event->next) {
        names = text("%s%s@%g ", names, text_at(event, "name"), number_at(event, "tick"));
    }
    return names;
}

Test(timers, an_hourly_one_fires_8766_times_in_a_year_and_nothing_is_looked_at_between)
{
    test_world *place = open_test_world(POINT_MASS);
    call(place, "timer.set", "'name': 'hour', 'time': 3600, 'every': 3600, 'data': {'b': 1, 'a': [2]}");
    EXPECT_EQUAL(ep_world_next_tick(place->world), 3600 * 64);
    run_to(place, YEAR);
    int hour = 0;
    for (const cJSON *event = place->events->child; event != NULL; event = event->next) {
        EXPECT_EQUAL(number_at(event, "tick"), 3600.0 * 64 * ++hour);
    }
    EXPECT_EQUAL(hour, 8766);
    EXPECT_EQUAL(ep_world_stats(place->world).looks, 8766);
    EXPECT_TEXT(printed(json_at(place->events, "0")),
                json_text("{'event':'timer','seq':1,'tick':230400,'time':3600,'name':'hour','data':{'a':[2],'b':1}}"));
}

Test(timers, a_period_that_is_no_whole_number_of_ticks_does_not_drift)
{
    // The rate, the start and the period. The last two are in thousandths of a second.
    static const int64_t CASES[][3] = {{64, 100, 100}, {60, 0, 100},   {60, 300, 17},           {10, 700, 700},
                                       {240, 1, 5},    {1, 500, 1001}, {64, 31557600100, 3300}, {20, 50, 50}};
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        int64_t hz = CASES[i][0];
        test_world *place = open_test_world(POINT_MASS ", 'tick_hz': %d", (int)hz);
        call(place, "timer.set", "'name': 'a', 'time': %.3f, 'every': %.3f", (double)CASES[i][1] / 1000,
             (double)CASES[i][2] / 1000);
        run_to(place, (double)(CASES[i][1] + 2000 * CASES[i][2]) / 1000 + 1);
        const cJSON *event = place->events->child;
        for (int64_t n = 0; n <= 2000; n++, event = event->next) {
            in_case("case %zu, firing %d", i, (int)n);
            int64_t tick = ((CASES[i][1] + n * CASES[i][2]) * hz + 999) / 1000;
            EXPECT_EQUAL(number_at(event, "tick"), tick);
        }
    }
}

Test(timers, they_follow_the_timed_commands_of_their_tick_in_order_of_name)
{
    test_world *place =
        open_test_world(POINT_MASS ", 'commands': [{'method': 'timer.set', 'params': {'name': 'b', 'time': 1}}, "
                                   "{'method': 'timer.set', 'params': {'name': 'a', 'every': 1}}, "
                                   "{'method': 'timer.set', 'params': {'name': 'c', 'after': 1}}, "
                                   "{'at': 1, 'method': 'timer.cancel', 'params': {'name': 'c'}}, "
                                   "{'at': 1, 'method': 'event.emit', 'params': {'name': 'z'}}]");
    call(place, "timer.set", "'name': 'd', 'time': 0.5");
    call(place, "timer.set", "'name': 'd', 'time': 1.51, 'data': 7");
    call(place, "timer.set", "'name': 'now', 'after': 0");
    call(place, "timer.cancel", "'name': 'none'");
    EXPECT_TEXT(printed(call(place, "timer.list", " ")),
                json_text("{'timers':[{'name':'a','time':1,'every':1},{'name':'b','time':1},{'name':'c','time':1},"
                          "{'name':'d','time':1.515625,'data':7}],'next':null}"));
    run_to(place, 2);
    EXPECT_TEXT(names_fired(place), "now@0 z@64 a@64 b@64 d@97 a@128 ");
    EXPECT_EQUAL(count_at(call(place, "timer.list", " "), "timers"), 1);
}

Test(timers, they_fire_alike_stepped_jumped_and_restored)
{
    test_world *place = open_test_world(POINT_MASS);
    SPAWN(place, "'orbit': {'semi_major_axis': 7e6}");
    for (int i = 1; i <= 12; i++) {
        call(place, "timer.set", "'name': 't%d', 'after': %g, 'every': %s, 'data': %d", i, 0.37 * i,
             i % 3 == 0 ? "null" : text("%g", 0.11 * i), i);
    }
    EXPECT_BETWEEN(count_events(run_every_way(place, 10), "timer"), 100, INFINITY);
}

Test(timers, one_that_could_not_fire_as_asked_is_refused)
{
    static const char *const CASES[][2] = {
        {"'name': 'a', 'time': 0.99", "time_passed: time: 0.99 is in the past"},
        {"'name': 'a', 'time': 2, 'after': 1", "give only one of"},
        {"'name': 'a'", "give \"time\", \"after\" or \"every\""},
        {"'name': 'a', 'after': -1", "after: -1 is out of range"},
        {"'name': 'a', 'after': 1e13", "limit_exceeded: after: that is past the end of time"},
        {"'name': 'a', 'after': 1, 'every': 0.0156", "every: it must be at least one tick, which is 0.015625 s"},
        {"'name': 'a', 'after': 1, 'every': 0", "every: it must be at least one tick"},
        {"'name': '', 'after': 1", "name: it must not be empty"},
    };
    test_world *place = open_test_world(POINT_MASS);
    run_to(place, 1);
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        EXPECT_CONTAINS(refusal(place, "timer.set", "%s", CASES[i][0]), CASES[i][1]);
    }
}

Test(timers, a_repeating_one_ends_with_time)
{
    test_world *place = open_test_world(POINT_MASS);
    call(place, "timer.set", "'name': 'a', 'every': 5e12");
    run_to(place, EP_MAX_TIME);
    EXPECT_TEXT(names_fired(place), "a@3.2e+14 a@6.4e+14 ");
    EXPECT_EQUAL(count_at(call(restored(place), "timer.list", " "), "timers"), 0);
}

Test(timers, a_crowd_of_them_counts_against_the_budget_of_an_advance)
{
    test_world *place = open_test_world(POINT_MASS);
    for (int i = 0; i < 100; i++) {
        call(place, "timer.set", "'name': 't%d', 'every': 0.015625", i);
    }
    EXPECT(!ep_world_advance(place->world, 1000, 1000));
    EXPECT_EQUAL(ep_world_tick(place->world), 10);
}
