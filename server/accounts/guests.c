#include "server/accounts/guests.h"

#include "sim/base/text.h"

#include <sodium.h>

/// An account is the prefix, and then in hexadecimal a random nonce and the address's tag, masked by a hash of that.
enum {
    PART_BYTES = 6
};

typedef struct part {
    uint8_t bytes[PART_BYTES];
} part;

/// `purpose` keeps each use of the secret apart from the others, and from the signing of tokens.
static part keyed_hash(const char *secret, const char *purpose, const void *message, size_t size)
{
    crypto_generichash_state state;
    uint8_t hash[crypto_generichash_BYTES];
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    crypto_generichash_update(&state, (const uint8_t *)secret, strlen(secret) + 1);
    crypto_generichash_update(&state, (const uint8_t *)purpose, strlen(purpose) + 1);
    crypto_generichash_update(&state, message, size);
    crypto_generichash_final(&state, hash, sizeof hash);
    part result;
    memcpy(result.bytes, hash, sizeof result.bytes);
    return result;
}

/// It also unmasks.
static part masked(const char *secret, part nonce, part tag)
{
    part mask = keyed_hash(secret, "mask", nonce.bytes, sizeof nonce.bytes);
    for (size_t i = 0; i < PART_BYTES; i++) {
        tag.bytes[i] ^= mask.bytes[i];
    }
    return tag;
}

static ep_account_name name_of(const char *kind, const part *parts, size_t count)
{
    char digits[4 * PART_BYTES + 1];
    ep_account_name name;
    ep_format(name.text, sizeof name.text, EP_GUEST_PREFIX "%s%s", kind,
              sodium_bin2hex(digits, sizeof digits, (const uint8_t *)parts, count * sizeof *parts));
    return name;
}

ep_account_name ep_new_guest(const char *secret, const char *peer)
{
    part parts[2];
    randombytes_buf(parts, sizeof parts);
    if (peer[0] != '\0') {
        parts[1] = masked(secret, parts[0], keyed_hash(secret, "address", peer, strlen(peer)));
    }
    return name_of("", parts, EP_COUNT(parts));
}

ep_account_name ep_guests_address(const char *secret, const char *account)
{
    const char *digits = ep_text_after(account, EP_GUEST_PREFIX);
    part parts[2];
    size_t size = 0;
    if (digits == NULL ||
        sodium_hex2bin((uint8_t *)parts, sizeof parts, digits, strlen(digits), NULL, &size, NULL) != 0 ||
        size != sizeof parts) {
        return (ep_account_name){0};
    }
    part tag = masked(secret, parts[0], parts[1]);
    return name_of("@", &tag, 1);
}
