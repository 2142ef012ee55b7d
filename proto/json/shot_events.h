// The members of the events about shots. There can be thousands in a second, so they are kept short.
#pragma once

#include "epicycle/event.h"
#include "proto/json/value.h"

static inline bool ep_is_shot_event(const ep_event *event)
{
    return event->kind == EP_EVENT_SHOT || event->kind == EP_EVENT_SHOT_CROSSED || event->kind == EP_EVENT_HIT;
}

/// Adds all but those that every event has.
void ep_set_shot_details(cJSON *json, const ep_event *event);

/// Has a beam's record end at another point, just as if it had been written so.
void ep_move_beam_end(cJSON *json, ep_vec3 point);
