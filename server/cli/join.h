// What `serve --cluster` does before it serves, and after: taking a node's lease, and giving it back.
#pragma once

#include "server/cli/host.h"

extern const ep_option ep_cluster_options[];

/// What the directory has granted.
typedef struct ep_lease {
    char cluster[EP_MAX_NAME_BYTES + 1];
    ep_id block;
    bool is_founder;
} ep_lease;

/// An error is wrong usage.
bool ep_configure_cluster(ep_host *host, ep_error *error);
/// Takes the lease for a world, and writes nothing. Without --cluster, it only refuses a world that is a node.
bool ep_claim_lease(ep_host *host, ep_world *world, ep_lease *lease, ep_error *error);
/// Makes the host's world a node, and saves that, unless it is one already or there is no --cluster.
bool ep_join_cluster(ep_host *host, const ep_lease *lease, ep_error *error);
/// Lets the others know at once that the node is down. If that fails, the lease runs out by itself.
void ep_release_lease(const ep_host *host);
