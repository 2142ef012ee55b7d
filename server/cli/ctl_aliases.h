// The short words of `epicycle ctl`, each of which stands for a method and its params.
#pragma once

#include "proto/json/value.h"

typedef struct ep_alias {
    const char *name, *operands, *method;
    const char *keys[3]; ///< The param that each operand gives.
    int least;           ///< Operands that it needs.
    const char *fixed;   ///< Params in JSON that it starts from, or NULL.
} ep_alias;

/// For help.
extern const char ep_aliases_summary[];

/// NULL if there is none.
const ep_alias *ep_alias_named(const char *name);
/// The params for up to three operands, which end in NULL if there are fewer. NULL is wrong usage.
cJSON *ep_alias_params(const ep_alias *alias, const char *const *operands, ep_error *error);
