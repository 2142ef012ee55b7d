// A cluster's directory in PostgreSQL, for the calls that may wait: before a node serves, and after.
#pragma once

#include "epicycle/types.h"

#include <cjson/cJSON.h>
#include <libpq-fe.h>

/// Rises whenever directory.sql changes in a way that a running node would notice.
#define EP_DIRECTORY_VERSION 1

/// Refuses what is no URL or connection string. The message never repeats it, since it may hold a password.
bool ep_check_directory_url(const char *url, ep_error *error);
/// Begins a connection with the settings that a node needs, or makes the whole of it.
PGconn *ep_directory_connect(const char *url, bool waits);
/// Says on one line why a call failed. `result` may be NULL. It is false.
bool ep_directory_fail(const PGconn *connection, const PGresult *result, ep_error *error);
/// Calls a function of directory.sql, which it installs if need be, and returns the answer, or NULL. A `refusal` fails
/// with EP_REFUSED. It deletes `request`.
cJSON *ep_directory_call(const char *url, const char *function, cJSON *request, ep_error *error);
