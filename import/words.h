// The words that options and properties choose from.
#pragma once

#include "epicycle/types.h"

/// By `ep_import_kind` and by `ep_collision`. Each ends in NULL.
extern const char *const ep_import_kind_names[], *const ep_collision_names[];

/// Finds `word`, which may be NULL, in a list that ends in NULL. If it is not there, this blames `key`.
bool ep_choose(const char *const *words, const char *word, const char *key, int *index, ep_error *error);
