// The server's core under a scripted clock, network and disk.
#pragma once

#include "server/store/store.h"
#include "tests/support/lab.h"

#define RIG_SECRET "0123456789abcdef0123456789abcdef"

enum {
    RIG_CONNECTIONS = 512
};

typedef struct posted {
    ep_datagram datagram;
    ep_address address;
} posted;

typedef struct rig {
    lab *place;
    ep_core *core;
    double now, deadline;
    cJSON *inboxes[RIG_CONNECTIONS];
    size_t connections; ///< One more than the highest that has been sent anything.
    size_t unsent[RIG_CONNECTIONS], sent[RIG_CONNECTIONS];
    bool is_unread[RIG_CONNECTIONS]; ///< What it is sent is only counted, and left out of its inbox.
    bool is_closed[RIG_CONNECTIONS], is_paused[RIG_CONNECTIONS];
    EP_ARRAY(posted) datagrams;
    const char *log; ///< The last line.
    bool has_stopped;

    bool is_network_stuck, is_disk_stuck; ///< Nothing drains, or is stored, while these are set.
    bool is_deaf[RIG_CONNECTIONS];        ///< It never drains.
    bool is_slow; ///< Work takes time: the clock moves on by what the core counts, and a timer gives it one slice.
    const ep_error *disk_fault;
    const ep_commit *commit; ///< With the disk.
    ep_store *store;         ///< Where commits really go, or NULL.
    ep_error store_error;
    int64_t stored_tick;
    size_t stored_commands, commits;
} rig;

rig *open_rig(lab *place);
/// One that writes to a store, and remembers what that does.
rig *open_stored_rig(lab *place, ep_store *store);

/// Tells the core, and then lets the network and the disk finish what it asked of them.
void tell(rig *test, ep_happening happening);

/// Lets wall-clock time pass, firing each timer a millisecond late.
void pass_time(rig *test, double seconds);

/// Sends bytes, in which a single quote stands for a double one.
PRINTF(3) void say(rig *test, size_t connection, const char *format, ...);

/// Sends a request, and returns its reply or, if none has come, NULL.
cJSON *request(rig *test, size_t connection, const char *method, const char *members);

void open_connection(rig *test, size_t connection, const char *peer);

/// Opens a connection and says hello. Returns the reply.
cJSON *greet(rig *test, size_t connection, ep_role role, const char *account);

/// The same without a token, from a peer that may be NULL.
cJSON *greet_as_guest(rig *test, size_t connection, const char *peer);

/// The same as the account "ada", which must work. Returns the result.
cJSON *join(rig *test, size_t connection, ep_role role);

/// Takes the params of all notifications with this method out of the connection's inbox.
cJSON *take_notices(rig *test, size_t connection, const char *method);

void hang_up(rig *test, size_t connection);

/// The reason for which a request is refused, or "ok".
const char *verdict_on(rig *test, size_t connection, const char *method, const char *members);
