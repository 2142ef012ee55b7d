// Weapons for the bundled classes, and firing them.
#pragma once

#include "tests/support/test_world.h"

#define GUN "{'name': 'gun', 'position': [0, 0, -10], 'speed': 1000, 'range': 5000, 'interval': 0.1}"
#define LASER "{'name': 'laser', 'position': [0, 0, -10], 'range': 5000}"
/// A character's, at its eye.
#define EYE_HEIGHT 0.7
#define RIFLE "{'name': 'rifle', 'position': [0, 0.7, 0], 'range': 300}"
#define PISTOL "{'name': 'pistol', 'position': [0, 0.7, 0], 'speed': 100, 'range': 2000, 'mass': 0.5}"

/// Retunes a class to have these weapons.
static inline void arm(test_world *place, const char *class, const char *weapons)
{
    cJSON *def = call(place, "class.get", "'class': '%s'", class);
    cJSON_DeleteItemFromObject(def, "weapons");
    ep_json_set(def, "weapons", cJSON_Duplicate(parsed(json_text("[%s]", weapons)), true));
    call(place, "class.set", "'class': %s", printed(def));
}

static inline void fire(test_world *place, const char *shooter, const char *weapon, ep_vec3 direction)
{
    call(place, "weapon.fire", "'entity': '%s', 'weapon': '%s', 'direction': %s", shooter, weapon,
         vector_text(direction));
}

/// From a muzzle to a point of a frame, in the shooter's axes.
static inline ep_vec3 way_to(test_world *place, const char *shooter, ep_vec3 muzzle, const char *frame, ep_vec3 point)
{
    ep_pose own = pose_in(place, shooter, frame);
    return ep_sub(ep_unrotate(own.orientation, ep_sub(point, own.position)), muzzle);
}

static inline const char *id_of(test_world *place, const char *name)
{
    return text("%llu", (unsigned long long)entity(place, name).id);
}
