// Filling in an `ep_error`. The macros are false, so that a failing function can return them.
#pragma once

#include "epicycle/types.h"

/// Whatever the arguments hold, the message comes out as one line of valid UTF-8.
__attribute__((format(printf, 4, 5))) void ep_error_set(ep_error *error, ep_reason reason, const char *path,
                                                        const char *format, ...);

/// Puts the key or index of an enclosing value in front of the error's path.
__attribute__((format(printf, 2, 3))) void ep_error_nest(ep_error *error, const char *format, ...);

/// Folds `place` and the path into the message, as "place: path: message". An empty part is left out.
void ep_error_locate(ep_error *error, const char *place);

#define EP_FAIL(error, reason, path, ...) (ep_error_set(error, reason, path, __VA_ARGS__), false)
#define EP_INVALID(error, path, ...) EP_FAIL(error, EP_INVALID_PARAMS, path, __VA_ARGS__)
#define EP_WITHIN(error, ...) (ep_error_nest(error, __VA_ARGS__), false)
