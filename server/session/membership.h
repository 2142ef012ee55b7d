// What the core of a node knows of its cluster, beside the ledger that its world keeps. None of it is saved.
#pragma once

#include "server/session/context.h"
#include "sim/handoff/node_commands.h"

/// PostgreSQL's names for channels hold 63 bytes.
#define EP_MAX_NODE_NAME_BYTES 50
/// Holds HOST:PORT.
#define EP_SERVER_SIZE 272

typedef struct ep_letter_counts {
    uint64_t sent, received;
} ep_letter_counts;

/// A node, or the log that all read, with the mail to it and from it.
typedef struct ep_member {
    char name[EP_MAX_NODE_NAME_BYTES + 1];
    char server[EP_SERVER_SIZE]; ///< Empty until the directory has told.
    uint64_t block;
    bool is_up;

    ep_letter_counts storing, stored; ///< The directory is told only of what is stored.
    uint64_t posted;                  ///< The last letter that has gone to the directory.
    double progress_at;               ///< When one last went, or was acknowledged.
    EP_ARRAY(char *) inbox;           ///< Those that follow the last that the world has received.
    double retry_at;                  ///< When to try the first of them again.
    ep_error refusal;                 ///< Why the world would not take that, if its reason is not EP_OK.
} ep_member;

/// A connection whose player has left for another node. It is sent after them once that has stored the letter.
typedef struct ep_crossing {
    size_t connection;
    const ep_member *destination;
    uint64_t seq;
} ep_crossing;

/// A player who has arrived, and whose connection is to follow.
typedef struct ep_expected_player {
    char account[EP_MAX_NAME_BYTES + 1];
    double until;
} ep_expected_player;

typedef struct ep_node {
    EP_ARRAY(ep_member *) members;
    ep_map members_by_name;
    cJSON *roster; ///< The directory's last account of the cluster, or NULL.
    double roster_version, roster_at;
    uint64_t rosters;          ///< How many there have been.
    cJSON *moves, *moves_sent; ///< Orders for the directory. Either may be NULL.

    bool is_exchanging, wants_exchange;
    double exchanged_at; ///< When the last began.
    ep_error outage;     ///< Why the last failed, if its reason is not EP_OK.
    ep_error dismissal;  ///< Why this process has to stop, likewise.

    uint64_t revision; ///< Of the ledger, when `storing` was read from it.
    bool is_storing;
    uint64_t awaited_commit;

    double rate; ///< The order for the clock, as the directory has it or is about to.
    int64_t until;
    bool must_set_clock, is_setting_clock;

    uint64_t read_commit; ///< The open commit has been searched for notices up to these.
    size_t read_entries, read_bans;
    uint64_t searched_at; ///< A mark of when it last looked for entities to hand off.
    bool is_drained;      ///< It has lost its last region, and has yet to pass on its addresses.

    EP_ARRAY(ep_crossing) crossings;
    EP_ARRAY(ep_expected_player) expected;

    uint64_t departures, arrivals; ///< For the metrics.
    ep_histogram exchange_seconds;
} ep_node;

/// Refuses what is not letters, digits, dots, hyphens and underscores.
bool ep_check_node_name(const char *name, const char *key, ep_error *error);
/// Adds it if it is new.
ep_member *ep_member_named(ep_node *node, const char *name);
/// The letters in the outbox.
uint64_t ep_letters_waiting(const ep_context *context);

/// Applies a command and journals it, as `ep_world_apply_node_command` says.
bool ep_record_node_command(ep_recorder *recorder, const ep_node_command *command, ep_notice *due, ep_arena *arena,
                            ep_error *error);
/// The same for one that cannot fail and brings no notice.
void ep_submit_node_command(ep_context *context, const ep_node_command *command);
