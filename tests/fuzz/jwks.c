// An identity provider's key set, and a signature that none of its keys made.
#include <string.h>

#include "server/accounts/jwks.h"
#include "tests/fuzz/bench.h"

static bool run(ep_reader input)
{
    static const char *const ALGORITHMS[] = {"RS256", "ES256", "EdDSA"};
    static const char MESSAGE[] = "nobody signed this";
    ep_error error;
    ep_jwks *keys = ep_jwks_read(input.next, input.left, &error);
    if (keys == NULL) {
        insist_on_explanation(&error);
        return false;
    }
    uint8_t bytes[64];
    memset(bytes, 1, sizeof bytes);
    ep_bytes signature = {.items = bytes, .count = sizeof bytes};
    for (size_t i = 0; i < EP_COUNT(ALGORITHMS); i++) {
        INSIST(!ep_jwks_verify(keys, ALGORITHMS[i], NULL, (ep_span){MESSAGE, MESSAGE + strlen(MESSAGE)}, &signature,
                               &error),
               "a signature that nobody made was accepted");
        insist_on_explanation(&error);
    }
    ep_jwks_free(keys);
    return true;
}

/// The public keys of RFC 8037, appendix A.2, and RFC 7515, appendix A.3.
static void sow(seed_taker *take, void *context)
{
    static const char *const SEEDS[] = {
        "{\"keys\":[{\"kty\":\"OKP\",\"crv\":\"Ed25519\",\"kid\":\"a\",\"use\":\"sig\","
        "\"x\":\"11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo\"}]}",
        "{\"keys\":[{\"kty\":\"EC\",\"crv\":\"P-256\",\"alg\":\"ES256\",\"x\":"
        "\"f83OJ3D2xF1Bg8vub9tLe1gHMzV76e8Tus9uPHvRVEU\","
        "\"y\":\"x_FEzRu9m36HLN_tue659LNpXW6pCyStikYjKIWI5a0\"},"
        "{\"kty\":\"RSA\",\"use\":\"enc\",\"n\":\"AQAB\",\"e\":\"AQAB\"}]}",
    };
    for (size_t i = 0; i < EP_COUNT(SEEDS); i++) {
        take(context, SEEDS[i], strlen(SEEDS[i]));
    }
}

const fuzz_target jwks_target = {"jwks", run, sow};
