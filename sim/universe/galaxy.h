// Where the stars are: Sol, its catalogue neighbours, and the seeded rest. No list of the last is ever kept.
#pragma once

#include "sim/base/memory.h"
#include "sim/space/place.h"

/// In the id of a body's frame, what comes between the kind and the system.
#define EP_GALAXY_PATH "g:milky-way/"

#define EP_SUN_GM 1.3271244004127942e20
#define EP_AU 149597870700.0
#define EP_LIGHT_YEAR 9460730472580800.0
#define EP_PARSEC 3.0856775814913673e16
#define EP_DEFAULT_REACH 1e14

/// What is known of a system without installing it.
typedef struct ep_star {
    char id[EP_MAX_SYSTEM_ID_BYTES + 1];
    char name[EP_MAX_NAME_BYTES + 1];
    ep_place place;
    double gm, radius, reach;
} ep_star;

typedef EP_ARRAY(ep_star) ep_stars;

ep_place ep_sol_place(void);

/// Appends the real stars within 3.5 parsecs of Sol that the catalogue holds.
void ep_catalogue_stars(ep_stars *stars);

/// Appends each generated star whose system comes within `radius` of `place`.
void ep_generated_stars_near(uint64_t seed, ep_place place, double radius, ep_stars *stars);

/// Finds a generated star from its id alone.
bool ep_generated_star(uint64_t seed, const char *id, ep_star *star);

static inline double ep_star_distance(const ep_star *star, ep_place place)
{
    return ep_length(ep_place_between(place, star->place));
}
