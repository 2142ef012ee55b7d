#include "server/session/referral.h"

#include "proto/json/value.h"
#include "sim/base/error.h"
#include "sim/base/interior_id.h"
#include "sim/base/text.h"
#include "sim/cluster/addresses.h"
#include "sim/cluster/regions.h"
#include "sim/commands/placement.h"
#include "sim/state/row_ids.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#define PASS_PREFIX "pass:"

enum {
    PASS_SECONDS = 300
};

/// NULL for this node, or for none. An empty name is the home node's.
static ep_member *other_member(const ep_context *context, const char *name)
{
    const char *node = name[0] != '\0' ? name : ep_home_node(context->world);
    return ep_is_other_node(context->world, node) ? ep_member_named(context->node, node) : NULL;
}

/// It is false.
static bool refer(const ep_member *member, const char *what, const char *path, ep_error *error)
{
    if (member->server[0] == '\0') {
        return EP_FAIL(error, EP_WRONG_STATE, path, "%s is on node \"%s\", whose address is not known yet", what,
                       member->name);
    }
    // The address must not be what is cut off.
    return EP_FAIL(error, EP_MOVED, path, "%.40s is on node \"%s\", at %s", what, member->name, member->server);
}

const char *ep_moved_to(const ep_error *error)
{
    const char *space = strrchr(error->message, ' ');
    return space != NULL ? space + 1 : error->message;
}

/// The node that made an id knows where it went, and the home node has the world's first entities.
static ep_member *maker_of(const ep_context *context, ep_id id)
{
    EP_EACH (member, &context->node->members) {
        if ((*member)->block == id / EP_ID_BLOCK && (*member)->block != 0) {
            return other_member(context, (*member)->name);
        }
    }
    return other_member(context, "");
}

/// With a `viewer`, only for what they own, since where anything else is may be hidden from them.
static ep_member *entity_forwarded_to(const ep_context *context, const char *reference, const char *viewer)
{
    ep_id id;
    ep_forwarding address;
    bool is_id = ep_parse_id(reference, &id);
    if (ep_entities_lookup(&context->world->state.entities, reference) != NULL || strchr(reference, ':') != NULL) {
        return NULL;
    }
    if (ep_get_forwarding(context->world, is_id ? ep_id_as_text(id).text : reference, &address)) {
        return viewer == NULL || strcmp(viewer, address.owner) == 0 ? other_member(context, address.node) : NULL;
    }
    return is_id && viewer == NULL ? maker_of(context, id) : NULL;
}

static ep_member *interior_forwarded_to(const ep_context *context, const char *frame, const char *viewer)
{
    if (frame == NULL || !ep_names_interior(frame)) {
        return NULL;
    }
    char name[EP_MAX_NAME_BYTES + 1];
    ep_format(name, sizeof name, "%.*s", (int)strcspn(frame, "/"), frame);
    return entity_forwarded_to(context, ep_is_interior_id(frame) ? ep_interior_host_text(frame) : name, viewer);
}

ep_member *ep_player_forwarded_to(const ep_context *context, const char *account)
{
    ep_forwarding address;
    bool has_left = ep_followed_entity(context->world, account) == NULL &&
                    ep_get_forwarding(context->world, ep_account_addressee(account).text, &address);
    return has_left ? other_member(context, address.node) : NULL;
}

/// The other node on which a new player would find themselves, or NULL.
static ep_member *host_of_spawn(const ep_context *context)
{
    ep_world *world = context->world;
    const ep_spawn *spawn = ep_world_definition(world)->players.spawn;
    if (spawn == NULL) {
        return NULL;
    }
    if (spawn->where.frame != NULL && ep_names_interior(spawn->where.frame)) {
        return interior_forwarded_to(context, spawn->where.frame, NULL);
    }
    ep_error error;
    ep_spot place = {0};
    const ep_class_def *class =
        ep_world_get_class(world, spawn->class_name != NULL ? spawn->class_name : "probe", &error);
    ep_enter(world);
    const char *host = class != NULL && ep_find_place(world, &spawn->where, class, &place, &error)
                           ? ep_host_node(world, place.frame)
                           : NULL;
    return host != NULL ? other_member(context, host) : NULL;
}

bool ep_check_player_is_here(ep_context *context, const char *account, bool is_guest, ep_error *error)
{
    if (context->node == NULL || ep_followed_entity(context->world, account) != NULL) {
        return true;
    }
    ep_forwarding address;
    bool is_known = ep_get_forwarding(context->world, ep_account_addressee(account).text, &address);
    if (is_known || (!is_guest && !ep_has_register(context->world))) {
        const ep_member *next = other_member(context, address.node);
        if (next != NULL) {
            return refer(next, "this player", "", error);
        }
        if (!is_known) {
            return EP_FAIL(error, EP_WRONG_STATE, "",
                           "the cluster's home node is not up yet, or is changing; try again");
        }
    }
    const ep_member *host = host_of_spawn(context);
    if (host != NULL && !is_guest && ep_save_fault(context) == NULL) {
        ep_submit_node_command(context,
                               &(ep_node_command){.method = EP_NODE_REFER, .node = host->name, .account = account});
    }
    return host == NULL || refer(host, "the place where players start", "", error);
}

/// The value at a path such as `commands[2].params.entity`, or NULL.
static const cJSON *value_at(const cJSON *json, const char *path)
{
    while (json != NULL && *path != '\0') {
        char key[sizeof(ep_error){0}.path];
        path += *path == '.';
        size_t length = *path == '[' ? strcspn(path, "]") + (strchr(path, ']') != NULL) : strcspn(path, ".[");
        ep_format(key, sizeof key, "%.*s", (int)length, path);
        json = *path == '[' ? cJSON_GetArrayItem(json, (int)strtol(key + 1, NULL, 10)) : ep_json_get(json, key);
        path += length;
    }
    return json;
}

void ep_refer_request(const ep_context *context, const ep_session *session, const cJSON *params, ep_error *error)
{
    if (context->node == NULL || (error->reason != EP_UNKNOWN_ENTITY && error->reason != EP_UNKNOWN_FRAME)) {
        return;
    }
    ep_error unknown = *error;
    const char *named = cJSON_GetStringValue(value_at(params, unknown.path));
    const ep_member *member = NULL;
    if (named != NULL) {
        member = (unknown.reason == EP_UNKNOWN_ENTITY ? entity_forwarded_to
                                                      : interior_forwarded_to)(context, named, ep_viewer_of(session));
    }
    if (member != NULL) {
        refer(member, "it", unknown.path, error);
    }
}

/// Derived from the server's own, so that a pass is no token and a token is no pass.
typedef struct pass_secret {
    char text[2 * crypto_hash_sha256_BYTES + 1];
} pass_secret;

static pass_secret secret_of(const ep_context *context)
{
    const char *own = context->settings.signer->secret;
    uint8_t derived[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_state hash;
    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, (const uint8_t *)PASS_PREFIX, strlen(PASS_PREFIX));
    crypto_hash_sha256_update(&hash, (const uint8_t *)own, strlen(own));
    crypto_hash_sha256_final(&hash, derived);
    pass_secret secret;
    sodium_bin2hex(secret.text, sizeof secret.text, derived, sizeof derived);
    return secret;
}

char *ep_make_pass(const ep_context *context, const ep_claims *claims)
{
    ep_claims brief = *claims;
    brief.expiry = (double)(int64_t)context->unix_time + PASS_SECONDS;
    pass_secret secret = secret_of(context);
    char *token = ep_token_make((ep_signer){.secret = secret.text}, &brief);
    size_t size = sizeof PASS_PREFIX + strlen(token);
    char *pass = ep_allocate(size);
    ep_format(pass, size, PASS_PREFIX "%s", token);
    free(token);
    return pass;
}

bool ep_is_pass(const ep_context *context, const char *token)
{
    return context->node != NULL && token != NULL && ep_text_after(token, PASS_PREFIX) != NULL;
}

bool ep_check_pass(const ep_context *context, const char *token, ep_claims *claims, ep_error *error)
{
    pass_secret secret = secret_of(context);
    return ep_token_check((ep_signer){.secret = secret.text}, token + strlen(PASS_PREFIX), context->unix_time, claims,
                          error);
}
