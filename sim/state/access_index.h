// The entities that each account is given access to. Those with the same access list, such as a team's, form a group.
#pragma once

#include "sim/base/map.h"
#include "sim/state/entity.h"

typedef struct ep_access_group {
    char *access;
    ep_list members; ///< By their `in_access_group`.
    size_t member_count;
    EP_ARRAY(struct ep_grant) grants; ///< One for each account that it names.
} ep_access_group;

typedef struct ep_grant {
    ep_link link;
    ep_access_group *group;
    struct ep_grantee *grantee;
} ep_grant;

/// Empty when zeroed.
typedef struct ep_access_index {
    ep_map groups, grantees;
} ep_access_index;

// These do nothing for an entity that has no access list.
void ep_access_index_add(ep_access_index *index, ep_entity *entity);
void ep_access_index_remove(ep_access_index *index, const ep_entity *entity);

/// The `ep_grant`s that name this account, or "*", in no order.
ep_list ep_grants_to(const ep_access_index *index, const char *account);

/// It must be empty.
void ep_access_index_free(ep_access_index *index);
