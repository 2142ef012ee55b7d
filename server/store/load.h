// The walk from the nearest checkpoint to a moment, which loading, verifying, salvaging and playback all build on.
#pragma once

#include "server/store/walk.h"

/// Says why a walk that has stopped did not come to its goal.
bool ep_walk_check_arrival(ep_walk_through *walk, ep_reading reading);

/// What older rules wrote is played under today's, from the checkpoint before it, whatever they make of it.
bool ep_walk_to_goal(ep_walk_through *walk);

/// Runs `go` inside one transaction, and returns the world if it succeeds.
ep_world *ep_take_walk(ep_walk_through *walk, bool (*go)(ep_walk_through *walk));
