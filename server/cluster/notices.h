// Patches and bans, which hold on every node. Each goes into the directory's log, whose order all nodes follow.
#pragma once

#include "server/session/membership.h"

/// Sends a notice of each patch and ban that has been journalled since this was last called.
void ep_announce_changes(ep_context *context);
/// Does what a notice says, and announces neither that nor what the script does about it.
void ep_act_on_notice(ep_context *context, const ep_notice *notice);
