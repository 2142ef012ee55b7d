// JSON results on standard output, as they are or as tables for people. No text can steer the terminal.
#pragma once

#include "proto/json/value.h"

/// It takes `json`.
void ep_print_json(cJSON *json, const char *after);
/// A line for each member, with those of an inner object under a dotted key.
void ep_print_members(const cJSON *object);
/// A row for each object of a list, and a column for each member of the first.
void ep_print_rows(const cJSON *list);
/// An event on one line.
void ep_print_event_line(const cJSON *event);
