#include "sim/world/prediction_state.h"

#include "sim/base/error.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/tick.h"
#include "sim/world/internal.h"

#include <inttypes.h>

static bool is_hidden(const ep_state *state, const char *account, ep_id id)
{
    const ep_entity *entity = ep_entities_get(&state->entities, id);
    return entity != NULL && !ep_is_shown_to(state, account, entity);
}

/// A copy with no more than the account may know.
static ep_entity *redacted_copy(const ep_state *state, const char *account, const ep_entity *entity)
{
    ep_entity *copy = ep_entity_clone(entity);
    ep_entity_cold *cold = ep_edit_cold(copy);
    if (!ep_are_plans_shown_to(state, account, entity)) {
        // The attitude of a locked hull follows from its hold.
        if (copy->is_locked) {
            ep_pose pose = ep_pose_now(state, entity);
            copy->attitude = (ep_attitude){.orientation = pose.orientation, .angular_velocity = pose.angular_velocity};
            copy->attitude_epoch = ep_now(state);
            copy->is_locked = false;
        }
        ep_entity_forget_maneuvers(copy);
        free(cold->target_body);
        cold->target_body = NULL;
        cold->target_entity = 0;
        copy->hold = EP_HOLD_NONE;
    }
    if (is_hidden(state, account, cold->target_entity)) {
        cold->target_entity = 0;
    }
    if (is_hidden(state, account, cold->last_hit)) {
        cold->last_hit = 0;
    }
    return copy;
}

void ep_world_prediction_state(ep_world *world, ep_id entity, const char *account, ep_row_writer *write, void *context)
{
    // Metres: more than anyone runs before the next prediction state comes.
    static const double NEAR = 10;
    enum {
        MOST_HULLS = 4
    };
    ep_entities chosen = {0};
    ep_entity *subject = ep_entities_get(&world->state.entities, entity);
    for (ep_entity *next = subject; next != NULL; next = ep_host_of(next->course.frame)) {
        EP_PUSH(&chosen, next);
    }
    size_t most = chosen.count + MOST_HULLS;
    for (ep_link *link = subject != NULL && !ep_is_hull(subject) ? ep_occupants_of(subject->course.frame)->hulls.first
                                                                 : NULL;
         link != NULL; link = link->next) {
        ep_entity *hull = ep_hull_of(link);
        if (chosen.count < most &&
            ep_distance(hull->course.point.position, subject->course.point.position) < ep_entity_extent(hull) + NEAR &&
            ep_is_shown_to(&world->state, account, hull)) {
            EP_PUSH(&chosen, hull);
        }
    }
    ep_sort_by_id(&chosen);
    EP_EACH (next, &chosen) {
        ep_entity *bare = redacted_copy(&world->state, account, *next);
        ep_write_row(&world->state, bare, write, context);
        ep_entity_free(bare);
    }
    free(chosen.items);
}

static void empty_out(ep_world *world, int64_t tick)
{
    ep_state_free(&world->state);
    world->state = (ep_state){.universe = &world->universe, .tick = tick, .entities_made = INT64_MAX};
    world->next_timed = world->timed.count;
    ep_enter(world);
}

bool ep_world_adopt(ep_world *world, int64_t tick, ep_row_reader *read, void *context, ep_error *error)
{
    if (tick < 0 || tick > ep_last_tick(ep_world_tick_hz(world))) {
        empty_out(world, 0);
        return EP_FAIL(error, EP_BAD_SAVE, "", "no world has a tick %" PRId64, tick);
    }
    empty_out(world, tick);
    if (!ep_restore_rows(world, read, context, error)) {
        empty_out(world, tick);
        return false;
    }
    EP_EACH (entry, &world->state.entities.entries) {
        ep_plan_look(&world->state, entry->entity);
    }
    return true;
}
