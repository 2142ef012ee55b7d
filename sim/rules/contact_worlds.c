// A workspace goes with a batch, and not with the thread that happens to take it. So while the population is steady,
// each contact world finds its terrain where it left it, and no workspace has to grow.
#include "sim/rules/contact_worlds.h"

#include "sim/base/hash.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/scene_builder.h"

#include <string.h>

enum {
    /// Entities for each batch. They take about 0.1 ms, which is several times what it costs to wake a thread.
    LEAST_BATCH = 128,
    /// Several, so that a thread that comes late still finds one, and nobody waits long for the last.
    BATCHES_FOR_THREAD = 4,
    /// Of full size. A large world may cut one more short before it.
    MOST_BATCHES = 32
};

/// Adds a frame to a hash set that has room, and whose size is a power of two. Returns whether it was new.
static bool add_to_set(ep_frames *set, ep_frame *frame)
{
    size_t place = ep_spread_id((uintptr_t)frame) & (set->count - 1);
    while (set->items[place] != NULL && set->items[place] != frame) {
        place = (place + 1) & (set->count - 1);
    }
    bool is_new = set->items[place] == NULL;
    set->items[place] = frame;
    return is_new;
}

/// Keeps the first of each.
static void drop_repeats(ep_frames *frames, ep_frames *set)
{
    set->count = 2;
    while (set->count < 2 * frames->count) {
        set->count *= 2;
    }
    EP_RESERVE(set, set->count);
    memset(set->items, 0, set->count * sizeof(ep_frame *));
    size_t kept = 0;
    EP_EACH (frame, frames) {
        if (add_to_set(set, *frame)) {
            frames->items[kept++] = *frame;
        }
    }
    frames->count = kept;
}

/// Returns whether there are any. Until there is one, the state needs no workspace.
static bool list_worlds(ep_state *state)
{
    const ep_frame *last = NULL;
    EP_EACH (entity, &state->awake) {
        ep_prefetch_flags_after(&state->awake, entity);
        if ((*entity)->motion == EP_MOTION_MOVING && !(*entity)->has_moved && (*entity)->course.frame != last) {
            last = (*entity)->course.frame;
            EP_PUSH(&ep_workspace_of(state)->contact_worlds, (*entity)->course.frame);
        }
    }
    if (last != NULL) {
        drop_repeats(&state->workspace->contact_worlds, &state->workspace->seen);
    }
    return last != NULL;
}

static size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

/// Cuts the list into runs with about as many entities in each. Returns how many, which is under 2 if threads would
/// not repay their waking.
static size_t form_batches(ep_workspace *own)
{
    const ep_frames *worlds = &own->contact_worlds;
    if (own->pool.threads < 2) {
        return 0;
    }
    size_t total = 0;
    size_t largest = 0;
    EP_EACH (frame, worlds) {
        size_t members = ep_occupants_of(*frame)->member_count;
        total += members;
        largest = members > largest ? members : largest;
    }
    if (total - largest < LEAST_BATCH) {
        return 0;
    }
    size_t wanted = lesser(total / LEAST_BATCH, lesser(BATCHES_FOR_THREAD * own->pool.threads, MOST_BATCHES));
    size_t quota = (total + wanted - 1) / wanted;
    own->batch_ends.count = 0;
    for (size_t end = 0; end < worlds->count;) {
        size_t members = ep_occupants_of(worlds->items[end++])->member_count;
        // A world that is a batch by itself does not join the small ones before it.
        while (end < worlds->count && members < quota && ep_occupants_of(worlds->items[end])->member_count < quota) {
            members += ep_occupants_of(worlds->items[end++])->member_count;
        }
        ep_workspace_for_task(own, own->batch_ends.count);
        EP_PUSH(&own->batch_ends, end);
    }
    return own->batch_ends.count;
}

typedef struct shared_step {
    ep_state *state;
    int step;
} shared_step;

static void solve_batch(void *data, size_t index, size_t lane)
{
    (void)lane;
    const shared_step *shared = data;
    ep_workspace *own = shared->state->workspace;
    ep_workspace *room = ep_workspace_for_task(own, index);
    for (size_t i = index > 0 ? own->batch_ends.items[index - 1] : 0; i < own->batch_ends.items[index]; i++) {
        ep_solve_contact_world(shared->state, room, own->contact_worlds.items[i], shared->step, false);
    }
}

static void step_in_batches(ep_state *state, size_t count, int step)
{
    ep_workspace *own = state->workspace;
    own->pool.for_each(own->pool.context, count, solve_batch, &(shared_step){.state = state, .step = step});
    for (size_t i = 0; i < count; i++) {
        ep_commit_contact_worlds(state, ep_workspace_for_task(own, i));
    }
}

/// Each is committed while the processor's cache still has it.
static void step_in_turn(ep_state *state, int step)
{
    EP_EACH (frame, &state->workspace->contact_worlds) {
        ep_solve_contact_world(state, state->workspace, *frame, step, true);
        ep_commit_contact_worlds(state, state->workspace);
    }
}

void ep_step_contact_worlds(ep_state *state)
{
    if (!list_worlds(state)) {
        return;
    }
    size_t batches = form_batches(state->workspace);
    for (int step = 0; step < ep_contact_steps(state); step++) {
        if (batches > 1) {
            step_in_batches(state, batches, step);
        } else {
            step_in_turn(state, step);
        }
    }
    state->workspace->contact_worlds.count = 0;
}
