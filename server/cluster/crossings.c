#include "server/cluster/crossings.h"

#include "epicycle/query.h"
#include "proto/json/value.h"
#include "server/session/output.h"
#include "server/session/presence.h"
#include "server/session/referral.h"
#include "sim/base/text.h"
#include "sim/cluster/addresses.h"
#include "sim/cluster/outbox.h"
#include "sim/state/occupants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/// Wall seconds for which a player who has arrived counts as present with no connection.
static const double GRACE = 10;

/// An admin who plays goes along too, unless they have asked to miss none of this node's events.
static bool follows_entity(const ep_context *context, const ep_session *session)
{
    if (session->claims.role != EP_ROLE_ADMIN || session->hears_all) {
        return session->claims.role == EP_ROLE_PLAYER;
    }
    bool watches_own = false;
    EP_EACH (watch, &session->watches) {
        ep_forwarding address;
        watches_own |= ep_get_forwarding(context->world, ep_id_as_text(watch->view.entity).text, &address) &&
                       !ep_world_has_entity(context->world, watch->view.entity) &&
                       strcmp(address.owner, session->claims.account) == 0;
    }
    return watches_own;
}

void ep_begin_crossings(ep_context *context)
{
    for (size_t number = 0; number < context->sessions.count; number++) {
        ep_session *session = ep_session_at(context, number);
        if (session == NULL || session->account == NULL || session->is_crossing || !follows_entity(context, session)) {
            continue;
        }
        const ep_member *destination = ep_player_forwarded_to(context, session->claims.account);
        if (destination != NULL) {
            session->is_crossing = true;
            session->watches.count = 0;
            context->watch_changes++;
            EP_PUSH(&context->node->crossings,
                    (ep_crossing){.connection = number,
                                  .destination = destination,
                                  .seq = ep_ledger_count(context->world, EP_LEDGER_SENT, destination->name)});
        }
    }
}

static void expect_aboard(ep_context *context, const ep_entity *entity)
{
    if (entity->is_present && entity->cold->owner != NULL) {
        ep_expected_player player = {.until = context->now + GRACE};
        ep_format(player.account, sizeof player.account, "%s", entity->cold->owner);
        EP_PUSH(&context->node->expected, player);
    }
    if (entity->interior != NULL) {
        EP_LIST_EACH (link, &ep_occupants_of(&entity->interior->frame)->members) {
            expect_aboard(context, ep_entity_of(link));
        }
    }
}

void ep_expect_players(ep_context *context, ep_id entity)
{
    const ep_entity *arrived = ep_entities_get(&context->world->state.entities, entity);
    if (arrived != NULL) {
        expect_aboard(context, arrived);
    }
}

/// A client that does not know `moved` still learns the address, as the reason for which it is kicked.
static void send_on(ep_context *context, ep_session *session, const ep_member *destination)
{
    char *pass = ep_make_pass(context, &session->claims);
    cJSON *notice = cJSON_CreateObject();
    ep_json_set_text(notice, "server", destination->server);
    ep_json_set_text(notice, "token", pass);
    ep_send_when_stored(context, session, ep_notification("moved", notice));
    ep_send_away(
        context, session,
        ep_printable_of("you have moved to node \"%s\"; connect to %s", destination->name, destination->server).text);
    free(pass);
}

static void give_up_on(ep_context *context, const char *account)
{
    const ep_account *known = ep_map_get(&context->accounts.by_name, account);
    const ep_entity *entity = ep_followed_entity(context->world, account);
    if ((known == NULL || known->connections == 0) && entity != NULL && entity->is_present) {
        ep_player player = {.account = account, .forget = ep_text_after(account, EP_GUEST_PREFIX) != NULL};
        ep_submit(context, NULL, &(ep_command){.method = EP_PLAYER_LEAVE, .params.player = player}, NULL,
                  &(ep_error){0});
    }
}

static bool is_expected_later(const ep_node *node, size_t index)
{
    for (size_t i = index + 1; i < node->expected.count; i++) {
        if (strcmp(node->expected.items[i].account, node->expected.items[index].account) == 0) {
            return true;
        }
    }
    return false;
}

double ep_finish_crossings(ep_context *context)
{
    ep_node *node = context->node;
    size_t kept = 0;
    EP_EACH (crossing, &node->crossings) {
        ep_session *session = ep_session_at(context, crossing->connection);
        if (session == NULL || session->account == NULL || !session->is_crossing) {
            continue;
        }
        if (ep_last_acknowledged(context->world, crossing->destination->name) >= crossing->seq &&
            crossing->destination->server[0] != '\0') {
            send_on(context, session, crossing->destination);
        } else {
            node->crossings.items[kept++] = *crossing;
        }
    }
    node->crossings.count = kept;
    size_t late = 0;
    for (; late < node->expected.count && node->expected.items[late].until <= context->now; late++) {
        if (!is_expected_later(node, late)) {
            give_up_on(context, node->expected.items[late].account);
        }
    }
    EP_DROP_FIRST(&node->expected, late);
    return node->expected.count > 0 ? node->expected.items[0].until : INFINITY;
}
