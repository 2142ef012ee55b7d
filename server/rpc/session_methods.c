// The methods about a connection: hello, what it may call, and watching.
#include "epicycle/version.h"
#include "proto/json/records.h"
#include "server/replication/follow.h"
#include "server/replication/replication.h"
#include "server/rpc/inputs.h"
#include "server/rpc/methods.h"
#include "server/rpc/playback_methods.h"
#include "server/session/permissions.h"
#include "server/session/presence.h"
#include "server/session/saving.h"
#include "server/session/udp.h"
#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/instant.h"
#include "sim/base/text.h"
#include "sim/universe/schemas.h"
#include "sim/world/authority.h"

#include <string.h>

typedef struct hello_params {
    int protocol;
    const char *token;
} hello_params;

static const ep_field HELLO_FIELDS[] = {
    EP_FIELD(hello_params, protocol, "1.", .required = true, EP_PLUS_OR_MINUS(1e9)),
    EP_FIELD(hello_params, token, "A JWT. Required unless the world lets guests in.",
             EP_PLAIN_TEXT(2 * EP_MAX_TEXT_BYTES)),
};
static const ep_schema HELLO = EP_SCHEMA(hello_params, HELLO_FIELDS);

static bool check_hello(const ep_call *call, ep_error *no_entity)
{
    const hello_params *hello = call->params;
    if (call->session->is_authenticated) {
        return EP_FAIL(call->error, EP_INVALID_REQUEST, "", "this connection has already said hello");
    }
    if (hello->protocol != EP_PROTOCOL_VERSION) {
        return EP_FAIL(call->error, EP_UNSUPPORTED_PROTOCOL, "protocol", "this server speaks protocol %d, not %d",
                       EP_PROTOCOL_VERSION, hello->protocol);
    }
    return ep_log_in(call->context, call->session, hello->token, no_entity, call->error);
}

static cJSON *hello(const ep_call *call)
{
    ep_error no_entity = {0};
    if (!check_hello(call, &no_entity)) {
        return NULL;
    }
    if (call->session->private_replay != NULL) {
        // The replay gives the answer.
        return cJSON_CreateObject();
    }
    const ep_claims *claims = &call->session->claims;
    cJSON *result = cJSON_CreateObject();
    ep_json_set_number(result, "protocol", EP_PROTOCOL_VERSION);
    ep_json_set_text(result, "version", EP_VERSION);
    ep_json_set_number(result, "rules", EP_RULES_VERSION);
    ep_json_set_number(result, "generator", ep_world_definition(call->world)->generator);
    ep_json_set_number(result, "tick_hz", ep_world_tick_hz(call->world));
    ep_json_set_number(result, "tick", (double)ep_world_tick(call->world));
    ep_json_set_number(result, "warp", call->context->warp);
    ep_json_set_text(result, "account", claims->account);
    if (claims->name[0] != '\0') {
        ep_json_set_text(result, "name", claims->name);
    }
    ep_json_set_text(result, "role", ep_role_names[claims->role]);
    ep_id own = ep_viewpoint_of(call->context);
    if (own == 0) {
        own = ep_world_player_entity(call->world, claims->account);
    }
    if (own != 0) {
        ep_json_set(result, "entity", ep_json_id(own));
    }
    if (no_entity.reason != EP_OK) {
        cJSON *failure = ep_json_set(result, "spawn_failed", cJSON_CreateObject());
        ep_json_set_text(failure, "reason", ep_reason_name(no_entity.reason));
        ep_json_set(failure, "message", ep_message_json(&no_entity));
    }
    if (ep_is_playback(call->context)) {
        ep_json_set(result, "replay", ep_playback_json(call->context));
    }
    ep_json_set(result, "udp", ep_udp_offer(call->context, call->session));
    return result;
}

static bool may_call(const ep_call *call, const char *method, ep_access access)
{
    return ep_check_caller(call->context, call->session, method, access, &(ep_error){0});
}

static cJSON *list_methods(const ep_call *call)
{
    cJSON *result = cJSON_CreateObject();
    cJSON *methods = ep_json_set(result, "methods", cJSON_CreateArray());
    for (int i = 0; i < EP_METHOD_COUNT && !ep_is_playback(call->context); i++) {
        if (may_call(call, ep_command_types[i].name, ep_command_types[i].access)) {
            cJSON_AddItemToArray(methods, cJSON_CreateString(ep_command_types[i].name));
        }
    }
    for (size_t i = 0; ep_server_method_at(i) != NULL; i++) {
        const ep_server_method *type = ep_server_method_at(i);
        if (may_call(call, type->name, type->access) && (type->is_offered == NULL || type->is_offered(call))) {
            cJSON_AddItemToArray(methods, cJSON_CreateString(type->name));
        }
    }
    return result;
}

typedef struct watch_params {
    const char *entity, *frame;
    int encoding;
    double rate;
    int limit;
    ep_id id;
    bool map, predict;
    double budget;
    const ep_name *events;
    size_t event_count;
    double event_range;
} watch_params;

static const char *const ENCODINGS[] = {"json", "binary", NULL};
static const ep_field KIND_FIELDS[] = {EP_FIELD(ep_name, name, "", .required = true, EP_PLAIN_NAME)};
static const ep_schema KIND = EP_SHORTHAND_SCHEMA(ep_name, KIND_FIELDS);

static const ep_field WATCH_FIELDS[] = {
    EP_FIELD(watch_params, entity, "See from this entity: whatever its body holds, and the frames above.",
             EP_AN_ENTITY),
    EP_FIELD(watch_params, frame, "See from this frame: all that is in it or below it, and the frames above.",
             EP_A_FRAME),
    EP_CHOICE_FIELD(watch_params, encoding, ENCODINGS,
                    "A connection has one binary watch, which goes by UDP where that gets through."),
    EP_FIELD(watch_params, map, "Take in every body and entity of the whole system."),
    EP_FIELD(watch_params, predict, "For a binary watch from an entity: also send what the C client predicts it from."),
    EP_FIELD(watch_params, budget,
             "Bits a second for binary snapshots, shots and hits, 256,000 by default. Only an admin may have more.",
             .min = 16000, .max = 1e9),
    EP_FIELD(watch_params, rate, "The most snapshots in a wall-clock second, 20 by default.", .min = 1e-3, .max = 1000),
    EP_FIELD(watch_params, limit, "The most entities in view: by default 100 in JSON, and 10,000 in binary.", .min = 1,
             .max = 1e9),
    EP_LIST_FIELD(watch_params, events, event_count, KIND, "The kinds of event to send. By default, all.", .max = 1000),
    EP_FIELD(watch_params, event_range,
             "Send only events within this distance. By default that is 10 km for shots and hits, from an entity, and "
             "otherwise all in view.",
             .min = 1e-3, .max = EP_MAX_SENSOR_RANGE),
};
static const ep_schema WATCH = EP_SCHEMA(watch_params, WATCH_FIELDS);

static const ep_field UNWATCH_FIELDS[] = {
    EP_FIELD(watch_params, id, "As `watch` returned it."),
    // A watch can be ended even after what it was on has gone out of sight, so these are guarded only if they are
    // looked up.
    EP_FIELD(watch_params, entity, "Or else the entity that is watched.", EP_PLAIN_NAME),
    EP_FIELD(watch_params, frame, "Or else the frame.", EP_PLAIN_TEXT(2 * EP_MAX_NAME_BYTES)),
};
static const ep_schema UNWATCH = EP_SCHEMA(watch_params, UNWATCH_FIELDS);

static bool view_of(const ep_call *call, ep_view *view)
{
    const watch_params *params = call->params;
    ep_entity_info entity;
    ep_frame_info frame;
    *view = (ep_view){.account = ep_viewer_of(call->session), .is_map = params->map};
    if ((params->entity != NULL) == (params->frame != NULL)) {
        return EP_INVALID(call->error, "", "give exactly one of \"entity\" and \"frame\"");
    }
    if (params->entity != NULL ? !ep_world_find_entity(call->world, params->entity, &view->entity, call->error) ||
                                     !ep_world_get_entity(call->world, view->entity, NULL, &entity, call->error)
                               : !ep_world_get_frame(call->world, params->frame, ep_at_tick(0), &frame, call->error)) {
        return false;
    }
    memcpy(view->frame, params->entity != NULL ? entity.frame : frame.id, sizeof view->frame);
    return true;
}

/// Drops the watch from this view and, if that is asked for, the binary one.
static void drop_watch(const ep_call *call, const ep_view *view, bool and_binary)
{
    ep_session *session = call->session;
    call->context->watch_changes++;
    size_t kept = 0;
    EP_EACH (watch, &session->watches) {
        bool is_same =
            watch->view.entity == view->entity && (view->entity != 0 || strcmp(watch->view.frame, view->frame) == 0);
        if (!is_same && !(and_binary && watch->is_binary)) {
            session->watches.items[kept++] = *watch;
        }
    }
    session->watches.count = kept;
}

static ep_watch options_of(const ep_call *call)
{
    static const double BUDGET = 256000;
    const watch_params *params = call->params;
    ep_watch options = {.is_binary = params->encoding == 1,
                        .predicts = params->predict,
                        .event_range = params->event_range,
                        .rate = params->rate > 0 ? params->rate : 20,
                        .due = call->context->now};
    int limit = params->limit > 0 ? params->limit : options.is_binary ? EP_MAX_PAGE : 100;
    options.limit = limit < EP_MAX_PAGE ? (size_t)limit : EP_MAX_PAGE;
    bool may_have = params->budget > 0 && (params->budget < BUDGET || call->session->claims.role == EP_ROLE_ADMIN);
    options.budget = (may_have ? params->budget : BUDGET) / 8;
    return options;
}

static bool read_kinds(const watch_params *params, uint64_t *kinds, ep_error *error)
{
    static_assert(EP_EVENT_KIND_COUNT <= 64, "a watch has a bit for each kind of event");
    *kinds = params->events != NULL ? 0 : UINT64_MAX;
    for (size_t i = 0; params->events != NULL && i < params->event_count; i++) {
        ep_suggestion suggestion = {.word = params->events[i].name};
        ep_event_kind kind = 0;
        while (kind < EP_EVENT_KIND_COUNT && strcmp(ep_event_name(kind), suggestion.word) != 0) {
            kind++;
        }
        if (kind == EP_EVENT_KIND_COUNT) {
            for (kind = 0; kind < EP_EVENT_KIND_COUNT; kind++) {
                ep_suggest(&suggestion, ep_event_name(kind));
            }
            ep_error_set(error, EP_INVALID_PARAMS, "", "no event \"%s\"%s", suggestion.word, suggestion.hint);
            return EP_WITHIN(error, "events[%zu]", i);
        }
        *kinds |= (uint64_t)1 << kind;
    }
    return true;
}

static cJSON *watch(const ep_call *call)
{
    ep_session *session = call->session;
    ep_watch added = options_of(call);
    if (!view_of(call, &added.view) || !read_kinds(call->params, &added.event_kinds, call->error)) {
        return NULL;
    }
    if (session->claims.role == EP_ROLE_PLAYER &&
        !ep_world_is_commanded_by(call->world, added.view.entity, session->claims.account)) {
        ep_error_set(call->error, EP_FORBIDDEN, "", "a player may watch only from an entity that they own or pilot");
        return NULL;
    }
    if (ep_viewpoint_of(call->context) != 0 && added.view.entity != ep_viewpoint_of(call->context)) {
        ep_error_set(call->error, EP_FORBIDDEN, "", "a kill-cam may be watched only from the `entity` that hello gave");
        return NULL;
    }
    drop_watch(call, &added.view, added.is_binary);
    if (session->watches.count == EP_MAX_WATCHES) {
        ep_error_set(call->error, EP_LIMIT_EXCEEDED, "", "a connection may have at most %d watches", EP_MAX_WATCHES);
        return NULL;
    }
    if (added.is_binary && session->client_state == NULL) {
        session->client_state = ep_client_state_create(call->replicator, call->context->now);
    }
    if (added.is_binary) {
        session->client_state->searched_from[0] = '\0';
    }
    ep_follow(call->world, &added);
    added.id = ++session->watches_made;
    added.needs = ep_save_fault(call->context) == NULL ? ep_await_store(call->context) : 0;
    EP_PUSH(&session->watches, added);
    ep_want_session_work(call->context, session, call->context->now);
    cJSON *result = cJSON_CreateObject();
    ep_json_set(result, "id", ep_json_id(added.id));
    return result;
}

static cJSON *unwatch(const ep_call *call)
{
    const watch_params *params = call->params;
    ep_view view = {0};
    EP_EACH (known, &call->session->watches) {
        if (known->id == params->id) {
            view = known->view;
            drop_watch(call, &view, false);
            return cJSON_CreateObject();
        }
    }
    if (params->id != 0) {
        ep_error_set(call->error, EP_INVALID_PARAMS, "id", "this connection has no such watch");
        return NULL;
    }
    if (params->entity == NULL && params->frame == NULL) {
        call->session->watches.count = 0;
        call->context->watch_changes++;
        return cJSON_CreateObject();
    }
    // An entity that is gone can still be unwatched by its id.
    if (!(params->frame == NULL && ep_parse_id(params->entity, &view.entity)) &&
        !(ep_world_check_sight(call->world, ep_viewer_of(call->session), &WATCH, params, call->error) &&
          view_of(call, &view))) {
        return NULL;
    }
    drop_watch(call, &view, false);
    return cJSON_CreateObject();
}

typedef struct report_params {
    const char *data;
} report_params;

static const ep_field REPORT_FIELDS[] = {
    EP_FIELD(report_params, data, "Its bytes, in base64.", .required = true, EP_PLAIN_TEXT(EP_MAX_DATAGRAM_BYTES))};
static const ep_schema REPORT = EP_SCHEMA(report_params, REPORT_FIELDS);

static cJSON *report(const ep_call *call)
{
    if (!ep_take_report(call->context, call->session, ((const report_params *)call->params)->data)) {
        ep_error_set(call->error, EP_INVALID_PARAMS, "data", "it is no report in base64");
        return NULL;
    }
    return cJSON_CreateObject();
}

const ep_server_method ep_session_methods[] = {
    {.name = "hello",
     .help = "Must come first. Returns the `protocol`, `version`, `rules` and `generator` in use, `tick_hz`, `tick`, "
             "`warp`, "
             "your `account` and `role`, your token's `name` if it has one, your `entity` if you have one, or else any "
             "`spawn_failed`, and `udp`.",
     .access = EP_ACCESS_ANYONE,
     .params = &HELLO,
     .answer = hello,
     .has_effects = true},
    {.name = "method.list",
     .help = "Returns the names of the `methods` that this connection may call, by its role and the world's `players`. "
             "A replay lists no command.",
     .access = EP_ACCESS_ANYONE,
     .params = &ep_no_params,
     .answer = list_methods},
    {.name = "watch",
     .help =
         "Starts snapshots and events from a point of view, in place of any watch from the same one. Returns its `id`.",
     .access = EP_ACCESS_ANYONE,
     .params = &WATCH,
     .answer = watch},
    {.name = "unwatch",
     .help = "Ends one watch or, with no params, all of them.",
     .access = EP_ACCESS_ANYONE,
     .params = &UNWATCH,
     .answer = unwatch},
    {.name = "report",
     .help = "Carries a binary client's report while UDP does not. Send it as a notification.",
     .access = EP_ACCESS_ANYONE,
     .params = &REPORT,
     .answer = report,
     .has_effects = true},
    {0},
};
