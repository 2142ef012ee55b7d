// Firing for a client: keeping the poses that its screen may still show, and judging its beams against those.
#pragma once

#include "server/session/session.h"

/// Call it whenever the world has advanced.
void ep_keep_poses(ep_context *context);

/// The tick that the clock should stop at for the next record, or INT64_MAX if nobody is armed.
int64_t ep_next_pose_tick(const ep_context *context);

/// As `ep_submit`, for a `weapon.fire`. What it journals has the account, and the outcome of a beam that was rewound.
bool ep_submit_fire(ep_context *context, const ep_session *session, const ep_command *command, ep_id *created,
                    ep_error *error);
