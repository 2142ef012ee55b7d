// What `serve` and `replay --serve` share: their options, their port, and what they say when they start.
#pragma once

#include "server/cli/provider.h"
#include "server/io/server.h"

extern const ep_option ep_hosting_options[];

typedef struct ep_host {
    const ep_arguments *arguments;
    const char *path;  ///< Of the save.
    const char *alias; ///< For the log: what was done with it.
    char policy[160];  ///< One more line for the log at the start, or empty.
    ep_hosting hosting;
    ep_hosted hosted;
    ep_commit recalled;
    ep_signer signer; ///< It owns its secret and its keys.
    /// Sets the world, and the verb. It runs on another thread.
    bool (*load)(struct ep_host *host, ep_error *error);
    /// Runs once the save is closed. It may be NULL.
    void (*finish)(const struct ep_host *host);
} ep_host;

/// Fills in a zeroed host from the options. An error is wrong usage.
bool ep_host_configure(ep_host *host, const ep_arguments *arguments, ep_error *error);
/// Serves the store until a signal comes, and releases all. If the store is NULL, it reports `error` instead.
/// Returns the exit status.
int ep_host_run(ep_host *host, ep_error *error);
