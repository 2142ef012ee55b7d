// Whether an entity that was read from bytes is one that the rules can work on.
//
// To refuse a true save would be far worse than to run a false one, so every bound is far outside what a world reaches.
#pragma once

#include "sim/state/entity.h"

bool ep_entity_is_valid(const ep_entity *entity, int64_t now, int tick_hz);
