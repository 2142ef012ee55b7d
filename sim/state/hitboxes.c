#include "sim/state/hitboxes.h"

#include "sim/state/state.h"

void ep_hitboxes_free(ep_hitboxes *set)
{
    free(set->boxes.items);
    free(set->parts.items);
    free(set->grounds.items);
    ep_forest_free(&set->forest);
    free(set->regions.items);
    free(set->low_regions.items);
    free(set->overlaps.items);
    ep_forest_free(&set->region_tree);
    free(set->entities.items);
    free(set->members.items);
    free(set->surfaces.items);
    free(set->found_surfaces.items);
}

void ep_hitboxes_restart(ep_hitboxes *set, const ep_state *state, ep_frame *sphere, double span)
{
    set->state = state;
    set->sphere = sphere;
    memcpy(set->sphere_id, sphere->id, sizeof set->sphere_id);
    set->tick = state->tick;

    set->boxes.count = set->parts.count = set->grounds.count = set->regions.count = 0;
    set->reading = 1;
    set->stale_members = set->members.count;
    set->members.count = 0;
    ep_forest_restart(&set->forest, span);
}

void ep_hitboxes_refresh(ep_hitboxes *set)
{
    set->reading++;
    set->parts.count = 0;
}

ep_entities ep_list_members(ep_hitboxes *set, const ep_frame *frame)
{
    enum {
        AHEAD = 16
    };
    ep_entities *members = &set->members;
    size_t first = members->count;
    EP_LIST_EACH (link, &ep_occupants_of(frame)->members) {
        // Each link leads to the next, but the list is most likely as it was at the last gathering.
        if (members->count + AHEAD < set->stale_members) {
            ep_prefetch((const char *)members->items[members->count + AHEAD] + offsetof(ep_entity, in_frame.next));
        }
        EP_PUSH(members, ep_entity_of(link));
    }
    return (ep_entities){.items = members->count > first ? members->items + first : NULL,
                         .count = members->count - first};
}

static ep_vec3 steady_velocity(const ep_entity *entity, ep_point point, double span)
{
    const ep_body *centre = entity->motion == EP_MOTION_COASTING ? ep_centre_of(entity->course.frame) : NULL;
    return centre != NULL ? ep_add_scaled(point.velocity, ep_body_gravity(centre, point.position), -span / 2)
                          : point.velocity;
}

ep_pose ep_steady_pose_of(const ep_state *state, const ep_entity *entity, double span)
{
    ep_pose pose = ep_pose_now(state, entity);
    pose.velocity = steady_velocity(entity, ep_point_of(pose), span);
    return pose;
}

static bool holds_any(const ep_entity *entity)
{
    return entity->interior != NULL && entity->interior->frame.population > 0;
}

ep_ball ep_ball_around(const ep_entity *entity, ep_point point, double span)
{
    // What is carried, or stands in a doorway, sticks out. So does a shot that has not quite left.
    double overhang = holds_any(entity) ? EP_MOST_OVERHANG : entity->class->interior != NULL ? 1 : 0.01;
    return (ep_ball){.position = point.position,
                     .velocity = steady_velocity(entity, point, span),
                     .radius = ep_entity_extent(entity) + overhang};
}

void ep_add_hitbox(ep_hitboxes *set, const ep_entity *entity, size_t parent, ep_ball ball)
{
    ball.index = set->boxes.count;
    EP_PUSH(&set->forest.balls, ball);
    // It is large, and most are never filled in.
    EP_RESERVE(&set->boxes, set->boxes.count + 1);
    ep_hitbox *box = &set->boxes.items[set->boxes.count++];
    box->entity = entity;
    box->reading = 0;
    box->contents = EP_NO_HITBOX;
    box->parent = parent;
}

EP_INLINE void add_member(ep_hitboxes *set, const ep_entity *member, size_t parent)
{
    ep_add_hitbox(set, member, parent, ep_ball_around(member, member->course.point, set->forest.span));
}

/// Returns the root of their tree.
static size_t add_members(ep_hitboxes *set, const ep_frame *frame, size_t parent)
{
    size_t first = set->forest.balls.count;
    ep_entities members = ep_list_members(set, frame);
    EP_EACH (member, &members) {
        ep_prefetch_for_balls(&members, member);
        add_member(set, *member, parent);
    }
    set->state->universe->visits += set->forest.balls.count - first;
    return ep_forest_add_tree(&set->forest, first);
}

ep_ball ep_add_surface(ep_hitboxes *set, ep_frame *surface)
{
    ep_pose pose = ep_reframe(EP_REST_POSE, surface, set->sphere, ep_now(set->state));
    ep_ball ball = {.position = pose.position, .velocity = pose.velocity, .index = set->boxes.count};
    EP_PUSH(&set->boxes, (ep_hitbox){.parent = EP_NO_HITBOX, .pose = pose});
    size_t first = set->forest.balls.count;
    size_t contents = add_members(set, surface, ball.index);
    set->boxes.items[ball.index].contents = contents;
    for (size_t i = first; i < set->forest.balls.count; i++) {
        const ep_ball *member = &set->forest.balls.items[i];
        ball.radius = ep_max(ball.radius, ep_length(member->position) + member->radius +
                                              2 * ep_largest(member->velocity) * set->forest.span);
    }
    return ball;
}

static void fill_in(ep_hitboxes *set, size_t index)
{
    const ep_entity *entity = set->boxes.items[index].entity;
    ep_hitbox box = {.entity = entity,
                     .reading = set->reading,
                     .parent = set->boxes.items[index].parent,
                     .id = entity->id,
                     .model = ep_model_of(entity->class),
                     .motion = entity->motion,
                     .pose = ep_steady_pose_of(set->state, entity, set->forest.span),
                     .open_doors = entity->cold->open_doors,
                     .first_part = set->parts.count,
                     .part_count = entity->cold->parts.count,
                     .contents = set->boxes.items[index].contents};
    if (box.parent == EP_NO_HITBOX) {
        box.pose = ep_reframe(box.pose, entity->course.frame, set->sphere, ep_now(set->state));
    }
    EP_EACH (part, &entity->cold->parts) {
        EP_PUSH(&set->parts, *part);
    }
    if (box.contents == EP_NO_HITBOX && holds_any(entity)) {
        box.contents = add_members(set, &entity->interior->frame, index);
    }
    set->boxes.items[index] = box;
    set->state->universe->visits++;
}

const ep_hitbox *ep_hitbox_at(ep_hitboxes *set, size_t index)
{
    if (set->boxes.items[index].entity != NULL && set->boxes.items[index].reading != set->reading) {
        fill_in(set, index);
    }
    return &set->boxes.items[index];
}

void ep_complete_hitboxes(ep_hitboxes *set, size_t most)
{
    for (size_t i = 0; i < set->boxes.count && set->boxes.count <= most; i++) {
        ep_hitbox_at(set, i);
        set->boxes.items[i].entity = NULL;
    }
    set->sphere = NULL;
}

size_t ep_find_hitbox(const ep_hitboxes *set, ep_id id)
{
    for (size_t i = 0; i < set->boxes.count; i++) {
        if (set->boxes.items[i].id == id) {
            return i;
        }
    }
    return EP_NO_HITBOX;
}

ep_pose ep_hitbox_pose(const ep_hitboxes *set, size_t index, double ago)
{
    const ep_hitbox *box = &set->boxes.items[index];
    ep_pose pose = ep_pose_before(box->pose, ago);
    return box->parent != EP_NO_HITBOX ? ep_pose_to_parent(ep_hitbox_pose(set, box->parent, ago), pose) : pose;
}

ep_pose ep_frame_pose_before(const ep_state *state, ep_frame *frame, double span, double ago)
{
    const ep_entity *host = ep_host_of(frame);
    if (host == NULL) {
        return ep_pose_before(ep_reframe(EP_REST_POSE, frame, ep_sphere_of(frame), ep_now(state)), ago);
    }
    return ep_pose_to_parent(ep_frame_pose_before(state, frame->parent, span, ago),
                             ep_pose_before(ep_steady_pose_of(state, host, span), ago));
}
