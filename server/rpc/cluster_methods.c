// The methods that show a cluster, and move its regions between nodes.
#include "proto/json/value.h"
#include "server/rpc/methods.h"
#include "server/session/membership.h"
#include "sim/base/error.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/cluster/outbox.h"
#include "sim/cluster/regions.h"
#include "sim/handoff/departure.h"
#include "sim/universe/schemas.h"

#include <string.h>

/// Orders that may wait for one exchange with the directory.
enum {
    MOST_MOVES = 1000
};
/// Of the entities in the outbox.
enum {
    MOST_LISTED = 100
};

typedef struct move_params {
    const char *region, *node, *to;
} move_params;

static const ep_field MOVE_FIELDS[] = {
    EP_FIELD(move_params, region, "A star or a body, or `universe` for all that is in no other region.",
             .required = true, EP_A_BODY),
    EP_FIELD(move_params, to, "A node that is up.", .required = true, EP_PLAIN_NAME),
};
static const ep_schema MOVE = EP_SCHEMA(move_params, MOVE_FIELDS);

static const ep_field DRAIN_FIELDS[] = {
    EP_FIELD(move_params, node, "The one to empty.", .required = true, EP_PLAIN_NAME),
    EP_FIELD(move_params, to, "By default, the node that is up with the fewest entities.", EP_PLAIN_NAME),
};
static const ep_schema DRAIN = EP_SCHEMA(move_params, DRAIN_FIELDS);

static bool check_cluster(const ep_call *call)
{
    return call->context->node != NULL ||
           EP_FAIL(call->error, EP_WRONG_STATE, "",
                   "this server is no node of a cluster; it was started without --cluster");
}

/// Until the directory has answered, there is no roster.
static cJSON *copy_of(const cJSON *roster, const char *key)
{
    const cJSON *list = ep_json_get(roster, key);
    if (!cJSON_IsArray(list)) {
        return cJSON_CreateArray();
    }
    ep_json_spell(list);
    return cJSON_Duplicate(list, true);
}

static const cJSON *first_node(const ep_node *own)
{
    const cJSON *nodes = ep_json_get(own->roster, "nodes");
    return cJSON_IsArray(nodes) ? nodes->child : NULL;
}

static const char *name_of(const cJSON *node)
{
    return ep_json_get_text(node, "name") != NULL ? ep_json_get_text(node, "name") : "";
}

static cJSON *stuck_letters(const ep_node *node)
{
    cJSON *list = cJSON_CreateArray();
    EP_EACH (member, &node->members) {
        if ((*member)->refusal.reason != EP_OK) {
            cJSON *record = cJSON_CreateObject();
            ep_json_set_text(record, "from", (*member)->name);
            ep_json_set_text(record, "problem", (*member)->refusal.message);
            cJSON_AddItemToArray(list, record);
        }
    }
    return list;
}

typedef struct departures {
    cJSON *list;
    size_t count;
    const char *to;
} departures;

static void list_traveller(void *context, ep_id id, const char *frame)
{
    departures *found = context;
    if (!ep_is_interior_id(frame) && found->count++ < MOST_LISTED) {
        cJSON *record = cJSON_CreateObject();
        ep_json_set(record, "entity", ep_json_id(id));
        ep_json_set_text(record, "to", found->to);
        ep_json_set_text(record, "frame", frame);
        cJSON_AddItemToArray(found->list, record);
    }
}

static cJSON *departing_entities(const ep_world *world)
{
    departures found = {.list = cJSON_CreateArray()};
    for (ep_ledger_entry peer = {0}; ep_ledger_next(world, EP_LEDGER_SENT, &peer);) {
        found.to = peer.key;
        uint64_t last = ep_ledger_count(world, EP_LEDGER_SENT, peer.key);
        for (uint64_t seq = ep_last_acknowledged(world, peer.key) + 1; seq <= last && found.count < MOST_LISTED;
             seq++) {
            ep_visit_travellers(ep_letter_in_outbox(world, peer.key, seq), list_traveller, &found);
        }
    }
    return found.list;
}

static cJSON *get_cluster(const ep_call *call)
{
    if (!check_cluster(call)) {
        return NULL;
    }
    const ep_node *node = call->context->node;
    cJSON *result = cJSON_CreateObject();
    ep_json_set_text(result, "node", ep_node_name(call->world));
    ep_json_set_number(result, "outbox", (double)ep_letters_waiting(call->context));
    ep_json_set_text(result, "problem", node->outage.reason != EP_OK ? node->outage.message : NULL);
    ep_json_set(result, "nodes", copy_of(node->roster, "nodes"));
    ep_json_set(result, "regions", copy_of(node->roster, "regions"));
    ep_json_set(result, "transit", copy_of(node->roster, "transit"));
    ep_json_set(result, "departing", departing_entities(call->world));
    ep_json_set(result, "stuck", stuck_letters(node));
    return result;
}

/// The directory's record of a node.
static const cJSON *find_node(const ep_call *call, const char *name, const char *key)
{
    ep_suggestion suggestion = {.word = name};
    for (const cJSON *node = first_node(call->context->node); node != NULL; node = node->next) {
        if (strcmp(name_of(node), name) == 0) {
            return node;
        }
        ep_suggest(&suggestion, name_of(node));
    }
    ep_error_set(call->error, EP_INVALID_PARAMS, key, "no node \"%s\"%s", name, suggestion.hint);
    return NULL;
}

static bool check_order(const ep_call *call, const char *to)
{
    const ep_node *node = call->context->node;
    if (node->outage.reason != EP_OK) {
        return EP_FAIL(call->error, EP_WRONG_STATE, "", "%s", node->outage.message);
    }
    if (cJSON_GetArraySize(node->moves) >= MOST_MOVES) {
        return EP_FAIL(call->error, EP_RATE_LIMITED, "", "%d moves are waiting already", MOST_MOVES);
    }
    const cJSON *host = find_node(call, to, "to");
    return host != NULL && (cJSON_IsTrue(ep_json_get(host, "up")) ||
                            EP_FAIL(call->error, EP_WRONG_STATE, "to", "node \"%s\" is down", to));
}

/// Either `region` or `from` is NULL.
static cJSON *order_move(const ep_call *call, const char *region, const char *from, const char *to)
{
    ep_node *node = call->context->node;
    cJSON *move = cJSON_CreateObject();
    ep_json_set_text(move, "region", region);
    ep_json_set_text(move, "name", ((const move_params *)call->params)->region);
    ep_json_set_text(move, "source", from);
    ep_json_set_text(move, "node", to);
    if (node->moves == NULL) {
        node->moves = cJSON_CreateArray();
    }
    cJSON_AddItemToArray(node->moves, move);
    node->wants_exchange = true;
    cJSON *result = cJSON_CreateObject();
    ep_json_set_text(result, "to", to);
    return result;
}

static cJSON *move_region(const ep_call *call)
{
    const move_params *params = call->params;
    char region[EP_FRAME_ID_SIZE];
    bool is_sound = check_cluster(call) && ep_find_region(call->world, params->region, "region", region, call->error) &&
                    check_order(call, params->to);
    return is_sound ? order_move(call, region, NULL, params->to) : NULL;
}

static const char *emptiest_but(const ep_node *own, const char *drained)
{
    const cJSON *best = NULL;
    for (const cJSON *node = first_node(own); node != NULL; node = node->next) {
        if (cJSON_IsTrue(ep_json_get(node, "up")) && strcmp(name_of(node), drained) != 0 &&
            (best == NULL || ep_json_get_number(node, "entities") < ep_json_get_number(best, "entities"))) {
            best = node;
        }
    }
    return ep_json_get_text(best, "name");
}

static cJSON *drain_node(const ep_call *call)
{
    const move_params *params = call->params;
    if (!check_cluster(call) || find_node(call, params->node, "node") == NULL) {
        return NULL;
    }
    const char *to = params->to != NULL ? params->to : emptiest_but(call->context->node, params->node);
    if (to == NULL || strcmp(to, params->node) == 0) {
        ep_error_set(call->error, EP_WRONG_STATE, "to", "its regions need another node that is up");
        return NULL;
    }
    return check_order(call, to) ? order_move(call, NULL, params->node, to) : NULL;
}

const ep_server_method ep_cluster_methods[] = {
    {.name = "cluster.get",
     .help = "Returns this `node` and the letters in its `outbox`, any `problem` with the directory, the cluster's "
             "`nodes`, `regions` and mail in `transit`, the entities `departing` from here, and any letter that is "
             "`stuck` here.",
     .access = EP_ACCESS_ADMIN,
     .params = &ep_no_params,
     .answer = get_cluster},
    {.name = "cluster.move",
     .help = "Asks for a region to go to another node, with all that is in it. `cluster.get` shows when it has.",
     .access = EP_ACCESS_ADMIN,
     .params = &MOVE,
     .answer = move_region,
     .has_effects = true},
    {.name = "cluster.drain",
     .help = "The same for all of a node's regions. Returns the node that they go `to`.",
     .access = EP_ACCESS_ADMIN,
     .params = &DRAIN,
     .answer = drain_node,
     .has_effects = true},
    {0},
};
