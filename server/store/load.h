// The replay from the nearest checkpoint to a moment, which loading, verifying, salvaging and playback all build on.
#pragma once

#include "server/store/replay.h"

/// Says why a replay that has stopped did not come to its goal.
bool ep_replay_check_arrival(ep_replay_through *replay, ep_reading reading);

/// What older rules wrote is played under today's, from the checkpoint before it, whatever they make of it.
bool ep_replay_to_goal(ep_replay_through *replay);

/// Runs `go` inside one transaction, and returns the world if it succeeds.
ep_world *ep_take_replay(ep_replay_through *replay, bool (*go)(ep_replay_through *replay));
