// Generator version 1: any change to a height here would bury the ships of saved worlds.
#include "sim/universe/terrain.h"

#include "sim/base/hash.h"
#include "sim/universe/terrain_cache.h"

// The layers' shares of the relief. Each layer lies between -1 and 1, so their sum stays within the relief.
static const double CONTINENT_SHARE = 0.55;
static const double RIDGE_SHARE = 0.40;
static const double DETAIL_SHARE = 0.05;

/// Metres. No layer has waves shorter than this, so the ground is smooth at the scale of a footstep.
static const double SHORTEST_WAVE = 8;

typedef struct layer {
    uint64_t seed;
    double wavelength;
    int most_octaves;
    bool is_ridged;
    ep_layer_label *label;
    ep_octaves *octaves;
} layer;

static int count_octaves(double wavelength, int most)
{
    int count = 0;
    while (count < most && wavelength >= SHORTEST_WAVE * (1 << count)) {
        count++;
    }
    return count;
}

static void start_layer(const layer *waves)
{
    int count = count_octaves(waves->wavelength, waves->most_octaves);
    *waves->label = (ep_layer_label){.seed = waves->seed, .wavelength = waves->wavelength, .count = count};
    for (int i = 0; i < count; i += EP_NOISE_LANES) {
        ep_start_octaves(&waves->octaves[i / EP_NOISE_LANES], waves->seed, 1 / waves->wavelength, i, count - i);
    }
}

/// Octaves of noise, each half as long and half as high as the one before.
static double sample(const layer *waves, const ep_vec3 *point)
{
    if (waves->label->wavelength != waves->wavelength || waves->label->seed != waves->seed) {
        start_layer(waves);
    }
    double noise[EP_DETAIL_OCTAVES];
    int count = waves->label->count;
    for (int i = 0; i < count; i += EP_NOISE_LANES) {
        ep_sample_octaves(&waves->octaves[i / EP_NOISE_LANES], point, &noise[i]);
    }
    double sum = 0;
    double amplitude = 0.5;
    for (int i = 0; i < count; i++) {
        sum += amplitude * (waves->is_ridged ? (1 - fabs(noise[i])) * (1 - fabs(noise[i])) : noise[i]);
        amplitude /= 2;
    }
    return sum;
}

static double smoothstep(double from, double to, double value)
{
    double t = ep_clamp((value - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

/// The land without sea or pads. Ridges and detail are scaled by the relief, so slopes are alike on every body.
static double natural_height(ep_terrain_cache *cache, const ep_terrain *terrain, ep_vec3 direction)
{
    double relief = terrain->def->relief;
    if (relief == 0) {
        return 0;
    }
    ep_vec3 point = ep_scale(direction, terrain->def->radius);
    double land = sample(&(layer){.seed = ep_hash_mix(terrain->seed, 0),
                                  .wavelength = 0.7 * terrain->def->radius,
                                  .most_octaves = EP_CONTINENT_OCTAVES,
                                  .is_ridged = false,
                                  .label = &cache->continents.label,
                                  .octaves = cache->continents.octaves},
                         &point);
    double continents = ep_clamp(3 * land, -1, 1);
    double height = CONTINENT_SHARE * continents;
    double highland = smoothstep(0.05, 0.6, continents);
    if (highland > 0) {
        height += RIDGE_SHARE * highland *
                  sample(&(layer){.seed = ep_hash_mix(terrain->seed, 1),
                                  .wavelength = 10 * relief,
                                  .most_octaves = EP_RIDGE_OCTAVES,
                                  .is_ridged = true,
                                  .label = &cache->ridges.label,
                                  .octaves = cache->ridges.octaves},
                         &point);
    }
    return relief * (height + DETAIL_SHARE * sample(&(layer){.seed = ep_hash_mix(terrain->seed, 2),
                                                             .wavelength = relief / 2,
                                                             .most_octaves = EP_DETAIL_OCTAVES,
                                                             .is_ridged = false,
                                                             .label = &cache->detail.label,
                                                             .octaves = cache->detail.octaves},
                                                    &point));
}

static double sea_level(const ep_terrain *terrain)
{
    return terrain->def->sea_level != NULL ? *terrain->def->sea_level : -INFINITY;
}

/// The solid ground. Where pads overlap, the later one lies on top.
static double bed_height(ep_terrain_cache *cache, const ep_terrain *terrain, ep_vec3 direction)
{
    double height = natural_height(cache, terrain, direction);
    for (size_t i = 0; i < terrain->def->pad_count; i++) {
        const ep_pad *pad = &terrain->pads[i];
        double radii = ep_distance(direction, pad->direction) * terrain->def->radius / pad->radius;
        if (radii < EP_PAD_REACH) {
            height = pad->height + (height - pad->height) * smoothstep(1, EP_PAD_REACH, radii);
        }
    }
    return height;
}

/// It need not be zeroed whole, which would take as long as a sample.
static ep_terrain_cache *emptied(ep_terrain_cache *cache)
{
    cache->continents.label = cache->ridges.label = cache->detail.label = (ep_layer_label){0};
    return cache;
}

double ep_terrain_height_with(ep_terrain_cache *cache, const ep_terrain *terrain, ep_vec3 direction)
{
    ep_terrain_cache spare;
    return ep_max(bed_height(cache != NULL ? cache : emptied(&spare), terrain, direction), sea_level(terrain));
}

double ep_terrain_height(const ep_terrain *terrain, ep_vec3 direction)
{
    return ep_terrain_height_with(NULL, terrain, direction);
}

/// Along each axis the noise's slope is at most 1 from its corners' slopes, and 3 times the fade's 15 / 8 from their
/// weights. This is the square root of 3 times that.
static const double STEEPEST_NOISE = 11.5;

/// Each octave is as steep as the first.
static double steepest_of(double wavelength, int octaves)
{
    int count = count_octaves(wavelength, octaves);
    return count > 0 ? count * STEEPEST_NOISE / (2 * wavelength) : 0;
}

/// It follows `natural_height` term by term. A smoothstep is at most 1.5 times as steep as its chord.
static double steepest_land(const ep_body_def *def)
{
    double continents = 3 * steepest_of(0.7 * def->radius, EP_CONTINENT_OCTAVES);
    double highland = 1.5 / (0.6 - 0.05) * continents;
    double ridges = 2 * steepest_of(10 * def->relief, EP_RIDGE_OCTAVES);
    return def->relief * (CONTINENT_SHARE * continents + RIDGE_SHARE * (highland + ridges) +
                          DETAIL_SHARE * steepest_of(def->relief / 2, EP_DETAIL_OCTAVES));
}

double ep_terrain_steepest(const ep_terrain *terrain, ep_vec3 direction, double distance)
{
    double steepest = steepest_land(terrain->def);
    double farthest = terrain->def->relief; // Of the ground so far from the datum.
    for (size_t i = 0; i < terrain->def->pad_count; i++) {
        const ep_pad *pad = &terrain->pads[i];
        double away = ep_distance(direction, pad->direction) * terrain->def->radius;
        if (away + distance < pad->radius) {
            steepest = 0;
            farthest = fabs(pad->height);
        } else if (away - distance < EP_PAD_REACH * pad->radius) {
            steepest += 1.5 * (farthest + fabs(pad->height)) / ((EP_PAD_REACH - 1) * pad->radius);
            farthest = ep_max(farthest, fabs(pad->height));
        }
    }
    return steepest;
}

/// The rise of the ground per metre along the unit vector `along`.
static double slope(ep_terrain_cache *cache, const ep_terrain *terrain, ep_vec3 direction, ep_vec3 along, double height)
{
    static const double HALF_STEP = 0.125;
    double angle = HALF_STEP / (terrain->def->radius + height);
    return (ep_terrain_height_with(cache, terrain, ep_unit(ep_add_scaled(direction, along, angle))) -
            ep_terrain_height_with(cache, terrain, ep_unit(ep_add_scaled(direction, along, -angle)))) /
           (2 * HALF_STEP);
}

ep_ground ep_terrain_ground(const ep_terrain *terrain, ep_vec3 direction)
{
    ep_terrain_cache cache;
    double bed = bed_height(emptied(&cache), terrain, direction);
    double height = ep_max(bed, sea_level(terrain));
    ep_vec3 along = ep_perpendicular(direction);
    ep_vec3 across = ep_cross(direction, along);
    ep_vec3 rise = ep_combine(along, slope(&cache, terrain, direction, along, height), across,
                              slope(&cache, terrain, direction, across, height));
    return (ep_ground){.radius = terrain->def->radius,
                       .height = height,
                       .depth = height - bed,
                       .normal = ep_unit(ep_sub(direction, rise))};
}

ep_terrain ep_terrain_make(const ep_body_def *def, uint64_t seed, ep_arena *arena)
{
    ep_pad *pads = ep_arena_allocate(arena, def->pad_count * sizeof *pads);
    ep_terrain_cache cache;
    ep_terrain terrain = {.def = def, .seed = seed, .pads = pads};
    terrain.highest = ep_max(def->relief, sea_level(&terrain));
    for (size_t i = 0; i < def->pad_count; i++) {
        const ep_pad_def *pad = &def->pads[i];
        ep_vec3 direction = ep_direction_at_deg(pad->latitude_deg, pad->longitude_deg);
        double height = pad->height ? *pad->height
                                    : ep_max(natural_height(emptied(&cache), &terrain, direction), sea_level(&terrain));
        pads[i] = (ep_pad){.direction = direction, .radius = ep_pad_radius(pad), .height = height};
        terrain.highest = ep_max(terrain.highest, height);
    }
    return terrain;
}
