#include <stdlib.h>
#include <string.h>

#include "tests/support/fake_host.h"

static const char *verdict(ep_signer signer, const char *token, double now)
{
    ep_claims claims;
    ep_error error;
    return ep_token_check(signer, token, now, &claims, &error)
               ? text("%s %s %s", claims.account, ep_role_names[claims.role], claims.name)
               : text("%s: %s", ep_reason_name(error.reason), error.message);
}

/// Made by Python's hmac and base64 modules, from {"sub":"zoë","role":"player","exp":2000,"nbf":1000,"aud":["a","b"]}.
static const char FOREIGN[] = "eyJ0eXAiOiJKV1QiLCJhbGciOiJIUzI1NiJ9."
                              "eyJzdWIiOiJ6b8OrIiwicm9sZSI6InBsYXllciIsImV4cCI6MjAwMCwibmJmIjoxMDAwLCJhdWQiOlsiYSIsImIi"
                              "XX0.3PhC4VN3FbQdrlrd1DW4DauinQ66z0xv6uE6HSRGxsE";

Test(tokens, one_from_another_library_works_within_its_times_and_audience)
{
    EXPECT_TEXT(verdict((ep_signer){FAKE_SECRET, "b"}, FOREIGN, 1500), "zoë player ");
    EXPECT_CONTAINS(verdict((ep_signer){FAKE_SECRET, "c"}, FOREIGN, 1500), "\"aud\" does not match");
    EXPECT_TEXT(verdict((ep_signer){FAKE_SECRET}, FOREIGN, 940), "zoë player ");
    EXPECT_CONTAINS(verdict((ep_signer){FAKE_SECRET}, FOREIGN, 939), "not valid yet");
    EXPECT_CONTAINS(verdict((ep_signer){FAKE_SECRET}, FOREIGN, 2000), "token_expired");
    EXPECT_CONTAINS(verdict((ep_signer){FAKE_SECRET "!"}, FOREIGN, 1500), "wrong signature");
}

Test(tokens, one_that_is_altered_cut_short_or_unsigned_is_refused)
{
    ep_signer signer = {FAKE_SECRET};
    const char *token = keep(ep_token_make(signer, &(ep_claims){EP_ROLE_ADMIN, "ada", "Ada \"L\"", 100}), free);
    EXPECT_TEXT(verdict(signer, token, 0), "ada admin Ada \"L\"");
    for (size_t i = 0; i < strlen(token); i++) {
        char *altered = text("%s", token);
        altered[i] = altered[i] == 'A' ? 'Q' : 'A';
        EXPECT_CONTAINS(verdict(signer, altered, 0), "bad_token");
        altered[i] = '\0';
        EXPECT_CONTAINS(verdict(signer, altered, 0), "bad_token");
    }
    EXPECT_CONTAINS(verdict(signer, text("eyJhbGciOiJub25lIn0%s", strchr(token, '.')), 0), "must be signed with HS256");
}
