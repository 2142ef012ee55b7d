#include "server/core/token.h"

#include "proto/json/value.h"
#include "sim/base/bytes.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

#define BASE64_URL sodium_base64_VARIANT_URLSAFE_NO_PADDING

const char *const ep_role_names[EP_ROLE_COUNT] = {"spectator", "player", "admin"};

bool ep_role_named(const char *name, ep_role *role)
{
    for (*role = 0; name != NULL && *role < EP_ROLE_COUNT; (*role)++) {
        if (strcmp(ep_role_names[*role], name) == 0) {
            return true;
        }
    }
    return false;
}

bool ep_is_plain_name(const char *text)
{
    size_t length = text != NULL ? strlen(text) : 0;
    return length > 0 && length <= EP_MAX_NAME_BYTES && ep_utf8_prefix(text, length) == length &&
           !ep_text_has_control(text);
}

static void sign(const char *secret, const void *message, size_t size, uint8_t signature[crypto_auth_hmacsha256_BYTES])
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, (const uint8_t *)secret, strlen(secret));
    crypto_auth_hmacsha256_update(&state, message, size);
    crypto_auth_hmacsha256_final(&state, signature);
}

/// Leaves a terminator just past the end of `token`.
static void put_part(ep_bytes *token, const void *bytes, size_t size)
{
    size_t room = sodium_base64_encoded_len(size, BASE64_URL);
    ep_put_bytes(token, ".", token->count > 0);
    token->items = ep_grow(token->items, &token->capacity, token->count + room, 1);
    token->count += strlen(sodium_bin2base64((char *)token->items + token->count, room, bytes, size, BASE64_URL));
}

char *ep_token_make(ep_signer signer, const ep_claims *claims)
{
    static const char HEADER[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "sub", claims->account);
    ep_json_set_text(json, "role", ep_role_names[claims->role]);
    ep_json_set_number(json, "exp", ceil(claims->expiry));
    if (claims->name[0] != '\0') {
        ep_json_set_text(json, "name", claims->name);
    }
    if (signer.audience != NULL) {
        ep_json_set_text(json, "aud", signer.audience);
    }
    char *payload = ep_json_finish(json);
    ep_bytes token = {0};
    put_part(&token, HEADER, strlen(HEADER));
    put_part(&token, payload, strlen(payload));
    free(payload);
    uint8_t signature[crypto_auth_hmacsha256_BYTES];
    sign(signer.secret, token.items, token.count, signature);
    put_part(&token, signature, sizeof signature);
    return (char *)token.items;
}

static cJSON *parse_part(const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    size_t size = 0;
    uint8_t *bytes = ep_allocate(length);
    ep_error error;
    cJSON *json = sodium_base642bin(bytes, length, start, length, NULL, &size, NULL, BASE64_URL) == 0
                      ? ep_json_parse((const char *)bytes, size, &error)
                      : NULL;
    free(bytes);
    return json;
}

static bool is_signed(const char *secret, const char *token, const char *last_dot)
{
    uint8_t expected[crypto_auth_hmacsha256_BYTES];
    uint8_t given[sizeof expected];
    size_t size = 0;
    sign(secret, token, (size_t)(last_dot - token), expected);
    return sodium_base642bin(given, sizeof given, last_dot + 1, strlen(last_dot + 1), NULL, &size, NULL, BASE64_URL) ==
               0 &&
           size == sizeof given && sodium_memcmp(expected, given, sizeof given) == 0;
}

static bool is_for(const cJSON *claim, const char *audience)
{
    for (const cJSON *item = cJSON_IsArray(claim) ? claim->child : NULL; item != NULL; item = item->next) {
        if (cJSON_IsString(item) && strcmp(item->valuestring, audience) == 0) {
            return true;
        }
    }
    return cJSON_IsString(claim) && strcmp(claim->valuestring, audience) == 0;
}

static bool refuse(ep_error *error, const char *why)
{
    return EP_FAIL(error, EP_BAD_TOKEN, "", "the token %s", why);
}

static bool read_claims(ep_signer signer, const cJSON *payload, double unix_time, ep_claims *claims, ep_error *error)
{
    const char *name = ep_json_get_text(payload, "name");
    claims->expiry = ep_json_get_number(payload, "exp");
    if (!ep_is_plain_name(ep_json_get_text(payload, "sub"))) {
        return refuse(error, "needs a \"sub\": an account id of 1 to 128 bytes, with no control character");
    }
    if (!ep_role_named(ep_json_get_text(payload, "role"), &claims->role)) {
        return refuse(error, "needs a \"role\": admin, player or spectator");
    }
    if (isnan(claims->expiry)) {
        return refuse(error, "needs an \"exp\", in seconds since 1970");
    }
    if (signer.audience != NULL && !is_for(ep_json_get(payload, "aud"), signer.audience)) {
        return refuse(error, "is not for this server: its \"aud\" does not match");
    }
    if (ep_json_get_number(payload, "nbf") > unix_time) {
        return refuse(error, "is not valid yet");
    }
    ep_format(claims->account, sizeof claims->account, "%s", ep_json_get_text(payload, "sub"));
    ep_format(claims->name, sizeof claims->name, "%s", name != NULL && !ep_text_has_control(name) ? name : "");
    return unix_time < claims->expiry ||
           EP_FAIL(error, EP_TOKEN_EXPIRED, "", "the token expired %.0f s ago", unix_time - claims->expiry);
}

bool ep_token_check(ep_signer signer, const char *token, double unix_time, ep_claims *claims, ep_error *error)
{
    const char *first_dot = strchr(token, '.');
    const char *last_dot = strrchr(token, '.');
    if (first_dot == last_dot) {
        return refuse(error, "is no JWT, which has three parts with dots between them");
    }
    cJSON *header = parse_part(token, first_dot);
    const char *algorithm = ep_json_get_text(header, "alg");
    bool is_hs256 = algorithm != NULL && strcmp(algorithm, "HS256") == 0;
    cJSON_Delete(header);
    if (!is_hs256 || !is_signed(signer.secret, token, last_dot)) {
        return refuse(error, is_hs256 ? "has a wrong signature: it was altered, or made with another secret"
                                      : "must be signed with HS256");
    }
    cJSON *payload = parse_part(first_dot + 1, last_dot);
    bool is_valid = read_claims(signer, payload, unix_time, claims, error);
    cJSON_Delete(payload);
    return is_valid;
}
