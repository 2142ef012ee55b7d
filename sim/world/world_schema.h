// The keys of a world's definition.
#pragma once

#include "sim/base/schema.h"

/// All of it but its commands, whose params depend on their methods.
extern const ep_schema ep_world_schema;
