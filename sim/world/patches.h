// The commands that change a world's definition.
#pragma once

#include "sim/commands/appliers.h"

ep_applier ep_apply_class_set, ep_apply_pad_set, ep_apply_body_add, ep_apply_world_set;
