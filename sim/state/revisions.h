// Noting changes to entities, so that a server need not look at those that have had none.
#pragma once

#include "epicycle/types.h"

/// Entities whose ids differ by a multiple of this share a slot, which keeps the table in the processor's cache.
#define EP_REVISION_SLOTS 32768
#define EP_MOST_REVISED ((size_t)8 * EP_REVISION_SLOTS)

typedef struct ep_revisions {
    struct ep_revision_slot {
        ep_id listed; ///< The last of its entities to be put among the revised, or 0.
        uint32_t count;
    } slots[EP_REVISION_SLOTS];
    bool is_complete; ///< The list has all that have changed since it was last taken.
    size_t revised_count;
    ep_id revised[EP_MOST_REVISED];
} ep_revisions;

static inline void ep_revise(ep_revisions *revisions, ep_id id)
{
    struct ep_revision_slot *slot = &revisions->slots[id % EP_REVISION_SLOTS];
    slot->count++;
    if (slot->listed != id && revisions->revised_count < EP_MOST_REVISED) {
        slot->listed = revisions->revised[revisions->revised_count++] = id;
    }
    revisions->is_complete &= slot->listed == id;
}
