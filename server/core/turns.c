#include "server/core/turns.h"

#include "server/replication/replication.h"
#include "server/rpc/inputs.h"
#include "server/rpc/rpc.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/permissions.h"
#include "server/session/private_replay.h"
#include "server/session/request_queue.h"

/// Seconds of work: before the clock, snapshots and the network have their turn, and before another connection has.
static const double SLICE = 0.004;
static const double SHORT_SLICE = 0.001;
static const double TURN = 0.001;

static bool is_half_served(const ep_session *session)
{
    return session->answer.is_begun || session->draft.job != NULL;
}

static bool has_work(const ep_session *session)
{
    return ep_has_requests(session) || session->wants_snapshot || session->draft.job != NULL;
}

static bool has_room(const ep_session *session)
{
    return session->claims.role == EP_ROLE_ADMIN || session->share->output_bytes <= EP_OUTPUT_SHARE_BYTES;
}

/// When the session may next have a turn. It is infinite while that depends on another connection, or on a reader.
static double ready_at(const ep_session *session)
{
    const ep_session *served = session->share->served;
    bool is_next = served != NULL ? served == session : has_room(session) || is_half_served(session);
    return is_next || !has_work(session) ? ep_session_clear_at(session, EP_IN_DEBT) : INFINITY;
}

/// Keeps the session's place in the queue, and whether it is read from, in step with what it has waiting.
static void review(ep_core *core, ep_session *session)
{
    if (session->is_closed) {
        return;
    }
    bool must_pause = ep_is_queue_full(session) || ep_session_clear_at(session, EP_DEEP_IN_DEBT) > core->context.now;
    if (must_pause != session->input.is_paused) {
        session->input.is_paused = must_pause;
        ep_emit(&core->context, (ep_effect){.kind = must_pause ? EP_PAUSE : EP_RESUME, .connection = session->number});
    }
    if (has_work(session) || must_pause) {
        ep_want_turn(&core->context, session);
    } else {
        ep_want_no_turn(&core->context, session);
    }
    ep_session_recount(&core->context, session);
    ep_limit_total_backlog(&core->context);
    ep_session_release(&core->context, session);
}

/// Requests and snapshots alternate, so that neither starves the other. With no room, only what is begun goes on.
static void step(ep_core *core, ep_session *session)
{
    bool can_draw = session->draft.job != NULL || (session->wants_snapshot && has_room(session));
    bool can_answer = session->answer.is_begun || (ep_has_requests(session) && (has_room(session) || !can_draw));
    session->has_just_drawn = can_draw && !(can_answer && session->has_just_drawn);
    if (session->has_just_drawn) {
        ep_snapshot_step(&core->context, session);
    } else {
        ep_services services = {.context = &core->context, .replicator = &core->replicator, .events = &core->events};
        ep_rpc_step(&services, session);
    }
    // A command's events are recorded with it, and its reply must wait for both, but goes out first.
    if (!session->answer.is_begun) {
        ep_publish_events(&core->context, &core->events);
    }
    // A hello moves the session to its account's share, which may be in the middle of serving another.
    if (session->share->served == NULL || session->share->served == session) {
        session->share->served = is_half_served(session) && !session->is_closed ? session : NULL;
    }
    ep_session_recount(&core->context, session);
}

static double work_clock(const ep_core *core)
{
    return core->context.settings.work_clock != NULL ? core->context.settings.work_clock() : 0;
}

/// Returns its cost. That is counted, unless the thread's own clock says that the count has missed something.
static double take_turn(ep_core *core, ep_session *session)
{
    double spent = 0;
    double clock = work_clock(core);
    while (spent < TURN && !session->is_closed && has_work(session) && ready_at(session) <= core->context.now) {
        double counted = ep_work_counted(&core->context);
        double before = clock;
        step(core, session);
        clock = work_clock(core);
        double cost = fmax(ep_work_counted(&core->context) - counted, clock - before);
        ep_share_charge(session->share, core->context.now, cost);
        spent += cost;
    }
    double counted = ep_work_counted(&core->context);
    ep_publish_events(&core->context, &core->events);
    spent += ep_charge_since(&core->context, session, counted);
    core->context.metrics.turn_seconds += spent;
    return spent;
}

/// All who have not yet said hello count as one, so that a rush of them does not hold up those who are playing.
static double *finish_tag(ep_core *core, const ep_session *session)
{
    return session->is_authenticated ? &session->share->finish_tag : &core->turns.strangers_tag;
}

/// A share that has been idle starts at the present, so a light user comes before all the heavy ones.
static double start_tag(ep_core *core, const ep_session *session)
{
    return fmax(*finish_tag(core, session), core->turns.virtual_time);
}

/// Whoever is ready and has the lowest tag, or NULL and the time at which someone will be.
static ep_session *choose(ep_core *core, double *when)
{
    ep_session *chosen = NULL;
    *when = INFINITY;
    EP_LIST_EACH (link, &core->context.waiting) {
        ep_session *session = EP_CONTAINER(link, ep_session, among_waiting);
        double ready = ready_at(session);
        *when = fmin(*when, fmax(ready, core->context.now));
        if (ready <= core->context.now && (chosen == NULL || start_tag(core, session) <= start_tag(core, chosen))) {
            chosen = session;
        }
    }
    return chosen;
}

double ep_take_turns(ep_core *core)
{
    double when = INFINITY;
    if (core->context.is_stopping || core->context.waiting.first == NULL) {
        return when;
    }
    if (core->turns.spent >= SLICE) {
        // Whether anyone is ready can wait until the next slice, which is about to start.
        return core->context.now;
    }
    for (ep_session *session = choose(core, &when); session != NULL && core->turns.spent < SLICE;
         session = choose(core, &when)) {
        double start = ep_phase_start(&core->context);
        core->turns.virtual_time = start_tag(core, session);
        bool was_stranger = !session->is_authenticated;
        double cost = take_turn(core, session);
        *(was_stranger ? &core->turns.strangers_tag : finish_tag(core, session)) = core->turns.virtual_time + cost;
        core->turns.spent += cost;
        ep_want_no_turn(&core->context, session);
        review(core, session);
        ep_phase_end(&core->context, EP_PHASE_REQUESTS, start);
    }
    return when;
}

void ep_begin_slice(ep_core *core, bool is_short)
{
    // A step that overran is made up for, within reason, so that long ones cannot crowd out the snapshots.
    double spent = fmin(core->turns.spent, 3 * SLICE);
    core->turns.spent = is_short ? fmax(spent - SHORT_SLICE, SLICE - SHORT_SLICE) : 0;
}

void ep_take_last_turn(ep_core *core, ep_session *session)
{
    ep_services services = {.context = &core->context, .replicator = &core->replicator, .events = &core->events};
    session->is_gone = true;
    ep_rpc_abandon_job(session);
    while (!session->is_closed && ep_has_requests(session) &&
           ep_session_clear_at(session, EP_DEEP_IN_DEBT) <= core->context.now) {
        double counted = ep_work_counted(&core->context);
        ep_rpc_step(&services, session);
        ep_charge_since(&core->context, session, counted);
    }
}

/// A report carries a player's inputs, so it does not wait behind their queries. False if the line is anything else.
static bool take_report(ep_core *core, ep_session *session, ep_span line)
{
    enum {
        LONGEST_REPORT = 2 * EP_MAX_DATAGRAM_BYTES
    };
    static const char METHOD[] = "\"report\"";
    size_t size = (size_t)(line.end - line.start);
    if (session->client_state == NULL || size > LONGEST_REPORT ||
        memmem(line.start, size, METHOD, strlen(METHOD)) == NULL || !ep_admit_input(&core->context, session)) {
        return false;
    }
    double counted = ep_work_counted(&core->context);
    cJSON *request = ep_json_parse(line.start, size, &(ep_error){0});
    const char *method = ep_json_get_text(request, "method");
    bool is_report = method != NULL && strcmp(method, "report") == 0 && ep_json_get(request, "id") == NULL;
    if (is_report && ep_check_caller(&core->context, session, method, EP_ACCESS_ANYONE, &(ep_error){0})) {
        ep_take_report(&core->context, session, ep_json_get_text(ep_json_get(request, "params"), "data"));
        ep_publish_events(&core->context, &core->events);
    }
    cJSON_Delete(request);
    ep_count_work(&core->context, EP_COST_OF_REQUEST);
    ep_charge_since(&core->context, session, counted);
    return is_report;
}

void ep_receive(ep_core *core, ep_session *session, const uint8_t *bytes, size_t size)
{
    static const double COST_OF_LINE = 20e-9;
    for (size_t taken = 0; taken < size && !session->is_closed;) {
        if (session->private_replay != NULL) {
            ep_relay_input(&core->context, session, bytes + taken, size - taken);
            break;
        }
        ep_span line;
        size_t piece = ep_take_bytes(session, bytes + taken, size - taken, &line);
        taken += piece;
        ep_share_charge(session->share, core->context.now, COST_OF_LINE + EP_COST_OF_BYTE_READ * (double)piece);
        if (line.start == NULL) {
            continue;
        }
        if (take_report(core, session, line)) {
            ep_discard_line(session);
            continue;
        }
        ep_queue_line(session);
        if (!session->is_waiting) {
            // Each is answered as it comes while there is room, so that it is ahead of any report that follows.
            ep_want_turn(&core->context, session);
            ep_take_turns(core);
        }
    }
    review(core, session);
}
