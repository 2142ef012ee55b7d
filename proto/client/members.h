// Reading the members of what a server sends. Whatever is missing, or of the wrong type, counts as 0.
#pragma once

#include "proto/json/value.h"

double ep_number_in(const cJSON *object, const char *key);
ep_vec3 ep_vector_in(const cJSON *object, const char *key);
ep_quat ep_quaternion_in(const cJSON *object, const char *key);
ep_id ep_id_in(const cJSON *object, const char *key);
