// The frames of one world. Authored systems stay; sectors, other systems and surfaces come and go with need.
//
// What is installed is a cache, and decides no outcome. A frame with nothing in it lasts until the next trim.
#pragma once

#include "sim/base/map.h"
#include "sim/universe/galaxy.h"
#include "sim/universe/site.h"
#include "sim/universe/surface_index.h"
#include "sim/universe/system.h"
#include "sim/universe/terrain_cache.h"

typedef struct ep_universe {
    ep_clock clock;
    uint64_t seed;
    ep_frame root;
    EP_ARRAY(ep_system *) authored;
    ep_stars listed; ///< The authored stars in their order, then those of the catalogue that they leave in sight.
    EP_ARRAY(ep_generated_body_def) generated_bodies; ///< Their pads are borrowed, and outlast their systems.
    ep_map installed;
    EP_ARRAY(ep_frame *) suspects; ///< Frames that may have fallen idle.
    size_t system_count, frame_count;
    ep_surface_index surface_index;
    ep_list coast_indices;    ///< Those of its frames, for whoever builds them.
    ep_terrain_cache octaves; ///< For shots and rays.
    uint64_t position_caches_made;
    uint64_t visits, samples; ///< They only measure work: see `ep_world_work`.
} ep_universe;

/// Fills in a zeroed `universe`, which borrows the systems of `def`. Free it afterwards, even if this fails.
bool ep_universe_init(ep_universe *universe, const ep_world_def *def, ep_error *error);
/// Nothing may still be in any frame.
void ep_universe_free(ep_universe *universe);

// Each of these installs its frame if need be.
ep_frame *ep_universe_sector(ep_universe *universe, ep_sector sector);
/// The star of the system with this id, or NULL if there is none.
ep_body *ep_universe_system(ep_universe *universe, const char *id);
ep_frame *ep_universe_surface(ep_universe *universe, ep_body *body, ep_site site);

/// Stands a surface frame on its body's ground again, after that has changed.
void ep_universe_reground(ep_universe *universe, ep_frame *frame);

static inline bool ep_is_generated(const ep_body *body)
{
    while (body->parent != NULL) {
        body = body->parent;
    }
    return body->inertial.is_transient;
}

/// The entry of `generated_bodies` for the body with this frame id, or NULL.
ep_generated_body_def *ep_universe_generated_body(const ep_universe *universe, const char *id);

/// Appends each star whose system comes within `radius` of `place`.
void ep_universe_stars_near(const ep_universe *universe, ep_place place, double radius, ep_stars *stars);

/// Takes a member out of its frame, which may leave the frame idle.
void ep_universe_leave(ep_universe *universe, ep_frame *frame);

/// Removes idle frames. Call it only where nobody holds a frame that they are not in.
void ep_universe_trim(ep_universe *universe);
