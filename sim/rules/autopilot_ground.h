// The stages of an autopilot that are flown by a body's ground: the climb, the fall, the braking and the hop.
#pragma once

#include "sim/rules/cockpit.h"

/// Sets the pilot's site: the place that was asked for or a free one beside it, or the air over a grounded target.
void ep_choose_site(ep_cockpit *cockpit);

/// Whether the ship stands at its site. If so it has arrived, or fails because it had to land elsewhere.
bool ep_is_at_site(const ep_cockpit *cockpit);
bool ep_end_landing(ep_cockpit *cockpit);

/// Starts on the pilot's gate, which is `seconds` away.
void ep_begin_falling(ep_cockpit *cockpit, double seconds);

bool ep_fly_climb(ep_cockpit *cockpit);
bool ep_fly_descent(ep_cockpit *cockpit);

/// The ship in the body's fixed frame.
static inline ep_point ep_ship_over_ground(const ep_cockpit *cockpit)
{
    return ep_craft_over_ground(&cockpit->craft, ep_point_of(cockpit->pose), 0);
}
