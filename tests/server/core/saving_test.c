#include "tests/support/fake_host.h"

#define SHIP "'frame': 'Earth', 'orbit': {'altitude': 4e5}"

static fake_host *joined(void)
{
    fake_host *test = open_fake_host(open_traffic());
    join(test, 0, EP_ROLE_ADMIN);
    return test;
}

Test(saving, a_reply_and_its_events_wait_for_their_commit)
{
    fake_host *test = joined();
    request(test, 0, "watch", "'frame': 'Earth'");
    test->is_disk_stuck = true;
    EXPECT(request(test, 0, "entity.remove", "'entity': 'station'") == NULL);
    pass_time(test, 1);
    EXPECT_EQUAL(count_at(take_notices(test, 0, "event"), ""), 0);
    test->is_disk_stuck = false;
    pass_time(test, 0);
    EXPECT_EQUAL(test->stored_commands, 1);
    EXPECT_TEXT(text_at(take_notices(test, 0, "event"), "0.event"), "removed");
}

Test(saving, the_save_is_never_a_second_behind)
{
    fake_host *test = joined();
    for (int i = 0; i < 100; i++) {
        pass_time(test, 0.37);
        EXPECT_BETWEEN(ep_world_tick(test->place->world) - test->stored_tick, 0, 63);
    }
}

Test(saving, a_failing_disk_pauses_the_world_and_it_goes_on_when_the_disk_does)
{
    fake_host *test = joined();
    test->disk_fault = &(ep_error){EP_IO_ERROR, .message = "disk full"};
    EXPECT(request(test, 0, "entity.spawn", SHIP) == NULL);
    pass_time(test, 10);
    EXPECT_EQUAL(ep_world_tick(test->place->world), 0);
    EXPECT_CONTAINS(test->log, "disk full");
    EXPECT_TEXT(text_at(request(test, 0, "entity.spawn", SHIP), "error.data.reason"), "cannot_save");
    test->disk_fault = NULL;
    pass_time(test, 3);
    EXPECT_TEXT(text_at(test->inboxes[0], "-1.result.id"), "4");
    EXPECT_EQUAL(test->stored_commands, 1);
    EXPECT_BETWEEN(ep_world_tick(test->place->world), 2 * 64, 3 * 64);
}

Test(saving, a_stop_waits_until_the_present_is_stored)
{
    fake_host *test = joined();
    pass_time(test, 2.25);
    test->is_disk_stuck = true;
    deliver(test, (ep_io_event){EP_STOP});
    EXPECT(!test->has_stopped && test->commit->has_checkpoint);
    test->is_disk_stuck = false;
    pass_time(test, 0);
    EXPECT(test->has_stopped);
    EXPECT_EQUAL(test->stored_tick, 144);
}

Test(saving, a_disk_that_hangs_holds_the_clock_and_then_fails_the_probes)
{
    fake_host *test = joined();
    pass_time(test, 3);
    test->is_disk_stuck = true;
    pass_time(test, 10);
    int64_t held = ep_world_tick(test->place->world);
    EXPECT_BETWEEN(held - test->stored_tick, 0, 65);
    EXPECT(ep_core_status(test->core, test->now).readiness_error != NULL &&
           ep_core_status(test->core, test->now).liveness_error == NULL);
    pass_time(test, 30);
    EXPECT_CONTAINS(ep_core_status(test->core, test->now).liveness_error, "the disk does not answer");
    test->is_disk_stuck = false;
    pass_time(test, 0);
    pass_time(test, 1);
    EXPECT_BETWEEN(ep_world_tick(test->place->world) - held, 60, 66);
}
