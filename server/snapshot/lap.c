#include "server/snapshot/lap.h"

#include "sim/math/vector.h"

#include <math.h>

enum {
    LONGEST_LAP = 1024,
    /// So many neighbours in the table take their turns together, since they are quicker to look at so.
    TOGETHER = 8
};

void ep_lap_begin_pass(ep_lap *lap, ep_subscriptions *all, uint32_t beat)
{
    // The watch has changed its rate or has had a long pause, so the old dues mean nothing.
    for (size_t i = 0; beat - lap->beat > LONGEST_LAP && i < all->count; i++) {
        all->dues[i] = (uint16_t)beat;
    }
    lap->beat = beat;
    if (ep_subscriptions_shrink(all)) {
        lap->next = 0;
    }
}

/// One that is not due is a negative number of beats late.
static bool are_eight_waiting(const uint16_t *dues, uint16_t beat)
{
    typedef uint16_t wrapping __attribute__((vector_size(16)));
    wrapping late;
    uint64_t halves[2];
    memcpy(&late, dues, sizeof late);
    late = beat - late;
    memcpy(halves, &late, sizeof halves);
    return (~(halves[0] & halves[1]) & 0x8000800080008000) == 0;
}

static void gather_between(const ep_lap *lap, const uint16_t *dues, size_t index, size_t end,
                           ep_subscription_indices *due)
{
    size_t most = lap->most_turns > 0 ? lap->most_turns : SIZE_MAX;
    uint16_t beat = (uint16_t)lap->beat;
    uint16_t *items = due->items;
    size_t count = due->count;
    while (index < end && count < most) {
        size_t stop = index + 8 < end ? index + 8 : end;
        if (stop == index + 8 && are_eight_waiting(&dues[index], beat)) {
            index = stop;
        }
        for (; index < stop; index++) {
            items[count] = (uint16_t)index;
            count += (int16_t)(beat - dues[index]) >= 0;
        }
    }
    due->count = count;
}

void ep_wake_subscription(const ep_lap *lap, ep_subscriptions *all, uint16_t index)
{
    if ((int16_t)(all->dues[index] - lap->beat) > (int32_t)ep_interval_of(lap, all, index)) {
        all->dues[index] = (uint16_t)lap->beat;
    }
}

static void wake_stirred(ep_lap *lap, ep_subscriptions *all, const ep_history_table *histories)
{
    bool has_missed_some = histories->stir_count - lap->stirs_seen > EP_REMEMBERED_STIRS;
    for (uint16_t index = 0; has_missed_some && index < all->count; index++) {
        uint32_t interval = ep_interval_of(lap, all, index);
        if ((int16_t)(all->dues[index] - lap->beat) > (int32_t)interval) {
            all->dues[index] = (uint16_t)(lap->beat + index / TOGETHER % interval);
        }
    }
    for (uint64_t stir = lap->stirs_seen; !has_missed_some && stir < histories->stir_count; stir++) {
        uint16_t index = ep_subscription_find(all, histories->stirs[stir % EP_REMEMBERED_STIRS]);
        if (index != EP_NO_SUBSCRIPTION) {
            ep_wake_subscription(lap, all, index);
        }
    }
    lap->stirs_seen = histories->stir_count;
}

void ep_gather_due(ep_lap *lap, ep_subscriptions *all, const ep_history_table *histories, ep_subscription_indices *due)
{
    wake_stirred(lap, all, histories);
    EP_RESERVE(due, all->count + 1);
    due->count = 0;
    gather_between(lap, all->dues, lap->next, all->count, due);
    gather_between(lap, all->dues, 0, lap->next, due);
}

void ep_lap_end_pass(ep_lap *lap, const uint16_t *due, size_t due_count, size_t served)
{
    bool is_short = served < due_count || (lap->most_turns > 0 && due_count >= lap->most_turns);
    if (is_short) {
        lap->next = served < due_count ? due[served] : due[served - 1];
    }
    lap->most_turns = is_short ? 8 + 2 * (uint32_t)served : 0;
}

/// In beats, and no whole number, if all turns take as many bytes as their last did and a beat has so many for them.
static double fitting_length(const ep_subscriptions *all, double room)
{
    uint32_t bytes[EP_LONGEST_PERIOD + 1] = {0};
    for (size_t i = 0; i < all->count; i++) {
        bytes[all->periods[i]] += all->sizes[i];
    }
    double in_each_lap = 0;
    double in_each_beat = 0;
    for (int period = 1; period <= EP_LONGEST_PERIOD; period++) {
        in_each_beat += (double)bytes[period] / period;
    }
    for (int period = 1; period <= EP_LONGEST_PERIOD; period++) {
        if (in_each_lap / period + in_each_beat <= room) {
            return in_each_lap > 0 ? in_each_lap / (room - in_each_beat) : 1;
        }
        in_each_lap += bytes[period];
        in_each_beat -= (double)bytes[period] / period;
    }
    return room * LONGEST_LAP > in_each_lap ? in_each_lap / room : LONGEST_LAP;
}

/// The next whole number that has no more than six significant bits.
static uint32_t round_lap(double beats)
{
    uint32_t length = (uint32_t)ceil(ep_clamp(beats, 1, LONGEST_LAP));
    uint32_t unit = 1;
    while (length > 64 * unit) {
        unit *= 2;
    }
    return (length + unit - 1) / unit * unit;
}

/// The length changes seldom, since turns that come at uneven intervals take more bytes, and share none.
static uint32_t next_length(ep_lap *lap, double fitting, bool has_plenty)
{
    static const double SMOOTHING = 0.2;
    static const double NOISE = 0.15;
    static const double WORTH_SHORTENING = 0.985;
    bool is_noise = fabs(fitting - lap->fitting) < NOISE * lap->fitting;
    lap->fitting += (is_noise ? SMOOTHING : 1) * (fitting - lap->fitting);
    bool is_too_short = lap->fitting > lap->length && !(is_noise && has_plenty);
    bool is_too_long = has_plenty && round_lap(lap->fitting / WORTH_SHORTENING) < lap->length;
    return is_too_short || is_too_long || !is_noise ? round_lap(lap->fitting) : lap->length;
}

/// Turns that were set while the budget was far less must not wait that long.
static void change_length(ep_lap *lap, ep_subscriptions *all, uint32_t length)
{
    bool is_much_shorter = length < lap->length - lap->length / 8;
    for (uint16_t index = 0; is_much_shorter && index < all->count; index++) {
        int32_t wait = (int16_t)(all->dues[index] - lap->beat);
        uint32_t old = ep_interval_of(lap, all, index);
        uint32_t interval = all->periods[index] > length ? all->periods[index] : length;
        if (wait > 0 && wait <= (int32_t)old) {
            all->dues[index] = (uint16_t)(lap->beat + ((uint32_t)wait * interval + old - 1) / old);
        }
    }
    lap->length = length;
}

void ep_lap_review(ep_lap *lap, ep_subscriptions *all, double budget, bool has_plenty)
{
    enum {
        BEATS_BETWEEN = 16
    };
    uint32_t beats = lap->beat - lap->reviewed_at;
    if (beats < BEATS_BETWEEN) {
        return;
    }
    if (beats <= LONGEST_LAP) {
        double fitting = fitting_length(all, ep_max(lap->room + budget, 0) / beats);
        change_length(lap, all, next_length(lap, fitting, has_plenty));
    }
    lap->reviewed_at = lap->beat;
    lap->room = -budget;
}

/// It spreads turns evenly over an interval.
static uint16_t first_turn(const ep_lap *lap, const ep_subscriptions *all, uint16_t index)
{
    enum {
        GOLDEN_RATIO = 40503
    };
    uint16_t phase = (uint16_t)((all->items[index].group->is_shared ? index : index / TOGETHER) * GOLDEN_RATIO);
    uint32_t interval = ep_interval_of(lap, all, index);
    return (uint16_t)(lap->beat + interval - (lap->beat + (phase * interval >> 16)) % interval);
}

void ep_schedule_subscription(const ep_lap *lap, ep_subscriptions *all, uint16_t index, uint8_t period)
{
    all->periods[index] = period;
    all->dues[index] = first_turn(lap, all, index);
}

void ep_set_period(const ep_lap *lap, ep_subscriptions *all, uint16_t index, uint8_t period)
{
    int32_t wait = (int16_t)(all->dues[index] - lap->beat);
    bool is_awake = wait <= (int32_t)ep_interval_of(lap, all, index);
    all->periods[index] = period;
    if (is_awake && wait > (int32_t)ep_interval_of(lap, all, index)) {
        all->dues[index] = first_turn(lap, all, index);
    }
}
