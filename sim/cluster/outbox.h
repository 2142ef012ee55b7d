// Letters to other nodes. Each pair of nodes counts its own, and a letter is kept until it is acknowledged.
#pragma once

#include "sim/base/bytes.h"
#include "sim/cluster/ledger.h"

/// In place of a node's name: the log that all nodes read, in one order, the sender included.
#define EP_EVERY_NODE "*"
/// As text. It is what PostgreSQL's JSON can hold.
#define EP_MAX_LETTER_BYTES (255 << 20)

/// A letter's first byte. These numbers are saved.
typedef enum ep_letter_kind {
    EP_LETTER_ENTITIES,
    EP_LETTER_ADDRESSES,
    EP_LETTER_EVENT,
    EP_LETTER_NOTICE,   ///< Of a patch or a ban.
    EP_LETTER_REGISTER, ///< The next home node's name, and then addresses.
    EP_LETTER_KIND_COUNT,
} ep_letter_kind;

/// An empty letter of this kind, for the rest to be appended to.
ep_bytes ep_begin_letter(ep_letter_kind kind);
/// Puts it in the outbox with the next seq, and frees it.
void ep_post_letter(ep_world *world, const char *node, ep_bytes *letter);
/// The text of one that is in the outbox, or NULL.
const char *ep_letter_in_outbox(const ep_world *world, const char *node, uint64_t seq);
/// The seq of the last that has left the outbox.
uint64_t ep_last_acknowledged(const ep_world *world, const char *node);
/// Drops those up to `seq`.
void ep_clear_outbox(ep_world *world, const char *node, uint64_t seq);
/// Appends the bytes that a letter's text stands for. False if it is malformed.
bool ep_open_letter(const char *text, ep_bytes *letter);
