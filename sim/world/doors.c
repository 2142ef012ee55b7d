// The command that opens and closes a door.
#include <inttypes.h>

#include "sim/base/error.h"
#include "sim/contact/collide.h"
#include "sim/rules/contact.h"
#include "sim/world/internal.h"

/// Metres. What is no deeper in a door than this is nudged out of it.
static const double NUDGE = 0.1;

/// The oldest entity in `frame` that a figure in the hull's interior would cut into, if it is older than `oldest`.
static ep_id in_the_way(const ep_state *state, const ep_entity *hull, const ep_figure *figure, const ep_frame *frame,
                        ep_id oldest)
{
    EP_LIST_EACH (member, &frame->members) {
        const ep_entity *other = ep_entity_of(member);
        if (other != hull && other->id < oldest && other->motion != EP_MOTION_DOCKED) {
            ep_pose pose = ep_pose_in(state, other, &hull->interior->frame);
            ep_figure outline = ep_figure_placed(&ep_model_of(other->class)->outline, &pose);
            oldest = ep_collide(figure, &outline, 0).separation < -NUDGE ? other->id : oldest;
        }
    }
    return oldest;
}

static bool check_doorway(const ep_state *state, const ep_entity *hull, const ep_figure *figure, ep_error *error)
{
    ep_id blocker = in_the_way(state, hull, figure, &hull->interior->frame, UINT64_MAX);
    if (ep_has_contact(hull->course.frame)) {
        blocker = in_the_way(state, hull, figure, hull->course.frame, blocker);
    }
    EP_LIST_EACH (link, &hull->interior->frame.hulls) {
        const ep_interior *guests = ep_hull_of(link)->interior;
        blocker = guests != NULL ? in_the_way(state, hull, figure, &guests->frame, blocker) : blocker;
    }
    return blocker == UINT64_MAX || EP_FAIL(error, EP_OBSTRUCTED, "door", "entity %" PRIu64 " is in its way", blocker);
}

static bool check_swing(const ep_state *state, const ep_entity *hull, uint64_t door, bool open, ep_error *error)
{
    const ep_model *model = ep_model_of(hull->class);
    for (size_t i = 0; i < model->collider_count; i++) {
        const ep_collider *collider = &model->colliders[i];
        if (collider->door == door && collider->when_open == open) {
            return check_doorway(state, hull, &collider->figure, error);
        }
    }
    return true;
}

bool ep_apply_door_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_door_set *set = &command->params.door_set;
    ep_state *state = &world->state;
    ep_entity *hull = ep_find_kind(world, set->entity, EP_CLASS_HULL, "entity", error);
    size_t index;
    *created = 0;
    if (hull == NULL || !ep_find_part(hull->class, ep_doors_of(hull->class), set->door, "door", &index, error)) {
        return false;
    }
    uint64_t bit = (uint64_t)1 << index;
    if (((hull->open_doors & bit) != 0) == set->open) {
        return true;
    }
    if (!check_swing(state, hull, bit, set->open, error)) {
        return false;
    }
    const ep_door_def *door = &hull->class->interior->doors[index];
    hull->open_doors ^= bit;
    ep_touch(state, hull);
    ep_wake_around(state, hull);
    ep_wake_near(state, &hull->interior->frame, door->closed.position,
                 ep_length(door->closed.size) + (door->open != NULL ? ep_length(door->open->size) : 0));
    ep_raise_about(state, set->open ? EP_EVENT_DOOR_OPENED : EP_EVENT_DOOR_CLOSED, hull, NULL, door->name);
    return true;
}
