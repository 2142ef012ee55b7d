#include "server/cli/bot_steering.h"

#include "proto/client/platform.h"

#include <time.h>

/// Milliseconds between one bot's changes of mind, and between its shots.
enum {
    WHIM_MS = 500,
    SHOT_MS = 1000
};

/// Degrees a second at which a bot that walks may turn.
static const double TURN_RATE = 120;

static bool pulls_trigger(ep_bot_mind *mind, ep_random *random, int64_t now)
{
    if (mind->next_shot == 0) {
        mind->next_shot = now + (int64_t)ep_random_between(random, 0, SHOT_MS);
    }
    if (!mind->fires || now < mind->next_shot) {
        return false;
    }
    mind->next_shot = (now < mind->next_shot + SHOT_MS ? mind->next_shot : now) + SHOT_MS;
    return true;
}

/// It eases the stick toward its whim, so there is a new input in every round, as there is from a hand on a mouse.
ep_input ep_bot_steer(ep_bot_mind *mind, ep_random *random, int64_t now)
{
    if (now >= mind->next_whim) {
        mind->whim = ep_random_between(random, -1, 1);
        mind->next_whim = now + WHIM_MS;
    }
    mind->stick += (mind->whim - mind->stick) / 4;
    mind->yaw_deg += mind->stick * TURN_RATE * EP_BOT_ROUND_MS / 1000;
    return (ep_input){.entity = mind->entity,
                      .walks = mind->walks,
                      .move = {0, 0, mind->walks ? -1 : -0.1 - mind->stick / 20},
                      .torque = {0, mind->stick / 10, 0},
                      .turns = true,
                      .yaw_deg = mind->yaw_deg,
                      .triggers = pulls_trigger(mind, random, now)};
}

bool ep_play_bots(size_t count, double seconds, bool (*play)(void *context, size_t first, size_t end, ep_error *error),
                  void *context, ep_error *error)
{
    enum {
        SLICE_MS = EP_BOT_ROUND_MS / EP_BOT_SLICES
    };
    bool is_well = true;
    int64_t due = ep_milliseconds();
    int64_t end = due + (int64_t)(1000 * seconds);
    for (size_t slice = 0; is_well && ep_milliseconds() < end; slice = (slice + 1) % EP_BOT_SLICES) {
        is_well = play(context, count * slice / EP_BOT_SLICES, count * (slice + 1) / EP_BOT_SLICES, error);
        int64_t now = ep_milliseconds();
        // A slice that was late is made up for within the round.
        due = due + SLICE_MS > now - EP_BOT_ROUND_MS / 2 ? due + SLICE_MS : now;
        if (due > now) {
            nanosleep(&(struct timespec){.tv_nsec = (due - now) * 1000000L}, NULL);
        }
    }
    return is_well;
}
