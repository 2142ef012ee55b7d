// What the core is inside, for the files of this folder. Each folder below it is lent only its own part.
#pragma once

#include "server/core/core.h"
#include "server/rpc/call.h"

/// Start-time fair queueing of the connections that have work waiting.
typedef struct ep_turns {
    double virtual_time;
    double strangers_tag; ///< The finish tag of all connections that have not said hello.
    double spent;         ///< Seconds of work that the present slice has had.
    double due;           ///< When someone will be ready for a turn.
} ep_turns;

/// What the private replays of a core share.
typedef struct ep_replay_schedule {
    ep_bucket work;
    struct ep_private_replay *fetching; ///< The one whose buffer is with the store, or NULL.
    double fetching_since;
    uint64_t round;
    double due;
} ep_replay_schedule;

struct ep_core {
    ep_context context;
    ep_replicator replicator;
    ep_event_ring events;
    ep_turns turns;
    ep_replay_schedule replays;
    double deadline;          ///< The last that it asked for.
    double sweep_at;          ///< When to look for shares that can be forgotten.
    double session_work_done; ///< When that last ended, or infinity until the next I/O event tells that.
    double datagrams_began;   ///< By the stopwatch.
    bool is_amid_datagrams;
    double drain_until;
    bool has_handed_out; ///< Any effects yet.
};
