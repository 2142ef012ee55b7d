#include "server/core/picture.h"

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

typedef struct picture {
    ep_job job;
    ep_id watch;
    int64_t tick;
    double time;
    size_t omitted;
    frame_record *frames, **last_link; ///< The first that is not written yet.
    bool is_begun;
    ep_record_list records;
} picture;

/// Adds a frame, after those above it, unless it is among those that are `known`.
static void add_frame(picture *shot, ep_world *world, ep_map *known, const char *id)
{
    if (ep_map_get(known, id) != NULL) {
        return;
    }
    frame_record *frame = ep_job_allocate(&shot->job, sizeof *frame);
    bool exists = ep_world_get_frame(world, id, ep_at_tick(shot->tick), &frame->info, &(ep_error){0});
    assert(exists);
    // A generated body may go at the very next query.
    if (frame->info.body != NULL) {
        frame->body = (ep_body_def){.name = ep_job_keep_text(&shot->job, frame->info.body->name),
                                    .gm = frame->info.body->gm,
                                    .radius = frame->info.body->radius};
        frame->info.body = &frame->body;
    }
    if (frame->info.parent[0] != '\0') {
        add_frame(shot, world, known, frame->info.parent);
    }
    *shot->last_link = frame;
    shot->last_link = &frame->next;
    ep_map_add(known, ep_job_keep_text(&shot->job, id), frame);
}

static void add_satellites(picture *shot, ep_world *world, ep_map *known, const char *id)
{
    char satellite[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(world, id, i, satellite); i++) {
        add_frame(shot, world, known, satellite);
        add_satellites(shot, world, known, satellite);
    }
}

static void write_frames(picture *shot, ep_bytes *out)
{
    if (!shot->is_begun) {
        ep_json_append(out, "{\"jsonrpc\":\"2.0\",\"method\":\"snapshot\",\"params\":{\"tick\":",
                       ep_json_number((double)shot->tick));
        ep_json_append(out, ",\"time\":", ep_json_number(shot->time));
    }
    for (int i = 0; i < FRAMES_A_STEP && shot->frames != NULL; i++, shot->frames = shot->frames->next) {
        ep_json_append(out, shot->is_begun ? "," : ",\"frames\":[", ep_frame_json(&shot->frames->info));
        shot->is_begun = true;
    }
    if (shot->frames == NULL) {
        ep_json_append(out, "],\"entities\":[", NULL);
    }
}

static ep_job_status write_picture(ep_job *job, ep_world *world, ep_bytes *out, ep_error *error)
{
    (void)world, (void)error;
    picture *shot = (picture *)job;
    if (shot->frames != NULL) {
        write_frames(shot, out);
        return EP_JOB_GOING_ON;
    }
    if (ep_record_list_write(&shot->records, out)) {
        return EP_JOB_GOING_ON;
    }
    ep_json_append(out, "],\"omitted\":", ep_json_number((double)shot->omitted));
    ep_json_append(out, ",\"watch\":", ep_json_id(shot->watch));
    ep_json_append(out, "}}", NULL);
    return EP_JOB_DONE;
}

ep_job *ep_take_picture(ep_world *world, const ep_watch *watch)
{
    picture *shot = ep_job_create(sizeof *shot, write_picture);
    shot->watch = watch->id;
    shot->tick = ep_world_tick(world);
    shot->time = ep_world_time(world);
    shot->last_link = &shot->frames;
    ep_map known = {0};
    add_frame(shot, world, &known, watch->view.frame);
    if (watch->view.is_map && shot->frames->next != NULL) {
        add_satellites(shot, world, &known, shot->frames->next->info.id);
    }
    ep_seen *seen = ep_allocate(watch->limit * sizeof *seen);
    size_t in_view = ep_world_survey(world, &watch->view, INFINITY, seen, watch->limit);
    size_t shown = in_view < watch->limit ? in_view : watch->limit;
    ep_record_list_reserve(&shot->records, &shot->job, shown);
    for (size_t i = 0;
         i < shown && ep_record_list_add(&shot->records, &shot->job, world, seen[i].id, watch->view.account); i++) {
        add_frame(shot, world, &known, shot->records.entities[i].frame);
    }
    shot->omitted = in_view - shot->records.count;
    free(seen);
    ep_map_free(&known);
    return &shot->job;
}
