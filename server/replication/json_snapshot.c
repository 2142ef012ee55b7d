#include "server/replication/json_snapshot.h"

#include "proto/json/records.h"
#include "sim/base/assert.h"
#include "sim/base/instant.h"

#include <math.h>

enum {
    FRAMES_A_STEP = 16
};

/// A frame as it was, in a list that has each after its parent.
typedef struct frame_record {
    ep_frame_info info;
    ep_body_def body;
    struct frame_record *next;
} frame_record;

typedef struct json_snapshot {
    ep_job job;
    ep_id watch;
    int64_t tick;
    double time;
    size_t omitted;
    frame_record *frames, **last_link; ///< The first that is not written yet.
    bool is_begun;
    ep_record_list records;
} json_snapshot;

/// Adds a frame, after those above it, unless it is among those that are `known`.
static void add_frame(json_snapshot *snapshot, ep_world *world, ep_map *known, const char *id)
{
    if (ep_map_get(known, id) != NULL) {
        return;
    }
    frame_record *frame = ep_job_allocate(&snapshot->job, sizeof *frame);
    bool exists = ep_world_get_frame(world, id, ep_at_tick(snapshot->tick), &frame->info, &(ep_error){0});
    assert(exists);
    // A generated body may go at the very next query.
    if (frame->info.body != NULL) {
        frame->body = (ep_body_def){.name = ep_job_keep_text(&snapshot->job, frame->info.body->name),
                                    .gm = frame->info.body->gm,
                                    .radius = frame->info.body->radius};
        frame->info.body = &frame->body;
    }
    if (frame->info.parent[0] != '\0') {
        add_frame(snapshot, world, known, frame->info.parent);
    }
    *snapshot->last_link = frame;
    snapshot->last_link = &frame->next;
    ep_map_add(known, ep_job_keep_text(&snapshot->job, id), frame);
}

static void add_satellites(json_snapshot *snapshot, ep_world *world, ep_map *known, const char *id)
{
    char satellite[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(world, id, i, satellite); i++) {
        add_frame(snapshot, world, known, satellite);
        add_satellites(snapshot, world, known, satellite);
    }
}

static void write_frames(json_snapshot *snapshot, ep_bytes *out)
{
    if (!snapshot->is_begun) {
        ep_json_append(out, "{\"jsonrpc\":\"2.0\",\"method\":\"snapshot\",\"params\":{\"tick\":",
                       ep_json_number((double)snapshot->tick));
        ep_json_append(out, ",\"time\":", ep_json_number(snapshot->time));
    }
    for (int i = 0; i < FRAMES_A_STEP && snapshot->frames != NULL; i++, snapshot->frames = snapshot->frames->next) {
        ep_json_append(out, snapshot->is_begun ? "," : ",\"frames\":[", ep_frame_json(&snapshot->frames->info));
        snapshot->is_begun = true;
    }
    if (snapshot->frames == NULL) {
        ep_json_append(out, "],\"entities\":[", NULL);
    }
}

static ep_job_status write_snapshot(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    (void)world, (void)error;
    json_snapshot *snapshot = (json_snapshot *)job;
    if (snapshot->frames != NULL) {
        write_frames(snapshot, out);
        return EP_JOB_GOING_ON;
    }
    if (ep_record_list_write(&snapshot->records, out)) {
        return EP_JOB_GOING_ON;
    }
    ep_json_append(out, "],\"omitted\":", ep_json_number((double)snapshot->omitted));
    ep_json_append(out, ",\"watch\":", ep_json_id(snapshot->watch));
    ep_json_append(out, "}}", NULL);
    return EP_JOB_DONE;
}

ep_job *ep_start_json_snapshot(ep_world *world, const ep_watch *watch)
{
    json_snapshot *snapshot = ep_job_create(sizeof *snapshot, write_snapshot);
    snapshot->watch = watch->id;
    snapshot->tick = ep_world_tick(world);
    snapshot->time = ep_world_time(world);
    snapshot->last_link = &snapshot->frames;
    ep_map known = {0};
    add_frame(snapshot, world, &known, watch->view.frame);
    if (watch->view.is_map && snapshot->frames->next != NULL) {
        add_satellites(snapshot, world, &known, snapshot->frames->next->info.id);
    }
    ep_seen *seen = ep_allocate(watch->limit * sizeof *seen);
    size_t in_view = ep_world_nearest_in_view(world, &watch->view, INFINITY, seen, watch->limit);
    size_t shown = in_view < watch->limit ? in_view : watch->limit;
    ep_record_list_reserve(&snapshot->records, &snapshot->job, shown);
    for (size_t i = 0;
         i < shown && ep_record_list_add(&snapshot->records, &snapshot->job, world, seen[i].id, watch->view.account);
         i++) {
        add_frame(snapshot, world, &known, snapshot->records.entities[i].frame);
    }
    snapshot->omitted = in_view - snapshot->records.count;
    free(seen);
    ep_map_free(&known);
    return &snapshot->job;
}
