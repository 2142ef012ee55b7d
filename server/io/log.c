#include "server/io/log.h"

#include "proto/json/value.h"
#include "sim/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((format(printf, 3, 0))) static void write_line(ep_logger log, const char *level, const char *format,
                                                             va_list values)
{
    ep_printable line;
    (void)vsnprintf(line.text, sizeof line.text, format, values);
    ep_make_printable(line.text);
    if (!log.is_json) {
        (void)fprintf(stderr, "epicycle: %s\n", line.text);
        return;
    }
    char stamp[32];
    struct tm parts;
    (void)strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    cJSON *json = cJSON_CreateObject();
    ep_json_set_text(json, "time", stamp);
    ep_json_set_text(json, "level", level);
    ep_json_set_text(json, "message", line.text);
    char *text = ep_json_finish(json);
    (void)fprintf(stderr, "%s\n", text);
    free(text);
}

void ep_log_info(ep_logger log, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_line(log, "info", format, values);
    va_end(values);
}

void ep_log_error(ep_logger log, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_line(log, "error", format, values);
    va_end(values);
}
