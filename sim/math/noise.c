#include "sim/math/noise.h"

#include "sim/base/hash.h"

/// Eases from 0 to 1 with no jump in slope or curvature.
static double fade(double t)
{
    return t * t * t * (t * (t * 6 - 15) + 10);
}

static double signed_fraction(uint64_t bits)
{
    return (double)(bits & 0xfffff) * 0x1p-19 - 1;
}

static ep_noise_pair signed_fractions(uint64_t near, uint64_t far)
{
    return (ep_noise_pair){(int32_t)(near & 0xfffff), (int32_t)(far & 0xfffff)} * 0x1p-19 - 1;
}

static void enter_cell(ep_noise_cell *cell, uint64_t seed, ep_vec3 point)
{
    // Shifted by the seed, so that the zeros at the corners of different octaves do not line up.
    cell->shift = (ep_vec3){signed_fraction(seed), signed_fraction(seed >> 20), signed_fraction(seed >> 40)};
    point = ep_add(point, cell->shift);
    ep_vec3 low = cell->low = (ep_vec3){floor(point.x), floor(point.y), floor(point.z)};
    cell->seed = seed;
    cell->is_known = true;
    for (int x = 0; x < 2; x++) {
        uint64_t plane = ep_hash_mix(seed, (uint64_t)((int64_t)low.x + x));
        for (int y = 0; y < 2; y++) {
            uint64_t line = ep_hash_mix(plane, (uint64_t)((int64_t)low.y + y));
            uint64_t near = ep_hash_mix(line, (uint64_t)(int64_t)low.z);
            uint64_t far = ep_hash_mix(line, (uint64_t)((int64_t)low.z + 1));
            ep_noise_pair *slope = cell->slopes[x][y];
            slope[0] = signed_fractions(near, far);
            slope[1] = signed_fractions(near >> 20, far >> 20);
            slope[2] = signed_fractions(near >> 40, far >> 40);
        }
    }
}

EP_INLINE ep_vec3 place_in(const ep_noise_cell *cell, ep_vec3 point)
{
    return ep_sub(ep_add(point, cell->shift), cell->low);
}

/// Rounding can take a point that is inside to 1, but none that is outside into this range.
EP_INLINE bool is_inside(ep_vec3 within)
{
    return ep_min(within.x, ep_min(within.y, within.z)) >= 0 && ep_max(within.x, ep_max(within.y, within.z)) < 1;
}

/// Adds what two corners give: the height of each one's slope at the point, by its share.
EP_INLINE double add_corners(double sum, const ep_noise_pair slope[3], ep_noise_pair shares, double x, double y,
                             ep_noise_pair z)
{
    ep_noise_pair parts = shares * (slope[0] * x + slope[1] * y + slope[2] * z);
    return sum + parts[0] + parts[1];
}

double ep_noise(ep_noise_cell *last, uint64_t seed, ep_vec3 point)
{
    ep_vec3 within = place_in(last, point);
    if (!last->is_known || last->seed != seed || !is_inside(within)) {
        enter_cell(last, seed, point);
        within = place_in(last, point);
    }
    ep_vec3 weight = {fade(within.x), fade(within.y), fade(within.z)};
    ep_noise_pair shares = {1 - weight.z, weight.z};
    ep_noise_pair z = {within.z, within.z - 1};
    double sum = add_corners(0, last->slopes[0][0], (1 - weight.x) * (1 - weight.y) * shares, within.x, within.y, z);
    sum = add_corners(sum, last->slopes[0][1], (1 - weight.x) * weight.y * shares, within.x, within.y - 1, z);
    sum = add_corners(sum, last->slopes[1][0], weight.x * (1 - weight.y) * shares, within.x - 1, within.y, z);
    sum = add_corners(sum, last->slopes[1][1], weight.x * weight.y * shares, within.x - 1, within.y - 1, z);
    // The sum passes 1 only if all eight slopes conspire.
    return ep_clamp(sum, -1, 1);
}
