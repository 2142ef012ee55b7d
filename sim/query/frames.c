// Queries about frames, systems and terrain.
#include "epicycle/query.h"
#include "sim/base/error.h"
#include "sim/base/text.h"
#include "sim/lookup/lookup.h"

#include <string.h>

static bool check_instant(const ep_world *world, ep_instant at, ep_error *error)
{
    int64_t last = ep_last_tick(ep_world_tick_hz(world));
    return (at.tick >= -last && at.tick <= last && at.fraction >= 0 && at.fraction < 1) ||
           EP_INVALID(error, "time", "that is no instant of this world");
}

bool ep_world_get_frame(ep_world *world, const char *frame, ep_instant at, ep_frame_info *info, ep_error *error)
{
    ep_enter(world);
    ep_frame *found = ep_frame_named(world, frame, "frame", error);
    if (found == NULL || !check_instant(world, at, error)) {
        return false;
    }
    const ep_body *body = !ep_has_contact(found) ? ep_body_of(found) : NULL;
    *info = (ep_frame_info){.kind = found->kind, .pose = ep_frame_pose(found, at)};
    info->body = body != NULL ? body->def : NULL;
    info->sphere = body != NULL ? body->sphere : 0;
    info->orbit_gm = body != NULL && found->kind == EP_FRAME_BODY ? body->orbit.gm : 0;
    info->sector =
        (ep_vec3){(double)found->place.sector.x, (double)found->place.sector.y, (double)found->place.sector.z};
    info->offset = found->place.offset;
    ep_format(info->id, sizeof info->id, "%s", found->id);
    ep_format(info->parent, sizeof info->parent, "%s", found->parent != NULL ? found->parent->id : "");
    return true;
}

bool ep_world_get_satellite(ep_world *world, const char *frame, size_t index, char id[EP_FRAME_ID_SIZE])
{
    ep_enter(world);
    ep_error error;
    const ep_frame *found = ep_frame_named(world, frame, "frame", &error);
    const ep_body *centre = found != NULL ? ep_centre_of(found) : NULL;
    if (centre == NULL || index >= centre->def->body_count) {
        return false;
    }
    memcpy(id, centre->children[index].inertial.id, EP_FRAME_ID_SIZE);
    return true;
}

bool ep_world_reframe(ep_world *world, ep_pose *pose, const char *from, const char *to, ep_instant at, ep_error *error)
{
    ep_enter(world);
    ep_frame *source = ep_frame_named(world, from, "from", error);
    ep_frame *destination = source != NULL ? ep_frame_named(world, to, "to", error) : NULL;
    if (destination == NULL || !check_instant(world, at, error)) {
        return false;
    }
    if (!(ep_length(pose->position) <= 2 * EP_MAX_DISTANCE)) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "position", "it is too far from the frame's origin");
    }
    *pose = ep_reframe(*pose, source, destination, at);
    return true;
}

static ep_system_info describe_star(const ep_star *star, ep_frame *frame, ep_place place, ep_instant at)
{
    ep_system_info info = {.gm = star->gm, .radius = star->radius, .reach = star->reach};
    ep_frame stand_in = {.place = star->place, .depth = 1};
    info.position = ep_reframe(EP_REST_POSE, &stand_in, frame, at).position;
    info.distance = ep_star_distance(star, place);
    ep_format(info.frame, sizeof info.frame, "s:%s", star->id);
    ep_format(info.name, sizeof info.name, "%s", star->name);
    return info;
}

typedef struct sighting {
    double distance;
    const ep_star *star;
} sighting;

static int compare_sightings(const void *left, const void *right)
{
    const sighting *a = left;
    const sighting *b = right;
    return a->distance != b->distance ? EP_ORDER(a->distance, b->distance) : strcmp(a->star->id, b->star->id);
}

bool ep_world_systems_near(ep_world *world, const char *frame, ep_vec3 position, double radius, ep_system_info *systems,
                           size_t *count, ep_error *error)
{
    ep_instant now = ep_now(ep_enter(world));
    ep_frame *origin = ep_frame_named(world, frame, "frame", error);
    if (origin == NULL) {
        return false;
    }
    if (!(radius >= 0 && radius <= EP_MAX_SEARCH_RADIUS && ep_length(position) <= 2 * EP_MAX_DISTANCE)) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "radius", "a search spans at most %.4g m", EP_MAX_SEARCH_RADIUS);
    }
    ep_place place = ep_frame_place_of(origin, position, now);
    ep_stars stars = {0};
    ep_universe_stars_near(&world->universe, place, radius, &stars);
    EP_ARRAY(sighting) sightings = {0};
    EP_EACH (star, &stars) {
        if (ep_star_distance(star, place) <= radius) {
            EP_PUSH(&sightings, (sighting){.distance = ep_star_distance(star, place), .star = star});
        }
    }
    // A cell is over a parsec across.
    uint64_t cells = (uint64_t)(2 * radius / EP_PARSEC) + 1;
    world->universe.visits += cells * cells * cells;
    world->universe.samples += stars.count;
    EP_SORT(&sightings, compare_sightings);
    if (sightings.count < *count) {
        *count = sightings.count;
    }
    for (size_t i = 0; i < *count; i++) {
        systems[i] = describe_star(sightings.items[i].star, origin, place, now);
    }
    free(sightings.items);
    free(stars.items);
    return true;
}

bool ep_world_get_ground(ep_world *world, const char *body, const ep_vec3 *directions, ep_ground *grounds, size_t count,
                         ep_error *error)
{
    ep_enter(world);
    const ep_body *found = ep_find_solid_body(&world->directory, body, "body", error);
    // The normal takes two more than the height.
    world->universe.samples += 3 * count;
    for (size_t i = 0; found != NULL && i < count; i++) {
        double length = ep_length(directions[i]);
        if (!(length > 0 && isfinite(length))) {
            return EP_INVALID(error, "direction", "a zero or infinite vector points nowhere");
        }
        grounds[i] = ep_terrain_ground(&found->terrain, ep_unit(directions[i]));
    }
    return found != NULL;
}
