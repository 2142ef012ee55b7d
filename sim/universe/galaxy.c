// Generator version 1. The galaxy's axes are Sol's: the J2000 ecliptic, Y-up.
#include "sim/universe/galaxy.h"

#include "epicycle/conventions.h"
#include "sim/base/hash.h"
#include "sim/base/text.h"
#include "sim/math/quaternion.h"

#include <inttypes.h>
#include <string.h>

// The direction of Sagittarius A*, its distance (GRAVITY Collaboration 2019), and the IAU's north galactic pole.
static const ep_vec3 TOWARD_CENTRE = {-0.05465748004009949, -0.09771637911601677, 0.9937122667694713};
static const double CENTRE_DISTANCE = 8178 * EP_PARSEC;
static const ep_vec3 GALACTIC_POLE = {-0.8676661490190047, 0.4971471917159636, 0.0003515899048314175};
static const double OBLIQUITY_DEG = 84381.448 / 3600;

/// A cell is 1.17 parsecs across and holds at most one star, which keeps its whole system away from the cell's faces.
enum {
    CELL_SECTORS = 1 << 15,
    CELL_MARGIN = 1 << 9
};
/// Nothing is generated this near to Sol, where the catalogue speaks.
static const double CATALOGUE_RADIUS = 3.5 * EP_PARSEC;

typedef struct cell {
    int64_t x, y, z;
} cell;

ep_place ep_sol_place(void)
{
    return ep_place_moved((ep_place){0}, ep_scale(TOWARD_CENTRE, -CENTRE_DISTANCE));
}

static ep_star main_sequence_star(ep_place place, double solar_masses)
{
    static const double SUN_RADIUS = 695700000;
    return (ep_star){.place = place,
                     .gm = solar_masses * EP_SUN_GM,
                     .radius = SUN_RADIUS * ep_exp(0.8 * ep_log(solar_masses)),
                     .reach = EP_DEFAULT_REACH};
}

void ep_catalogue_stars(ep_stars *stars)
{
    // ICRF positions, distances and masses from SIMBAD, Gaia EDR3 and the Open Exoplanet Catalogue.
    static const struct {
        const char *id, *name;
        double right_ascension_deg, declination_deg, parsecs, solar_masses;
    } CATALOGUE[] = {
        {"HIP70890", "Proxima Centauri", 217.42894222, -62.67949019, 1.30197, 0.12},
        {"HIP71683", "Alpha Centauri A", 219.90205833, -60.83399269, 1.33189, 1.0788},
        {"HIP87937", "Barnard's Star", 269.452077, 4.693365, 1.82823, 0.162},
        {"WOLF359", "Wolf 359", 164.120504, 7.014723, 2.4086, 0.11},
        {"HIP54035", "Lalande 21185", 165.834142, 35.96988, 2.54613, 0.39},
        {"HIP32349", "Sirius A", 101.28715533, -16.71611586, 2.63922, 2.063},
        {"HIP92403", "Ross 154", 282.455683, -23.836111, 2.97595, 0.17},
        {"HIP16537", "Epsilon Eridani", 53.232687, -9.458259, 3.21958, 0.82},
        {"HIP114046", "Lacaille 9352", 346.466814, -35.853072, 3.28801, 0.49},
        {"HIP57548", "Ross 128", 176.934989, 0.804557, 3.3749, 0.168},
    };
    for (size_t i = 0; i < EP_COUNT(CATALOGUE); i++) {
        ep_sincos across = ep_sincos_deg(CATALOGUE[i].right_ascension_deg);
        ep_sincos up = ep_sincos_deg(CATALOGUE[i].declination_deg);
        ep_vec3 equatorial = ep_vec3_from_z_up((ep_vec3){up.cos * across.cos, up.cos * across.sin, up.sin});
        ep_vec3 offset =
            ep_scale(ep_rotate(ep_turn_deg(EP_RIGHT, -OBLIQUITY_DEG), equatorial), CATALOGUE[i].parsecs * EP_PARSEC);
        ep_star star = main_sequence_star(ep_place_moved(ep_sol_place(), offset), CATALOGUE[i].solar_masses);
        ep_format(star.id, sizeof star.id, "%s", CATALOGUE[i].id);
        ep_format(star.name, sizeof star.name, "%s", CATALOGUE[i].name);
        EP_PUSH(stars, star);
    }
}

/// The chance that a cell here holds a star: an exponential disc, with 0.1 stars to a cubic parsec near Sol.
static double chance_of_star(ep_place place)
{
    ep_vec3 position = ep_place_between((ep_place){0}, place);
    double height = fabs(ep_dot(position, GALACTIC_POLE));
    double outward = ep_length(ep_flatten(position, GALACTIC_POLE)) - CENTRE_DISTANCE;
    return 0.16 * ep_exp(-outward / (2600 * EP_PARSEC) - height / (300 * EP_PARSEC));
}

static int64_t sector_within(int64_t cell_index, ep_random *random)
{
    uint64_t offset = ep_random_bits(random) % (CELL_SECTORS - 2 * CELL_MARGIN);
    return cell_index * CELL_SECTORS + CELL_MARGIN + (int64_t)offset;
}

static bool star_in_cell(uint64_t seed, cell at, ep_star *star)
{
    ep_random random = {
        .seed = ep_hash_mix(ep_hash_mix(ep_hash_mix(seed, (uint64_t)at.x), (uint64_t)at.y), (uint64_t)at.z)};
    ep_place place = {0};
    place.sector.x = sector_within(at.x, &random);
    place.sector.y = sector_within(at.y, &random);
    place.sector.z = sector_within(at.z, &random);
    if (ep_random_between(&random, 0, 1) >= chance_of_star(place) ||
        ep_length(ep_place_between(ep_sol_place(), place)) < CATALOGUE_RADIUS) {
        return false;
    }
    // Mostly red dwarfs, and a few stars of up to five suns.
    double draw = ep_random_between(&random, 0, 1);
    *star = main_sequence_star(place, 0.1 * ep_exp(3.9 * draw * draw));
    ep_format(star->id, sizeof star->id, "G%" PRId64 "_%" PRId64 "_%" PRId64, at.x, at.y, at.z);
    ep_format(star->name, sizeof star->name, "%s", star->id);
    return true;
}

static int64_t cell_index(int64_t sector)
{
    return (sector >= 0 ? sector : sector - (CELL_SECTORS - 1)) / CELL_SECTORS;
}

static cell cell_toward(ep_place place, double shift)
{
    ep_sector sector = ep_place_moved(place, (ep_vec3){shift, shift, shift}).sector;
    return (cell){cell_index(sector.x), cell_index(sector.y), cell_index(sector.z)};
}

void ep_generated_stars_near(uint64_t seed, ep_place place, double radius, ep_stars *stars)
{
    cell low = cell_toward(place, -radius);
    cell high = cell_toward(place, radius);
    ep_star star;
    for (int64_t x = low.x; x <= high.x; x++) {
        for (int64_t y = low.y; y <= high.y; y++) {
            for (int64_t z = low.z; z <= high.z; z++) {
                if (star_in_cell(seed, (cell){x, y, z}, &star) &&
                    ep_star_distance(&star, place) <= radius + star.reach) {
                    EP_PUSH(stars, star);
                }
            }
        }
    }
}

bool ep_generated_star(uint64_t seed, const char *id, ep_star *star)
{
    int64_t at[3];
    const char *rest = ep_text_after(id, "G");
    // Comparing the ids refuses any other spelling of the same numbers.
    return rest != NULL && ep_parse_triple(rest, '_', INT32_MAX, at) &&
           star_in_cell(seed, (cell){at[0], at[1], at[2]}, star) && strcmp(star->id, id) == 0;
}
