// Generator version 1: any change to a draw or its order would move the planets of saved worlds.
#include "sim/universe/generator.h"

#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/universe/system.h"

enum {
    MOST_PLANETS = 9,
    MOST_MOONS = 6
};
static const double EARTH_GM = 3.986e14;
static const double EARTH_RADIUS = 6.371e6;
/// Keeps every system within the default reach.
static const double OUTERMOST_ORBIT = 100 * EP_AU;

typedef struct generator {
    ep_random random;
    ep_arena *arena;
} generator;

static double between(generator *gen, double low, double high)
{
    return ep_random_between(&gen->random, low, high);
}

/// As likely in each decade.
static double scaled_between(generator *gen, double low, double high)
{
    return ep_exp(between(gen, ep_log(low), ep_log(high)));
}

static const double *kept(generator *gen, double value)
{
    return ep_arena_copy(gen->arena, &value, sizeof value);
}

static const char *named(generator *gen, const char *parent, const char *suffix)
{
    char name[EP_MAX_NAME_BYTES + 1];
    ep_format(name, sizeof name, "%s %s", parent, suffix);
    return ep_arena_text(gen->arena, name);
}

static ep_orbit_def orbit_at(generator *gen, double axis, double most_eccentric)
{
    ep_orbit_def orbit = {.semi_major_axis = kept(gen, axis)};
    orbit.eccentricity = between(gen, 0, most_eccentric);
    orbit.inclination_deg = between(gen, 0, 4);
    orbit.ascending_node_deg = between(gen, 0, 360);
    orbit.periapsis_argument_deg = between(gen, 0, 360);
    orbit.mean_anomaly_deg = kept(gen, between(gen, 0, 360));
    return orbit;
}

static void add_air(generator *gen, ep_body_def *body, double thinnest, double thickest)
{
    ep_atmosphere_def air = {.density = scaled_between(gen, thinnest, thickest)};
    // The scale height is RT / g, and RT is 83,000 J/kg on Earth.
    double gravity = body->gm / (body->radius * body->radius);
    air.scale_height = between(gen, 4e4, 1.2e5) * (body->giant ? 6 : 1) / gravity;
    body->atmosphere = ep_arena_copy(gen->arena, &air, sizeof air);
}

static ep_body_def rocky_body(generator *gen, double gm)
{
    double earths = gm / EARTH_GM;
    ep_body_def body = {.gm = gm, .radius = EARTH_RADIUS * ep_exp(0.3 * ep_log(earths)) * between(gen, 0.9, 1.1)};
    body.relief = ep_min(between(gen, 3000, 12000), body.radius / 20);
    if (earths > 0.05 && between(gen, 0, 1) < 0.7) {
        add_air(gen, &body, 0.01, 20);
        if (between(gen, 0, 1) < 0.4) {
            body.sea_level = kept(gen, body.relief * between(gen, -0.2, 0.2));
        }
    }
    return body;
}

static ep_body_def giant_body(generator *gen, double gm)
{
    ep_body_def body = {.gm = gm, .giant = true};
    body.radius = ep_min(EARTH_RADIUS * sqrt(gm / EARTH_GM), 7e7) * between(gen, 0.9, 1.1);
    add_air(gen, &body, 0.1, 0.5);
    return body;
}

/// Moons keep one face to their planet, and stay within half of its sphere.
static void add_moons(generator *gen, ep_body_def *planet, double sphere)
{
    static const char *const NUMERALS[MOST_MOONS] = {"I", "II", "III", "IV", "V", "VI"};
    ep_body_def moons[MOST_MOONS];
    size_t wanted = (size_t)between(gen, 0, planet->giant ? MOST_MOONS + 1 : 3);
    double axis = planet->radius * between(gen, 4, 20);
    size_t count = 0;
    for (; count < wanted && count < MOST_MOONS && axis < sphere / 2; count++) {
        ep_body_def moon = rocky_body(gen, planet->gm * scaled_between(gen, 1e-6, planet->giant ? 2e-4 : 5e-3));
        moon.name = named(gen, planet->name, NUMERALS[count]);
        moon.orbit = orbit_at(gen, axis, 0.03);
        moon.rotation_period = EP_TAU * axis * sqrt(axis / (planet->gm + moon.gm));
        moons[count] = moon;
        axis *= between(gen, 1.7, 2.6);
    }
    planet->bodies = ep_arena_copy(gen->arena, moons, count * sizeof *moons);
    planet->body_count = count;
}

static ep_body_def planet_at(generator *gen, const ep_star *star, double axis, size_t index)
{
    double suns = star->gm / EP_SUN_GM;
    double frost_line = 2.7 * EP_AU * suns * suns;
    bool is_giant = axis > frost_line && between(gen, 0, 1) < 0.6;
    ep_body_def planet = is_giant ? giant_body(gen, star->gm * scaled_between(gen, 1e-4, 1e-3))
                                  : rocky_body(gen, EARTH_GM * scaled_between(gen, 0.03, 5));
    planet.name = named(gen, star->name, (char[]){(char)('b' + index), '\0'});
    planet.orbit = orbit_at(gen, axis, 0.08);
    planet.rotation_period = 3600 * scaled_between(gen, 8, planet.giant ? 20 : 200);
    planet.tilt_deg = between(gen, 0, 35);
    planet.tilt_node_deg = between(gen, 0, 360);
    add_moons(gen, &planet, ep_sphere_of_influence(axis, planet.gm / star->gm, planet.radius));
    return planet;
}

ep_system_def ep_generate_system(uint64_t seed, const ep_star *star, ep_arena *arena)
{
    generator gen = {.random = {.seed = ep_hash_mix(seed, ep_hash_text(star->id))}, .arena = arena};
    ep_body_def planets[MOST_PLANETS];
    size_t wanted = (size_t)between(&gen, 1, MOST_PLANETS + 1);
    double axis = EP_AU * between(&gen, 0.2, 0.5) * star->gm / EP_SUN_GM;
    size_t count = 0;
    for (; count < wanted && count < MOST_PLANETS && axis < OUTERMOST_ORBIT; count++) {
        planets[count] = planet_at(&gen, star, axis, count);
        axis *= between(&gen, 1.6, 2.3);
    }
    return (ep_system_def){
        .id = ep_arena_text(arena, star->id),
        .name = ep_arena_text(arena, star->name),
        .gm = star->gm,
        .radius = star->radius,
        .reach = star->reach,
        .bodies = ep_arena_copy(arena, planets, count * sizeof *planets),
        .body_count = count,
    };
}
