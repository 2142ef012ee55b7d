#include "tests/support/autopilot.h"

#include <string.h>

cJSON *await_outcome(test_world *place, double seconds)
{
    int64_t end = ep_world_tick(place->world) + tick_at(place, seconds);
    for (;;) {
        for (cJSON *event = cJSON_GetArrayItem(place->events, place->events_awaited); event; event = event->next) {
            const char *kind = text_at(event, "event");
            place->events_awaited++;
            if (strcmp(kind, "arrived") == 0 || strcmp(kind, "autopilot_failed") == 0 ||
                strcmp(kind, "destroyed") == 0) {
                return event;
            }
        }
        if (ep_world_tick(place->world) >= end) {
            return NULL;
        }
        for (uint64_t raised = ep_world_stats(place->world).events;
             ep_world_stats(place->world).events == raised && !ep_world_advance(place->world, end, 1);) {
        }
        run_ticks(place, 0);
    }
}

cJSON *await_arrival(test_world *place, double seconds)
{
    cJSON *event = await_outcome(place, seconds);
    REQUIRE(event != NULL, "nothing arrived within %g s", seconds);
    REQUIRE(strcmp(text_at(event, "event"), "arrived") == 0, "it did not arrive: %s", printed(event));
    return event;
}

double delta_v_since(test_world *place, const char *name, double propellant)
{
    ep_entity_info ship = entity(place, name);
    double dry = ship.class_def->mass + ship.extra_mass;
    return ship.class_def->exhaust_velocity * log((dry + propellant) / (dry + ship.propellant));
}

double distance_to_place(test_world *place, const char *name, const char *body, double latitude_deg,
                         double longitude_deg)
{
    ep_vec3 position = pose_in(place, name, text("%s/fixed", body)).position;
    double latitude = ep_radians(latitude_deg);
    double longitude = ep_radians(longitude_deg);
    ep_vec3 up = {cos(latitude) * cos(longitude), sin(latitude), -cos(latitude) * sin(longitude)};
    return ep_distance(position, ep_scale(up, ep_length(position)));
}

test_world *open_autopilot_world(void)
{
    return open_test_world(AUTOPILOT_CLASSES);
}

test_world *open_beside(const char *target, const char *class, ep_vec3 offset)
{
    test_world *place = open_autopilot_world();
    SPAWN(place, "'name': 'target', 'class': '%s', " LOW_ORBIT, target);
    ep_pose pose = pose_in(place, "target", "Earth");
    SPAWN(place, "'name': 'ship', 'class': '%s', 'frame': 'Earth', 'position': %s, 'velocity': %s", class,
          vector_text(ep_add(pose.position, offset)), vector_text(pose.velocity));
    return place;
}

const char *autopilot_stage(test_world *place)
{
    cJSON *ship = call(place, "entity.get", "'entity': 'ship'");
    return json_at(ship, "autopilot") != NULL ? text_at(ship, "autopilot.stage") : "off";
}

void expect_autopilot_failure(test_world *place, double seconds, const char *reason, const char *words)
{
    cJSON *event = await_outcome(place, seconds);
    REQUIRE(event != NULL, "it did not end within %g s", seconds);
    EXPECT_TEXT(text_at(event, "event"), "autopilot_failed");
    EXPECT_TEXT(text_at(event, "reason"), reason);
    EXPECT_CONTAINS(text_at(event, "message"), words);
    EXPECT_TEXT(autopilot_stage(place), "off");
}
