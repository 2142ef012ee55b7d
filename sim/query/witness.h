// Where an event is, and how much of it an account may be told.
#pragma once

#include "sim/lookup/lookup.h"

/// An event, with what it names as that is now. It lasts until the world changes or is entered.
typedef struct ep_located_event {
    const ep_event *event;
    ep_event_kind kind;
    const ep_entity *entity, *other; ///< NULL if there is none, or it is gone.
    ep_frame *frame, *from;          ///< The same.
    ep_frame *top;                   ///< The system or the sector that it is in, or NULL if it has no place.
    ep_vec3 position;                ///< In that, by now: it goes along with its entity, its ground or its orbit.
    bool is_public;                  ///< Anyone may be told all of it.
} ep_located_event;

/// What must be left out of an event.
typedef enum ep_secret {
    EP_SECRET_OTHER = 1, ///< The `other` entity, with its `part` and its `account`; or where a beam ended on it.
    EP_SECRET_FROM = 2,  ///< The frame that was left; or a shot's `entity`, which it came from.
    EP_SECRET_PLAN = 4,  ///< The `maneuver` and its `delta_v`.
    EP_SECRET_ALL = 8,   ///< It must not be told at all.
} ep_secret;

/// Whether it is the record of a shot, whose `entity` is the shooter.
bool ep_is_shot(ep_event_kind kind);

/// Shots and hits, which go by range and budget.
bool ep_is_combat(ep_event_kind kind);

ep_located_event ep_locate_event(ep_world *world, const ep_event *event);

/// The `ep_secret`s that an event has from an account that watches from the entity `viewer`, or 0.
unsigned ep_event_secrets(const ep_world *world, const ep_located_event *located, const char *account, ep_id viewer);

/// The system or the sector that a frame is in, or for the root itself.
static inline ep_frame *ep_top_frame(ep_frame *frame)
{
    while (frame->depth > 1) {
        frame = frame->parent;
    }
    return frame;
}

/// A position of `frame`, in its top frame.
ep_vec3 ep_top_position(const ep_state *state, ep_frame *frame, ep_vec3 position);
