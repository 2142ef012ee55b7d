// Text and JSON that last until the test ends, so that a test frees nothing.
//
// In every format that a test gives for JSON, a single quote stands for a double one.
#pragma once

#include <stdarg.h>

#include "proto/json/value.h"

#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/// Returns `thing`, and releases it when the test ends, before whatever was kept earlier.
void *keep(void *thing, void (*release)(void *thing));
/// How many things are kept, and releasing all but so many, for a test of very many cases.
size_t count_kept(void);
void release_kept(size_t but);
cJSON *keep_json(cJSON *json);

PRINTF(1) char *text(const char *format, ...);
PRINTF(1) char *json_text(const char *format, ...);
char *text_from(const char *format, va_list values);
char *json_text_from(const char *format, va_list values);
cJSON *parsed(const char *json);
char *printed(const cJSON *json);

/// The value at a path such as "segments.0.orbit", or NULL. An index of -1 is the last item.
cJSON *json_at(const cJSON *json, const char *path);

// Each of these fails the test unless the path leads to its type.
double number_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);
ep_vec3 vector_at(const cJSON *json, const char *path);
int count_at(const cJSON *json, const char *path);

/// JSON that reads back to the same bits.
char *vector_text(ep_vec3 vector);
