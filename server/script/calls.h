// A script's `call`: any command or query, as an admin, at a price in steps.
#pragma once

#include "proto/json/value.h"
#include "server/journal/recorder.h"
#include "sim/base/schema.h"

typedef struct ep_script_reach ep_script_reach;

/// Answers a method that is no command, as for an admin over the network, or returns NULL. `effort` receives a rough
/// price, in seconds, that follows from the saved state alone.
typedef cJSON *ep_query_answerer(const ep_script_reach *reach, const char *method, cJSON *params, ep_arena *arena,
                                 double *effort, ep_error *error);

/// What of the server a script's calls reach.
struct ep_script_reach {
    ep_world *world;
    ep_recorder *recorder; ///< Journals its commands. It may be NULL.
    ep_query_answerer *query;
    bool (*check_command)(const ep_command *command, ep_error *error); ///< What the simulation cannot.
};

/// Seconds that a step stands for, as on a slow core of today.
#define EP_COST_OF_STEP 8e-9
/// The same for a step of an autopilot's guidance.
#define EP_COST_OF_GUIDANCE_STEP 0.3e-6

/// The result, or NULL. It may change `params`, and sets `steps` either way. `arena` is room for the call alone.
cJSON *ep_answer_script(const ep_script_reach *reach, const char *method, cJSON *params, ep_arena *arena, double *steps,
                        ep_error *error);

/// Lua cannot tell an empty list from an empty object, but the schema can.
void ep_mend_empty_lists(const ep_schema *schema, cJSON *object);
