// Solves seeded conics with the widest lanes that the processor has, and compares each with `ep_conic_at`.
//
// tools/check-avx512 also runs it with no operating system, so it takes from the C library only what bare_metal.S has.
#include <string.h>
#include <unistd.h>

#include "sim/base/hash.h"
#include "sim/math/elementary.h"
#include "sim/orbit/batch.h"

enum {
    /// Batches of every size up to this, so that the queues are left at every stage of filling.
    MOST = 250,
    WIDEST = 8,
    KINDS = 9
};

static ep_conic conics[MOST];
static bool was_solved_alone[MOST];

ep_point real_conic_at(const ep_conic *conic, double seconds) __asm__("__real_ep_conic_at");
ep_point counted_conic_at(const ep_conic *conic, double seconds) __asm__("__wrap_ep_conic_at");

/// A lane in doubt falls back on `ep_conic_at`. Unless those are counted, lanes that gave only NaN would pass.
ep_point counted_conic_at(const ep_conic *conic, double seconds)
{
    was_solved_alone[conic - conics] = true;
    return real_conic_at(conic, seconds);
}

static double scaled_between(ep_random *random, double low, double high)
{
    return ep_exp(ep_random_between(random, ep_log(low), ep_log(high)));
}

static ep_conic any_conic(ep_random *random)
{
    double gm = scaled_between(random, 1e6, 1e21);
    double periapsis = scaled_between(random, 1e3, 1e12);
    double fraction = ep_random_between(random, 0, 1);
    double small = scaled_between(random, 1e-13, 1e-2);
    ep_sincos turn = ep_sincos_deg(ep_random_between(random, 0, 360));
    ep_sincos tilt = ep_sincos_deg(ep_random_between(random, 0, 360));
    ep_vec3 major = {turn.cos, 0, -turn.sin};
    ep_vec3 minor = {-turn.sin * tilt.cos, tilt.sin, -turn.cos * tilt.cos};
    uint64_t kind = ep_random_bits(random) % KINDS;
    if (kind == KINDS - 1) {
        double speed = (6 * fraction - 3) * sqrt(gm / periapsis);
        return ep_conic_through(gm, (ep_point){{periapsis, 0, 0}, {speed, 0, 0}});
    }
    const double eccentricities[KINDS - 1] = {
        0, small, 0.98 * fraction, 1 - small, 1, 1 + small, 1 + 10 * fraction, 1000,
    };
    ep_conic shape = ep_conic_from_shape(gm, periapsis, eccentricities[kind], major, minor);
    double phase = ep_random_between(random, -9, 9) * periapsis * sqrt(periapsis / gm);
    return ep_conic_through(gm, real_conic_at(&shape, phase));
}

/// Half are on the scale of the orbit, and the rest range from no time to far too many turns.
static double any_seconds(ep_random *random, const ep_conic *conic)
{
    double factor = (double)(ep_random_bits(random) % 7) - 2;
    if (conic->periapsis > 0 && ep_random_bits(random) % 2 == 0) {
        return factor * scaled_between(random, 1e-2, 1e3) * conic->periapsis * sqrt(conic->periapsis / conic->gm);
    }
    return factor * scaled_between(random, 1e-9, 1e13);
}

static bool have_same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

static void report(const char *name, uint64_t value)
{
    char digits[24] = "";
    char *first = &digits[sizeof digits - 1];
    *--first = '\n';
    do {
        *--first = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    *--first = ' ';
    (void)write(STDOUT_FILENO, name, strlen(name));
    (void)write(STDOUT_FILENO, first, strlen(first));
}

int main(void)
{
    static const ep_conic *pointers[MOST];
    static double seconds[MOST];
    static ep_point together[MOST];
    ep_random random = {.seed = 512};
    uint64_t total = 0;
    uint64_t wrong = 0;
    uint64_t solved_alone = 0;
    uint64_t hash = 0;
    int lanes = WIDEST;
    while (ep_conics_with_lanes(lanes) == NULL) {
        lanes /= 2;
    }
    for (size_t count = 1; count <= MOST; count++) {
        for (size_t i = 0; i < count; i++) {
            conics[i] = any_conic(&random);
            pointers[i] = &conics[i];
            was_solved_alone[i] = false;
            seconds[i] = any_seconds(&random, &conics[i]);
        }
        ep_conics_with_lanes(lanes)(pointers, seconds, together, count);
        for (size_t i = 0; i < count; i++) {
            ep_point alone = real_conic_at(&conics[i], seconds[i]);
            wrong += !have_same_bytes(&alone, &together[i], sizeof alone);
            // A batch that does not fill one vector is always solved alone.
            solved_alone += was_solved_alone[i] && count >= WIDEST;
        }
        hash = ep_hash_mix(hash, ep_hash_bytes(together, count * sizeof *together));
        total += count;
    }
    report("lanes", (uint64_t)lanes);
    report("conics", total);
    report("wrong", wrong);
    report("fallbacks", solved_alone);
    report("hash", hash);
    return 0;
}
