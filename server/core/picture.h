// The snapshots of a JSON watch, each of which stands alone.
#pragma once

#include "server/core/session.h"

/// Reads what a watch sees at present, and returns the job that writes its notification.
ep_job *ep_take_picture(ep_world *world, const ep_watch *watch);
