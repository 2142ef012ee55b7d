// What follows from a model's bounds: its size, its gear, its volume, and whether its unit is plausible.
#pragma once

#include "import/draft.h"

/// Refuses a model whose size shows that it is not in metres.
bool ep_check_unit(const ep_import_settings *settings, const ep_node_list *model, ep_error *error);

/// Sets `size` and `gear`.
bool ep_import_outline(ep_draft *draft, ep_error *error);

/// Adds a volume if the model has named none.
void ep_add_default_volume(ep_draft *draft);
