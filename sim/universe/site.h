// A site is where a surface frame stands: a latitude and a longitude in whole microradians.
//
// The two integers are all that its id holds, and they fix the frame bit for bit. Each point has one spelling: the
// poles are at longitude 0, the date line is east, and zero has no sign.
#pragma once

#include "sim/universe/terrain.h"

typedef struct ep_site {
    int32_t latitude, longitude;
} ep_site;

/// Room for "-1.570796,-3.141592" and its terminator.
#define EP_SITE_TEXT_SIZE 24

/// The site nearest to a point of the body's fixed frame.
ep_site ep_site_beneath(ep_vec3 position);
/// The site nearest to these angles.
ep_site ep_site_at(double latitude, double longitude);

void ep_site_format(ep_site site, char text[EP_SITE_TEXT_SIZE]);
/// Reads "latitude,longitude" in radians, with any number of decimals, as the nearest site.
bool ep_site_parse(const char *text, ep_site *site);

/// The surface frame's pose in the body's fixed frame: on the ground, with +X east, +Y up and +Z south.
ep_pose ep_site_pose(ep_site site, const ep_terrain *terrain);
