// Making a class from a model.
#pragma once

#include "import/scene.h"

/// A class that the server accepts, for the caller to delete, or NULL. It moves the model if that is to be centred.
cJSON *ep_import_class(const ep_import_settings *settings, ep_node_list *model, ep_error *error);
