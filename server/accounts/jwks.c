#include "server/accounts/jwks.h"

#include "proto/json/jsonc.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

enum {
    LEAST_RSA_BITS = 2048,
    MOST_RSA_BITS = 8192,
    COORDINATE_BYTES = 32, ///< Of P-256 and of Ed25519.
    UNCOMPRESSED_POINT = 4
};

/// Each returns NULL, with `error` set, for a key that is malformed.
typedef EVP_PKEY *key_reader(const cJSON *jwk, ep_error *error);

static bool read_member(const cJSON *jwk, const char *name, ep_bytes *bytes, ep_error *error)
{
    const char *text = ep_json_get_text(jwk, name);
    return (text != NULL && text[0] != '\0' && ep_read_base64url((ep_span){text, text + strcspn(text, "=")}, bytes)) ||
           EP_INVALID(error, name, "it must be there, in base64url");
}

/// It frees `builder`.
static EVP_PKEY *build_key(const char *type, OSSL_PARAM_BLD *builder)
{
    OSSL_PARAM *params = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    EVP_PKEY *key = NULL;
    if (EVP_PKEY_fromdata_init(context) == 1) {
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, params);
    }
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(params);
    OSSL_PARAM_BLD_free(builder);
    return key;
}

static BIGNUM *read_integer(const cJSON *jwk, const char *name, ep_error *error)
{
    ep_bytes bytes = {0};
    BIGNUM *number = read_member(jwk, name, &bytes, error) ? BN_bin2bn(bytes.items, (int)bytes.count, NULL) : NULL;
    free(bytes.items);
    return number;
}

static EVP_PKEY *read_rsa(const cJSON *jwk, ep_error *error)
{
    BIGNUM *modulus = read_integer(jwk, "n", error);
    BIGNUM *exponent = modulus != NULL ? read_integer(jwk, "e", error) : NULL;
    EVP_PKEY *key = NULL;
    if (exponent != NULL && (BN_num_bits(modulus) < LEAST_RSA_BITS || BN_num_bits(modulus) > MOST_RSA_BITS)) {
        ep_error_set(error, EP_INVALID_PARAMS, "n", "it has %d bits, and must have from %d to %d", BN_num_bits(modulus),
                     LEAST_RSA_BITS, MOST_RSA_BITS);
    } else if (exponent != NULL && (!BN_is_odd(exponent) || BN_is_one(exponent) || BN_num_bits(exponent) > 64)) {
        ep_error_set(error, EP_INVALID_PARAMS, "e", "it is no usable exponent");
    } else if (exponent != NULL) {
        OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
        OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, modulus);
        OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, exponent);
        key = build_key("RSA", builder);
    }
    BN_free(modulus);
    BN_free(exponent);
    return key;
}

static EVP_PKEY *read_p256(const cJSON *jwk, ep_error *error)
{
    ep_bytes point = {0};
    EVP_PKEY *key = NULL;
    EP_PUSH(&point, UNCOMPRESSED_POINT);
    if (read_member(jwk, "x", &point, error) && read_member(jwk, "y", &point, error)) {
        OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
        OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0);
        OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point.items, point.count);
        key = build_key("EC", builder);
    }
    free(point.items);
    return key;
}

static EVP_PKEY *read_ed25519(const cJSON *jwk, ep_error *error)
{
    ep_bytes point = {0};
    EVP_PKEY *key = read_member(jwk, "x", &point, error)
                        ? EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL, point.items, point.count)
                        : NULL;
    free(point.items);
    return key;
}

typedef struct signing {
    const char *name, *key_type;
    const char *curve;  ///< Or NULL.
    const char *digest; ///< NULL where the signature has its own.
    bool is_ecdsa;
    key_reader *read;
} signing;

static const signing ALGORITHMS[] = {
    {.name = "RS256", .key_type = "RSA", .digest = "SHA256", .read = read_rsa},
    {.name = "ES256", .key_type = "EC", .curve = "P-256", .digest = "SHA256", .is_ecdsa = true, .read = read_p256},
    {.name = "EdDSA", .key_type = "OKP", .curve = "Ed25519", .read = read_ed25519},
};

typedef struct public_key {
    char *id; ///< Or NULL.
    const signing *use;
    EVP_PKEY *key;
} public_key;

struct ep_jwks {
    EP_ARRAY(public_key) keys;
};

static bool says(const cJSON *jwk, const char *name, const char *value)
{
    return ep_json_get_text(jwk, name) != NULL && strcmp(ep_json_get_text(jwk, name), value) == 0;
}

static bool allows(const cJSON *jwk, const char *name, const char *value)
{
    return ep_json_get(jwk, name) == NULL || says(jwk, name, value);
}

/// The key alone decides its algorithm, so that no token can have it used for another.
static const signing *algorithm_of(const cJSON *jwk)
{
    for (const signing *next = ALGORITHMS; next < ALGORITHMS + EP_COUNT(ALGORITHMS); next++) {
        if (says(jwk, "kty", next->key_type) && (next->curve == NULL || says(jwk, "crv", next->curve)) &&
            allows(jwk, "alg", next->name) && allows(jwk, "use", "sig")) {
            return next;
        }
    }
    return NULL;
}

static bool add_key(ep_jwks *set, const cJSON *jwk, ep_error *error)
{
    const signing *use = algorithm_of(jwk);
    if (use == NULL) {
        return true;
    }
    if (set->keys.count == EP_MAX_JWKS_KEYS) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a set may have at most %d keys for signatures", EP_MAX_JWKS_KEYS);
    }
    ep_error_set(error, EP_INVALID_PARAMS, "", "it is no sound key for %s", use->name);
    EVP_PKEY *key = use->read(jwk, error);
    ERR_clear_error();
    if (key != NULL) {
        EP_PUSH(&set->keys, (public_key){.id = ep_text_copy(ep_json_get_text(jwk, "kid")), .use = use, .key = key});
    }
    return key != NULL;
}

static bool add_keys(ep_jwks *set, const cJSON *list, ep_error *error)
{
    if (!cJSON_IsArray(list)) {
        return EP_INVALID(error, "", "this is no JWKS, which is an object with a list of \"keys\"");
    }
    size_t index = 0;
    for (const cJSON *jwk = list->child; jwk != NULL; jwk = jwk->next, index++) {
        if (!add_key(set, jwk, error)) {
            return EP_WITHIN(error, "keys[%zu]", index);
        }
    }
    return set->keys.count > 0 || EP_INVALID(error, "keys", "none is for RS256, ES256 or EdDSA signatures");
}

ep_jwks *ep_jwks_read(const uint8_t *bytes, size_t size, ep_error *error)
{
    ep_bytes text = {0};
    ep_jsonc_to_json(bytes, size, &text);
    EP_PUSH(&text, ' ');
    cJSON *json = ep_json_parse((const char *)text.items, text.count, error);
    ep_jwks *set = EP_NEW(ep_jwks);
    if (json == NULL || !add_keys(set, ep_json_get(json, "keys"), error)) {
        ep_jwks_free(set);
        set = NULL;
    }
    cJSON_Delete(json);
    free(text.items);
    return set;
}

void ep_jwks_free(ep_jwks *keys)
{
    if (keys != NULL) {
        EP_EACH (key, &keys->keys) {
            free(key->id);
            EVP_PKEY_free(key->key);
        }
        free(keys->keys.items);
        free(keys);
    }
}

bool ep_is_public_key_algorithm(const char *algorithm)
{
    for (size_t i = 0; algorithm != NULL && i < EP_COUNT(ALGORITHMS); i++) {
        if (strcmp(ALGORITHMS[i].name, algorithm) == 0) {
            return true;
        }
    }
    return false;
}

static bool verify(const public_key *key, ep_span message, const uint8_t *signature, size_t size)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_sound = EVP_DigestVerifyInit_ex(context, NULL, key->use->digest, NULL, NULL, key->key, NULL) == 1 &&
                    EVP_DigestVerify(context, signature, size, (const uint8_t *)message.start,
                                     (size_t)(message.end - message.start)) == 1;
    EVP_MD_CTX_free(context);
    // What is left there would be taken for a fault of some connection's TLS.
    ERR_clear_error();
    return is_sound;
}

/// JWS gives the two numbers of an ECDSA signature side by side, and OpenSSL wants them in DER.
static bool verify_ecdsa(const public_key *key, ep_span message, const ep_bytes *signature)
{
    if (signature->count != 2 * (size_t)COORDINATE_BYTES) {
        return false;
    }
    ECDSA_SIG *pair = ECDSA_SIG_new();
    ECDSA_SIG_set0(pair, BN_bin2bn(signature->items, COORDINATE_BYTES, NULL),
                   BN_bin2bn(signature->items + COORDINATE_BYTES, COORDINATE_BYTES, NULL));
    uint8_t *der = NULL;
    int size = i2d_ECDSA_SIG(pair, &der);
    bool is_sound = size > 0 && verify(key, message, der, (size_t)size);
    OPENSSL_free(der);
    ECDSA_SIG_free(pair);
    return is_sound;
}

bool ep_jwks_verify(const ep_jwks *keys, const char *algorithm, const char *kid, ep_span message,
                    const ep_bytes *signature, ep_error *error)
{
    bool has_key = false;
    EP_EACH (key, &keys->keys) {
        if (strcmp(key->use->name, algorithm) == 0 && (kid == NULL || (key->id != NULL && strcmp(key->id, kid) == 0))) {
            has_key = true;
            if (key->use->is_ecdsa ? verify_ecdsa(key, message, signature)
                                   : verify(key, message, signature->items, signature->count)) {
                return true;
            }
        }
    }
    if (has_key) {
        return EP_FAIL(error, EP_BAD_TOKEN, "",
                       "the token has a wrong signature: it was altered, or made with another key");
    }
    return EP_FAIL(error, EP_BAD_TOKEN, "",
                   "the token is signed with a key that the server does not have: %s, with the \"kid\" \"%.100s\"",
                   algorithm, kid != NULL ? kid : "");
}
