#include <string.h>

#include "sim/base/memory.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"
#include "tests/support/values.h"

Test(json, any_double_reads_back_to_the_same_bits)
{
    ep_random random = {.seed = 1};
    for (int i = 0; i < 50000; i++) {
        union {
            uint64_t bits;
            double value;
        } number = {i == 0 ? (uint64_t)1 << 63 : i == 1 ? 1 : ep_random_bits(&random)}, back;
        if (isfinite(number.value)) {
            back.value = number_at(parsed(printed(keep_json(ep_json_number(number.value)))), "");
            REQUIRE(back.bits == number.bits, "%a came back as %a", number.value, back.value);
        }
    }
    EXPECT_TEXT(printed(keep_json(ep_json_number(0.1))), "0.1");
    EXPECT_TEXT(printed(keep_json(ep_json_number(NAN))), "null");
}

Test(json, what_is_not_json_or_would_be_misread_is_refused)
{
    static const char *const CASES[] = {"",
                                        "1e999",
                                        "01",
                                        "1.",
                                        "+1",
                                        "NaN",
                                        "[1,]",
                                        "{} x",
                                        "{'a': 1, 'a': 2}",
                                        "'\\u0000'",
                                        "'\\ud800'",
                                        "'\xc0\xaf'",
                                        "'\xed\xa0\x80'",
                                        "'a\tb'",
                                        "'\\x'",
                                        "{a: 1}"};
    ep_error error;
    for (size_t i = 0; i < EP_COUNT(CASES); i++) {
        const char *json = json_text("%s", CASES[i]);
        REQUIRE(ep_json_parse(json, strlen(json), &error) == NULL, "%s was accepted", json);
    }
    char deep[100000];
    memset(deep, '[', sizeof deep);
    EXPECT(ep_json_parse(deep, sizeof deep, &error) == NULL);
    EXPECT_TEXT(text_at(parsed("\"\\ud83d\\ude80\\n\""), ""), "🚀\n");
}

Test(json, text_is_escaped_and_laid_out_as_cjson_does_it)
{
    char every_byte[256] = {0};
    for (int i = 1; i < 256; i++) {
        every_byte[i - 1] = (char)i;
    }
    cJSON *json = cJSON_Parse("{\"a\": [], \"b\": {}, \"c\": [true, false, null, [\"\", {\"d\": 7}]]}");
    cJSON_AddStringToObject(json, every_byte, every_byte);
    char *wanted = cJSON_PrintUnformatted(json);
    char *text = ep_json_finish(json);
    EXPECT_TEXT(text, wanted);
    free(text);
    free(wanted);
}
