// The server's log on standard error, as text or as lines of JSON.
#pragma once

#include <stdbool.h>

typedef struct ep_logger {
    bool is_json;
} ep_logger;

/// Whatever the arguments hold, each writes one line with no control character.
__attribute__((format(printf, 2, 3))) void ep_log_info(ep_logger log, const char *format, ...);
__attribute__((format(printf, 2, 3))) void ep_log_error(ep_logger log, const char *format, ...);
