#include "sim/universe/surface_index.h"
#include "tests/support/expect.h"
#include "tests/support/random.h"
#include "tests/support/values.h"

enum {
    SURFACES = 2000
};

Test(surface_index, it_finds_just_the_surfaces_that_measuring_each_would)
{
    ep_random random = {.seed = 1};
    ep_surface_index surface_index = {0};
    ep_frame bodies[2] = {0};
    ep_surface *surfaces = keep(ep_allocate(SURFACES * sizeof *surfaces), free);
    for (int i = 0; i < SURFACES; i++) {
        surfaces[i] = (ep_surface){{.source = &surfaces[i]}, {any_vector(&random, 3e3, 6e4)}};
        ep_frame_attach(&surfaces[i].frame, &bodies[i % 2]);
        ep_surface_index_add(&surface_index, &surfaces[i]);
        if (i % 3 == 2) {
            ep_surface_index_remove(&surface_index, &surfaces[i - 1]);
            ep_frame_detach(&surfaces[i - 1].frame);
        }
    }
    size_t total = 0;
    for (int i = 0; i < 500; i++) {
        ep_vec3 position = any_vector(&random, 3e3, 6e4);
        double radius = scaled_between(&random, 2e3, 3e4);
        size_t wanted = 0;
        for (int j = 0; j < SURFACES; j++) {
            wanted += surfaces[j].frame.parent == bodies && ep_distance(position, surfaces[j].pose.position) <= radius;
        }
        ep_frames near = {0};
        ep_find_surfaces(&surface_index, bodies, position, radius, &near);
        free(near.items);
        EXPECT_EQUAL(near.count, wanted);
        total += wanted;
    }
    free(surface_index.buckets);
    EXPECT(total > 5000);
}
