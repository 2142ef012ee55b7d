// Where two JSON values differ.
#pragma once

#include "proto/json/value.h"

/// Either value is NULL where its side has nothing at that path.
typedef void ep_difference_visitor(void *context, const char *path, const cJSON *one, const cJSON *other);

/// Visits each difference at its deepest path, such as `orbit.eccentricity` or `classes[2].mass`. The order of keys and
/// the spelling of numbers make none. Returns how many there are.
size_t ep_json_compare(const cJSON *one, const cJSON *other, ep_difference_visitor *visit, void *context);
