// JSON to structs and back, for any struct that has a schema.
#pragma once

#include "epicycle/command.h"
#include "proto/json/value.h"
#include "sim/base/schema.h"

/// Fills in a zeroed `object`, with what it points to in `arena`. NULL is an empty object, and a null member is one
/// left out. An unknown key is an error.
bool ep_decode(const ep_schema *schema, const cJSON *json, void *object, ep_arena *arena, ep_error *error);

/// The shortest JSON that decodes to `object`.
cJSON *ep_encode(const ep_schema *schema, const void *object);
/// The same, but a mesh's lists are already text, which is several times quicker. It is good only for printing.
cJSON *ep_encode_to_print(const ep_schema *schema, const void *object);

/// Decodes the params of a command whose method is set.
bool ep_decode_params(const cJSON *params, ep_command *command, ep_arena *arena, ep_error *error);
cJSON *ep_encode_params(const ep_command *command);

/// Blames "method" if there is no such command.
bool ep_find_command(const char *name, ep_method *method, ep_error *error);

/// Fills in a zeroed command from its method's name and the text of its params. An error's path starts at one of those.
bool ep_read_command(const char *method, const char *params, ep_command *command, ep_arena *arena, ep_error *error);

/// Refuses any key of `object` that is not in the NULL-terminated list.
bool ep_check_keys(const cJSON *object, const char *const *keys, ep_error *error);

/// Says what was expected, and what `json` is instead. It is false.
bool ep_expected(const cJSON *json, const char *what, ep_error *error);
