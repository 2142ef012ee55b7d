#include "server/snapshot/priority.h"

#include "server/snapshot/encoder.h"
#include "sim/math/vector.h"

#include <math.h>
#include <string.h>

/// Of a pass's budget, the least that the nearest leave.
static const double AFTER_NEAREST = 0.25;
/// Seconds that it takes to look at one entity, to send it, and to make and send a packet.
static const double COST_OF_LOOK = 0.03e-6;
static const double COST_OF_RECORD = 0.05e-6;
static const double COST_OF_PACKET = 4e-6;

enum {
    LONGEST_THROTTLE = 1024
};

/// One that is not due is a negative number of passes late.
static bool are_eight_waiting(const uint16_t *dues, uint16_t pass)
{
    typedef uint16_t wrapping __attribute__((vector_size(16)));
    wrapping late;
    uint64_t halves[2];
    memcpy(&late, dues, sizeof late);
    late = pass - late;
    memcpy(halves, &late, sizeof halves);
    return (~(halves[0] & halves[1]) & 0x8000800080008000) == 0;
}

/// It may go up to eight past `most`.
static void gather_stretch(const ep_recipient *recipient, size_t index, size_t end, size_t most, ep_ghost_indices *due)
{
    const uint16_t *dues = recipient->ghosts.dues;
    uint16_t pass = recipient->pass;
    uint16_t *items = due->items;
    size_t count = due->count;
    while (index < end && count < most) {
        size_t stop = index + 8 < end ? index + 8 : end;
        // Of what is far off, few are due in any one pass.
        if (stop == index + 8 && are_eight_waiting(&dues[index], pass)) {
            index = stop;
        }
        for (; index < stop; index++) {
            items[count] = (uint16_t)index;
            count += (int16_t)(pass - dues[index]) >= 0;
        }
    }
    due->count = count;
}

void ep_gather_due(const ep_recipient *recipient, ep_ghost_indices *due)
{
    size_t most = 64 + 2 * (size_t)recipient->last_looks;
    size_t first = recipient->next_other < recipient->ghosts.count ? recipient->next_other : 0;
    EP_RESERVE(due, most + 8);
    due->count = 0;
    gather_stretch(recipient, first, recipient->ghosts.count, most, due);
    gather_stretch(recipient, 0, first, most, due);
}

/// The watched entity is never left out. The rest take turns if they do not all fit.
static void serve_nearest(ep_snapshot_encoder *encoder)
{
    ep_recipient *recipient = encoder->recipient;
    double reserve = AFTER_NEAREST * ep_encoder_budget(encoder);
    uint16_t own = encoder->pass->own;
    if (own != EP_NO_GHOST && ep_encoder_budget(encoder) > 0) {
        ep_encoder_offer(encoder, own);
    }
    size_t next = recipient->next_near;
    for (size_t i = 0; i < recipient->nearest_count && ep_encoder_budget(encoder) > ep_max(reserve, 0); i++) {
        next = next + 1 < recipient->nearest_count ? next + 1 : 0;
        if (recipient->nearest[next] != own) {
            ep_encoder_offer(encoder, recipient->nearest[next]);
        }
    }
    recipient->next_near = (uint16_t)next;
}

static uint32_t period_of(const ep_recipient *recipient, const ep_ghost *ghost)
{
    // These have no turn among the others.
    if (ghost->history == NULL || ghost->period == 0) {
        return LONGEST_THROTTLE;
    }
    return ghost->is_large || ghost->period > recipient->throttle.period ? ghost->period : recipient->throttle.period;
}

/// Their first records have been paid for with their notices.
static void serve_entered(ep_snapshot_encoder *encoder)
{
    ep_recipient *recipient = encoder->recipient;
    EP_EACH (index, &recipient->entered) {
        if (recipient->ghosts.items[*index].sent == 0) {
            ep_encoder_offer(encoder, *index);
        }
    }
    recipient->entered.count = 0;
}

/// Says whether the budget lasted.
static bool serve_others(ep_snapshot_encoder *encoder, const uint16_t *due, size_t count)
{
    ep_recipient *recipient = encoder->recipient;
    size_t served = 0;
    for (; served < count && ep_encoder_budget(encoder) > 0; served++) {
        uint16_t index = due[served];
        const ep_ghost *ghost = &recipient->ghosts.items[index];
        uint16_t *pass = &recipient->ghosts.dues[index];
        size_t records = encoder->records;
        bool is_done = ghost->period == 0 || index == encoder->pass->own || ep_encoder_offer(encoder, index);
        if (encoder->records > records) {
            recipient->throttle.records++;
            recipient->throttle.lateness += (uint16_t)(recipient->pass - *pass);
        }
        *pass = (uint16_t)(recipient->pass + (is_done ? period_of(recipient, ghost) : 1));
    }
    if (count > 0) {
        recipient->next_other = served < count ? due[served] : due[count - 1] + 1U;
    }
    recipient->last_looks = (uint32_t)served;
    return served == count;
}

/// The next whole number that has no more than five significant bits.
static uint32_t throttle_step(double passes)
{
    uint32_t period = (uint32_t)ceil(ep_clamp(passes, 1, LONGEST_THROTTLE));
    uint32_t unit = 1;
    while (period > 32 * unit) {
        unit *= 2;
    }
    return (period + unit - 1) / unit * unit;
}

/// Finds the shortest period at which the others fit the budget with a little to spare, and so are never late.
static void review_throttle(ep_throttle *throttle, double spent, bool is_short)
{
    static const double SPARE = 1.02;
    throttle->passes++;
    throttle->short_passes += is_short;
    throttle->spent += spent;
    if (throttle->passes < ep_clamp(throttle->period, 16, 64)) {
        return;
    }
    double period = ep_max(throttle->period, 1);
    if (2 * throttle->short_passes > throttle->passes) {
        period = ep_max(period + 1, period + throttle->lateness / ep_max(throttle->records, 1));
    } else if (throttle->unspent > 0) {
        period = ep_min(period, SPARE * period * throttle->spent / (throttle->spent + throttle->unspent));
    }
    *throttle = (ep_throttle){.period = throttle_step(period)};
}

/// A client's ghosts are seldom still in the processor's cache, and fetching them together takes as long as one does.
static void prefetch(const ep_recipient *recipient, const uint16_t *indices, size_t count)
{
    for (size_t i = 0; i < count && i < 64; i++) {
        ep_prefetch(&recipient->ghosts.items[indices[i]]);
    }
}

void ep_send_pass(const ep_publication *publication, ep_pass *pass, ep_snapshot_worker *worker)
{
    ep_recipient *recipient = pass->recipient;
    prefetch(recipient, recipient->nearest, recipient->nearest_count);
    for (size_t i = 0; i < pass->acks.count; i++) {
        ep_settle_packets(&recipient->link, &pass->acks.items[i]);
    }
    ep_expire_packets(&recipient->link, publication->now);
    worker->packets_lost += recipient->link.lost;
    recipient->link.lost = 0;
    if (!pass->is_examined) {
        ep_gather_due(recipient, &worker->due);
        pass->due = worker->due.items;
        pass->due_count = worker->due.count;
    }
    prefetch(recipient, pass->due, pass->due_count);

    ep_snapshot_encoder encoder;
    ep_encoder_start(&encoder, publication, pass, worker);
    double at_start = ep_encoder_budget(&encoder);
    serve_nearest(&encoder);
    double after_nearest = ep_encoder_budget(&encoder);
    serve_entered(&encoder);
    double before_others = ep_encoder_budget(&encoder);
    bool has_lasted = serve_others(&encoder, pass->due, pass->due_count);
    double after_others = ep_encoder_budget(&encoder);
    ep_encoder_finish(&encoder);

    recipient->near_bytes = at_start - after_nearest + after_others - recipient->byte_budget;
    recipient->other_bytes = before_others - after_others;
    review_throttle(&recipient->throttle, recipient->other_bytes, !has_lasted);
    recipient->pass++;
    recipient->last_sequence = pass->channel.sent;
    recipient->cost += COST_OF_LOOK * (recipient->nearest_count + recipient->last_looks) +
                       COST_OF_RECORD * (double)encoder.records + COST_OF_PACKET * (double)encoder.packets;
}
