#include "sim/world/regrounding.h"

#include "sim/rules/gear.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/zones.h"

static ep_pose standing(const ep_entity *entity, ep_pose pose)
{
    const ep_body *body = ep_body_of(entity->course.frame);
    if (ep_is_hull(entity)) {
        return ep_resting_pose(body, entity->class, pose);
    }
    pose.position = ep_add_scaled(pose.position, ep_unit(pose.position), -ep_height_over_ground(body, pose.position));
    return pose;
}

void ep_note_stance(ep_stances *stances, const ep_state *state, ep_entity *entity)
{
    if (entity->course.frame->kind == EP_FRAME_SURFACE) {
        ep_pose pose = ep_pose_in(state, entity, &ep_body_of(entity->course.frame)->fixed);
        EP_PUSH(stances, (ep_stance){.entity = entity, .pose = pose, .standing = standing(entity, pose).position});
    } else if (entity->motion == EP_MOTION_LANDED) {
        EP_PUSH(stances, (ep_stance){.entity = entity, .gear = entity->class->gear->y});
    }
}

/// A surface frame's own height follows the ground at its origin, so all in it may need new numbers.
static bool follow_ground(const ep_state *state, const ep_stance *before, ep_pose *pose)
{
    const ep_entity *entity = before->entity;
    ep_frame *fixed = &ep_body_of(entity->course.frame)->fixed;
    ep_vec3 rise = ep_sub(standing(entity, before->pose).position, before->standing);
    if (ep_is_zero(rise) && ep_distance(ep_pose_in(state, entity, fixed).position, before->pose.position) == 0) {
        return false;
    }
    *pose = before->pose;
    pose->position = ep_add(pose->position, rise);
    *pose = ep_reframe(ep_is_hull(entity) && !ep_is_structure(entity) ? standing(entity, *pose) : *pose, fixed,
                       entity->course.frame, ep_now(state));
    return true;
}

static bool follow_gear(const ep_state *state, const ep_stance *before, ep_pose *pose)
{
    double rise = before->entity->class->gear->y - before->gear;
    *pose = ep_pose_now(state, before->entity);
    pose->position = ep_add_scaled(pose->position, ep_rotate(pose->orientation, EP_UP), rise);
    return rise != 0;
}

void ep_regain_stances(ep_stances *stances, ep_state *state)
{
    EP_EACH (before, stances) {
        ep_entity *entity = before->entity;
        ep_pose pose;
        if (entity->course.frame->kind == EP_FRAME_SURFACE ? follow_ground(state, before, &pose)
                                                           : follow_gear(state, before, &pose)) {
            ep_set_pose(state, entity, entity->motion, entity->course.frame, pose);
            ep_wake(state, entity);
            ep_disturb_zones(state, entity);
            ep_schedule_now(state, entity);
        }
    }
    free(stances->items);
}
