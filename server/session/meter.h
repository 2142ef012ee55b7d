// Pricing the server's work in seconds, from counts of what it really did.
#pragma once

#include "server/session/session.h"

#include <math.h>

// Seconds, as on a slow core of today. The benchmark's `unruly` row shows how well they hold.
#define EP_COST_OF_REQUEST 10e-6
#define EP_COST_OF_PAGE 50e-6
#define EP_COST_OF_REPORT 2e-6
#define EP_COST_OF_SIGHT_CHECK 2e-6
#define EP_COST_OF_BYTE_PARSED 10e-9
#define EP_COST_OF_BYTE_READ 1e-9
#define EP_COST_OF_BYTE_WRITTEN 25e-9
#define EP_COST_OF_SIGNATURE 100e-6
/// Joining and leaving each make the disk commit.
#define EP_COST_OF_ADMISSION 1e-3

/// Counts work that the world does not.
static inline void ep_count_work(ep_context *context, double seconds)
{
    context->own_work += seconds;
}

/// A running total, of which only differences mean anything.
double ep_work_counted(const ep_context *context);

/// Charges the session's share with what has been counted since the total was `start`, and returns that.
double ep_charge_since(ep_context *context, const ep_session *session, double start);

/// For an `ep_replanning_meter` whose context is an `ep_context`. It charges the ship's pilot, or else its owner.
void ep_charge_replanning(void *context, const ep_entity *ship, uint64_t guidance_steps);

/// When the session's debt will have fallen to this. An admin is never in debt.
static inline double ep_session_clear_at(const ep_session *session, double debt)
{
    return session->claims.role == EP_ROLE_ADMIN ? -INFINITY : ep_share_clear_at(session->share, debt);
}
