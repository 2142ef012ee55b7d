// What every bot does: the controls that it gives, and what it asks to see.
#pragma once

#include "epicycle/replica.h"
#include "server/accounts/token.h"
#include "sim/base/hash.h"

/// Milliseconds between one bot's turns to steer and to read. A slice of the bots has its turn at a time, so that their
/// inputs come evenly.
#define EP_BOT_ROUND_MS 50
#define EP_BOT_SLICES 10
/// The params of its watch, for printf with its entity.
#define EP_BOT_WATCH "{\"entity\": \"%" PRIu64 "\", \"encoding\": \"binary\", \"budget\": 128000, \"limit\": 1024}"

typedef struct ep_bots_order {
    const char *server; ///< As HOST:PORT.
    ep_signer signer;
    size_t count;
    double seconds;
    bool fires;
} ep_bots_order;

typedef struct ep_bot_mind {
    ep_id entity;
    bool walks, fires;
    int64_t next_whim, next_shot;
    double whim, stick, yaw_deg;
} ep_bot_mind;

/// Its input for the turn at this many milliseconds.
ep_input ep_bot_steer(ep_bot_mind *mind, ep_random *random, int64_t now);

/// Calls `play` with the bots from `first` to `end` of each slice in turn, until that fails or the time is up.
bool ep_play_bots(size_t count, double seconds, bool (*play)(void *context, size_t first, size_t end, ep_error *error),
                  void *context, ep_error *error);
