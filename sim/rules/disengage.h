// The ends of an autopilot, and when it next has to act.
#pragma once

#include "sim/state/autopilot.h"
#include "sim/state/state.h"

/// Cancels the burn that the autopilot has queued, if there is one.
void ep_cancel_autopilot_burn(ep_state *state, ep_entity *ship);

/// Switches it off, with no event, and leaves the controls neutral. A ship that has none is left alone.
void ep_disengage(ep_state *state, ep_entity *ship);

void ep_raise_arrival(ep_state *state, const ep_entity *ship);

/// Raises `autopilot_failed` and disengages. A ship that would then fall is left hovering.
void ep_abandon(ep_state *state, ep_entity *ship, const ep_error *error);

/// A pilot has used the controls or the queue of a ship, which may have an autopilot.
void ep_take_over(ep_state *state, ep_entity *ship);

/// A ship has been put somewhere else, so any autopilot has to plan again.
void ep_upset_autopilot(ep_entity *ship);

/// A ship has hit another entity, which is what a ram is for.
void ep_note_ramming(ep_state *state, ep_entity *ship, ep_entity *other);

/// The tick from which the autopilot has something to do.
int64_t ep_autopilot_wake(const ep_entity *ship);

/// Whether it has an autopilot that no longer waits for the pilot's own maneuvers.
static inline bool ep_is_autopilot_flying(const ep_entity *ship)
{
    return ship->cold->autopilot != NULL && ship->cold->autopilot->stage != EP_STAGE_QUEUED;
}
