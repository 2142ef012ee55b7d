// How far an entity senses, and how readily it is sensed.
#pragma once

#include "sim/state/entity.h"

typedef struct ep_signature {
    double strength; ///< It multiplies the range of every sensor.
    double extent;   ///< Ranges are measured to a sphere of this radius.
} ep_signature;

/// `players` may be NULL.
static inline bool ep_has_sensors(const ep_players_def *players)
{
    return players != NULL && players->sensor_range > 0;
}

static inline double ep_sensor_range(const ep_players_def *players, const ep_class_def *class)
{
    return class->sensor_range != NULL ? *class->sensor_range : players->sensor_range;
}

static inline double ep_class_signature(const ep_class_def *class)
{
    return class->signature != NULL ? *class->signature : 1;
}

/// Of the entity together with the hulls that are docked to it, so that none can hide behind a quiet one.
ep_signature ep_signature_of(const ep_entity *entity);

static inline bool ep_is_detected(ep_signature signature, double distance, double range)
{
    return distance <= range * signature.strength + signature.extent;
}
