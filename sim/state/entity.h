// An entity: what is saved of it, what is derived from that, and its state at any instant.
#pragma once

#include "epicycle/query.h"
#include "sim/contact/rigid_body.h"
#include "sim/state/class.h"
#include "sim/state/course.h"
#include "sim/state/hold.h"
#include "sim/state/model.h"
#include "sim/state/occupants.h"

/// The landmarks keep their `ep_landmark` values. These numbers are saved.
typedef enum ep_trigger_kind {
    EP_BY_TIME,
    EP_BY_PERIAPSIS = EP_AT_PERIAPSIS,
    EP_BY_APOAPSIS = EP_AT_APOAPSIS,
    EP_BY_ASCENDING_NODE = EP_AT_ASCENDING_NODE,
    EP_BY_DESCENDING_NODE = EP_AT_DESCENDING_NODE,
    EP_BY_SPHERE_ENTRY = EP_AT_SPHERE_ENTRY,
    EP_BY_SPHERE_EXIT = EP_AT_SPHERE_EXIT,
    EP_BY_ANOMALY,
    EP_BY_ALTITUDE,
    EP_BY_COUNT,
} ep_trigger_kind;

/// A checked trigger.
typedef struct ep_armed_trigger {
    ep_trigger_kind kind;
    double value; ///< The time, anomaly or altitude.
    ep_direction direction;
    char *body; ///< A frame id, owned, or NULL.
} ep_armed_trigger;

typedef struct ep_maneuver {
    ep_id id;
    ep_armed_trigger armed;
    ep_vec3 delta_v;
    bool is_orbital; ///< `delta_v` holds prograde, normal and radial.
    bool is_finite;
    ep_instant due; ///< Never, unless it is timed or has been solved for.
} ep_maneuver;

/// A finite burn under way. Its maneuver stays in the queue until it is done.
typedef struct ep_burn {
    ep_id maneuver; ///< 0 if there is none.
    ep_vec3 direction;
    double remaining;
    int64_t ignition;
    bool is_lit;
} ep_burn;

/// What a character's legs are asked to do, and whether they stand on anything.
typedef struct ep_walk {
    ep_vec3 move;
    double pitch_deg;
    bool run, jump;
    bool is_grounded;
} ep_walk;

/// A zone that an entity is in.
typedef struct ep_visit {
    ep_id owner;
    size_t zone;
} ep_visit;

/// A ball of poses, in a body's fixed frame, at none of which a flying entity touches the ground.
typedef struct ep_headroom {
    ep_vec3 centre;
    ep_quat orientation;
    double radius;
    double swing;              ///< Metres of the radius that each radian of turning uses up.
    uint64_t terrain, patches; ///< The seed of the body's terrain, and the world's count, when it was measured.
} ep_headroom;

/// The frame of what a hull holds, or a character carries. Its pose is its host's.
typedef struct ep_interior {
    ep_frame frame;
    struct ep_entity *host;
    ep_clock *clock;
} ep_interior;

/// The part of an entity that a plain coasting one does without, which halves the memory of a large world.
typedef struct ep_entity_cold {
    // Saved: fields.c declares each of these once.
    char *owner, *data, *owner_data, *server_data;
    char *access; ///< Accounts, each followed by a newline.
    double thrust_scale, torque_scale;
    ep_id target_entity;
    char *target_body;
    int64_t active_until;
    ep_id last_hit; ///< The larger hull that it last touched.
    int64_t last_hit_tick;
    uint64_t open_doors;
    size_t berth; ///< The index of the host's seat or port that it is in.
    size_t port;  ///< That of its own port, while it is docked.
    ep_walk walk;
    double sleep_time; ///< Seconds for which it has been nearly still.
    ep_contacts contacts;
    bool is_left_behind;               ///< It is a character, but no avatar, and its owner has left.
    EP_ARRAY(ep_visit) visits;         ///< In the order in which it entered them.
    EP_ARRAY(ep_weapon_state) weapons; ///< By index, up to the last that has been used.
    // A flight reads all from here to `departure` on every tick, so they are together for `ep_prefetch_after`.
    double extra_mass;
    bool is_scaled;                 ///< Otherwise both scales are saved as 0, and mean 1.
    struct ep_autopilot *autopilot; ///< Owned, or NULL.
    EP_ARRAY(ep_part_state) parts;  ///< In the order of their indices.
    ep_burn burn;

    // Derived, or of use only within one tick.
    ep_vec3 departure; ///< Where a flying entity was at the last tick.
    struct ep_entity *entity;
    ep_id near_hull; ///< One that is in another frame, and has it in a volume.
    ep_link among_hulls, among_active, among_flights;
    size_t index_among_owned; ///< Among its owner's entities.
    ep_link in_access_group;
    double touchdown_speed;
    ep_headroom headroom;  ///< It saves samples of the terrain, and decides nothing.
    int neighbours;        ///< That it has met in open space.
    bool is_close_sleeper; ///< It is on the state's list of those.
    uint32_t relabellings;
    double impulses_paid_at; ///< The world time by which its engine could have given all that players have queued.
} ep_entity_cold;

/// All zeros, and shared by every entity that has no cold part of its own.
extern const ep_entity_cold ep_no_cold;

typedef struct ep_entity {
    // Saved: fields.c declares each of these once.
    ep_id id;
    const ep_class_def *class;
    const ep_entity_cold *cold; ///< Never NULL. `ep_edit_cold` is the way to change it.
    ep_course course;           ///< A conic only while coasting.
    ep_instant attitude_epoch;
    ep_attitude attitude;
    double propellant;
    ep_vec3 thrust, torque;
    EP_ARRAY(ep_maneuver) maneuvers; ///< In the order of their ids.
    char *name;
    ep_motion motion;
    ep_hold hold;
    bool assist;
    bool is_locked;             ///< The hull has reached its hold, and its attitude now follows from its course.
    bool is_avatar, is_present; ///< The world gave it to its owner, and they have joined and not left.

    // Derived, or of use only within one tick.
    bool is_listed_active, is_listed_flying, is_listed_coasting;
    bool is_awake;      ///< The present tick is looking at it.
    bool is_cruising;   ///< It has flown this tick, and no later rule has anything to do unless it is touched.
    bool has_moved;     ///< Over the ground or a deck.
    bool is_on_terrain; ///< Its feet have just found the ground, so its height need not be measured.
    bool has_lifted, is_destroyed;
    bool is_unhashed, is_unsaved, is_changed, is_in_undo_log;
    uint32_t slot;         ///< Its place in the schedule, or 0.
    uint32_t proxy;        ///< The serial of its proxy in its frame's coast index plus one, or 0.
    ep_interior *interior; ///< NULL if its class can hold nothing.
    ep_link in_frame, in_class;
    uint64_t hash;
} ep_entity;

/// Gives the entity a copy of this as its own.
ep_entity_cold *ep_add_cold(ep_entity *entity, const ep_entity_cold *cold);

static inline ep_entity_cold *ep_edit_cold(ep_entity *entity)
{
    return entity->cold != &ep_no_cold ? (ep_entity_cold *)entity->cold : ep_add_cold(entity, &ep_no_cold);
}

typedef EP_ARRAY(ep_entity *) ep_entities;

void ep_sort_by_id(ep_entities *entities);

/// Starts to bring all of an entity but its cold part into the processor's cache.
EP_INLINE void ep_prefetch_entity(const ep_entity *entity)
{
    ep_prefetch_all(entity, sizeof *entity);
}

/// For a pass through many: starts to bring those that come after `item` into the processor's cache.
EP_INLINE void ep_prefetch_after(const ep_entities *entities, ep_entity *const *item)
{
    enum {
        SOONER = 4,
        LATER = 8
    };
    if (entities->items + entities->count - item > LATER) {
        const ep_entity *later = item[LATER];
        ep_prefetch(later);
        ep_prefetch(&later->course.point.velocity);
        ep_prefetch(&later->attitude);
        ep_prefetch(&later->thrust);
        ep_prefetch(&later->maneuvers.count);
        ep_prefetch(&later->is_cruising);
        ep_prefetch(&later->interior);
        const ep_entity *sooner = item[SOONER];
        ep_prefetch(&sooner->cold->extra_mass);
        ep_prefetch(&sooner->cold->burn.direction);
        ep_prefetch(&sooner->cold->departure.z);
        if (sooner->interior != NULL) {
            ep_prefetch(&sooner->interior->frame.population);
            ep_prefetch(&sooner->interior->frame.is_posed);
        }
    }
}

/// The same for a pass that reads the flags of each, and no more of most.
EP_INLINE void ep_prefetch_flags_after(const ep_entities *entities, ep_entity *const *item)
{
    enum {
        AHEAD = 16
    };
    if (entities->items + entities->count - item > AHEAD && item[AHEAD] != NULL) {
        ep_prefetch(item[AHEAD]);
        ep_prefetch(&item[AHEAD]->is_cruising);
    }
}

static inline bool ep_is_hull(const ep_entity *entity)
{
    return ep_class_is_hull(entity->class);
}

static inline bool ep_is_structure(const ep_entity *entity)
{
    return entity->class->kind == EP_CLASS_STRUCTURE;
}

static inline bool ep_is_character(const ep_entity *entity)
{
    return entity->class->kind == EP_CLASS_CHARACTER;
}

/// Whether it is the character of a player who has left. It is then in no other character's way.
static inline bool ep_is_absent(const ep_entity *entity)
{
    return ep_is_character(entity) && (entity->is_avatar ? !entity->is_present : entity->cold->is_left_behind);
}

/// Whether it coasts or flies, rather than being on the ground or aboard something.
static inline bool ep_is_in_space(const ep_entity *entity)
{
    return entity->motion == EP_MOTION_COASTING || entity->motion == EP_MOTION_FLYING;
}

/// Whether it is a prop or a character that contact can move.
static inline bool ep_is_loose(const ep_entity *entity)
{
    return entity->motion == EP_MOTION_MOVING || entity->motion == EP_MOTION_RESTING;
}

/// The entity whose interior `frame` is, or NULL.
static inline ep_entity *ep_host_of(const ep_frame *frame)
{
    return frame->kind == EP_FRAME_INTERIOR ? ((const ep_interior *)frame->source)->host : NULL;
}

/// Whether things in `frame` touch each other, with its ground or its walls.
static inline bool ep_has_contact(const ep_frame *frame)
{
    return frame->kind == EP_FRAME_SURFACE || frame->kind == EP_FRAME_INTERIOR;
}

/// The entity itself, or the outermost one that it is aboard.
static inline ep_entity *ep_outermost(ep_entity *entity)
{
    while (ep_host_of(entity->course.frame) != NULL) {
        entity = ep_host_of(entity->course.frame);
    }
    return entity;
}

/// For the list of a surface frame's or an interior's hulls.
static inline ep_entity *ep_hull_of(ep_link *link)
{
    return EP_CONTAINER(link, ep_entity_cold, among_hulls)->entity;
}

/// No part of it, or of a hull that is docked to it or stands on it, is farther than this from its centre.
double ep_entity_extent(const ep_entity *entity);

/// The same, with its zones.
static inline double ep_entity_range(const ep_entity *entity)
{
    return ep_max(ep_entity_extent(entity), ep_model_of(entity->class)->zone_extent);
}

void ep_entity_free(ep_entity *entity);

/// A copy that has no autopilot and none of the labels, and is in no frame's list and no schedule.
ep_entity *ep_entity_clone(const ep_entity *entity);

/// Takes the maneuvers, and the burn under way, from such a copy.
void ep_entity_forget_maneuvers(ep_entity *copy);

static inline ep_entity *ep_entity_of(ep_link *member)
{
    return EP_CONTAINER(member, ep_entity, in_frame);
}

static inline double ep_entity_dry_mass(const ep_entity *entity)
{
    return entity->class->mass + entity->cold->extra_mass;
}

static inline double ep_entity_mass(const ep_entity *entity)
{
    return ep_entity_dry_mass(entity) + entity->propellant;
}

static inline double ep_thrust_scale(const ep_entity *entity)
{
    return entity->cold->is_scaled ? entity->cold->thrust_scale : 1;
}

static inline double ep_torque_scale(const ep_entity *entity)
{
    return entity->cold->is_scaled ? entity->cold->torque_scale : 1;
}

/// The most that its engines give along each of its axes.
EP_INLINE ep_vec3 ep_entity_thrust(const ep_entity *entity)
{
    return ep_scale(entity->class->thrust, ep_thrust_scale(entity));
}

/// The most about each of its axes.
EP_INLINE ep_vec3 ep_entity_angular_acceleration(const ep_entity *entity)
{
    return ep_scale(ep_class_angular_acceleration(entity->class, ep_entity_mass(entity)), ep_torque_scale(entity));
}

/// The course of an entity with this motion.
ep_course ep_course_for(ep_motion motion, ep_frame *frame, ep_instant epoch, ep_point point);

/// What a coasting hull's hold steers by, at a point of its course.
ep_bearings ep_entity_bearings(const ep_entity *entity, ep_point point);

/// The long way to `ep_entity_pose`, which carries the course and the attitude from their epochs.
ep_pose ep_entity_pose_beyond(const ep_entity *entity, ep_clock *clock, ep_instant at);

EP_INLINE ep_pose ep_entity_pose(const ep_entity *entity, ep_clock *clock, ep_instant at)
{
    if (entity->is_locked || !ep_instant_equal(at, entity->course.epoch) ||
        !ep_instant_equal(at, entity->attitude_epoch)) {
        return ep_entity_pose_beyond(entity, clock, at);
    }
    return (ep_pose){.position = entity->course.point.position,
                     .velocity = entity->course.point.velocity,
                     .orientation = entity->attitude.orientation,
                     .angular_velocity = entity->attitude.angular_velocity};
}

static inline ep_point ep_point_of(ep_pose pose)
{
    return (ep_point){.position = pose.position, .velocity = pose.velocity};
}

static inline ep_pose ep_pose_of(ep_point point)
{
    return (ep_pose){.position = point.position, .velocity = point.velocity, .orientation = EP_IDENTITY};
}

/// The maneuver with this id, or NULL.
ep_maneuver *ep_entity_maneuver(const ep_entity *entity, ep_id id);
