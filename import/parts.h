// Moving parts and their stops.
#pragma once

#include "import/draft.h"

bool ep_import_parts(ep_draft *draft, ep_error *error);
