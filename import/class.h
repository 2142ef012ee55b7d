// Making a class from a model.
#pragma once

#include "import/scene.h"

/// A class that the server accepts, for the caller to delete, or NULL.
cJSON *ep_import_class(const ep_import_settings *settings, const ep_node_list *model, ep_error *error);
