// A group: entities that clients subscribe to together. They are sent in one turn, and acknowledged as a whole.
//
// Every entity that has a history is in one group, which at first is its own. A group never gains a member.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define EP_GROUP_SIZE 16

/// A set of a group's members, with a bit for each place.
typedef uint16_t ep_members;

static inline ep_members ep_member_at(unsigned place)
{
    return (ep_members)(1U << place);
}

static inline ep_members ep_members_with(ep_members members, ep_members member, bool is_in)
{
    return is_in ? members | member : members & (ep_members)~member;
}

/// Visits the place of each member of a set, as that was at the start.
#define EP_EACH_PLACE(place, members)                                                                                  \
    for (unsigned place##s_left = (members), (place) = 0;                                                              \
         place##s_left != 0 && ((place) = (unsigned)__builtin_ctz(place##s_left), true);                               \
         place##s_left &= place##s_left - 1)

typedef struct ep_group {
    uint32_t changed_at, news_at; ///< The latest of its members'.
    ep_members present;
    ep_members aboard, gone;
    bool is_shared; ///< Otherwise it has only one place.
    bool may_sleep; ///< Its one member coasts, as most things in space do for hours.
    struct ep_entity_history *members[];
} ep_group;
