#include "proto/json/shot_events.h"

#include "sim/math/vector.h"

/// A shot's record is only for drawing it, and four decimals are half as long as all of them.
static double shortened(double value)
{
    return round(value * 1e4) / 1e4 + 0;
}

static void set_short_vector(cJSON *json, const char *key, ep_vec3 vector)
{
    ep_json_set(json, key, ep_json_vector((ep_vec3){shortened(vector.x), shortened(vector.y), shortened(vector.z)}));
}

static void set_flight(cJSON *json, const ep_event *event)
{
    set_short_vector(json, "position", event->position);
    set_short_vector(json, "velocity", event->velocity);
    if (event->until == 0) {
        set_short_vector(json, "point", event->point);
        return;
    }
    if (!ep_is_zero(event->gravity)) {
        set_short_vector(json, "gravity", event->gravity);
    }
    if (!ep_is_zero(event->spin)) {
        ep_json_set(json, "spin", ep_json_vector(event->spin));
    }
    ep_json_set_number(json, "until", shortened(event->until));
}

static void set_hit(cJSON *json, const ep_event *event)
{
    if (event->other != 0) {
        ep_json_set(json, "other", ep_json_id(event->other));
    }
    if (event->account[0] != '\0') {
        ep_json_set_text(json, "account", event->account);
    }
    if (event->part != NULL) {
        ep_json_set_text(json, "part", event->part);
    }
    ep_json_set(json, "point", ep_json_vector(event->point));
    ep_json_set(json, "normal", ep_json_vector(event->normal));
    ep_json_set_number(json, "speed", event->speed);
}

void ep_set_shot_details(cJSON *json, const ep_event *event)
{
    ep_json_set(json, "shot", ep_json_id(event->shot));
    ep_json_set_text(json, "weapon", event->weapon);
    ep_json_set_text(json, "frame", event->frame);
    (event->kind == EP_EVENT_HIT ? set_hit : set_flight)(json, event);
}

void ep_move_beam_end(cJSON *json, ep_vec3 point)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json, "point");
    set_short_vector(json, "point", point);
}
