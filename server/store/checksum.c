#include "server/store/checksum.h"

#include "server/journal/commit.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"

static uint64_t add_value(uint64_t sum, int type, uint64_t bits)
{
    return ep_hash_mix(ep_hash_mix(sum, (uint64_t)type), bits);
}

static uint64_t bits_of(sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_INTEGER) {
        return (uint64_t)sqlite3_value_int64(value);
    }
    const void *bytes = sqlite3_value_blob(value);
    return bytes != NULL ? ep_hash_bytes(bytes, (size_t)sqlite3_value_bytes(value)) : 0;
}

static int64_t sum_of(int count, sqlite3_value **values)
{
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_type(values[i]);
        sum = add_value(sum, type, bits_of(values[i]));
    }
    return (int64_t)sum;
}

int64_t ep_checksum_of(int64_t number, const char *text)
{
    return (int64_t)add_value(add_value(0, SQLITE_INTEGER, (uint64_t)number), SQLITE_TEXT, ep_hash_text(text));
}

static void checksum(sqlite3_context *call, int count, sqlite3_value **values)
{
    sqlite3_result_int64(call, sum_of(count, values));
}

static void xxh3(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    sqlite3_result_int64(call, (int64_t)bits_of(values[0]));
}

static void request_hash(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    const char *method = (const char *)sqlite3_value_text(values[0]);
    const char *params = (const char *)sqlite3_value_text(values[1]);
    if (method != NULL && params != NULL) {
        sqlite3_result_int64(call, (int64_t)ep_request_hash(method, params));
    }
}

static void sound(sqlite3_context *call, int count, sqlite3_value **values)
{
    char message[128];
    if (count < 3 || sum_of(count - 2, values + 2) == sqlite3_value_int64(values[1])) {
        sqlite3_result_int(call, 1);
        return;
    }
    const unsigned char *row = sqlite3_value_text(values[2]);
    ep_format(message, sizeof message, "row %.40s of its %s table fails its checksum",
              row != NULL ? (const char *)row : "?", sqlite3_value_text(values[0]));
    sqlite3_result_error(call, message, -1);
}

int ep_add_checksums(sqlite3 *db)
{
    static const struct {
        const char *name;
        int arguments; ///< -1 for any number.
        void (*function)(sqlite3_context *call, int count, sqlite3_value **values);
    } FUNCTIONS[] = {
        {"checksum", -1, checksum}, {"xxh3", 1, xxh3}, {"request_hash", 2, request_hash}, {"sound", -1, sound}};
    int status = SQLITE_OK;
    for (size_t i = 0; status == SQLITE_OK && i < EP_COUNT(FUNCTIONS); i++) {
        status = sqlite3_create_function(db, FUNCTIONS[i].name, FUNCTIONS[i].arguments, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                         NULL, FUNCTIONS[i].function, NULL, NULL);
    }
    return status;
}
