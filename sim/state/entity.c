#include "sim/state/entity.h"

#include "sim/base/text.h"

const char *ep_motion_name(ep_motion motion)
{
    static const char *const NAMES[EP_MOTION_COUNT] = {"coasting", "flying", "landed",  "docked", "moving",
                                                       "resting",  "seated", "carried", "bolted"};
    return (unsigned)motion < EP_MOTION_COUNT ? NAMES[motion] : "unknown";
}

const ep_entity_cold ep_no_cold = {0};
const ep_occupants ep_no_occupants = {0};

ep_entity_cold *ep_add_cold(ep_entity *entity, const ep_entity_cold *cold)
{
    ep_entity_cold *own = EP_NEW(ep_entity_cold);
    *own = *cold;
    own->entity = entity;
    entity->cold = own;
    return own;
}

static void free_cold(ep_entity_cold *cold)
{
    free(cold->owner);
    free(cold->data);
    free(cold->owner_data);
    free(cold->server_data);
    free(cold->access);
    free(cold->target_body);
    free(cold->contacts.items);
    free(cold->parts.items);
    free(cold->visits.items);
    free(cold->autopilot);
    free(cold->weapons.items);
    free(cold);
}

void ep_entity_free(ep_entity *entity)
{
    EP_EACH (maneuver, &entity->maneuvers) {
        free(maneuver->armed.body);
    }
    if (entity->cold != &ep_no_cold) {
        free_cold(ep_edit_cold(entity));
    }
    free(entity->maneuvers.items);
    free(entity->name);
    free(entity->interior);
    free(entity);
}

void ep_entity_forget_maneuvers(ep_entity *copy)
{
    EP_EACH (maneuver, &copy->maneuvers) {
        free(maneuver->armed.body);
    }
    copy->maneuvers.count = 0;
    ep_edit_cold(copy)->burn = (ep_burn){0};
}

ep_entity *ep_entity_clone(const ep_entity *entity)
{
    ep_entity *copy = EP_NEW(ep_entity);
    *copy = *entity;
    ep_entity_cold *cold = ep_add_cold(copy, entity->cold);
    copy->name = cold->owner = cold->access = cold->data = cold->owner_data = cold->server_data = NULL;
    cold->target_body = ep_text_copy(cold->target_body);
    cold->contacts = (ep_contacts){0};
    cold->parts = ep_no_cold.parts;
    cold->visits = ep_no_cold.visits;
    cold->autopilot = NULL;
    cold->headroom = ep_no_cold.headroom;
    cold->weapons = ep_no_cold.weapons;
    copy->maneuvers.items = NULL;
    copy->maneuvers.count = copy->maneuvers.capacity = 0;
    EP_EACH (maneuver, &entity->maneuvers) {
        ep_maneuver twin = *maneuver;
        twin.armed.body = ep_text_copy(twin.armed.body);
        EP_PUSH(&copy->maneuvers, twin);
    }
    copy->interior = NULL;
    copy->is_listed_active = copy->is_listed_flying = copy->is_listed_coasting = false;
    copy->slot = copy->proxy = 0;
    copy->is_unhashed = copy->is_unsaved = false;
    return copy;
}

ep_course ep_course_for(ep_motion motion, ep_frame *frame, ep_instant epoch, ep_point point)
{
    return (motion == EP_MOTION_COASTING ? ep_course_falling : ep_course_straight)(frame, epoch, point);
}

ep_bearings ep_entity_bearings(const ep_entity *entity, ep_point point)
{
    const ep_body *centre = ep_centre_of(entity->course.frame);
    if (centre == NULL) {
        // Between the stars there is a way forward, but no up and no plane.
        return (ep_bearings){.point.velocity = point.velocity};
    }
    return (ep_bearings){.point = point,
                         .gravity = ep_body_gravity(centre, point.position),
                         .fixes_roll = entity->motion == EP_MOTION_COASTING};
}

ep_pose ep_entity_pose_beyond(const ep_entity *entity, ep_clock *clock, ep_instant at)
{
    bool is_still = !ep_is_in_space(entity);
    ep_point point = is_still ? entity->course.point : ep_course_at(&entity->course, clock, at);
    ep_attitude attitude = entity->attitude;
    if (entity->is_locked) {
        attitude = ep_hold_attitude(entity->hold, ep_entity_bearings(entity, point), attitude.orientation);
    } else if (!is_still) {
        double seconds = ep_seconds_between(entity->attitude_epoch, at, clock->tick_hz);
        attitude.orientation = ep_spin(attitude.orientation, attitude.angular_velocity, seconds);
    }
    return (ep_pose){.position = point.position,
                     .velocity = point.velocity,
                     .orientation = attitude.orientation,
                     .angular_velocity = attitude.angular_velocity};
}

static int compare_id(const void *id, const void *maneuver)
{
    return EP_ORDER(*(const ep_id *)id, ((const ep_maneuver *)maneuver)->id);
}

ep_maneuver *ep_entity_maneuver(const ep_entity *entity, ep_id id)
{
    size_t count = entity->maneuvers.count;
    return count > 0 ? bsearch(&id, entity->maneuvers.items, count, sizeof(ep_maneuver), compare_id) : NULL;
}

static int compare_entities(const void *left, const void *right)
{
    return EP_ORDER((*(ep_entity *const *)left)->id, (*(ep_entity *const *)right)->id);
}

void ep_sort_by_id(ep_entities *entities)
{
    for (size_t i = 1; i < entities->count; i++) {
        if (entities->items[i - 1]->id > entities->items[i]->id) {
            EP_SORT(entities, compare_entities);
            return;
        }
    }
}

double ep_entity_extent(const ep_entity *entity)
{
    // Covers all that docking clamps can still move a guest.
    static const double SLACK = 1.5;
    double extent = ep_model_of(entity->class)->extent;
    bool holds_any = entity->interior != NULL && entity->interior->frame.population > 0;
    for (ep_link *link = holds_any ? ep_occupants_of(&entity->interior->frame)->hulls.first : NULL; link != NULL;
         link = link->next) {
        const ep_entity *guest = ep_hull_of(link);
        if (guest->motion == EP_MOTION_DOCKED) {
            extent = ep_max(extent, ep_length(guest->course.point.position) + SLACK * (ep_entity_extent(guest) + 2));
        } else if (ep_is_structure(entity)) {
            extent = ep_max(extent, ep_length(guest->course.point.position) + ep_entity_extent(guest));
        }
    }
    return extent;
}
