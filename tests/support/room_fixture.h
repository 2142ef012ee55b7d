// A ship that is one large room, for tests of what happens aboard.
#pragma once

#include "sim/math/quaternion.h"
#include "tests/support/test_world.h"

/// Its floor is at y = 0, and a wall 10 cm thick stands at z = -20. `more` adds to its colliders, after a comma.
#define ROOM_CLASS(more)                                                                                               \
    "{'name': 'hall', 'size': [60, 40, 60], 'thrust': [1e5, 1e5, 1e5], 'torque': [1e6, 1e6, 1e6], 'interior': "        \
    "{'colliders': ["                                                                                                  \
    "{'position': [0, -0.5, 0], 'size': [60, 1, 60]}, {'position': [0, 10, -20.05], 'size': [60, 20, 0.1]}" more "]}}"

#define PROP_CLASSES                                                                                                   \
    "{'name': 'ball', 'kind': 'prop', 'shape': 'sphere', 'mass': 1, 'size': [0.2, 0.2, 0.2], 'restitution': 0.6},"     \
    "{'name': 'drum', 'kind': 'prop', 'shape': 'capsule', 'mass': 5, 'size': [0.4, 1.2, 0.4]}"

/// The hall is entity 1, where nothing pulls on it.
static inline test_world *open_room(int tick_hz, const char *colliders)
{
    test_world *place = open_test_world(
        "'tick_hz': %d, " POINT_MASS ", 'classes': [" ROOM_CLASS("%s") ", " PROP_CLASSES "]", tick_hz, colliders);
    SPAWN(place, "'name': 'hall', 'class': 'hall', 'frame': 'u:1,2,3'");
    return place;
}

/// Returns the new entity's id.
static inline const char *put_aboard(test_world *place, const char *class, ep_vec3 position, const char *more)
{
    return text_at(SPAWN(place, "'class': '%s', 'frame': 'i:1', 'position': %s%s", class, vector_text(position), more),
                   "id");
}

static inline ep_vec3 position_of(test_world *place, const char *name)
{
    return entity(place, name).pose.position;
}

#define WALK(place, name, ...) call(place, "character.control", "'entity': '%s', %s", name, text(__VA_ARGS__))
