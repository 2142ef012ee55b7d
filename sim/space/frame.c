#include "sim/space/frame.h"

#include "sim/base/assert.h"

const char *ep_frame_kind_name(ep_frame_kind kind)
{
    static const char *const NAMES[EP_FRAME_KIND_COUNT] = {"universe",   "sector",  "system",  "body",
                                                           "body_fixed", "surface", "interior"};
    return (unsigned)kind < EP_FRAME_KIND_COUNT ? NAMES[kind] : "unknown";
}

static void set_depth(ep_frame *frame, int depth)
{
    frame->depth = depth;
    EP_LIST_EACH (link, &frame->children) {
        set_depth(EP_CONTAINER(link, ep_frame, sibling), depth + 1);
    }
}

static void populate(ep_frame *frame, size_t count)
{
    for (; frame != NULL && count > 0; frame = frame->parent) {
        if (frame->population == 0 && frame->parent != NULL) {
            ep_list_add(&frame->parent->peopled, &frame->among_peopled);
        }
        frame->population += count;
    }
}

static void depopulate(ep_frame *frame, size_t count)
{
    for (; frame != NULL && count > 0; frame = frame->parent) {
        frame->population -= count;
        if (frame->population == 0 && frame->parent != NULL) {
            ep_list_remove(&frame->parent->peopled, &frame->among_peopled);
        }
    }
}

void ep_frame_attach(ep_frame *frame, ep_frame *parent)
{
    assert(!ep_frame_is_within(parent, frame));
    frame->parent = parent;
    set_depth(frame, parent->depth + 1);
    ep_list_add(&parent->children, &frame->sibling);
    if (frame->population > 0) {
        ep_list_add(&parent->peopled, &frame->among_peopled);
    }
    populate(parent, frame->population);
}

void ep_frame_detach(ep_frame *frame)
{
    ep_list_remove(&frame->parent->children, &frame->sibling);
    if (frame->population > 0) {
        ep_list_remove(&frame->parent->peopled, &frame->among_peopled);
    }
    depopulate(frame->parent, frame->population);
    frame->parent = NULL;
}

void ep_frame_add_member(ep_frame *frame)
{
    populate(frame, 1);
}

void ep_frame_remove_member(ep_frame *frame)
{
    assert(frame->population > 0);
    depopulate(frame, 1);
}

bool ep_frame_is_within(const ep_frame *inner, const ep_frame *outer)
{
    while (inner != NULL && inner != outer) {
        inner = inner->parent;
    }
    return inner != NULL;
}

ep_pose ep_frame_pose(ep_frame *frame, ep_instant at)
{
    if (frame->depth <= 1) {
        return (ep_pose){.position = ep_place_between((ep_place){0}, frame->place), .orientation = EP_IDENTITY};
    }
    if (!frame->is_posed || !ep_instant_equal(frame->posed_at, at)) {
        frame->pose = frame->evaluate(frame->source, at);
        frame->posed_at = at;
        frame->is_posed = true;
    }
    return frame->pose;
}

ep_pose ep_pose_to_parent(ep_pose frame, ep_pose local)
{
    ep_vec3 arm = ep_rotate(frame.orientation, local.position);
    ep_vec3 drift = ep_add(ep_rotate(frame.orientation, local.velocity), ep_cross(frame.angular_velocity, arm));
    return (ep_pose){
        .position = ep_add(frame.position, arm),
        .velocity = ep_add(frame.velocity, drift),
        .orientation = ep_normalise(ep_compose(frame.orientation, local.orientation)),
        .angular_velocity = ep_add(frame.angular_velocity, ep_rotate(frame.orientation, local.angular_velocity)),
    };
}

ep_pose ep_pose_from_parent(ep_pose frame, ep_pose outer)
{
    ep_vec3 arm = ep_sub(outer.position, frame.position);
    ep_vec3 drift = ep_sub(ep_sub(outer.velocity, frame.velocity), ep_cross(frame.angular_velocity, arm));
    return (ep_pose){
        .position = ep_unrotate(frame.orientation, arm),
        .velocity = ep_unrotate(frame.orientation, drift),
        .orientation = ep_normalise(ep_compose(ep_inverse(frame.orientation), outer.orientation)),
        .angular_velocity = ep_unrotate(frame.orientation, ep_sub(outer.angular_velocity, frame.angular_velocity)),
    };
}

ep_pose ep_reframe(ep_pose pose, ep_frame *from, ep_frame *to, ep_instant at)
{
    if (from == to) {
        return pose;
    }
    if (from->depth <= 1 && to->depth <= 1) {
        pose.position = ep_place_between(to->place, ep_place_moved(from->place, pose.position));
        return pose;
    }
    if (from->depth >= to->depth) {
        return ep_reframe(ep_pose_to_parent(ep_frame_pose(from, at), pose), from->parent, to, at);
    }
    pose = ep_reframe(pose, from, to->parent, at);
    return ep_pose_from_parent(ep_frame_pose(to, at), pose);
}

ep_place ep_frame_place_of(ep_frame *frame, ep_vec3 position, ep_instant at)
{
    for (; frame->depth > 1; frame = frame->parent) {
        ep_pose pose = ep_frame_pose(frame, at);
        position = ep_add(pose.position, ep_rotate(pose.orientation, position));
    }
    return ep_place_moved(frame->place, position);
}
