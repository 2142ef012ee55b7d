// The short words of `epicycle ctl`, each of which stands for a method and its params.
#pragma once

#include "proto/json/value.h"

typedef struct ep_verb {
    const char *name, *operands, *method;
    const char *keys[3]; ///< The param that each operand gives.
    int least;           ///< Operands that it needs.
    const char *fixed;   ///< Params in JSON that it starts from, or NULL.
} ep_verb;

/// For help.
extern const char ep_verbs_summary[];

/// NULL if there is none.
const ep_verb *ep_verb_named(const char *name);
/// The params for up to three operands, which end in NULL if there are fewer. NULL is wrong usage.
cJSON *ep_verb_params(const ep_verb *verb, const char *const *operands, ep_error *error);
