#include "server/core/picture.h"

#include "proto/json/records.h"
#include "server/core/authority.h"
#include "sim/base/assert.h"
#include "sim/base/instant.h"
#include "sim/base/map.h"

#include <math.h>
#include <string.h>

// The core has no clock, so it reckons what a snapshot costs, in seconds, from what goes into it.
static const double COST_IN_VIEW = 0.5e-6;
static const double COST_OF_RECORD = 25e-6;

/// A JSON snapshot in the making.
typedef struct picture {
    ep_world *world;
    const ep_session *session;
    cJSON *frames, *entities;
    ep_map frames_by_id;
    ep_arena arena;
} picture;

/// Adds a frame, after those above it, unless it is there already.
static void add_frame(picture *shot, const char *id)
{
    if (ep_map_get(&shot->frames_by_id, id) != NULL) {
        return;
    }
    ep_frame_info info;
    ep_error error;
    bool exists = ep_world_get_frame(shot->world, id, ep_at_tick(ep_world_tick(shot->world)), &info, &error);
    assert(exists);
    // Made before the next query, which may end the life of what `info` points to.
    cJSON *record = ep_frame_json(&info);
    if (info.parent[0] != '\0') {
        add_frame(shot, info.parent);
    }
    cJSON_AddItemToArray(shot->frames, record);
    ep_map_add(&shot->frames_by_id, ep_arena_text(&shot->arena, id), record);
}

static void add_satellites(picture *shot, const char *id)
{
    char satellite[EP_FRAME_ID_SIZE];
    for (size_t i = 0; ep_world_get_satellite(shot->world, id, i, satellite); i++) {
        add_frame(shot, satellite);
        add_satellites(shot, satellite);
    }
}

static void add_entity(picture *shot, ep_id id)
{
    ep_entity_info info;
    ep_error error;
    bool exists = ep_world_get_entity(shot->world, id, NULL, &info, &error);
    assert(exists);
    cJSON_AddItemToArray(shot->entities, ep_record_for(shot->session, info));
    add_frame(shot, info.frame);
}

double ep_send_picture(ep_core *core, ep_session *session, const ep_watch *watch, size_t *size)
{
    picture shot = {core->world, session, cJSON_CreateArray(), cJSON_CreateArray()};
    add_frame(&shot, watch->view.frame);
    if (watch->view.is_map && cJSON_GetArraySize(shot.frames) > 1) {
        add_satellites(&shot, ep_json_get_text(cJSON_GetArrayItem(shot.frames, 1), "id"));
    }
    ep_seen *seen = ep_arena_allocate(&shot.arena, watch->limit * sizeof *seen);
    size_t in_view = ep_world_survey(core->world, &watch->view, INFINITY, seen, watch->limit);
    size_t shown = in_view < watch->limit ? in_view : watch->limit;
    for (size_t i = 0; i < shown; i++) {
        add_entity(&shot, seen[i].id);
    }
    double cost = COST_IN_VIEW * (double)in_view + COST_OF_RECORD * (double)(shown + shot.frames_by_id.count);
    cJSON *params = cJSON_CreateObject();
    ep_json_set_number(params, "tick", (double)ep_world_tick(core->world));
    ep_json_set_number(params, "time", ep_world_time(core->world));
    ep_json_set(params, "frames", shot.frames);
    ep_json_set(params, "entities", shot.entities);
    ep_json_set_number(params, "omitted", (double)(in_view - shown));
    ep_json_set(params, "watch", ep_json_id(watch->id));
    char *line = ep_notification("snapshot", params);
    *size = strlen(line);
    ep_send_now(core, session, line);
    ep_map_free(&shot.frames_by_id);
    ep_arena_free(&shot.arena);
    return cost;
}
