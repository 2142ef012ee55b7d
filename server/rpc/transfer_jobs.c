#include "server/rpc/transfer_jobs.h"

#include "proto/json/records.h"
#include "sim/plan/porkchop.h"
#include "sim/plan/transfer.h"

/// Lambert problems, which come to about a quarter of a millisecond.
enum {
    SOLVES_A_STEP = 150
};

/// Seconds, as the meter has it.
static const double EFFORT_OF_SOLVE = 1.5e-6;

typedef struct transfer_job {
    ep_job job;
    ep_id entity;
    ep_transfer_planner planner;
} transfer_job;

static ep_job_status search_transfer(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    transfer_job *transfer = (transfer_job *)job;
    uint64_t end = transfer->planner.solves + SOLVES_A_STEP;
    ep_planning_status status = EP_PLANNING_GOING_ON;
    while (status == EP_PLANNING_GOING_ON && transfer->planner.solves < end) {
        status = ep_continue_transfer(world, &transfer->planner, error);
    }
    job->effort = EFFORT_OF_SOLVE * (double)transfer->planner.solves;
    if (status == EP_PLANNING_DONE) {
        ep_json_append(out, "", ep_plan_json(&transfer->planner.plan, transfer->entity));
        return EP_JOB_DONE;
    }
    return status == EP_PLANNING_FAILED ? EP_JOB_FAILED : EP_JOB_GOING_ON;
}

static cJSON *hand_over(const ep_call *call, ep_job *job, bool has_begun)
{
    if (has_begun) {
        *call->job = job;
    } else {
        ep_job_free(job);
    }
    return NULL;
}

cJSON *ep_answer_transfer(const ep_call *call)
{
    ep_plan_request *request = call->params;
    request->kind = EP_PLAN_TRANSFER;
    transfer_job *transfer = ep_job_create(sizeof *transfer, search_transfer);
    return hand_over(call, &transfer->job,
                     ep_world_find_entity(call->world, request->entity, &transfer->entity, call->error) &&
                         ep_begin_transfer(call->world, request, &transfer->planner, call->error));
}

typedef struct porkchop_job {
    ep_job job;
    ep_porkchop table;
    int written; ///< Cells.
} porkchop_job;

static void write_axes(const ep_porkchop *table, ep_bytes *out)
{
    for (int i = 0; i < table->departures; i++) {
        ep_json_append(out, i == 0 ? "{\"departure_times\":[" : ",", ep_json_number(ep_porkchop_departure(table, i)));
    }
    for (int i = 0; i < table->flight_times; i++) {
        ep_json_append(out, i == 0 ? "],\"flight_times\":[" : ",", ep_json_number(ep_porkchop_flight_time(table, i)));
    }
}

static ep_job_status write_porkchop(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    (void)error;
    porkchop_job *plot = (porkchop_job *)job;
    const ep_porkchop *table = &plot->table;
    int cells = table->departures * table->flight_times;
    int solves = 0;
    if (plot->written == 0) {
        write_axes(table, out);
    }
    for (; plot->written < cells && solves < SOLVES_A_STEP; plot->written++) {
        int row = plot->written % table->flight_times;
        double cost = ep_porkchop_cell(table, plot->written / table->flight_times, row, &solves);
        ep_json_append(out, plot->written == 0 ? "],\"delta_v\":[[" : row == 0 ? "],[" : ",", ep_json_number(cost));
    }
    ep_count_solves(world, (uint64_t)solves);
    job->effort += EFFORT_OF_SOLVE * solves;
    if (plot->written < cells) {
        return EP_JOB_GOING_ON;
    }
    ep_json_append(out, "]]}", NULL);
    return EP_JOB_DONE;
}

cJSON *ep_answer_porkchop(const ep_call *call)
{
    porkchop_job *plot = ep_job_create(sizeof *plot, write_porkchop);
    return hand_over(call, &plot->job, ep_lay_out_porkchop(call->world, call->params, &plot->table, call->error));
}
