// The simulation inside your own program: cc embed.c $(pkg-config --cflags --libs epicycle-sim)
#include <epicycle/query.h>
#include <epicycle/world.h>
#include <stdio.h>

int main(void)
{
    ep_system_def terra = {.id = "LAB", .gm = 3.986004418e14};
    ep_class_def probe = {.name = "probe"};
    ep_world_def definition = {.systems = &terra, .system_count = 1, .classes = &probe, .class_count = 1};
    ep_orbit_def orbit = {.semi_major_axis = &(double){7e6}, .eccentricity = 0.01};
    ep_command spawn = {.method = EP_ENTITY_SPAWN, .params.spawn.where.orbit = &orbit};
    ep_entity_info ship;
    ep_error error;
    ep_id id;

    ep_world *world = ep_world_create(&definition, &error);
    bool is_well = world != NULL && ep_world_apply(world, &spawn, &id, &error) &&
                   ep_world_advance(world, 3600L * ep_world_tick_hz(world), SIZE_MAX) &&
                   ep_world_get_entity(world, id, NULL, &ship, &error);
    if (is_well) {
        printf("the period is %.1f s, and after an hour the anomaly is %.1f degrees\n", ship.orbit.period,
               ship.orbit.true_anomaly_deg);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    ep_world_destroy(world);
    return is_well ? 0 : 1;
}
