// Hitting something, by augmented proportional navigation on the zero-effort miss.
#pragma once

#include "sim/guidance/craft.h"

/// `target` is as the missile sees it, and `evasion` is its acceleration less that of the missile with no thrust.
ep_vec3 ep_steer_homing(const ep_craft *craft, ep_point target, ep_vec3 evasion);

/// Roughly how long that would take, or infinite if the missile cannot match the target's crossing speed.
double ep_time_to_hit(const ep_craft *craft, ep_point target);
