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

/// The height at `offset` of the slope through one lattice corner.
static double corner_slope(uint64_t hash, ep_vec3 offset)
{
    return ep_dot((ep_vec3){signed_fraction(hash), signed_fraction(hash >> 20), signed_fraction(hash >> 40)}, offset);
}

double ep_noise(uint64_t seed, ep_vec3 point)
{
    // Shifted by the seed, so that the zeros at the corners of different octaves do not line up.
    point = ep_add(point, (ep_vec3){signed_fraction(seed), signed_fraction(seed >> 20), signed_fraction(seed >> 40)});
    ep_vec3 cell = {floor(point.x), floor(point.y), floor(point.z)};
    ep_vec3 within = ep_sub(point, cell);
    ep_vec3 weight = {fade(within.x), fade(within.y), fade(within.z)};
    double sum = 0;
    for (int x = 0; x < 2; x++) {
        uint64_t plane = ep_hash_mix(seed, (uint64_t)((int64_t)cell.x + x));
        for (int y = 0; y < 2; y++) {
            uint64_t line = ep_hash_mix(plane, (uint64_t)((int64_t)cell.y + y));
            for (int z = 0; z < 2; z++) {
                double share =
                    (x ? weight.x : 1 - weight.x) * (y ? weight.y : 1 - weight.y) * (z ? weight.z : 1 - weight.z);
                sum += share * corner_slope(ep_hash_mix(line, (uint64_t)((int64_t)cell.z + z)),
                                            ep_sub(within, (ep_vec3){x, y, z}));
            }
        }
    }
    // The sum passes 1 only if all eight slopes conspire.
    return ep_clamp(sum, -1, 1);
}
