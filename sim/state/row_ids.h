// The ids of a checkpoint's rows. What is no entity has one above 2^53, which no entity reaches.
#pragma once

#include "epicycle/types.h"

#define EP_LAST_ENTITY_ROW ((ep_id)1 << 53)
/// Each node of a cluster makes its entities' ids in a block of this many. The first block is a lone server's.
#define EP_ID_BLOCK ((ep_id)1 << 40)
#define EP_SHOTS_ROW (EP_LAST_ENTITY_ROW + 1)
/// The ids after it are free for other state that takes a single row.
#define EP_COUNTERS_ROW (EP_LAST_ENTITY_ROW + 2)
/// From here on there is one for each game record, in the order in which they were made.
#define EP_FIRST_RECORD_ROW (EP_LAST_ENTITY_ROW + ((ep_id)1 << 20))

static inline bool ep_is_entity_row(ep_id id)
{
    return id <= EP_LAST_ENTITY_ROW;
}
