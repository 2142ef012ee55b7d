// Printing a class so that people and diffs can follow it.
#pragma once

#include "proto/json/value.h"

/// To standard output, with a line for each key and for each item of a list of objects.
void ep_print_class(const cJSON *class);
