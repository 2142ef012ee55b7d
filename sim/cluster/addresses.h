// Forwarding addresses: where an entity or a player went when they last left this node.
//
// Following them from any node ends where the entity is. Each counts the hops so far, so an older one never replaces a
// newer, and they cannot form a loop.
#pragma once

#include "sim/base/bytes.h"
#include "sim/cluster/ledger.h"

typedef struct ep_forwarding {
    uint64_t hops;
    char node[EP_MAX_NAME_BYTES + 1];  ///< Empty for the home node, whichever that is.
    char owner[EP_MAX_NAME_BYTES + 1]; ///< Of an entity, as it left.
} ep_forwarding;

/// An entity's id or name, or an account after a colon, which no name has.
typedef struct ep_addressee {
    char text[EP_MAX_NAME_BYTES + 2];
} ep_addressee;

ep_addressee ep_account_addressee(const char *account);
/// False if this node has none, and then it is zeroed.
bool ep_get_forwarding(const ep_world *world, const char *addressee, ep_forwarding *address);
/// The entity that a player's connections follow, or NULL if it is not here. In a world that gives players an entity,
/// it is that one. Otherwise it is the oldest that they own.
const ep_entity *ep_followed_entity(const ep_world *world, const char *account);

/// Notes that the addressee has gone on to `node`, and appends that to a letter. `owner` may be NULL.
void ep_forward(ep_world *world, const char *addressee, const char *owner, const char *node, ep_bytes *letter);
/// The same for an entity's id, its name and any player who follows it.
void ep_forward_entity(ep_world *world, const ep_entity *entity, const char *node, ep_bytes *letter);
/// Notes that an entity of the world's start is with the home node.
void ep_leave_to_home(ep_world *world, const ep_entity *entity);
/// Appends every address that this node has.
void ep_write_addresses(const ep_world *world, ep_bytes *letter);
/// Whether the rest of a letter is addresses.
bool ep_are_addresses(ep_reader in);
/// Takes those that are newer than its own.
void ep_take_addresses(ep_world *world, ep_reader in);
/// Tells the home node if a player is to follow an entity that has just been made here.
void ep_register_newcomer(ep_world *world, ep_id id);

/// Whether this node has an address for every player who is elsewhere, and so can tell that an account is new. One node
/// at most does: the founder, until it has passed the register to another home node.
bool ep_has_register(const ep_world *world);
void ep_hold_register(ep_world *world);
/// Gives up the register, and sends every node its addresses, with those of all that is here.
void ep_pass_register(ep_world *world, const char *heir);
