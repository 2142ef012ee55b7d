// A node's ledger: the saved state that makes a world one node of a cluster. A lone server's is empty.
//
// Its entries are game records, so the hash, checkpoints and the undo log cover them.
#pragma once

#include "sim/lookup/lookup.h"

typedef enum ep_ledger_page {
    EP_LEDGER_SELF,     ///< Under the keys "node", "cluster", "register" and "redo".
    EP_LEDGER_REGIONS,  ///< The node that hosts each region, by the id of its frame.
    EP_LEDGER_SENT,     ///< The seq of the last letter to each node.
    EP_LEDGER_RECEIVED, ///< And of the last from each.
    EP_LEDGER_OUTBOX,   ///< The letters that have not been acknowledged.
    EP_LEDGER_ADDRESSES,
    EP_LEDGER_PAGE_COUNT,
} ep_ledger_page;

/// Its text lasts until that entry changes.
typedef struct ep_ledger_entry {
    const char *key, *value;
} ep_ledger_entry;

/// NULL if there is no such entry.
const char *ep_ledger_get(const ep_world *world, ep_ledger_page page, const char *key);
/// NULL deletes it.
void ep_ledger_set(ep_world *world, ep_ledger_page page, const char *key, const char *value);
/// An entry that is a number, or 0 if there is none.
uint64_t ep_ledger_count(const ep_world *world, ep_ledger_page page, const char *key);
void ep_ledger_set_count(ep_world *world, ep_ledger_page page, const char *key, uint64_t count);
/// Moves an entry, which starts zeroed, on to the next of the page. False after the last.
bool ep_ledger_next(const ep_world *world, ep_ledger_page page, ep_ledger_entry *entry);
void ep_ledger_clear(ep_world *world);

static inline bool ep_is_node(const ep_world *world)
{
    return world->records.counts[EP_CLUSTER_RECORD] > 0;
}

/// The name of a world that is a node.
static inline const char *ep_node_name(const ep_world *world)
{
    return ep_ledger_get(world, EP_LEDGER_SELF, "node");
}

/// It changes whenever the ledger does.
static inline uint64_t ep_ledger_revision(const ep_world *world)
{
    return world->records.sum;
}
