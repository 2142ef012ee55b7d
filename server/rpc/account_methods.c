// The methods about other people: who is here, sending them away, and passing them messages.
#include <string.h>

#include "server/accounts/guests.h"
#include "server/rpc/methods.h"
#include "server/session/meter.h"
#include "server/session/output.h"
#include "server/session/presence.h"
#include "server/session/saving.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/universe/schemas.h"
#include "sim/world/authority.h"

enum {
    MOST_IDENTIFIED = 256
};

typedef struct account_params {
    const char *account, *reason, *data;
} account_params;

static const ep_field KICK_FIELDS[] = {
    EP_FIELD(account_params, account, "Any but an admin's connections.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(account_params, reason, "They are told it.", EP_PLAIN_TEXT(256)),
};
static const ep_schema KICK = EP_SCHEMA(account_params, KICK_FIELDS);
static const ep_schema ACCOUNT = {.size = sizeof(account_params), .fields = KICK_FIELDS, .field_count = 1};

static const ep_field MESSAGE_FIELDS[] = {
    EP_TYPED_FIELD(EP_TYPE_JSON, account_params, data, "The game's own.", .required = true, .max = EP_MAX_DATA_BYTES),
    EP_FIELD_AS("to", account_params, account, "For admins: an account. By default, everyone else.", EP_PLAIN_NAME),
};
static const ep_schema MESSAGE = EP_SCHEMA(account_params, MESSAGE_FIELDS);

static ep_session *authenticated_at(const ep_context *context, size_t number)
{
    ep_session *session = ep_session_at(context, number);
    return session != NULL && session->account != NULL ? session : NULL;
}

static cJSON *counted(const char *key, size_t count)
{
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, key, (double)count);
    return result;
}

static cJSON *list_players(const ep_call *call)
{
    cJSON *result = cJSON_CreateObject();
    cJSON *connections = ep_json_set(result, "connections", cJSON_CreateArray());
    for (size_t number = 0; number < call->context->sessions.count; number++) {
        const ep_session *session = authenticated_at(call->context, number);
        if (session != NULL) {
            ep_id entity = ep_world_player_entity(call->world, session->claims.account);
            cJSON *record = cJSON_CreateObject();
            ep_json_set_text(record, "account", session->claims.account);
            ep_json_set_text(record, "name", session->claims.name[0] != '\0' ? session->claims.name : NULL);
            ep_json_set_text(record, "role", ep_role_names[session->claims.role]);
            ep_json_set(record, "entity", entity != 0 ? ep_json_id(entity) : cJSON_CreateNull());
            cJSON_AddItemToArray(connections, record);
        }
    }
    return result;
}

typedef struct identify_params {
    const ep_name *entities;
    size_t entity_count;
} identify_params;

// These are not marked as entities, since one that is hidden or gone is left out rather than refused.
static const ep_field ID_FIELDS[] = {EP_FIELD(ep_name, name, "", .required = true, EP_PLAIN_NAME)};
static const ep_schema ID = EP_SHORTHAND_SCHEMA(ep_name, ID_FIELDS);
static const ep_field IDENTIFY_FIELDS[] = {
    EP_LIST_FIELD(identify_params, entities, entity_count, ID, "Their ids.", .required = true, .max = MOST_IDENTIFIED),
};
static const ep_schema IDENTIFY = EP_SCHEMA(identify_params, IDENTIFY_FIELDS);

static cJSON *player_record(const ep_context *context, ep_id entity, const char *owner, bool is_away)
{
    const ep_account *account = ep_map_get(&context->accounts.by_name, owner);
    // The name of one who is away would tell that they are still watching.
    bool is_named = !is_away && account != NULL && account->display_name[0] != '\0';
    cJSON *record = cJSON_CreateObject();
    ep_json_set(record, "entity", ep_json_id(entity));
    ep_json_set_text(record, "account", owner);
    ep_json_set_text(record, "name", is_named ? account->display_name : NULL);
    ep_json_set(record, "away", cJSON_CreateBool(is_away));
    return record;
}

static cJSON *identify_players(const ep_call *call)
{
    const identify_params *params = call->params;
    cJSON *result = cJSON_CreateObject();
    cJSON *players = ep_json_set(result, "players", cJSON_CreateArray());
    for (size_t i = 0; i < params->entity_count; i++) {
        ep_id entity;
        bool is_away;
        const char *owner =
            ep_parse_id(params->entities[i].name, &entity) ? ep_world_player_of(call->world, entity, &is_away) : NULL;
        if (owner != NULL && ep_world_shows_entity(call->world, ep_viewer_of(call->session), entity)) {
            cJSON_AddItemToArray(players, player_record(call->context, entity, owner, is_away));
        }
    }
    ep_count_work(call->context, EP_COST_OF_SIGHT_CHECK * (double)params->entity_count);
    return result;
}

static const char *reason_in(const account_params *params)
{
    return params->reason != NULL ? params->reason : "no reason was given";
}

static cJSON *kick(const ep_call *call)
{
    const account_params *params = call->params;
    return counted("closed", ep_kick(call->context, params->account, reason_in(params)));
}

/// A guest would be back at once under a new name, so it is their address that is banned from having guests.
static bool record_ban(const ep_call *call, const char *reason)
{
    const char *account = ((const account_params *)call->params)->account;
    if (!ep_check_writable(call->context, call->error)) {
        return false;
    }
    bool is_guest = ep_text_after(account, EP_GUEST_PREFIX) != NULL;
    ep_account_name address =
        is_guest ? ep_guests_address(call->context->settings.signer->secret, account) : (ep_account_name){0};
    const char *names[] = {account, address.text};
    for (size_t i = 0; i < EP_COUNT(names); i++) {
        if (i == 0 || names[i][0] != '\0') {
            ep_ban ban = {.account = names[i], .reason = reason};
            ep_record_ban(&call->context->saving.recorder, &ban);
            ep_accounts_ban(&call->context->accounts, &ban);
        }
    }
    return true;
}

static cJSON *ban(const ep_call *call)
{
    return record_ban(call, reason_in(call->params)) ? kick(call) : NULL;
}

static cJSON *unban(const ep_call *call)
{
    return record_ban(call, NULL) ? cJSON_CreateObject() : NULL;
}

static bool is_addressed(const ep_session *sender, const ep_session *session, const char *to)
{
    if (sender->claims.role != EP_ROLE_ADMIN) {
        return session->claims.role == EP_ROLE_ADMIN;
    }
    return session != sender && session->private_replay == NULL &&
           (to == NULL || strcmp(session->claims.account, to) == 0);
}

/// The sender pays for a message, and is refused it long before its recipient could be dropped for the backlog.
static bool check_postage(const ep_call *call, size_t size)
{
    ep_share *share = call->session->share;
    bool has_room = share->mailed_bytes + size <= EP_MESSAGE_BURST_BYTES;
    for (size_t number = 0; has_room && number < call->context->sessions.count; number++) {
        const ep_session *session = authenticated_at(call->context, number);
        has_room = session == NULL || !is_addressed(call->session, session, NULL) ||
                   ep_output_bytes(session) < EP_MAX_BACKLOG_BYTES / 2;
    }
    if (!has_room) {
        return EP_FAIL(call->error, EP_RATE_LIMITED, "",
                       "the game has not yet read the messages before this; try again later");
    }
    return ep_bucket_admit(&share->messages, EP_MESSAGE_BYTES_PER_SECOND, EP_MESSAGE_BURST_BYTES, call->context->now,
                           (double)size) ||
           EP_FAIL(call->error, EP_RATE_LIMITED, "", "the limit is %d KiB of messages a second",
                   EP_MESSAGE_BYTES_PER_SECOND >> 10);
}

static cJSON *send_message(const ep_call *call)
{
    const account_params *params = call->params;
    if (params->account != NULL && call->session->claims.role != EP_ROLE_ADMIN) {
        ep_error_set(call->error, EP_FORBIDDEN, "to", "a player's messages go only to the admins");
        return NULL;
    }
    if (call->session->claims.role != EP_ROLE_ADMIN && !check_postage(call, strlen(params->data))) {
        return NULL;
    }
    cJSON *message = cJSON_CreateObject();
    ep_json_set_text(message, "from", call->session->claims.account);
    ep_json_set(message, "data", cJSON_CreateRaw(params->data));
    char *line = ep_notification("message", message);
    size_t count = 0;
    for (size_t number = 0; number < call->context->sessions.count; number++) {
        ep_session *session = authenticated_at(call->context, number);
        if (session != NULL && is_addressed(call->session, session, params->account)) {
            ep_send_mail(call->context, session, ep_text_copy(line), call->session->share);
            count++;
        }
    }
    free(line);
    return counted("delivered", count);
}

const ep_server_method ep_account_methods[] = {
    {.name = "player.list",
     .help = "Returns the `connections`, each with its `account`, `name`, `role` and `entity`.",
     .access = EP_ACCESS_ADMIN,
     .params = &ep_no_params,
     .answer = list_players},
    {.name = "player.identify",
     .help =
         "Returns the `players` behind characters and players' own entities, each with its `entity`, `account`, "
         "display `name` or null, and whether they are `away`. It leaves out any other, and any that you cannot see.",
     .access = EP_ACCESS_ANYONE,
     .params = &IDENTIFY,
     .answer = identify_players},
    {.name = "player.kick",
     .help = "Closes an account's connections. Returns how many were `closed`.",
     .access = EP_ACCESS_ADMIN,
     .params = &KICK,
     .answer = kick,
     .has_effects = true},
    {.name = "player.ban",
     .help = "The same, and refuses the account from now on, across restarts. For a guest, it refuses all guests from "
             "their "
             "address.",
     .access = EP_ACCESS_ADMIN,
     .params = &KICK,
     .answer = ban,
     .has_effects = true},
    {.name = "player.unban",
     .help = "Lifts a ban.",
     .access = EP_ACCESS_ADMIN,
     .params = &ACCOUNT,
     .answer = unban,
     .has_effects = true},
    {.name = "message.send",
     .help =
         "Sends a `message` to connections that are open now: a player's, to the admins'. Returns to how many it was "
         "`delivered`.",
     .access = EP_ACCESS_PLAYER,
     .params = &MESSAGE,
     .answer = send_message,
     .has_effects = true},
    {0},
};
