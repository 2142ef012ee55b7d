// The snapshots of a JSON watch, each of which stands alone.
#pragma once

#include "server/session/session.h"

/// Reads what a watch sees at present, and returns the job that writes its notification.
ep_job *ep_start_json_snapshot(ep_world *world, const ep_watch *watch);
