#include "sim/universe/universe.h"

#include "sim/base/assert.h"
#include "sim/base/error.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/universe/generator.h"

#include <inttypes.h>
#include <string.h>

static ep_system *system_of(const ep_frame *frame)
{
    return EP_CONTAINER(frame->source, ep_system, star);
}

static void suspect(ep_universe *universe, ep_frame *frame)
{
    if (frame->is_transient && !frame->is_suspect && frame->population == 0) {
        frame->is_suspect = true;
        EP_PUSH(&universe->suspects, frame);
    }
}

static ep_frame *install(ep_universe *universe, ep_frame *frame, ep_frame *parent)
{
    ep_frame_attach(frame, parent);
    ep_map_add(&universe->installed, frame->id, frame);
    universe->system_count += frame->kind == EP_FRAME_SYSTEM;
    universe->frame_count += frame->kind == EP_FRAME_SYSTEM ? system_of(frame)->frame_count : 1;
    suspect(universe, frame);
    return frame;
}

static void free_system(ep_system *system)
{
    ep_arena_free(&system->arena);
    free(system);
}

static void uninstall(ep_universe *universe, ep_frame *frame)
{
    ep_frame_detach(frame);
    ep_map_remove(&universe->installed, frame->id);
    if (frame->kind == EP_FRAME_SURFACE) {
        ep_surface_index_remove(&universe->surface_index, frame->source);
    }
    if (frame->kind == EP_FRAME_SYSTEM) {
        universe->system_count--;
        universe->frame_count -= system_of(frame)->frame_count;
        free_system(system_of(frame));
    } else {
        universe->frame_count--;
        free(frame);
    }
}

static void trim_suspects(ep_universe *universe, bool surfaces)
{
    EP_EACH (slot, &universe->suspects) {
        ep_frame *frame = *slot;
        if (frame != NULL && (frame->kind == EP_FRAME_SURFACE) == surfaces) {
            *slot = NULL;
            frame->is_suspect = false;
            if (frame->population == 0) {
                uninstall(universe, frame);
            }
        }
    }
}

void ep_universe_trim(ep_universe *universe)
{
    // Surfaces go before the systems that they hang from.
    trim_suspects(universe, true);
    trim_suspects(universe, false);
    universe->suspects.count = 0;
}

void ep_universe_leave(ep_universe *universe, ep_frame *frame)
{
    ep_frame_remove_member(frame);
    for (; frame != NULL; frame = frame->parent) {
        suspect(universe, frame);
    }
}

ep_frame *ep_universe_sector(ep_universe *universe, ep_sector sector)
{
    ep_frame wanted = {.kind = EP_FRAME_SECTOR, .place = {.sector = sector}, .is_transient = true};
    ep_format(wanted.id, sizeof wanted.id, "u:%" PRId64 ",%" PRId64 ",%" PRId64, sector.x, sector.y, sector.z);
    ep_frame *frame = ep_map_get(&universe->installed, wanted.id);
    return frame != NULL ? frame : install(universe, memcpy(EP_NEW(ep_frame), &wanted, sizeof wanted), &universe->root);
}

static ep_pose surface_pose(void *source, ep_instant at)
{
    (void)at;
    return ((const ep_surface *)source)->pose;
}

ep_frame *ep_universe_surface(ep_universe *universe, ep_body *body, ep_site site)
{
    char angles[EP_SITE_TEXT_SIZE];
    ep_site_format(site, angles);
    ep_frame wanted = {.kind = EP_FRAME_SURFACE, .evaluate = surface_pose, .is_transient = true};
    ep_format(wanted.id, sizeof wanted.id, "sf%s@%s", body->inertial.id + 1, angles);
    ep_frame *frame = ep_map_get(&universe->installed, wanted.id);
    if (frame != NULL) {
        return frame;
    }
    ep_surface *minted = EP_NEW(ep_surface);
    *minted = (ep_surface){.frame = wanted, .pose = ep_site_pose(site, &body->terrain)};
    minted->frame.source = minted;
    minted->site = site;
    ep_surface_index_add(&universe->surface_index, minted);
    return install(universe, &minted->frame, &body->fixed);
}

void ep_universe_reground(ep_universe *universe, ep_frame *frame)
{
    ep_surface *surface = frame->source;
    ep_surface_index_remove(&universe->surface_index, surface);
    surface->pose = ep_site_pose(surface->site, &ep_body_of(frame)->terrain);
    frame->is_posed = false;
    ep_surface_index_add(&universe->surface_index, surface);
}

static bool overlap(const ep_star *a, const ep_star *b)
{
    return ep_star_distance(a, b->place) <= EP_LEAVE_AT * (a->reach + b->reach);
}

/// The authored star that takes the id or the space of `star`, if any.
static const ep_star *rival_of(const ep_universe *universe, const ep_star *star)
{
    for (size_t i = 0; i < universe->authored.count; i++) {
        const ep_star *authored = &universe->listed.items[i];
        if (overlap(authored, star) || strcmp(authored->id, star->id) == 0) {
            return authored;
        }
    }
    return NULL;
}

void ep_universe_stars_near(const ep_universe *universe, ep_place place, double radius, ep_stars *stars)
{
    size_t kept = stars->count;
    ep_generated_stars_near(universe->seed, place, radius, stars);
    for (size_t i = kept; i < stars->count; i++) {
        if (rival_of(universe, &stars->items[i]) == NULL) {
            stars->items[kept++] = stars->items[i];
        }
    }
    stars->count = kept;
    EP_EACH (star, &universe->listed) {
        if (ep_star_distance(star, place) <= radius + star->reach) {
            EP_PUSH(stars, *star);
        }
    }
}

static bool find_star(const ep_universe *universe, const char *id, ep_star *found)
{
    EP_EACH (star, &universe->listed) {
        if (strcmp(star->id, id) == 0) {
            *found = *star;
            return true;
        }
    }
    return ep_generated_star(universe->seed, id, found) && rival_of(universe, found) == NULL;
}

ep_generated_body_def *ep_universe_generated_body(const ep_universe *universe, const char *id)
{
    EP_EACH (entry, &universe->generated_bodies) {
        if (strcmp(entry->body, id) == 0) {
            return entry;
        }
    }
    return NULL;
}

/// Gives all that orbits a body, which has just been generated again, the pads that it had.
static void restore_pads(const ep_universe *universe, ep_body *parent, ep_arena *arena)
{
    for (size_t i = 0; i < parent->def->body_count; i++) {
        ep_body *body = &parent->children[i];
        const ep_generated_body_def *entry = ep_universe_generated_body(universe, body->inertial.id);
        bool is_sound = entry == NULL || ep_body_set_pads(body, entry->pads, entry->pad_count, arena, &(ep_error){0});
        assert(is_sound);
        restore_pads(universe, body, arena);
    }
}

ep_body *ep_universe_system(ep_universe *universe, const char *id)
{
    char frame_id[EP_FRAME_ID_SIZE];
    ep_format(frame_id, sizeof frame_id, "s:%s", id);
    const ep_frame *frame = ep_map_get(&universe->installed, frame_id);
    ep_star star;
    if (frame != NULL || !find_star(universe, id, &star)) {
        return frame != NULL ? frame->source : NULL;
    }
    ep_system *system = EP_NEW(ep_system);
    ep_system_def def = ep_generate_system(universe->seed, &star, &system->arena);
    ep_error error;
    bool is_sound = ep_system_build(system, &def, universe->seed, &universe->clock, &error);
    assert(is_sound);
    restore_pads(universe, &system->star, &system->arena);
    system->star.inertial.place = star.place;
    system->star.inertial.is_transient = true;
    return install(universe, &system->star.inertial, &universe->root)->source;
}

static bool check_system_id(const char *id, ep_error *error)
{
    static const char ALLOWED[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    return (id[0] != '\0' && id[strspn(id, ALLOWED)] == '\0') ||
           EP_INVALID(error, "id", "\"%s\" must be made of letters, digits, _ and -", id);
}

static bool list_star(ep_universe *universe, const ep_system_def *def, ep_body *body, ep_error *error)
{
    ep_vec3 position =
        def->position ? *def->position : ep_scale(EP_RIGHT, EP_LIGHT_YEAR * (double)universe->listed.count);
    ep_star star = {
        .place = ep_place_moved(ep_sol_place(), position), .gm = def->gm, .radius = def->radius, .reach = body->sphere};
    ep_format(star.id, sizeof star.id, "%s", def->id);
    ep_format(star.name, sizeof star.name, "%s", body->def->name);
    const ep_star *rival = rival_of(universe, &star);
    if (rival != NULL) {
        return strcmp(rival->id, star.id) == 0
                   ? EP_FAIL(error, EP_NAME_TAKEN, "id", "there is already a system \"%s\"", star.id)
                   : EP_INVALID(error, "position", "it overlaps the system \"%s\"; keep them over %.4g m apart",
                                rival->id, EP_LEAVE_AT * (rival->reach + star.reach));
    }
    body->inertial.place = star.place;
    EP_PUSH(&universe->listed, star);
    return true;
}

static bool add_authored(ep_universe *universe, const ep_system_def *def, ep_error *error)
{
    ep_system *system = EP_NEW(ep_system);
    if (!check_system_id(def->id, error) || !ep_system_build(system, def, universe->seed, &universe->clock, error) ||
        !list_star(universe, def, &system->star, error)) {
        free_system(system);
        return false;
    }
    EP_PUSH(&universe->authored, system);
    install(universe, &system->star.inertial, &universe->root);
    return true;
}

bool ep_universe_init(ep_universe *universe, const ep_world_def *def, ep_error *error)
{
    universe->clock.tick_hz = def->tick_hz;
    universe->seed = ep_hash_text(def->seed != NULL ? def->seed : "");
    universe->root = (ep_frame){.id = "universe", .kind = EP_FRAME_UNIVERSE};
    for (size_t i = 0; i < def->system_count; i++) {
        if (!add_authored(universe, &def->systems[i], error)) {
            return EP_WITHIN(error, "systems[%zu]", i);
        }
    }
    ep_stars catalogue = {0};
    ep_catalogue_stars(&catalogue);
    EP_EACH (star, &catalogue) {
        if (rival_of(universe, star) == NULL) {
            EP_PUSH(&universe->listed, *star);
        }
    }
    free(catalogue.items);
    return true;
}

void ep_universe_free(ep_universe *universe)
{
    assert(universe->root.population == 0);
    ep_universe_trim(universe);
    EP_EACH (system, &universe->authored) {
        free_system(*system);
    }
    free(universe->authored.items);
    free(universe->listed.items);
    free(universe->generated_bodies.items);
    free(universe->suspects.items);
    free(universe->surface_index.buckets);
    ep_map_free(&universe->installed);
}
