// Keeping a watch's frame up to date.
#pragma once

#include "server/session/session.h"

/// A watch outlives its entity, and an interior that goes or is lost from sight. It goes on from where that was.
void ep_follow(ep_world *world, ep_watch *watch);
