// The command that opens and closes a door.
#include <inttypes.h>

#include "sim/base/error.h"
#include "sim/commands/appliers.h"
#include "sim/contact/collide.h"
#include "sim/lookup/privacy.h"
#include "sim/rules/activity.h"
#include "sim/rules/physics_step.h"
#include "sim/rules/sphere.h"

/// Metres. What is no deeper in a door than this is nudged out of it.
static const double NUDGE = 0.1;

/// A shape in a hull's interior, and the oldest entity so far that it would cut into.
typedef struct doorway {
    const ep_state *state;
    const ep_entity *hull;
    const ep_placed_shape *placed;
    ep_id blocker;
} doorway;

static void try_entity(doorway *way, const ep_entity *other)
{
    if (other != way->hull && other->id < way->blocker && other->motion != EP_MOTION_DOCKED && !ep_is_absent(other)) {
        ep_pose pose = ep_pose_in(way->state, other, &way->hull->interior->frame);
        const ep_model *model = ep_model_of(other->class);
        ep_placed_shape outline = ep_place_shape(&model->outline, &pose);
        // The outline of a larger hull is no guide, since this one may be in its hangar.
        bool is_smaller =
            model->extent <= ep_model_of(way->hull->class)->extent && other != ep_host_of(way->hull->course.frame);
        if (is_smaller && ep_collide(way->placed, &outline, 0).separation < -NUDGE) {
            way->blocker = other->id;
        }
    }
}

/// Those that coast are left to the frame's index.
static void try_frame(doorway *way, const ep_frame *frame)
{
    EP_LIST_EACH (member, &ep_occupants_of(frame)->members) {
        try_entity(way, ep_entity_of(member));
    }
}

static void try_open_space(doorway *way)
{
    const ep_entity *hull = way->hull;
    ep_frame *space =
        ep_sphere_around(way->state, hull->course.frame, ep_point_at(way->state, hull, ep_now(way->state)).position);
    ep_entities near = {0};
    ep_find_coasting(way->state,
                     (ep_search){.frame = space,
                                 .point = ep_point_of(ep_pose_in(way->state, hull, space)),
                                 .radius = ep_entity_extent(hull)},
                     &near);
    EP_EACH (other, &near) {
        try_entity(way, *other);
    }
    free(near.items);
    try_frame(way, space);
}

static bool check_doorway(const ep_world *world, const ep_entity *hull, const ep_placed_shape *placed, ep_error *error)
{
    const ep_state *state = &world->state;
    doorway way = {.state = state, .hull = hull, .placed = placed, .blocker = UINT64_MAX};
    try_open_space(&way);
    try_frame(&way, &hull->interior->frame);
    if (ep_has_contact(hull->course.frame)) {
        try_frame(&way, hull->course.frame);
    }
    EP_LIST_EACH (link, &ep_occupants_of(&hull->interior->frame)->hulls) {
        if (ep_hull_of(link)->interior != NULL) {
            try_frame(&way, &ep_hull_of(link)->interior->frame);
        }
    }
    if (way.blocker == UINT64_MAX) {
        return true;
    }
    if (!ep_is_shown_to(state, world->caller, ep_entities_get(&state->entities, way.blocker))) {
        return EP_FAIL(error, EP_OBSTRUCTED, "door", "something is in its way");
    }
    return EP_FAIL(error, EP_OBSTRUCTED, "door", "entity %" PRIu64 " is in its way", way.blocker);
}

static bool check_swing(const ep_world *world, const ep_entity *hull, uint64_t door, bool open, ep_error *error)
{
    const ep_model *model = ep_model_of(hull->class);
    for (size_t i = 0; i < model->geometry.count; i++) {
        const ep_collider *collider = &model->geometry.colliders[i];
        if (collider->door == door && collider->when_open == open) {
            return check_doorway(world, hull, &collider->placed, error);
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
    if (((hull->cold->open_doors & bit) != 0) == set->open) {
        return true;
    }
    if (!check_swing(world, hull, bit, set->open, error)) {
        return false;
    }
    const ep_door_def *door = &hull->class->interior->doors[index];
    ep_edit_cold(hull)->open_doors ^= bit;
    ep_mark_dirty(state, hull);
    ep_wake_around(state, hull);
    ep_wake_near(state, &hull->interior->frame, door->closed.position,
                 ep_length(door->closed.size) + (door->open != NULL ? ep_length(door->open->size) : 0));
    ep_raise_about(state, set->open ? EP_EVENT_DOOR_OPENED : EP_EVENT_DOOR_CLOSED, hull, NULL, door->name);
    return true;
}
