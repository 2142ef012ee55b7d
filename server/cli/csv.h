// Records on standard output, as CSV or as JSON Lines.
#pragma once

#include "proto/json/value.h"

typedef struct ep_csv {
    /// For CSV, the paths of its columns, such as "position.0", ending in NULL. NULL is JSON Lines.
    const char *const *columns;
} ep_csv;

void ep_print_heading(ep_csv sheet);
/// It takes `record`.
void ep_print_record(ep_csv sheet, cJSON *record);
