// A share: what one account, or the guests or the strangers of one address, have lately taken of the server.
//
// It outlasts their connections until it has drained, so reconnecting gains nothing.
#pragma once

#include "epicycle/limits.h"
#include "sim/base/list.h"
#include "sim/base/map.h"

#include <stdbool.h>

/// A leaky bucket: what was put in, less what has drained at its rate since. Empty when zeroed.
typedef struct ep_bucket {
    double level, measured_at;
} ep_bucket;

double ep_bucket_level(const ep_bucket *bucket, double rate, double now);
void ep_bucket_add(ep_bucket *bucket, double rate, double now, double amount);

/// Adds `amount`, unless the bucket would then hold more than `size`.
bool ep_bucket_admit(ep_bucket *bucket, double rate, double size, double now, double amount);

/// Of the time, for loading and playing one account's private replays.
#define EP_OWN_REPLAY_SHARE 0.25

typedef struct ep_share {
    char *key; ///< NULL if it is one connection's own.
    size_t holders;
    ep_bucket work, requests, messages;
    ep_bucket replay_work; ///< Of its private replays, which are paid for apart so that its play never waits for them.
    double finish_tag;     ///< Of its last turn, in the virtual time of fair queueing.
    const struct ep_session *served; ///< The connection whose answer is half made, or NULL. The others wait for it.
    size_t output_bytes;             ///< Answers that are being made for its connections, or wait for them.
    size_t mailed_bytes;             ///< Its messages that wait for others.
    size_t strangers, guests;        ///< Its connections that have not said hello, and that have without a token.
    ep_link link;
} ep_share;

/// Empty when zeroed.
typedef struct ep_shares {
    ep_map by_key;
    ep_list all;
} ep_shares;

/// The share with this key, which is made if it is new, or for NULL a new one. It lasts at least until it is released.
ep_share *ep_share_take(ep_shares *shares, const char *key);
void ep_share_release(ep_shares *shares, ep_share *share);

/// Forgets those that nobody holds and that have drained.
void ep_shares_sweep(ep_shares *shares, double now);
void ep_shares_free(ep_shares *shares);

void ep_share_charge(ep_share *share, double now, double seconds);

/// Past the first of these, in seconds of work, its requests wait. They give way before its snapshots and inputs, which
/// stop only past the second.
#define EP_IN_DEBT EP_WORK_BURST
#define EP_DEEP_IN_DEBT (2 * EP_WORK_BURST)

/// When its debt will have fallen to `debt`. It may be past.
double ep_share_clear_at(const ep_share *share, double debt);
