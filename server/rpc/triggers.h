// Triggers that are held in binary inputs. The server turns them into one `weapon.fire` for each shot.
#pragma once

#include "epicycle/replica.h"
#include "server/session/session.h"

/// Takes the triggers of an input that has just been applied, and fires what is ready.
void ep_take_triggers(ep_context *context, ep_session *session, const ep_input *input);

/// Fires what has become ready, once the world has advanced. The context's `triggers` say when that is next due.
void ep_work_triggers(ep_context *context);

/// Tells a client why an input did nothing.
void ep_report_failed_input(ep_context *context, ep_session *session, const ep_error *error);
