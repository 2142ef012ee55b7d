// Tokens. The input is tried as it is, and then as a header and claims that someone with the secret has signed.
#include <sodium.h>
#include <string.h>

#include "server/accounts/ticket.h"
#include "sim/base/text.h"
#include "tests/fuzz/bench.h"

static const ep_signer SIGNER = {BENCH_SECRET, "game"};
static const double NOW = 1000;

static void put_base64(ep_bytes *out, const uint8_t *bytes, size_t size)
{
    size_t room = sodium_base64_encoded_len(size, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    char *text = sodium_bin2base64(ep_allocate(room), room, bytes, size, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    ep_put_bytes(out, text, strlen(text));
    free(text);
}

static char *signed_token(ep_reader input)
{
    ep_bytes token = {0};
    ep_reader header = input;
    next_piece(&input, &header);
    put_base64(&token, header.next, header.left);
    EP_PUSH(&token, '.');
    put_base64(&token, input.next, input.left);
    uint8_t signature[crypto_auth_hmacsha256_BYTES];
    _Static_assert(sizeof BENCH_SECRET == crypto_auth_hmacsha256_KEYBYTES + 1, "the secret serves as a whole key");
    crypto_auth_hmacsha256(signature, token.items, token.count, (const uint8_t *)BENCH_SECRET);
    EP_PUSH(&token, '.');
    put_base64(&token, signature, sizeof signature);
    EP_PUSH(&token, 0);
    return (char *)token.items;
}

static bool run(ep_reader input)
{
    ep_error error;
    ep_claims claims;
    char *token = text_of(input);
    INSIST(!ep_token_check(SIGNER, token, NOW, &claims, &error), "a token that nobody signed was accepted");
    insist_on_explanation(&error);
    ep_ticket ticket = {0};
    ep_ticket_issue(&ticket, "ada", NOW);
    INSIST(ep_ticket_account(token) == NULL || !ep_ticket_matches(&ticket, token, NOW), "a ticket was guessed");
    free(token);

    token = signed_token(input);
    bool is_accepted = ep_token_check(SIGNER, token, NOW, &claims, &error);
    free(token);
    if (!is_accepted) {
        insist_on_explanation(&error);
        return false;
    }
    INSIST(claims.role < EP_ROLE_COUNT && claims.expiry > NOW && ep_is_plain_name(claims.account) &&
               (claims.name[0] == '\0' || ep_is_plain_name(claims.name)),
           "a token was accepted with unsound claims");
    return true;
}

static void sow(seed_taker *take, void *context)
{
    static const char *const SEEDS[] = {
        "{\"alg\":\"HS256\"}\n--\n{\"sub\":\"ada\",\"role\":\"admin\",\"exp\":2000,\"aud\":\"game\"}",
        "{\"alg\":\"HS256\",\"typ\":\"JWT\"}\n--\n{\"sub\":\"Zo\\u00eb\",\"name\":\"Zoë \\ud83d\\ude80\","
        "\"role\":\"player\",\"exp\":1e9,\"nbf\":-0.5,\"aud\":[null,true,{},\"game\"]}",
    };
    for (size_t i = 0; i < EP_COUNT(SEEDS); i++) {
        take(context, SEEDS[i], strlen(SEEDS[i]));
    }
}

const fuzz_target token_target = {"token", run, sow};
