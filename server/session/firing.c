#include "server/session/firing.h"

#include "server/session/meter.h"
#include "sim/query/armament.h"
#include "sim/query/rewind.h"
#include "sim/world/authority.h"

/// Past this warp a screen is further behind than any bound, and records would only slow the clock.
static const double FASTEST_RECORDED_WARP = 4;
/// Seconds of the server's work for one tick of one shot's flight.
static const double COST_OF_FLIGHT = 0.15e-6;

static bool keeps_poses(const ep_context *context)
{
    return !ep_is_playback(context) && context->warp <= FASTEST_RECORDED_WARP;
}

void ep_keep_poses(ep_context *context)
{
    if (!keeps_poses(context) || !ep_begin_recording(&context->poses, context->world)) {
        return;
    }
    for (size_t number = 0; number < context->sessions.count; number++) {
        const ep_session *session = ep_session_at(context, number);
        if (session != NULL && session->is_authenticated && session->claims.role >= EP_ROLE_PLAYER) {
            ep_record_around(&context->poses, context->world, session->claims.account);
        }
    }
    if (!ep_end_recording(&context->poses, context->world)) {
        ep_complain(context, EP_TOO_MANY_POSES,
                    "over %d entities are in range of players' beams, so lag is not compensated",
                    EP_MAX_RECORDED_POSES);
    }
}

int64_t ep_next_pose_tick(const ep_context *context)
{
    const ep_pose_history *poses = &context->poses;
    bool is_due = keeps_poses(context) && poses->records.count > 0 && poses->next_tick > ep_world_tick(context->world);
    return is_due ? poses->next_tick : INT64_MAX;
}

static bool predicts(const ep_session *session)
{
    EP_EACH (watch, &session->watches) {
        if (watch->predicts) {
            return true;
        }
    }
    return false;
}

bool ep_submit_fire(ep_context *context, const ep_session *session, const ep_command *command, ep_id *created,
                    ep_error *error)
{
    const char *player = ep_viewer_of(session);
    if (player != NULL && !ep_world_permits(context->world, player, command, error)) {
        return false;
    }
    ep_command judged = *command;
    ep_weapon_fire *fire = &judged.params.weapon_fire;
    ep_verdict verdict;
    if (player != NULL) {
        fire->account = player;
    }
    if (fire->outcome == NULL && ep_judge_beam(&context->poses, context->world, fire, predicts(session), &verdict)) {
        fire->outcome = &verdict.outcome;
    }
    // It is asked first, since the script may remove the shooter as soon as that has fired.
    double ticks = ep_flight_time(context->world, fire) * ep_world_tick_hz(context->world);
    bool has_fired = ep_submit(context, NULL, &judged, created, error);
    ep_count_work(context, has_fired ? COST_OF_FLIGHT * ticks : 0);
    return has_fired;
}
