#include "sim/world/rebuild.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/rules/gear.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/tick.h"
#include "sim/world/internal.h"

#include <string.h>

/// Where an entity is to stand, in the frame that it is in.
typedef struct move {
    ep_id entity;
    ep_pose pose;
} move;

typedef EP_ARRAY(move) moves;

static ep_pose standing(const ep_entity *entity, ep_pose pose)
{
    const ep_body *body = ep_body_of(entity->course.frame);
    if (ep_is_hull(entity)) {
        return ep_resting_pose(body, entity->class, pose);
    }
    pose.position = ep_add_scaled(pose.position, ep_unit(pose.position), -ep_height_over_ground(body, pose.position));
    return pose;
}

/// A surface frame's own height follows the ground at its origin, so all in it may need new numbers.
static void follow_ground(const ep_state *before, const ep_entity *old, const ep_state *after, const ep_entity *fresh,
                          moves *found)
{
    ep_frame *fixed = &ep_body_of(fresh->course.frame)->fixed;
    ep_pose pose = ep_pose_in(before, old, &ep_body_of(old->course.frame)->fixed);
    ep_vec3 rise = ep_sub(standing(fresh, pose).position, standing(old, pose).position);
    if (!ep_is_zero(rise) || ep_distance(ep_pose_in(after, fresh, fixed).position, pose.position) > 0) {
        pose.position = ep_add(pose.position, rise);
        if (ep_is_hull(fresh)) {
            pose = standing(fresh, pose);
        }
        EP_PUSH(found, (move){.entity = old->id, .pose = ep_reframe(pose, fixed, fresh->course.frame, ep_now(after))});
    }
}

static moves find_moves(const ep_state *before, const ep_state *after)
{
    moves found = {0};
    EP_EACH (entry, &after->entities.entries) {
        const ep_entity *fresh = entry->entity;
        const ep_entity *old = ep_entities_get(&before->entities, entry->id);
        if (old->course.frame->kind == EP_FRAME_SURFACE) {
            follow_ground(before, old, after, fresh, &found);
        } else if (old->motion == EP_MOTION_LANDED && fresh->class->gear->y != old->class->gear->y) {
            ep_pose pose = ep_pose_now(after, fresh);
            pose.position = ep_add_scaled(pose.position, ep_rotate(pose.orientation, EP_UP),
                                          fresh->class->gear->y - old->class->gear->y);
            EP_PUSH(&found, (move){.entity = old->id, .pose = pose});
        }
    }
    return found;
}

/// Moves the bookkeeping that is no part of the saved state from one state to the other, which has the same entities.
static void hand_over(ep_state *from, ep_world *to)
{
    ep_state *state = &to->state;
    EP_EACH (event, &from->events) {
        EP_PUSH(&state->events, *event);
        state->events.items[state->events.count - 1].part = ep_arena_text(&to->arena, event->part);
    }
    EP_EACH (id, &from->unsaved) {
        ep_entity *entity = ep_entities_get(&state->entities, *id);
        EP_PUSH(&state->unsaved, *id);
        if (entity != NULL) {
            entity->is_unsaved = true;
        }
    }
    state->looks = from->looks;
}

static void take_over(ep_world *world, ep_world *trial)
{
    ep_error error;
    ep_world_def definition = trial->definition;
    definition.commands = world->definition.commands;
    definition.command_count = world->definition.command_count;
    hand_over(&world->state, trial);
    ep_world_clear(world);
    bool works = ep_world_init(world, &definition, &error) && ep_copy_state(world, trial, &error);
    assert(works);
    hand_over(&trial->state, world);
    EP_EACH (entry, &world->state.entities.entries) {
        ep_plan_look(&world->state, entry->entity);
    }
}

static void make_moves(ep_state *state, const moves *wanted)
{
    EP_EACH (next, wanted) {
        ep_entity *entity = ep_entities_get(&state->entities, next->entity);
        ep_set_pose(state, entity, entity->motion, entity->course.frame, next->pose);
        ep_wake(state, entity);
        ep_schedule_now(state, entity);
    }
}

bool ep_rebuild(ep_world *world, const ep_world_def *definition, ep_method method, ep_error *error)
{
    ep_world_def setting = *definition;
    setting.command_count = 0;
    ep_world *trial = ep_world_empty(&setting, error);
    bool works = trial != NULL &&
                 (ep_copy_state(trial, world, error) ||
                  EP_FAIL(error, EP_WRONG_STATE, "",
                          "something would be left where it cannot be, such as aboard a hull with no interior")) &&
                 (method != EP_WORLD_SET || ep_check_players(trial, error) || EP_WITHIN(error, "players.spawn"));
    if (works) {
        moves wanted = find_moves(&world->state, &trial->state);
        take_over(world, trial);
        world->state.patches++;
        ep_raise(&world->state, EP_EVENT_PATCHED, NULL, ep_now(&world->state))->method = method;
        make_moves(&world->state, &wanted);
        free(wanted.items);
    }
    ep_world_destroy(trial);
    return works;
}
