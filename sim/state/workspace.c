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
        free(workspace);
    }
}
