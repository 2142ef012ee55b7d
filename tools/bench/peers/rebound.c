#include "tools/bench/peers/rebound.h"

#include <rebound.h>

#include <integrator_whfast.h>

static struct reb_particle particle_at(ep_point point)
{
    return (struct reb_particle){.x = point.position.x,
                                 .y = point.position.y,
                                 .z = point.position.z,
                                 .vx = point.velocity.x,
                                 .vy = point.velocity.y,
                                 .vz = point.velocity.z};
}

static ep_point point_of(const struct reb_particle *particle)
{
    return (ep_point){{particle->x, particle->y, particle->z}, {particle->vx, particle->vy, particle->vz}};
}

void rebound_propagate(double gm, const ep_point *from, const double *seconds, ep_point *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct reb_particle particle = particle_at(from[i]);
        reb_integrator_whfast_kepler_solver(&particle, gm, seconds[i], NULL);
        to[i] = point_of(&particle);
    }
}

rebound_fleet *rebound_fleet_create(double gm, const ep_point *points, size_t count, double step_seconds)
{
    struct reb_simulation *simulation = reb_simulation_create();
    reb_simulation_set_integrator(simulation, "whfast");
    simulation->dt = step_seconds;
    simulation->N_active = 1;
    reb_simulation_add(simulation, (struct reb_particle){.m = gm});
    for (size_t i = 0; i < count; i++) {
        reb_simulation_add(simulation, particle_at(points[i]));
    }
    return (rebound_fleet *)simulation;
}

void rebound_fleet_step(rebound_fleet *fleet, int steps)
{
    reb_simulation_steps((struct reb_simulation *)fleet, (size_t)steps);
}

ep_point rebound_fleet_point(const rebound_fleet *fleet, size_t index)
{
    return point_of(&((const struct reb_simulation *)fleet)->particles[index + 1]);
}

void rebound_fleet_destroy(rebound_fleet *fleet)
{
    reb_simulation_free((struct reb_simulation *)fleet);
}
