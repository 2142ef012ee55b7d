// The processor time that planning a transfer takes.
#include "epicycle/plan.h"
#include "sim/base/memory.h"
#include "tools/bench/bench.h"

enum {
    TURNS = 20
};

void bench_transfers(void)
{
    static const struct {
        const char *body;
        double altitude;
    } GOALS[] = {{"Moon", 1e5}, {"Mars", 4e5}, {"Deimos", 4e3}, {"Titan", 1.2e6}};
    ep_world *world = bench_world("'systems': ['SOL']");
    bench_apply(world, "entity.spawn", "'frame': 'Earth', 'orbit': {'altitude': 4.2e5, 'inclination_deg': 51.6}");
    for (size_t i = 0; i < EP_COUNT(GOALS); i++) {
        ep_plan_request request = {
            .kind = EP_PLAN_TRANSFER, .entity = "1", .target = GOALS[i].body, .altitude = &GOALS[i].altitude};
        ep_plan plan;
        ep_error error = {0};
        double start = bench_clock();
        for (int turn = 0; turn < TURNS; turn++) {
            bench_require(ep_world_plan(world, &request, &plan, &error), "%s", error.message);
        }
        bench_figure(GOALS[i].body, "%.1f ms to plan, for %.0f m/s", 1e3 * (bench_clock() - start) / TURNS,
                     plan.delta_v);
    }
    ep_world_destroy(world);
}
