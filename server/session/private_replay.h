// A private replay: a connection that is relayed to a core of its own, which plays the save to it alone.
//
// This is how one is offered and admitted. server/core/private_replays.c runs them.
#pragma once

#include "server/session/session.h"

typedef struct ep_private_replay {
    ep_session *session; ///< NULL once that has logged out.
    ep_share *share;     ///< Its account's, which it holds, so that leaving forgives no work.
    ep_bucket datagrams;
    size_t entities;  ///< In its copy of the world, or until it has one, in the server's.
    ep_claims claims; ///< That the connection has in the replay.
    double closes_at;
    ep_bytes input; ///< From its hello on, what the connection has sent and the replay has not been given.
    ep_playback_buffer playback_buffer;
    bool wants_fetch;

    struct ep_core *core; ///< NULL until the first fetch is done.
    ep_world *first_world;
    double deadline; ///< That the core asked for.
    bool is_paused, has_ended;
    uint64_t last_round;
} ep_private_replay;

/// Gives a ticket for the kill-cam that an event grants, and tells the account's connections, if it has any.
void ep_offer_kill_cam(ep_context *context, const ep_event *granted);

/// The ticket that a token stands for, unless it is not good or there is no room for its replay.
const ep_ticket *ep_check_ticket(const ep_context *context, const ep_session *session, const char *token,
                                 ep_error *error);

/// Whether the account may have a copy of so many entities, beside those of the others.
bool ep_has_room_for_copy(const ep_context *context, const ep_account *account, size_t entities);

/// The account's own, or NULL.
ep_private_replay *ep_private_replay_of(const ep_context *context, const ep_account *account);

/// For a session that has just logged in with the ticket.
void ep_begin_private_replay(ep_context *context, ep_session *session, const ep_ticket *ticket);

/// Keeps bytes of the session's stream for its replay, and drops a client that sends far more than that takes.
void ep_relay_input(ep_context *context, ep_session *session, const uint8_t *bytes, size_t size);
