#include "server/snapshot/history.h"

#include "server/snapshot/tolerance.h"
#include "sim/base/assert.h"
#include "sim/base/hash.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"

#include <string.h>

enum {
    SHORTEST_RING = 4,
    /// All rings together grow no further. Past that, more records go without a baseline.
    MOST_RING_BYTES = 256 << 20,
    /// Seconds of the world's time for which a steady entity is trusted. Rounding takes far longer to add up.
    TRUST = 600,
    /// Of the steady histories, one in so many is asked in each sweep whether that time is up.
    TRUST_SWEEPS = 64
};

/// The link that points to the entity's history, or that would.
static ep_entity_history **link_to(const ep_history_table *histories, ep_id id)
{
    ep_entity_history **link = &histories->buckets[ep_spread_id(id) & (histories->bucket_count - 1)];
    while (*link != NULL && (*link)->id != id) {
        link = &(*link)->next;
    }
    return link;
}

static void add_buckets(ep_history_table *histories)
{
    free(histories->buckets);
    histories->bucket_count = histories->bucket_count > 0 ? 2 * histories->bucket_count : 64;
    histories->buckets = ep_allocate(histories->bucket_count * sizeof(ep_entity_history *));
    EP_EACH (entry, &histories->entries) {
        entry->history->next = NULL;
        *link_to(histories, entry->history->id) = entry->history;
    }
}

ep_entity_history *ep_history_find(const ep_history_table *histories, ep_id id)
{
    return histories->entries.count > 0 ? *link_to(histories, id) : NULL;
}

static ep_entity_history *allocate_history(void)
{
    ep_entity_history *history = aligned_alloc(_Alignof(ep_entity_history), sizeof *history);
    assert(history != NULL);
    return history;
}

ep_entity_history *ep_history_acquire(ep_history_table *histories, ep_id id)
{
    if (histories->entries.count >= histories->bucket_count) {
        add_buckets(histories);
    }
    ep_entity_history **link = link_to(histories, id);
    if (*link == NULL) {
        *link = allocate_history();
        **link = (ep_entity_history){
            .id = id, .epoch = histories->epoch - 1, .watched_at = -INFINITY, .index = histories->entries.count};
        EP_PUSH(&histories->entries, (ep_history_entry){.history = *link, .slot = (uint16_t)(id % EP_REVISIONS)});
    }
    (*link)->readers++;
    return *link;
}

void ep_history_release(ep_history_table *histories, ep_entity_history *history)
{
    if (--history->readers > 0) {
        return;
    }
    *link_to(histories, history->id) = history->next;
    ep_history_entry *entry = &histories->entries.items[history->index];
    histories->moving_count -= entry->is_moving;
    *entry = histories->entries.items[--histories->entries.count];
    entry->history->index = history->index;
    histories->ring_bytes -= history->capacity * sizeof *history->ring;
    free(history->ring);
    free(history->shared_facts);
    free(history);
    if (histories->entries.count == 0) {
        free(histories->buckets);
        free(histories->entries.items);
        *histories = (ep_history_table){0};
    }
}

void ep_history_want_length(ep_entity_history *history, uint32_t length)
{
    if (length > history->wanted_capacity) {
        history->wanted_capacity = length;
    }
}

static void lengthen_ring(ep_history_table *histories, ep_entity_history *history)
{
    uint32_t capacity = history->capacity > 0 ? 2 * history->capacity : SHORTEST_RING;
    ep_quantized_pose *ring = ep_allocate(capacity * sizeof *ring);
    for (uint32_t age = 0; age < history->count; age++) {
        ring[(history->serial - age) & (capacity - 1)] = *ep_history_state(history, age);
    }
    free(history->ring);
    histories->ring_bytes += (capacity - history->capacity) * sizeof *ring;
    history->ring = ring;
    history->capacity = capacity;
}

static bool needs_longer_ring(const ep_history_table *histories, const ep_entity_history *history)
{
    if (history->is_exact || history->is_steady || history->count < history->capacity) {
        return false;
    }
    return history->capacity == 0 || (history->capacity < history->wanted_capacity &&
                                      history->capacity < EP_LONGEST_RING && histories->ring_bytes < MOST_RING_BYTES);
}

static void add_state(ep_history_table *histories, ep_entity_history *history, bool is_new_generation)
{
    static const uint32_t LONGEST_GENERATION = 1U << 30;
    if (needs_longer_ring(histories, history)) {
        lengthen_ring(histories, history);
    }
    // Where the serial wraps, it passes over 0 and the ring starts afresh.
    bool wraps = history->serial == UINT32_MAX;
    history->serial += wraps ? 2 : 1;
    if (is_new_generation || wraps) {
        history->first_of_generation = history->serial;
        history->count = 0;
    } else if (ep_age_of(history, history->first_of_generation) > LONGEST_GENERATION) {
        history->first_of_generation++;
    }
    if (history->is_exact) {
        history->reference = history->record;
        history->worst_slip = history->worst_spin = 0;
    } else if (history->capacity > 0) {
        history->count += history->count < history->capacity;
        history->ring[history->serial & (history->capacity - 1)] =
            ep_quantize(history->record.tick, &history->record.pose);
    }
}

/// Each client's exact record is from some tick since the reference's. Its rates were then off the reference's by no
/// more than the worst so far, which bounds its error without a copy of it.
static bool has_left_reference(ep_entity_history *history, int tick_hz)
{
    const ep_pose *truth = &history->record.pose;
    double seconds = (double)(history->record.tick - history->reference.tick) / tick_hz;
    ep_pose held = ep_record_pose(&history->reference, history->gm, seconds);
    double slip = ep_distance(held.velocity, truth->velocity) - EP_ROUNDING_OF_SPEED * ep_largest(truth->velocity);
    history->worst_slip = ep_max(history->worst_slip, slip);
    history->worst_spin = ep_max(history->worst_spin, ep_distance(held.angular_velocity, truth->angular_velocity));
    // What is steady is not read again for a long time, so its copies must not even be slowly going wrong.
    double exposure = seconds + (history->is_steady ? 10 * TRUST : 0);
    return seconds < 0 || ep_is_copy_wrong(&held, truth) ||
           2 * history->worst_slip * exposure > EP_POSITION_TOLERANCE ||
           2 * history->worst_spin * exposure > EP_ANGLE_TOLERANCE;
}

static double gm_of(ep_world *world, const char *frame)
{
    ep_frame_info info;
    bool exists = ep_world_get_frame(world, frame, ep_at_tick(ep_world_tick(world)), &info, &(ep_error){0});
    return exists && info.body != NULL && info.kind != EP_FRAME_BODY_FIXED ? info.body->gm : 0;
}

static void note_facts(ep_entity_history *history, const ep_net_state *now, bool is_distrusted)
{
    if (now->facts != history->facts || is_distrusted) {
        free(history->shared_facts);
        history->shared_facts = NULL;
    }
    if (now->facts != history->facts || now->parts != history->parts) {
        history->version++;
    }
    if (now->facts != history->facts) {
        history->facts_version = history->version;
    }
    history->facts = now->facts;
    history->parts = now->parts;
}

static bool is_same_place(const ep_pose *a, const ep_pose *b)
{
    const ep_quat p = a->orientation;
    const ep_quat q = b->orientation;
    return ep_is_zero(ep_sub(a->position, b->position)) && p.w == q.w && p.x == q.x && p.y == q.y && p.z == q.z;
}

static void note_motion(ep_history_table *histories, ep_entity_history *history, const ep_net_state *now,
                        ep_world *world)
{
    bool is_exact = now->motion == EP_MOTION_COASTING || !ep_can_quantize(&now->pose);
    bool is_new_generation = history->serial == 0 || now->motion != history->record.motion ||
                             is_exact != history->is_exact || strcmp(now->frame, history->frame) != 0;
    bool has_not_stirred = history->is_steady && now->is_steady && is_same_place(&history->record.pose, &now->pose);
    history->record = (ep_record){.tick = ep_world_tick(world), .motion = now->motion, .pose = now->pose};
    history->host = now->host;
    history->is_exact = is_exact;
    history->is_steady = now->is_steady;
    history->is_hull = now->is_hull;
    if (is_new_generation) {
        ep_format(history->frame, sizeof history->frame, "%s", now->frame);
        history->gm = now->motion == EP_MOTION_COASTING ? gm_of(world, history->frame) : 0;
    }
    if (is_new_generation || (is_exact ? has_left_reference(history, ep_world_tick_hz(world)) : !has_not_stirred)) {
        add_state(histories, history, is_new_generation);
    }
}

static void read_entity(ep_history_table *histories, ep_entity_history *history, ep_world *world, uint32_t revision)
{
    ep_net_state now;
    history->is_gone = !ep_world_net_state(world, history->id, &now);
    if (!history->is_gone) {
        note_facts(history, &now, history->epoch != histories->epoch);
        note_motion(histories, history, &now, world);
    }
    history->revision = revision;
    history->epoch = histories->epoch;
    ep_history_entry *entry = &histories->entries.items[history->index];
    histories->moving_count -= entry->is_moving;
    entry->revision = revision;
    entry->is_moving = !history->is_gone && !history->is_steady;
    histories->moving_count += entry->is_moving;
}

static bool is_current(const ep_history_table *histories, const ep_entity_history *history, const ep_world *world,
                       uint32_t revision)
{
    int64_t age = ep_world_tick(world) - history->record.tick;
    return history->revision == revision && history->epoch == histories->epoch &&
           (age == 0 || history->is_gone || (history->is_steady && age < (int64_t)TRUST * ep_world_tick_hz(world)));
}

bool ep_history_update(ep_history_table *histories, ep_entity_history *history, ep_world *world)
{
    uint32_t revision = ep_world_revisions(world)[history->id % EP_REVISIONS];
    if (!is_current(histories, history, world, revision)) {
        read_entity(histories, history, world, revision);
    }
    return !history->is_gone;
}

size_t ep_histories_update(ep_history_table *histories, ep_world *world)
{
    const uint32_t *revisions = ep_world_revisions(world);
    bool is_trusted = histories->swept_epoch == histories->epoch;
    size_t turn = histories->sweeps++ % TRUST_SWEEPS;
    size_t reads = 0;
    histories->swept_epoch = histories->epoch;
    for (size_t i = 0; i < histories->entries.count; i++) {
        const ep_history_entry *entry = &histories->entries.items[i];
        uint32_t revision = revisions[entry->slot];
        bool is_in_doubt = entry->is_moving || entry->revision != revision || !is_trusted || i % TRUST_SWEEPS == turn;
        if (is_in_doubt && !is_current(histories, entry->history, world, revision)) {
            read_entity(histories, entry->history, world, revision);
            reads++;
        }
    }
    return reads;
}

void ep_histories_distrust(ep_history_table *histories)
{
    histories->epoch++;
}
