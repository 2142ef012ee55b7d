#include "server/core/methods.h"

const ep_query_type *ep_query_type_at(size_t index)
{
    static const ep_query_type *const TABLES[] = {ep_session_methods, ep_query_methods, ep_terrain_methods,
                                                  ep_planning_methods};
    for (size_t table = 0; table < EP_COUNT(TABLES); table++) {
        for (const ep_query_type *type = TABLES[table]; type->name != NULL; type++) {
            if (index-- == 0) {
                return type;
            }
        }
    }
    return NULL;
}
