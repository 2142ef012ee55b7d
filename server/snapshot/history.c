#include "server/snapshot/history.h"

#include "server/snapshot/tolerance.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"

#include <string.h>

static const ep_past_state *past_state(const ep_entity_history *history, uint32_t age)
{
    return &history->ring[(history->newest - age) & (history->capacity - 1U)];
}

uint32_t ep_history_age_at(const ep_entity_history *history, uint32_t batch)
{
    if (history->count == 0 || batch >= history->changed_at) {
        return 0;
    }
    // A batch adds one state at most, and in a crowd each does.
    uint32_t oldest = history->changed_at - batch < history->count ? history->changed_at - batch : history->count - 1U;
    if (past_state(history, oldest)->batch >= batch) {
        return past_state(history, oldest)->batch == batch ? oldest : history->count;
    }
    for (uint32_t too_new = 0; too_new + 1 < oldest;) {
        uint32_t middle = (too_new + oldest) / 2;
        *(past_state(history, middle)->batch > batch ? &too_new : &oldest) = middle;
    }
    return oldest;
}

bool ep_history_needs_room(const ep_entity_history *history)
{
    return history->count == history->capacity && history->capacity < history->wanted_capacity &&
           history->capacity < EP_LONGEST_RING;
}

size_t ep_history_lengthen(ep_entity_history *history)
{

    uint16_t capacity = history->capacity > 0 ? 2 * history->capacity : EP_SHORTEST_RING;
    ep_past_state *ring = ep_allocate(capacity * sizeof *ring);
    for (uint32_t age = 0; age < history->count; age++) {
        ring[(history->newest - age) & (capacity - 1U)] = *past_state(history, age);
    }
    size_t added = (size_t)(capacity - history->capacity) * sizeof *ring;
    free(history->ring);
    history->ring = ring;
    history->capacity = capacity;
    return added;
}

static void add_state(ep_entity_history *history, uint32_t batch)
{
    history->changed_at = batch;
    if (history->is_exact) {
        history->reference = history->record;
        history->worst_slip = history->worst_spin = 0;
    }
    // A steady state is sent at any tick, so no ring could have just what a client does.
    if (history->is_exact || history->is_steady) {
        history->count = 0;
        return;
    }
    if (history->capacity == 0) {
        ep_history_lengthen(history);
    }
    if (history->count < history->capacity) {
        history->count++;
    }
    history->ring[++history->newest & (history->capacity - 1U)] =
        (ep_past_state){.batch = batch, .steps = ep_quantize(history->record.tick, &history->record.pose)};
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
    double exposure = seconds + (history->is_steady ? 10 * EP_TRUST_SECONDS : 0);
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

static void note_facts(ep_entity_history *history, const ep_net_state *now, uint32_t batch)
{
    bool is_first = history->changed_at == 0;
    if (!is_first && now->facts != history->facts) {
        history->news_at = history->facts_at = batch;
        free(history->shared_facts);
        history->shared_facts = NULL;
    }
    if (!is_first && now->parts != history->parts) {
        history->news_at = history->parts_at = batch;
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

static void note_motion(ep_entity_history *history, const ep_net_state *now, ep_world *world, uint32_t batch)
{
    bool is_first = history->changed_at == 0;
    bool is_exact = now->motion == EP_MOTION_COASTING || !ep_can_quantize(&now->pose);
    bool is_new_generation = is_first || now->motion != history->record.motion || is_exact != history->is_exact ||
                             strcmp(now->frame, history->frame) != 0;
    bool has_not_stirred = history->is_steady && now->is_steady && is_same_place(&history->record.pose, &now->pose);
    history->record = (ep_record){.tick = ep_world_tick(world), .motion = now->motion, .pose = now->pose};
    history->host = now->host;
    history->is_exact = is_exact;
    history->is_steady = now->is_steady;
    history->is_hull = now->is_hull;
    if (is_new_generation) {
        ep_format(history->frame, sizeof history->frame, "%s", now->frame);
        history->gm = now->motion == EP_MOTION_COASTING ? gm_of(world, history->frame) : 0;
        history->generation_at = is_first ? 0 : batch;
        history->count = 0;
    }
    if (is_new_generation || (is_exact ? has_left_reference(history, ep_world_tick_hz(world)) : !has_not_stirred)) {
        add_state(history, batch);
    }
}

void ep_history_read(ep_entity_history *history, ep_world *world, uint32_t batch)
{
    ep_net_state now;
    history->is_gone = !ep_world_net_state(world, history->id, &now);
    if (!history->is_gone) {
        note_facts(history, &now, batch);
        note_motion(history, &now, world, batch);
    }
}
