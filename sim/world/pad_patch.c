// The command that adds a pad, or replaces one. It takes time in proportion to what stands near.
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/state/workspace.h"
#include "sim/world/commands.h"
#include "sim/world/install.h"
#include "sim/world/patches.h"
#include "sim/world/regrounding.h"
#include "sim/world/transaction.h"

/// Metres from a surface frame's origin within which the feet of all that is in it are.
static const double SURFACE_SPAN = 25000;

/// A body's pads as they were.
typedef struct old_pads {
    char body[EP_FRAME_ID_SIZE];
    const ep_pad_def *pads;
    size_t count;
} old_pads;

static bool reaches(const ep_pad_def *pad, const ep_frame *frame)
{
    const ep_surface *surface = frame->source;
    double distance =
        ep_distance(ep_direction_at_deg(pad->latitude_deg, pad->longitude_deg), ep_unit(surface->pose.position));
    return distance * ep_body_of(frame)->def->radius < EP_PAD_REACH * ep_pad_radius(pad) + SURFACE_SPAN;
}

/// The surface frames whose ground either pad may shape. With no `pad`, all of them. The caller frees the list.
static ep_frames surfaces_near(const ep_body *body, const ep_pad_def *pad, const ep_pad_def *replaced)
{
    ep_frames near = {0};
    EP_LIST_EACH (link, &body->fixed.children) {
        ep_frame *surface = EP_CONTAINER(link, ep_frame, sibling);
        if (pad == NULL || reaches(pad, surface) || (replaced != NULL && reaches(replaced, surface))) {
            EP_PUSH(&near, surface);
        }
    }
    return near;
}

/// Ships begin to be flown at a height that goes with the highest ground.
static void review_coasts(ep_state *state, const ep_body *body, double old_highest)
{
    if (body->terrain.highest != old_highest) {
        EP_LIST_EACH (link, &ep_occupants_of(&body->inertial)->coasts) {
            ep_schedule_now(state, ep_entity_of(link));
        }
    }
}

static void undo_pad(ep_world *world, const void *before)
{
    const old_pads *old = before;
    ep_body *body = ep_body_of(ep_frame_by_id(&world->universe, old->body));
    ep_frames all = surfaces_near(body, NULL, NULL);
    bool is_sound = ep_install_pads(world, body, old->pads, old->count, &all, &(ep_error){0});
    assert(is_sound);
    free(all.items);
    review_coasts(&world->state, body, NAN);
    if (world->state.workspace != NULL) {
        // Its tiles are known by the count of patches, which the next patch will have again.
        ep_workspace_forget_terrain(world->state.workspace);
    }
    ep_note_patch(world, EP_PAD_SET, old->body);
}

static const old_pads *keep_pads(ep_world *world, const ep_body *body)
{
    ep_arena *arena = ep_undo_arena(world);
    if (arena == NULL) {
        return NULL;
    }
    ep_pad_def *pads = ep_arena_copy(arena, body->def->pads, body->def->pad_count * sizeof *pads);
    for (size_t i = 0; i < body->def->pad_count; i++) {
        ep_schema_adopt(&ep_pad_schema, &pads[i], arena);
    }
    old_pads *old = ep_arena_allocate(arena, sizeof *old);
    *old = (old_pads){.pads = pads, .count = body->def->pad_count};
    ep_format(old->body, sizeof old->body, "%s", body->inertial.id);
    return old;
}

/// That of the pad with the same name, or else the count.
static size_t index_for(const ep_body_def *body, const ep_pad_def *pad)
{
    for (size_t i = 0; i < body->pad_count && pad->name != NULL; i++) {
        if (body->pads[i].name != NULL && ep_text_equal_ignoring_case(body->pads[i].name, pad->name)) {
            return i;
        }
    }
    return body->pad_count;
}

static bool set_pad(ep_world *world, ep_body *body, const ep_pad_def *pad, size_t index, ep_error *error)
{
    EP_ARRAY(ep_pad_def) pads = {0};
    for (size_t i = 0; i < body->def->pad_count || i == index; i++) {
        EP_PUSH(&pads, i == index ? *pad : body->def->pads[i]);
    }
    ep_frames near = surfaces_near(body, pad, index < body->def->pad_count ? &body->def->pads[index] : NULL);
    ep_stances stances = {0};
    EP_EACH (surface, &near) {
        EP_LIST_EACH (member, &ep_occupants_of(*surface)->members) {
            ep_note_stance(&stances, &world->state, ep_entity_of(member));
        }
    }
    const old_pads *before = keep_pads(world, body);
    double old_highest = body->terrain.highest;
    bool works = ep_install_pads(world, body, pads.items, pads.count, &near, error);
    if (works) {
        ep_begin_patch(world, undo_pad, before);
        ep_regain_stances(&stances, &world->state);
        review_coasts(&world->state, body, old_highest);
        ep_finish_patch(world, EP_PAD_SET, body->inertial.id);
    } else {
        free(stances.items);
    }
    free(near.items);
    free(pads.items);
    return works;
}

bool ep_apply_pad_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    *created = 0;
    const ep_pad_def *pad = command->params.pad_set.pad;
    ep_body *body = ep_find_solid_body(&world->directory, command->params.pad_set.body, "body", error);
    if (body == NULL) {
        return false;
    }
    if (ep_is_generated(body) && body->def->pad_count == 0 &&
        world->definition.generated_body_count == EP_MAX_GENERATED_BODIES) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "body", "at most %d generated bodies may have pads",
                       EP_MAX_GENERATED_BODIES);
    }
    size_t index = index_for(body->def, pad);
    if (index == EP_MAX_PADS_PER_BODY) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "pad", "a body has at most %d pads", EP_MAX_PADS_PER_BODY);
    }
    return set_pad(world, body, pad, index, error) || ep_blame_patch(error, "pad", 1);
}
