#include "sim/space/place.h"

/// Moves whole sectors out of `metres` and into `sector`. The subtraction is exact.
static double carry(int64_t *sector, double metres)
{
    // No world comes near this bound, but a client works with whatever numbers it is sent.
    double whole = isnan(metres) ? 0 : ep_clamp(floor(metres / EP_SECTOR_SIZE + 0.5), -0x1p53, 0x1p53);
    *sector += (int64_t)whole;
    return metres - whole * EP_SECTOR_SIZE;
}

static void move(int64_t *sector, double *offset, double shift)
{
    double rest = carry(sector, shift);
    *offset = carry(sector, *offset + rest);
}

ep_place ep_place_moved(ep_place place, ep_vec3 shift)
{
    move(&place.sector.x, &place.offset.x, shift.x);
    move(&place.sector.y, &place.offset.y, shift.y);
    move(&place.sector.z, &place.offset.z, shift.z);
    return place;
}

ep_vec3 ep_place_between(ep_place from, ep_place to)
{
    ep_vec3 sectors = {(double)(to.sector.x - from.sector.x), (double)(to.sector.y - from.sector.y),
                       (double)(to.sector.z - from.sector.z)};
    return ep_add_scaled(ep_sub(to.offset, from.offset), sectors, EP_SECTOR_SIZE);
}
