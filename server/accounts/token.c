#include "server/accounts/token.h"

#include "proto/json/value.h"
#include "sim/base/assert.h"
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
    ep_bytes bytes = {0};
    cJSON *json = ep_read_base64url((ep_span){start, end}, &bytes)
                      ? ep_json_parse((const char *)bytes.items, bytes.count, &(ep_error){0})
                      : NULL;
    free(bytes.items);
    return json;
}

static bool refuse(ep_error *error, const char *why)
{
    return EP_FAIL(error, EP_BAD_TOKEN, "", "the token %s", why);
}

static bool check_mac(const char *secret, ep_span message, const ep_bytes *signature, ep_error *error)
{
    uint8_t expected[crypto_auth_hmacsha256_BYTES];
    sign(secret, message.start, (size_t)(message.end - message.start), expected);
    return (signature->count == sizeof expected && sodium_memcmp(expected, signature->items, sizeof expected) == 0) ||
           refuse(error, "has a wrong signature: it was altered, or made with another secret");
}

/// `provider` is set to whoever signed it, or to NULL for the server itself.
static bool check_signature(const ep_signer *signer, const cJSON *header, ep_span message, const ep_provider **provider,
                            ep_error *error)
{
    const char *algorithm = ep_json_get_text(header, "alg");
    bool has_provider = signer->provider.keys != NULL;
    *provider = has_provider && ep_is_public_key_algorithm(algorithm) ? &signer->provider : NULL;
    if (*provider == NULL && (algorithm == NULL || strcmp(algorithm, "HS256") != 0)) {
        return refuse(error, has_provider ? "must be signed with RS256, ES256, EdDSA or HS256"
                                          : "must be signed with HS256, unless the server is given --jwks");
    }
    if (ep_json_get(header, "crit") != NULL) {
        return refuse(error, "has a \"crit\" header, and the server knows no extension");
    }
    ep_bytes signature = {0};
    if (!ep_read_base64url((ep_span){message.end + 1, message.end + strlen(message.end)}, &signature)) {
        signature.count = 0;
    }
    bool is_signed = *provider != NULL ? ep_jwks_verify(signer->provider.keys, algorithm,
                                                        ep_json_get_text(header, "kid"), message, &signature, error)
                                       : check_mac(signer->secret, message, &signature, error);
    free(signature.items);
    return is_signed;
}

/// Whether a claim is this text, or a list that has it.
static bool holds(const cJSON *claim, const char *text)
{
    for (const cJSON *item = cJSON_IsArray(claim) ? claim->child : NULL; item != NULL; item = item->next) {
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0) {
            return true;
        }
    }
    return cJSON_IsString(claim) && strcmp(claim->valuestring, text) == 0;
}

/// A name may itself have dots, as a URL does, so the whole is tried before it is taken for a path.
static const cJSON *claim_at(const cJSON *object, const char *path)
{
    const char *dot = strchr(path, '.');
    if (dot == NULL || ep_json_get(object, path) != NULL) {
        return ep_json_get(object, path);
    }
    char first[EP_MAX_NAME_BYTES + 1];
    ep_format(first, sizeof first, "%.*s", (int)(dot - path), path);
    return claim_at(ep_json_get(object, first), dot + 1);
}

/// Of several roles, the highest counts.
static bool read_role(const ep_provider *provider, const cJSON *payload, ep_role *role, ep_error *error)
{
    const char *name = provider != NULL && provider->role_claim != NULL ? provider->role_claim : "role";
    for (int next = EP_ROLE_COUNT - 1; next >= 0; next--) {
        if (holds(claim_at(payload, name), ep_role_names[next])) {
            *role = (ep_role)next;
            return true;
        }
    }
    if (provider != NULL && provider->has_default_role) {
        *role = provider->default_role;
        return true;
    }
    return EP_FAIL(error, EP_BAD_TOKEN, "", "the token needs a \"%s\": admin, player or spectator", name);
}

static bool check_parties(const ep_signer *signer, const ep_provider *provider, const cJSON *payload, ep_error *error)
{
    assert(provider == NULL || signer->audience != NULL);
    if (signer->audience != NULL && !holds(ep_json_get(payload, "aud"), signer->audience)) {
        return refuse(error, "is not for this server: its \"aud\" does not match");
    }
    const char *issuer = ep_json_get_text(payload, "iss");
    return provider == NULL || provider->issuer == NULL || (issuer != NULL && strcmp(issuer, provider->issuer) == 0) ||
           refuse(error, "is from another issuer: its \"iss\" does not match");
}

static bool read_claims(const ep_provider *provider, const cJSON *payload, ep_claims *claims, ep_error *error)
{
    const char *name = ep_json_get_text(payload, "name");
    claims->expiry = ep_json_get_number(payload, "exp");
    if (!ep_is_plain_name(ep_json_get_text(payload, "sub"))) {
        return refuse(error, "needs a \"sub\": an account id of 1 to 128 bytes, with no control character");
    }
    ep_format(claims->account, sizeof claims->account, "%s", ep_json_get_text(payload, "sub"));
    ep_format(claims->name, sizeof claims->name, "%s", name != NULL && !ep_text_has_control(name) ? name : "");
    return read_role(provider, payload, &claims->role, error) &&
           (!isnan(claims->expiry) || refuse(error, "needs an \"exp\", in seconds since 1970"));
}

static bool check_times(const cJSON *payload, double expiry, double unix_time, ep_error *error)
{
    // A token is often used in the very second that it was made, by an issuer whose clock is ahead.
    static const double CLOCK_SKEW = 60;
    if (ep_json_get_number(payload, "nbf") > unix_time + CLOCK_SKEW) {
        return refuse(error, "is not valid yet");
    }
    return unix_time < expiry ||
           EP_FAIL(error, EP_TOKEN_EXPIRED, "", "the token expired %.0f s ago", unix_time - expiry);
}

bool ep_token_check(ep_signer signer, const char *token, double unix_time, ep_claims *claims, ep_error *error)
{
    const char *first_dot = strchr(token, '.');
    const char *last_dot = strrchr(token, '.');
    if (first_dot == last_dot) {
        return refuse(error, "is no JWT, which has three parts with dots between them");
    }
    const ep_provider *provider = NULL;
    cJSON *header = parse_part(token, first_dot);
    bool is_signed = check_signature(&signer, header, (ep_span){token, last_dot}, &provider, error);
    cJSON *payload = is_signed ? parse_part(first_dot + 1, last_dot) : NULL;
    bool is_valid = is_signed && read_claims(provider, payload, claims, error) &&
                    check_parties(&signer, provider, payload, error) &&
                    check_times(payload, claims->expiry, unix_time, error);
    cJSON_Delete(header);
    cJSON_Delete(payload);
    return is_valid;
}
