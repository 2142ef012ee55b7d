#include "sim/math/noise.h"

#include "sim/base/hash.h"
#include "sim/math/vector.h"

typedef ep_noise_lanes lanes;
typedef uint64_t lane_bits __attribute__((vector_size(sizeof(lanes))));

/// Eases from 0 to 1 with no jump in slope or curvature.
#define FADE(t) ((t) * (t) * (t) * ((t) * ((t)*6 - 15) + 10))

/// Three numbers from -1 to 1, each from 20 bits of a hash.
EP_INLINE void set_fractions(lanes vector[3], const uint64_t hashes[EP_NOISE_LANES])
{
    // As the low bits of this double, they count in steps of 2^-19 from 2^33.
    static const uint64_t TWO_TO_THE_33 = 0x4200000000000000;
    lane_bits bits = {hashes[0], hashes[1], hashes[2], hashes[3]};
    for (int axis = 0; axis < 3; axis++) {
        vector[axis] = (lanes)((bits >> 20 * axis & 0xfffff) | TWO_TO_THE_33) - (0x1p33 + 1);
    }
}

void ep_start_octaves(ep_octaves *octaves, uint64_t seed, double frequency, int first, int count)
{
    for (int lane = 0; lane < EP_NOISE_LANES; lane++) {
        octaves->seeds[lane] = ep_hash_mix(seed, (uint64_t)first + (uint64_t)lane);
        // A lane that is not used stays at one point of one cell.
        octaves->frequency[lane] = lane < count ? frequency * (1 << (first + lane)) : 0;
    }
    // Shifted by the seed, so that the zeros at the corners of different octaves do not line up.
    set_fractions(octaves->shift, octaves->seeds);
    // No point is in these cells.
    octaves->low[0] = octaves->low[1] = octaves->low[2] = (lanes){0} + (double)INFINITY;
}

EP_INLINE void enter_cell(ep_octaves *octaves, int lane, const ep_vec3 *point)
{
    ep_vec3 at = ep_scale(*point, octaves->frequency[lane]);
    ep_vec3 low = {floor(at.x + octaves->shift[0][lane]), floor(at.y + octaves->shift[1][lane]),
                   floor(at.z + octaves->shift[2][lane])};
    octaves->low[0][lane] = low.x;
    octaves->low[1][lane] = low.y;
    octaves->low[2][lane] = low.z;
    for (int x = 0; x < 2; x++) {
        uint64_t plane = ep_hash_mix(octaves->seeds[lane], (uint64_t)((int64_t)low.x + x));
        for (int y = 0; y < 2; y++) {
            uint64_t line = ep_hash_mix(plane, (uint64_t)((int64_t)low.y + y));
            octaves->corners[4 * x + 2 * y][lane] = ep_hash_mix(line, (uint64_t)(int64_t)low.z);
            octaves->corners[4 * x + 2 * y + 1][lane] = ep_hash_mix(line, (uint64_t)((int64_t)low.z + 1));
        }
    }
}

EP_INLINE void place_in_cells(const ep_octaves *octaves, const ep_vec3 *point, lanes within[3])
{
    within[0] = point->x * octaves->frequency + octaves->shift[0] - octaves->low[0];
    within[1] = point->y * octaves->frequency + octaves->shift[1] - octaves->low[1];
    within[2] = point->z * octaves->frequency + octaves->shift[2] - octaves->low[2];
}

/// Rounding can take a point that is inside a cell to 1, but none that is outside to between 0 and 1.
EP_INLINE void find_cells(ep_octaves *octaves, const ep_vec3 *point, lanes within[3])
{
    static const uint64_t JUST_UNDER_ONE = 0x3fefffffffffffff;
    place_in_cells(octaves, point, within);
    // The top bit is set for any double that is negative, or is 1 or more.
    lane_bits x = (lane_bits)within[0];
    lane_bits y = (lane_bits)within[1];
    lane_bits z = (lane_bits)within[2];
    lane_bits outside = (x | (JUST_UNDER_ONE - x) | y | (JUST_UNDER_ONE - y) | z | (JUST_UNDER_ONE - z)) >> 63;
    if ((outside[0] | outside[1] | outside[2] | outside[3]) != 0) {
        for (int lane = 0; lane < EP_NOISE_LANES; lane++) {
            if (outside[lane] != 0) {
                enter_cell(octaves, lane, point);
            }
        }
        for (int corner = 0; corner < 8; corner++) {
            set_fractions(octaves->slopes[corner], octaves->corners[corner]);
        }
        place_in_cells(octaves, point, within);
    }
}

/// Each corner gives the height of its slope at the point, by its share.
EP_INLINE void sample(ep_octaves *octaves, const ep_vec3 *point, double noise[EP_NOISE_LANES])
{
    lanes within[3];
    find_cells(octaves, point, within);
    const lanes weight[3] = {FADE(within[0]), FADE(within[1]), FADE(within[2])};
    const lanes shares[2][3] = {{1 - weight[0], 1 - weight[1], 1 - weight[2]}, {weight[0], weight[1], weight[2]}};
    const lanes ways[2][3] = {{within[0], within[1], within[2]}, {within[0] - 1, within[1] - 1, within[2] - 1}};
    lanes sum = {0};
#pragma GCC unroll 8
    for (int corner = 0; corner < 8; corner++) {
        int x = corner >> 2;
        int y = corner >> 1 & 1;
        int z = corner & 1;
        const lanes *slope = octaves->slopes[corner];
        sum += shares[x][0] * shares[y][1] * shares[z][2] *
               (slope[0] * ways[x][0] + slope[1] * ways[y][1] + slope[2] * ways[z][2]);
    }
    for (int lane = 0; lane < EP_NOISE_LANES; lane++) {
        // The sum passes 1 only if all eight slopes conspire.
        noise[lane] = ep_clamp(sum[lane], -1, 1);
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void sample_by_avx2(ep_octaves *octaves, const ep_vec3 *point,
                                                           double noise[EP_NOISE_LANES])
{
    sample(octaves, point, noise);
}
#endif

void ep_sample_octaves(ep_octaves *octaves, const ep_vec3 *point, double noise[EP_NOISE_LANES])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        sample_by_avx2(octaves, point, noise);
        return;
    }
#endif
    sample(octaves, point, noise);
}
