// A class: what a kind of ship weighs, how hard it can push and turn, and what it survives.
#pragma once

#include "epicycle/definition.h"
#include "sim/base/schema.h"
#include "sim/math/vector.h"

extern const ep_schema ep_class_schema;

/// By `ep_class_kind`.
extern const char *const ep_class_kind_names[];

static inline bool ep_class_is_hull(const ep_class_def *def)
{
    return def->kind == EP_CLASS_HULL || def->kind == EP_CLASS_STRUCTURE;
}

/// Fills in the defaults, in `arena` where they need room, and refuses a class that contradicts itself.
bool ep_class_complete(ep_class_def *def, ep_arena *arena, ep_error *error);

/// No part of the hull or its gear is farther than this from its centre.
double ep_class_reach(const ep_class_def *def);

/// The most angular acceleration about each of the hull's axes, taking it to be a uniform box of this mass.
EP_INLINE ep_vec3 ep_class_angular_acceleration(const ep_class_def *def, double mass)
{
    ep_vec3 square = ep_multiply(def->size, def->size);
    ep_vec3 inertia = {square.y + square.z, square.x + square.z, square.x + square.y};
    return ep_divide(ep_scale(def->torque, 12), ep_scale(inertia, mass));
}

static inline bool ep_class_can_turn(const ep_class_def *def)
{
    return def->torque.x > 0 && def->torque.y > 0 && def->torque.z > 0;
}

/// Whether its entities are frames: for a cabin, for what docks to them, or for what they carry.
static inline bool ep_class_has_frame(const ep_class_def *def)
{
    return def->interior != NULL || def->port_count > 0 || def->kind == EP_CLASS_CHARACTER ||
           def->kind == EP_CLASS_STRUCTURE;
}

static inline bool ep_class_needs_propellant(const ep_class_def *def)
{
    return def->exhaust_velocity > 0;
}

/// A class's doors, seats, ports, parts, zones or weapons, or a part's stops: structs that each start with a name.
typedef struct ep_named_parts {
    const char *noun;
    const void *items;
    size_t count, size;
} ep_named_parts;

static inline ep_named_parts ep_doors_of(const ep_class_def *def)
{
    return def->interior != NULL ? (ep_named_parts){.noun = "door",
                                                    .items = def->interior->doors,
                                                    .count = def->interior->door_count,
                                                    .size = sizeof(ep_door_def)}
                                 : (ep_named_parts){.noun = "door"};
}

static inline ep_named_parts ep_seats_of(const ep_class_def *def)
{
    return def->interior != NULL ? (ep_named_parts){.noun = "seat",
                                                    .items = def->interior->seats,
                                                    .count = def->interior->seat_count,
                                                    .size = sizeof(ep_seat_def)}
                                 : (ep_named_parts){.noun = "seat"};
}

static inline ep_named_parts ep_ports_of(const ep_class_def *def)
{
    return (ep_named_parts){.noun = "port", .items = def->ports, .count = def->port_count, .size = sizeof(ep_port_def)};
}

static inline ep_named_parts ep_parts_of(const ep_class_def *def)
{
    const ep_interior_def *interior = def->interior;
    return (ep_named_parts){.noun = "part",
                            .items = interior != NULL ? interior->parts : NULL,
                            .count = interior != NULL ? interior->part_count : 0,
                            .size = sizeof(ep_part_def)};
}

static inline ep_named_parts ep_stops_of(const ep_part_def *part)
{
    return (ep_named_parts){
        .noun = "stop", .items = part->stops, .count = part->stop_count, .size = sizeof(ep_stop_def)};
}

static inline ep_named_parts ep_zones_of(const ep_class_def *def)
{
    return (ep_named_parts){.noun = "zone", .items = def->zones, .count = def->zone_count, .size = sizeof(ep_zone_def)};
}

static inline ep_named_parts ep_weapons_of(const ep_class_def *def)
{
    return (ep_named_parts){
        .noun = "weapon", .items = def->weapons, .count = def->weapon_count, .size = sizeof(ep_weapon_def)};
}

/// Blames `key` if there is none.
bool ep_find_part(const ep_class_def *def, ep_named_parts parts, const char *name, const char *key, size_t *index,
                  ep_error *error);

/// A moving part and one of its stops. It blames "part" or "stop".
bool ep_find_stop(const ep_class_def *def, const char *part_name, const char *stop_name, size_t *part, size_t *stop,
                  ep_error *error);

/// Refuses a name that is used twice.
bool ep_check_part_names(ep_named_parts parts, ep_error *error);
