#include "sim/rules/passage.h"

ep_passage ep_passage_of(const ep_state *state, const ep_entity *entity, ep_frame *frame)
{
    ep_instant before = ep_at_tick(state->tick - 1);
    ep_pose start = ep_pose_at(state, entity, before);
    if (entity->motion == EP_MOTION_FLYING) {
        start.position = entity->cold->departure;
    }
    return (ep_passage){.start = ep_reframe(start, entity->course.frame, frame, before),
                        .end = ep_pose_in(state, entity, frame)};
}

ep_passage ep_passage_seen_from(const ep_passage *observer, const ep_passage *other)
{
    return (ep_passage){.start = ep_pose_from_parent(observer->start, other->start),
                        .end = ep_pose_from_parent(observer->end, other->end)};
}

ep_pose ep_steady_pose(const ep_passage *passage, int hz)
{
    ep_pose pose = passage->end;
    pose.velocity = ep_scale(ep_sub(pose.position, passage->start.position), hz);
    pose.angular_velocity =
        ep_scale(ep_rotation_vector(ep_compose(pose.orientation, ep_inverse(passage->start.orientation))), hz);
    return pose;
}
