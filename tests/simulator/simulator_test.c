#include <stdio.h>
#include <stdlib.h>

#include "tests/simulator/simulator.h"
#include "tests/support/expect.h"
#include "tests/support/program.h"

TestSuite(simulator, .init = enter_sandbox);

/// SEEDS=17 runs one seed, and SEEDS=100-199 those.
Test(simulator, the_whole_server_keeps_its_promises_through_every_fault)
{
    char *rest = getenv("SEEDS");
    rest = rest != NULL ? rest : text("1-%d", rounds(24, 10000));
    long first = strtol(rest, &rest, 10);
    long last = *rest == '-' ? strtol(rest + 1, NULL, 10) : first;
    tally totals = {0};
    for (long seed = first; seed <= last; seed++) {
        size_t kept = count_kept();
        in_case("SEEDS=%ld tools/test --filter 'simulator/*' repeats this", seed);
        simulate((uint64_t)seed, &totals);
        release_kept(kept);
    }
    if (last - first >= 100) {
        printf("%ld crashes, %ld disk faults, %ld reconnections, %ld changes of frame checked, %ld acknowledgements, "
               "%ld events\n",
               totals.crashes, totals.disk_faults, totals.reconnections, totals.frame_changes, totals.acknowledgements,
               totals.events);
    }
    EXPECT(last - first < 20 || (totals.crashes > 0 && totals.disk_faults > 0 && totals.reconnections > 0 &&
                                 totals.frame_changes > 0 && totals.acknowledgements > 0 && totals.events > 0));
    EXPECT(last - first < 20 || totals.kill_cam_sightings > 0);
    EXPECT(last - first < 20 || (totals.searches > 0 && totals.blind_beams > 0 && totals.unseen_shooters > 0));
    EXPECT(last - first < 20 || (totals.timers > 0 && totals.whispers > 0 && totals.public_values > 0));
    EXPECT(last - first < 20 || (totals.unsensed > 0 && totals.rays > 0 && totals.private_plans > 0));
}

Test(simulator_findings, a_ship_whose_carrier_went_while_the_server_stalled_is_drawn_where_it_is, .init = enter_sandbox)
{
    tally totals = {0};
    simulate(316, &totals);
    EXPECT(totals.events > 0);
}

Test(simulator_findings, a_ship_that_passes_through_range_during_a_stall_is_told_of_while_it_is_there,
     .init = enter_sandbox)
{
    tally totals = {0};
    simulate(9697, &totals);
    EXPECT(totals.unsensed > 0);
}
