// The broad phase of shots and rays: finding all that is in some regions, whichever frame it is in.
#pragma once

#include "sim/state/hitboxes.h"
#include "sim/state/state.h"

/// Fills a set that has just been restarted and given its regions, which it may merge into larger ones. It takes at
/// least all that touches one within its span. With `is_choosy` it takes little more, however many regions there are.
void ep_gather_hitboxes(ep_hitboxes *set, bool is_choosy);

/// The same, and it takes all of the sphere's own members besides, wherever they are.
void ep_gather_whole_sphere(ep_hitboxes *set);

/// Whether that costs no more than so many regions would.
bool ep_is_worth_gathering_whole(const ep_frame *sphere, size_t regions);

/// Whether nothing but the members of a body's sphere can be between two distances from its centre.
bool ep_is_open_space(const ep_body *centre, double lowest, double highest);
