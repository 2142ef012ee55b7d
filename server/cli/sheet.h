// Records on standard output, as CSV or as JSON Lines.
#pragma once

#include "proto/json/value.h"

typedef struct ep_sheet {
    /// For CSV, the paths of its columns, such as "position.0", ending in NULL. NULL is JSON Lines.
    const char *const *columns;
} ep_sheet;

void ep_print_heading(ep_sheet sheet);
/// It takes `record`.
void ep_print_record(ep_sheet sheet, cJSON *record);
