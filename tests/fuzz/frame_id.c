// Frame ids and names. Whatever names a frame must lead to one id, which names that same frame.
#include <math.h>
#include <string.h>

#include "epicycle/query.h"
#include "tests/fuzz/target.h"

static void insist_on_place(ep_world *world, const ep_frame_info *frame)
{
    ep_error error;
    ep_frame_info again;
    INSIST(ep_world_get_frame(world, frame->id, (ep_instant){0}, &again, &error), "%s", error.message);
    INSIST(strcmp(again.id, frame->id) == 0 && strcmp(again.parent, frame->parent) == 0, "%s reads back as %s",
           frame->id, again.id);
    ep_pose pose = {.orientation.w = 1};
    INSIST(ep_world_reframe(world, &pose, frame->id, "Luna", (ep_instant){0}, &error), "%s", error.message);
    INSIST(isfinite(pose.position.x + pose.position.y + pose.position.z + pose.velocity.x + pose.orientation.w),
           "%s is nowhere", frame->id);
}

static bool run(ep_reader input)
{
    // Asking changes nothing, so one world serves every input.
    static ep_world *world;
    world = world != NULL ? world : open_busy_world();
    uint64_t hash = ep_world_hash(world);
    ep_error error;
    ep_frame_info frame;
    char *reference = text_of(input);
    bool is_accepted = ep_world_get_frame(world, reference, (ep_instant){0}, &frame, &error);
    free(reference);
    if (is_accepted) {
        insist_on_place(world, &frame);
    } else {
        insist_on_explanation(&error);
    }
    INSIST(ep_world_hash(world) == hash, "asking for a frame changed the world");
    return is_accepted;
}

static void sow(seed_taker *take, void *context)
{
    static const char *const SEEDS[] = {"universe",
                                        "u:-12,0,345678",
                                        "s:LAB",
                                        "s:HIP71683",
                                        "b:g:milky-way/s:LAB/b:0.0",
                                        "bf:g:milky-way/s:LAB/b:0",
                                        "sf:g:milky-way/s:LAB/b:0@0.350000,-1.100000",
                                        "i:1",
                                        "luna/fixed",
                                        "tender/interior"};
    for (size_t i = 0; i < EP_COUNT(SEEDS); i++) {
        take(context, SEEDS[i], strlen(SEEDS[i]));
    }
    ep_error error;
    ep_system_info systems[12];
    size_t count = EP_COUNT(systems);
    ep_world *world = open_busy_world();
    INSIST(ep_world_systems_near(world, "s:LAB", (ep_vec3){1e19}, 2e17, systems, &count, &error), "%s", error.message);
    for (size_t i = 0; i < count; i++) {
        char planet[EP_FRAME_ID_SIZE];
        const char *id = ep_world_get_satellite(world, systems[i].frame, 0, planet) ? planet : systems[i].frame;
        take(context, id, strlen(id));
    }
    ep_world_destroy(world);
}

const fuzz_target frame_id_target = {"frame_id", run, sow};
