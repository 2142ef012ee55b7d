// The members of a request that each kind of plan takes.
#pragma once

#include "epicycle/plan.h"
#include "sim/base/schema.h"

/// By `ep_plan_kind`.
extern const ep_schema ep_plan_schemas[EP_PLAN_KIND_COUNT];

typedef struct ep_porkchop_request {
    ep_plan_request transfer; ///< First, so that the two share their fields.
    int departures, flight_times;
    double min_flight_time, max_flight_time;
} ep_porkchop_request;

extern const ep_schema ep_porkchop_schema;
