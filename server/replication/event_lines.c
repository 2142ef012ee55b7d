#include "server/replication/event_lines.h"

#include "proto/json/shot_events.h"
#include "proto/json/value.h"
#include "sim/base/assert.h"
#include "sim/base/text.h"

static const char OPENING[] = "{\"jsonrpc\":\"2.0\",\"method\":\"event\",\"params\":";
static const char CLOSING[] = "}\n";

static ep_shared_line *notification_of(const char *json)
{
    size_t size = strlen(json);
    ep_shared_line *line = ep_shared_line_create(sizeof OPENING - 1 + size + sizeof CLOSING - 1);
    memcpy(line->text, OPENING, sizeof OPENING - 1);
    memcpy(line->text + sizeof OPENING - 1, json, size + 1);
    memcpy(line->text + sizeof OPENING - 1 + size, CLOSING, sizeof CLOSING - 1);
    return line;
}

void ep_queued_event_init(ep_queued_event *queued, const ep_event *event, const char *json)
{
    *queued = (ep_queued_event){.event = *event, .lines = {notification_of(json)}};
    queued->event.to = ep_text_copy(event->to);
}

void ep_queued_event_free(ep_queued_event *queued)
{
    free((char *)queued->event.to);
    for (size_t i = 0; i < EP_COUNT(queued->lines); i++) {
        ep_shared_line_release(queued->lines[i]);
    }
}

static void leave_out(cJSON *json, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json, key);
}

ep_shared_line *ep_write_event_line(ep_queued_event *queued, unsigned secrets)
{
    const ep_shared_line *whole = queued->lines[0];
    cJSON *json = ep_json_parse(whole->text + sizeof OPENING - 1,
                                whole->size - (sizeof OPENING - 1) - (sizeof CLOSING - 1), &(ep_error){0});
    assert(json != NULL);
    const ep_event *event = &queued->event;
    if ((secrets & EP_SECRET_OTHER) != 0 && ep_is_shot(event->kind)) {
        ep_move_beam_end(json, event->point_if_missed);
    } else if ((secrets & EP_SECRET_OTHER) != 0) {
        leave_out(json, "other");
        // A hit's part is the victim's.
        leave_out(json, event->kind == EP_EVENT_HIT ? "account" : "part");
    }
    if ((secrets & EP_SECRET_FROM) != 0) {
        leave_out(json, ep_is_shot(event->kind) ? "entity" : "from");
    }
    if ((secrets & EP_SECRET_PLAN) != 0) {
        leave_out(json, "maneuver");
        leave_out(json, "delta_v");
    }
    char *text = ep_json_finish(json);
    queued->lines[secrets] = notification_of(text);
    free(text);
    return queued->lines[secrets];
}
