// The members of a request that each kind of plan takes.
#pragma once

#include "epicycle/plan.h"
#include "sim/base/schema.h"

/// By `ep_plan_kind`.
extern const ep_schema ep_plan_schemas[EP_PLAN_KIND_COUNT];
