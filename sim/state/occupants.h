// The entities that are in one frame, listed in the ways that the rules need. They hang from its `user_data`.
#pragma once

#include "sim/base/assert.h"
#include "sim/space/frame.h"

typedef struct ep_occupants {
    ep_list members, coasts;            ///< Each entity is in the second if it coasts, and otherwise in the first.
    size_t member_count, coast_count;   ///< The first counts both lists.
    ep_list hulls;                      ///< Those on its ground or its decks, or docked to it.
    ep_list active;                     ///< Active coasts that have not been disturbed since their last look.
    ep_list flights;                    ///< Flying hulls that have an interior.
    struct ep_coast_index *coast_index; ///< NULL unless it has been crowded lately.
    uint64_t position_cache;            ///< The last that had the members, and where in it they start.
    size_t first_cached_position;
} ep_occupants;

/// All zeros, and shared by every frame that has no entity.
extern const ep_occupants ep_no_occupants;

static inline const ep_occupants *ep_occupants_of(const ep_frame *frame)
{
    return frame->user_data != NULL ? frame->user_data : &ep_no_occupants;
}

static inline ep_occupants *ep_edit_occupants(const ep_frame *frame)
{
    assert(frame->user_data != NULL);
    return frame->user_data;
}
