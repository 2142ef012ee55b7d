// The server's core under a scripted clock, network and disk.
#pragma once

#include "server/core/state.h"
#include "server/store/store.h"
#include "tests/support/test_world.h"

#define FAKE_SECRET "0123456789abcdef0123456789abcdef"

enum {
    FAKE_CONNECTIONS = 512
};

typedef struct posted {
    ep_datagram datagram;
    ep_address address;
} posted;

typedef struct fake_host {
    test_world *place;
    ep_core *core;
    double now, deadline;
    cJSON *inboxes[FAKE_CONNECTIONS];
    size_t connections; ///< One more than the highest that has been sent anything.
    size_t unsent[FAKE_CONNECTIONS], sent[FAKE_CONNECTIONS];
    bool is_unread[FAKE_CONNECTIONS]; ///< What it is sent is only counted, and left out of its inbox.
    bool is_closed[FAKE_CONNECTIONS], is_paused[FAKE_CONNECTIONS];
    EP_ARRAY(posted) datagrams;
    const char *log; ///< The last line.
    char *exchange;  ///< The last request to a cluster's directory, or NULL.
    bool has_stopped;

    bool is_network_stuck, is_disk_stuck; ///< Nothing drains, or is stored, while these are set.
    bool is_deaf[FAKE_CONNECTIONS];       ///< It never drains.
    bool is_slow; ///< Work takes time: the clock moves on by what the core counts, and a timer gives it one slice.
    const ep_error *disk_fault;
    const ep_commit *commit; ///< With the disk.
    ep_store *store;         ///< Where commits really go, or NULL.
    ep_error store_error;
    ep_playback_buffer *fetching; ///< With the store.
    ep_error fetch_error;
    ep_snapshot_batch *batch; ///< With the workers, if the core's settings give it any.
    bool are_workers_stuck;
    size_t batches;
    int64_t stored_tick;
    size_t stored_commands, commits;
    /// Called whenever the core has run several ticks at once, as it does after a stall. It may be NULL.
    void (*on_leap)(void *context);
    void *context;
} fake_host;

fake_host *open_fake_host(test_world *place);
/// One that writes to a store, and remembers what that does.
fake_host *open_stored_fake_host(test_world *place, ep_store *store);

/// Tells the core, and then lets the network and the disk finish what it asked of them.
void deliver(fake_host *test, ep_io_event event);

/// Lets wall-clock time pass, firing each timer a millisecond late.
void pass_time(fake_host *test, double seconds);

/// Sends bytes, in which a single quote stands for a double one.
PRINTF(3) void say(fake_host *test, size_t connection, const char *format, ...);

/// Sends a request, and returns its reply or, if none has come, NULL.
cJSON *request(fake_host *test, size_t connection, const char *method, const char *members);

void open_connection(fake_host *test, size_t connection, const char *peer);

/// Opens a connection and says hello. Returns the reply.
cJSON *greet(fake_host *test, size_t connection, ep_role role, const char *account);

/// The same without a token, from a peer that may be NULL.
cJSON *greet_as_guest(fake_host *test, size_t connection, const char *peer);

/// The same as the account "ada", which must work. Returns the result.
cJSON *join(fake_host *test, size_t connection, ep_role role);

/// Takes the params of all notifications with this method out of the connection's inbox.
cJSON *take_notices(fake_host *test, size_t connection, const char *method);

void hang_up(fake_host *test, size_t connection);

/// The reason for which a request is refused, or "ok".
const char *verdict_on(fake_host *test, size_t connection, const char *method, const char *members);
