// The broad phase of shots and rays: finding all that is in some regions, whichever frame it is in.
#pragma once

#include "sim/state/hitboxes.h"
#include "sim/state/state.h"

/// Fills a set that has just been restarted and given its regions, which it may merge into larger ones. It takes at
/// least all that touches one within its span. With `is_choosy` it takes little more, however many regions there are.
void ep_gather_hitboxes(ep_hitboxes *set, bool is_choosy);
