#include "server/session/private_replay.h"

#include "proto/json/value.h"
#include "server/session/output.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/lookup/eyes.h"

#include <math.h>

static char *offer_of(const ep_context *context, const ep_replay_window *window, const ep_ticket_token *token)
{
    int tick_hz = ep_world_tick_hz(context->world);
    cJSON *offer = cJSON_CreateObject();
    ep_json_set_text(offer, "token", token->text);
    ep_json_set(offer, "entity", ep_json_id(window->viewpoint));
    ep_json_set_number(offer, "start", ep_instant_seconds(ep_at_tick(window->first_tick), tick_hz));
    ep_json_set_number(offer, "end", ep_instant_seconds(ep_at_tick(window->last_tick), tick_hz));
    return ep_notification("replay.offered", offer);
}

void ep_offer_kill_cam(ep_context *context, const ep_event *granted)
{
    ep_account *account = ep_map_get(&context->accounts.by_name, granted->account);
    if (ep_is_playback(context) || account == NULL || account->connections == 0) {
        return;
    }
    int64_t ticks = (int64_t)(granted->seconds * ep_world_tick_hz(context->world));
    int64_t first_tick = granted->at.tick > ticks ? granted->at.tick - ticks : 0;
    account->ticket = (ep_ticket){
        .role = EP_ROLE_SPECTATOR,
        .start_tick = first_tick,
        .window = {.viewpoint = granted->entity, .first_tick = first_tick, .last_tick = granted->at.tick},
    };
    ep_ticket_token token = ep_ticket_issue(&account->ticket, account->name, context->now);
    for (size_t number = 0; number < context->sessions.count; number++) {
        ep_session *session = ep_session_at(context, number);
        if (session != NULL && session->account == account && session->private_replay == NULL) {
            // The replay is read from the save, so the offer waits until that has it all.
            ep_send_when_stored(context, session, offer_of(context, &account->ticket.window, &token));
        }
    }
}

ep_private_replay *ep_private_replay_of(const ep_context *context, const ep_account *account)
{
    EP_EACH (replay, &context->private_replays) {
        if ((*replay)->session != NULL && (*replay)->session->account == account) {
            return *replay;
        }
    }
    return NULL;
}

bool ep_has_room_for_copy(const ep_context *context, const ep_account *account, size_t entities)
{
    size_t others = 0;
    EP_EACH (replay, &context->private_replays) {
        if ((*replay)->session != NULL && (*replay)->session->account != account) {
            others++;
            entities += (*replay)->entities;
        }
    }
    return others == 0 || (others < EP_MAX_PRIVATE_REPLAYS && entities <= EP_MAX_PRIVATE_REPLAY_ENTITIES);
}

/// Guests have an account each, but only their address's share between them.
static bool has_room_at_address(const ep_context *context, const ep_session *session, const ep_account *account)
{
    enum {
        MOST_AT_AN_ADDRESS = EP_MAX_PRIVATE_REPLAYS / 8
    };
    const ep_share *share = ep_map_get(&context->shares.by_key, ep_share_key_of_peer(session, true).text);
    size_t neighbours = 0;
    EP_EACH (replay, &context->private_replays) {
        neighbours += (*replay)->session != NULL && (*replay)->session->account != account && (*replay)->share == share;
    }
    return ep_text_after(account->name, EP_GUEST_PREFIX) == NULL || neighbours < MOST_AT_AN_ADDRESS;
}

const ep_ticket *ep_check_ticket(const ep_context *context, const ep_session *session, const char *token,
                                 ep_error *error)
{
    const ep_account *account = ep_map_get(&context->accounts.by_name, ep_ticket_account(token));
    if (account == NULL || !ep_ticket_matches(&account->ticket, token, context->now)) {
        ep_error_set(error, EP_BAD_TOKEN, "",
                     "this ticket to a replay is not good: one lasts for %d s, while its account stays connected and "
                     "gets no other",
                     EP_REPLAY_TICKET_SECONDS);
        return NULL;
    }
    if (!ep_has_room_for_copy(context, account, ep_world_stats(context->world).entities) ||
        !has_room_at_address(context, session, account)) {
        ep_error_set(error, EP_LIMIT_EXCEEDED, "", "the server plays all the replays that it can; try again shortly");
        return NULL;
    }
    return &account->ticket;
}

void ep_begin_private_replay(ep_context *context, ep_session *session, const ep_ticket *ticket)
{
    ep_private_replay *replay = EP_NEW(ep_private_replay);
    bool is_kill_cam = ticket->window.viewpoint != 0;
    *replay = (ep_private_replay){
        .session = session,
        .share = session->share,
        .entities = ep_world_stats(context->world).entities,
        .claims = session->claims,
        .closes_at = is_kill_cam ? ticket->expiry : INFINITY,
        .playback_buffer = {.window = ticket->window, .fetch = EP_SEEK, .tick = ticket->start_tick},
        .wants_fetch = true,
    };
    replay->claims.role = ticket->role;
    if (is_kill_cam) {
        ep_format(replay->claims.account, sizeof replay->claims.account, EP_VIEWPOINT_PREFIX "%s",
                  ep_id_as_text(ticket->window.viewpoint).text);
    }
    replay->share->holders++;
    session->private_replay = replay;
    EP_PUSH(&context->private_replays, replay);
}

void ep_relay_input(ep_context *context, ep_session *session, const uint8_t *bytes, size_t size)
{
    ep_bytes *input = &session->private_replay->input;
    if (input->count + size > 2 * (size_t)EP_MAX_REQUEST_BYTES) {
        ep_session_close(context, session, "it sends more than its replay can answer");
    } else {
        ep_put_bytes(input, bytes, size);
    }
}
