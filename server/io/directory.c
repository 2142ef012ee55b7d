#include "server/io/directory.h"

#include "proto/json/value.h"
#include "proto/worlds/bundled.h"
#include "sim/base/error.h"
#include "sim/base/text.h"

#include <stdlib.h>
#include <string.h>

/// directory.sql, which the build embeds.
extern const ep_embedded ep_directory_schema[];

bool ep_check_directory_url(const char *url, ep_error *error)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_sound = options != NULL;
    PQconninfoFree(options);
    return is_sound || EP_INVALID(error, "--cluster", "it must be a URL such as postgresql://user@host/database");
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

PGconn *ep_directory_connect(const char *url, bool waits)
{
    // The URL comes last, so that it can override the rest.
    static const char *const KEYS[] = {"connect_timeout", "tcp_user_timeout", "fallback_application_name", "dbname",
                                       NULL};
    const char *values[] = {"5", "10000", "epicycle", url, NULL};
    PGconn *connection = (waits ? PQconnectdbParams : PQconnectStartParams)(KEYS, values, true);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return connection;
}

bool ep_directory_fail(const PGconn *connection, const PGresult *result, ep_error *error)
{
    const char *cause = result != NULL ? PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY) : NULL;
    if (cause == NULL) {
        cause = PQerrorMessage(connection);
    }
    return EP_FAIL(error, EP_IO_ERROR, "", "PostgreSQL: %.*s", (int)strcspn(cause, "\n"), cause);
}

/// The result, or NULL. `parameter` may be NULL.
static PGresult *run(PGconn *connection, const char *sql, const char *parameter, ep_error *error)
{
    PGresult *result =
        parameter != NULL ? PQexecParams(connection, sql, 1, NULL, &parameter, NULL, NULL, 0) : PQexec(connection, sql);
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK) {
        ep_directory_fail(connection, result, error);
        PQclear(result);
        return NULL;
    }
    return result;
}

static bool execute(PGconn *connection, const char *sql, ep_error *error)
{
    PGresult *result = run(connection, sql, NULL, error);
    bool has_worked = result != NULL;
    PQclear(result);
    return has_worked;
}

/// It leaves a transaction open, so that a refusal installs nothing.
static bool install(PGconn *connection, ep_error *error)
{
    PGresult *found = run(connection,
                          "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '20s'; "
                          "SELECT pg_advisory_xact_lock(hashtext('epicycle')); "
                          "SELECT FROM pg_namespace WHERE nspname = 'epicycle'",
                          NULL, error);
    bool is_there = found != NULL && (PQntuples(found) > 0 || execute(connection, ep_directory_schema[0].text, error));
    PQclear(found);
    return is_there;
}

static cJSON *call(PGconn *connection, const char *function, const char *request, ep_error *error)
{
    PGresult *result = run(connection, ep_printable_of("SELECT epicycle.%s($1)", function).text, request, error);
    cJSON *answer =
        result != NULL ? ep_json_parse(PQgetvalue(result, 0, 0), (size_t)PQgetlength(result, 0, 0), error) : NULL;
    PQclear(result);
    const char *refusal = ep_json_get_text(answer, "refusal");
    if (refusal != NULL) {
        ep_error_set(error, EP_REFUSED, "", "%s", refusal);
    }
    if (answer != NULL && (refusal != NULL || !execute(connection, "COMMIT", error))) {
        cJSON_Delete(answer);
        return NULL;
    }
    return answer;
}

cJSON *ep_directory_call(const char *url, const char *function, cJSON *request, ep_error *error)
{
    char *text = ep_json_finish(request);
    PGconn *connection = ep_directory_connect(url, true);
    bool is_ready = (PQstatus(connection) == CONNECTION_OK || ep_directory_fail(connection, NULL, error)) &&
                    install(connection, error);
    cJSON *answer = is_ready ? call(connection, function, text, error) : NULL;
    PQfinish(connection);
    free(text);
    return answer;
}
