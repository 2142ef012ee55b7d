// Finding a clear way to or from a port, a hangar or any place beside a hull, by sweeping the ship's outline.
#pragma once

#include "sim/rules/cockpit.h"

/// The route to where the autopilot is to end: a port, a place on a deck, or an offset. It fails if that is taken, shut
/// in, or spins too fast to be followed.
bool ep_find_route_in(const ep_cockpit *cockpit, ep_route *route);

/// The route from where the ship is, on or beside `hull`.
bool ep_find_route_out(const ep_cockpit *cockpit, const ep_entity *hull, ep_route *route);

/// Makes the route start at the innermost point that the ship can go straight to, if there is one.
bool ep_join_route(const ep_cockpit *cockpit, ep_route *route);
