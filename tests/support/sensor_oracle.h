// What an account senses, worked out by brute force from entities' records alone.
#pragma once

#include "epicycle/query.h"
#include "sim/base/memory.h"

typedef struct oracle_entry {
    ep_id id;
    size_t host, outermost; ///< Indices. An entity that is aboard nothing is its own.
    const char *owner, *access;
    bool is_pilot, is_docked;
    double range, signature;
    double size;      ///< No part of it is farther from its centre.
    ep_vec3 position; ///< In the oracle's frame.
} oracle_entry;

/// Empty when zeroed. It lasts until the world changes, and its owner frees `items`.
typedef EP_ARRAY(oracle_entry) sensor_oracle;

void survey_world(sensor_oracle *oracle, ep_world *world, const char *frame);

/// Where the edge of a hull is, the oracle knows only roughly.
typedef enum verdict {
    UNSENSED,
    ON_THE_EDGE,
    SENSED,
} verdict;

verdict sensing_of(const sensor_oracle *oracle, const char *account, size_t index);
