#include "sim/state/workspace.h"

void ep_workspace_free(ep_workspace *workspace)
{
    if (workspace != NULL) {
        ep_stepper_free(&workspace->stepper);
        free(workspace->scene.bodies.items);
        free(workspace->pieces.items);
        free(workspace->things.items);
        free(workspace->hulls.items);
        free(workspace->unsorted.items);
        ep_keyed_list_free(&workspace->ranking);
        free(workspace->surfaces.items);
        ep_heightmap_free(&workspace->heightmap);
        ep_shot_room_free(&workspace->shot_room);
        free(workspace->height_queries.items);
        free(workspace->results.items);
        free(workspace->contact_worlds.items);
        free(workspace->seen.items);
        free(workspace->batch_ends.items);
        EP_EACH (other, &workspace->others) {
            ep_workspace_free(*other);
        }
        free(workspace->others.items);
        free(workspace);
    }
}

ep_workspace *ep_workspace_for_task(ep_workspace *own, size_t index)
{
    while (own->others.count < index) {
        EP_PUSH(&own->others, EP_NEW(ep_workspace));
    }
    return index > 0 ? own->others.items[index - 1] : own;
}

void ep_workspace_forget_terrain(ep_workspace *workspace)
{
    ep_heightmap_free(&workspace->heightmap);
    workspace->heightmap = (ep_heightmap){0};
    EP_EACH (other, &workspace->others) {
        ep_workspace_forget_terrain(*other);
    }
}
