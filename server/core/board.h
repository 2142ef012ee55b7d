// What all clients' feeds share: a bulletin on each entity that any was told of, with the states that were lately sent.
//
// A feed names those states by serial instead of copying them, so that a thousand feeds still fit a processor's cache.
#pragma once

#include "proto/wire/steps.h"
#include "sim/base/memory.h"
#include "sim/world/glance.h"

typedef struct ep_bulletin {
    uint64_t number; ///< No other of the board's ever has it.
    int64_t tick;    ///< That of the glance, which had this revision.
    uint32_t revision;
    uint32_t era;    ///< It rises when the frame or the motion changes.
    uint32_t newest; ///< The serial of the last state in the ring. 0 is never one.
    uint32_t count, capacity;
    bool is_exact;   ///< It cannot go as steps.
    bool is_in_ring; ///< The newest state is that of the glance.
    ep_steps *ring;
    ep_glance glance;

    ep_id id;
    uint64_t frame; ///< A hash of its id.
    size_t readers;
    struct ep_bulletin *next; ///< In its bucket.
} ep_bulletin;

/// Empty when zeroed.
typedef struct ep_board {
    ep_bulletin **buckets;
    size_t bucket_count, count;
    uint64_t made;
} ep_board;

/// The entity's bulletin, which lasts until each who followed it has left it.
ep_bulletin *ep_board_follow(ep_board *board, ep_id id);
void ep_board_leave(ep_board *board, ep_bulletin *bulletin);

/// Takes a new glance at an entity whose revision is known. False if it is gone.
bool ep_bulletin_renew(ep_bulletin *bulletin, ep_world *world, uint32_t revision);

/// Puts the glance's state in the ring. That grows when the state `needed`, unless it is 0, is near to dropping out.
void ep_bulletin_post(ep_bulletin *bulletin, uint32_t needed);

/// The state with this serial, or NULL if it has dropped out.
static inline const ep_steps *ep_bulletin_state(const ep_bulletin *bulletin, uint32_t serial)
{
    return serial != 0 && bulletin->newest - serial < bulletin->count
               ? &bulletin->ring[serial & (bulletin->capacity - 1)]
               : NULL;
}

// These start to bring it, and two of its states, into the processor's cache.
static inline void ep_bulletin_prefetch(const ep_bulletin *bulletin)
{
    ep_prefetch(bulletin);
    ep_prefetch(&bulletin->glance.host);
    ep_prefetch(&bulletin->glance.pose.velocity.z);
}

static inline void ep_bulletin_prefetch_states(const ep_bulletin *bulletin, uint32_t one, uint32_t other)
{
    if (bulletin->ring != NULL) {
        const ep_steps *states[] = {&bulletin->ring[one & (bulletin->capacity - 1)],
                                    &bulletin->ring[other & (bulletin->capacity - 1)]};
        ep_prefetch(states[0]);
        ep_prefetch(&states[0]->position[2]);
        ep_prefetch(states[1]);
        ep_prefetch(&states[1]->rates[EP_RATES - 1]);
    }
}
