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
    LONGEST_LAP = 1024,
    /// Passes for which a place that has no turn among the others is passed over.
    NO_TURN = 1024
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

/// Where the lap should have got to by the end of the client's next pass.
static size_t end_of_stretch(const ep_recipient *recipient)
{
    const ep_lap *lap = &recipient->lap;
    size_t count = recipient->ghosts.count;
    return lap->passes + 1 >= lap->length ? count : count * (lap->passes + 1) / lap->length;
}

size_t ep_gather_due(const ep_recipient *recipient, ep_ghost_indices *due)
{
    const uint16_t *dues = recipient->ghosts.dues;
    size_t most = 64 + 2 * (size_t)recipient->last_looks;
    size_t end = end_of_stretch(recipient);
    size_t index = recipient->lap.next;
    size_t count = 0;
    EP_RESERVE(due, most + 8);
    while (index < end && count < most) {
        size_t stop = index + 8 < end ? index + 8 : end;
        // Of what is far off, few are due in any one pass.
        if (stop == index + 8 && are_eight_waiting(&dues[index], recipient->pass)) {
            index = stop;
        }
        for (; index < stop; index++) {
            due->items[count] = (uint16_t)index;
            count += (int16_t)(recipient->pass - dues[index]) >= 0;
        }
    }
    due->count = count;
    return index;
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

static void serve_others(ep_snapshot_encoder *encoder)
{
    ep_recipient *recipient = encoder->recipient;
    const ep_pass *pass = encoder->pass;
    size_t served = 0;
    for (; served < pass->due_count && ep_encoder_budget(encoder) > 0; served++) {
        uint16_t index = pass->due[served];
        const ep_ghost *ghost = &recipient->ghosts.items[index];
        bool has_turn = ghost->history != NULL && ghost->period > 0;
        size_t records = encoder->records;
        bool is_done = !has_turn || index == pass->own || ep_encoder_offer(encoder, index);
        recipient->lap.idle_looks += has_turn && encoder->records == records && !ghost->history->is_steady &&
                                     ghost->period <= recipient->lap.length;
        recipient->ghosts.dues[index] = (uint16_t)(recipient->pass + (!has_turn ? NO_TURN
                                                                      : is_done ? ghost->period
                                                                                : 1));
    }
    recipient->lap.next = served < pass->due_count ? pass->due[served] : (uint32_t)pass->due_end;
    recipient->last_looks = (uint32_t)served;
}

/// The next whole number that has no more than five significant bits.
static uint32_t round_lap(double passes)
{
    uint32_t length = (uint32_t)ceil(ep_clamp(passes, 1, LONGEST_LAP));
    uint32_t unit = 1;
    while (length > 32 * unit) {
        unit *= 2;
    }
    return (length + unit - 1) / unit * unit;
}

/// Finds the shortest lap that fits the budget with a little to spare. Its length changes seldom, since a lap of
/// another length needs other deltas.
static void choose_lap_length(ep_lap *lap, bool is_crowd)
{
    static const double SPARE = 1.03;
    static const double WORTH_SHORTENING = 0.9;
    // To find that a copy is right costs no bytes, but nearly as much time as to send it.
    static const double MOST_IDLE_LOOKS = 32;
    // A lap that took so many passes, and used this part of their budget, would just fit in as many fewer.
    double taken = (double)lap->review_passes / lap->review_laps;
    double fitting = lap->spent > 0 ? taken * lap->spent / (lap->spent + lap->unspent) : 0;
    double wanted = lap->unspent > 0 ? SPARE * fitting : ep_max(fitting, taken > lap->length ? SPARE * taken : 0);
    if (is_crowd) {
        wanted = ep_max(wanted, lap->idle_looks / (MOST_IDLE_LOOKS * lap->review_laps));
    }
    bool changes = wanted > lap->length || wanted < WORTH_SHORTENING * lap->length;
    *lap = (ep_lap){.length = changes ? round_lap(wanted) : lap->length};
}

static void count_pass(ep_recipient *recipient, bool is_crowd)
{
    enum {
        SHORTEST_REVIEW = 16
    };
    ep_lap *lap = &recipient->lap;
    recipient->pass++;
    lap->passes++;
    lap->review_passes++;
    lap->spent += recipient->other_bytes;
    if (lap->next >= recipient->ghosts.count && lap->passes >= lap->length) {
        lap->next = lap->passes = 0;
        lap->review_laps++;
        if (lap->review_passes >= SHORTEST_REVIEW) {
            choose_lap_length(lap, is_crowd);
        }
    }
}

static void prefetch_ghosts(const ep_recipient *recipient, const uint16_t *indices, size_t count)
{
    for (size_t i = 0; i < count && i < EP_FORESEEN; i++) {
        ep_prefetch(&recipient->ghosts.items[indices[i]]);
    }
}

void ep_send_pass(const ep_publication *publication, ep_pass *pass, ep_snapshot_worker *worker)
{
    ep_recipient *recipient = pass->recipient;
    prefetch_ghosts(recipient, recipient->nearest, recipient->nearest_count);
    for (size_t i = 0; i < pass->acks.count; i++) {
        ep_settle_packets(&recipient->link, &pass->acks.items[i]);
    }
    ep_expire_packets(&recipient->link, publication->now);
    worker->packets_lost += recipient->link.lost;
    recipient->link.lost = 0;
    if (!pass->is_examined) {
        pass->due_end = ep_gather_due(recipient, &worker->due);
        pass->due = worker->due.items;
        pass->due_count = worker->due.count;
    }
    prefetch_ghosts(recipient, pass->due, pass->due_count);

    ep_snapshot_encoder encoder;
    ep_encoder_start(&encoder, publication, pass, worker);
    ep_encoder_foresee(&encoder, recipient->nearest, recipient->nearest_count);
    ep_encoder_foresee(&encoder, pass->due, pass->due_count);
    double at_start = ep_encoder_budget(&encoder);
    serve_nearest(&encoder);
    double after_nearest = ep_encoder_budget(&encoder);
    serve_entered(&encoder);
    double before_others = ep_encoder_budget(&encoder);
    serve_others(&encoder);
    double after_others = ep_encoder_budget(&encoder);
    ep_encoder_finish(&encoder);

    recipient->near_bytes = at_start - after_nearest + after_others - recipient->byte_budget;
    recipient->other_bytes = before_others - after_others;
    count_pass(recipient, publication->is_crowd);
    recipient->last_sequence = pass->channel.sent;
    recipient->cost += COST_OF_LOOK * (recipient->nearest_count + recipient->last_looks) +
                       COST_OF_RECORD * (double)encoder.records + COST_OF_PACKET * (double)encoder.packets;
}
