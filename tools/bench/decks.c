// Whole ticks of walkers and awake crates in an imported ship of three decks, against Jolt with the same triangles.
#include <inttypes.h>

#include "sim/base/memory.h"
#include "sim/math/vector.h"
#include "tools/bench/freighter.h"
#include "tools/bench/peers/jolt.h"
#include "tools/bench/worlds.h"

enum {
    DECKS = 3,
    WALKERS = 64,
    CRATES = 100,
    CRATES_IN_HOLD = 10,
    TICKS = 16,          ///< In a spell. Fewer than a still crate takes to fall asleep.
    SPELLS = 8,          ///< In each side's turn.
    SPELLS_STRAIGHT = 4, ///< From one change of a walker's heading to the next.
    TURNS = 41
};

// In metres.
static const double LOWEST_FLOOR = -4.5;
static const double DECK_HEIGHT = 3;
static const double WALKER_CENTRE = 0.9;
static const double CRATE_CENTRE = 0.4;
static const ep_vec3 HALF_CABIN = {6, 4.5, 18};

static const double SHARPEST_TURN_DEG = 120;

// Shares of the distance that a walker would cover with nothing in its way.
static const double LEAST_OF_EACH = 0.25;
static const double LEAST_OF_ALL = 0.5;

/// One simulation of the ship: Jolt's if it has a `peer`, or else ours.
typedef struct side {
    ep_world *world;
    jolt_ship *peer;
    ep_id ship, walkers[WALKERS], crates[CRATES];
    int walker_count, crate_count, spells;
    ep_random random;
    double yaws_deg[WALKERS];
    ep_vec3 places[WALKERS];
    double metres[WALKERS];
} side;

static const ep_class_def *class_named(const side *own, const char *name)
{
    ep_error error;
    const ep_class_def *class = ep_world_get_class(own->world, name, &error);
    bench_require(class != NULL, "%s", error.message);
    return class;
}

static const char *name_of(const side *own)
{
    return own->peer != NULL ? "Jolt" : "Epicycle";
}

static void start_ours(side *own, ep_world *world)
{
    own->world = world;
    own->ship = bench_scatter(world, &(ep_random){4}, "freighter", "Earth", 4e5, 2e6);
}

/// It reads only the classes and the tick rate from the world.
static void start_theirs(side *own, ep_world *world)
{
    own->world = world;
    own->peer = jolt_ship_create(class_named(own, "freighter"));
}

static ep_id spawn(const side *own, const char *class, ep_vec3 place)
{
    return bench_apply(own->world, "entity.spawn", "'class': '%s', 'frame': 'i:%" PRIu64 "', 'position': [%f, %f, %f]",
                       class, own->ship, place.x, place.y, place.z);
}

static void add_walker(side *own, int deck, double x, double z)
{
    ep_vec3 place = {x, LOWEST_FLOOR + deck * DECK_HEIGHT + WALKER_CENTRE, z};
    int index = own->walker_count++;
    own->places[index] = place;
    own->yaws_deg[index] = ep_random_between(&own->random, -180, 180);
    if (own->peer != NULL) {
        jolt_ship_add_walker(own->peer, class_named(own, "character"), place);
    } else {
        own->walkers[index] = spawn(own, "character", place);
    }
}

static void add_crate(side *own, int deck, double x, double z)
{
    ep_vec3 place = {x, LOWEST_FLOOR + deck * DECK_HEIGHT + CRATE_CENTRE, z};
    int index = own->crate_count++;
    if (own->peer != NULL) {
        jolt_ship_add_crate(own->peer, class_named(own, "crate"), place);
    } else {
        own->crates[index] = spawn(own, "crate", place);
    }
}

/// In rows that are clear of the pillars, the bulkheads, the stairs and the shaft.
static void fill_decks(side *own)
{
    static const double WALKER_ROWS[] = {-14.5, -4.5, -1, 3, 7, 14};
    static const double CRATE_ROWS[] = {-16, -11, -7.5, -3, 1, 5, 8, 13, 16.5};
    enum {
        ABREAST = 4
    };
    for (int i = 0; i < WALKERS; i++) {
        add_walker(own, i % DECKS, 2 * (i / DECKS % ABREAST) - 3, WALKER_ROWS[i / DECKS / ABREAST]);
    }
    for (int i = 0; i < CRATES; i++) {
        add_crate(own, i % DECKS, 2 * (i / DECKS % ABREAST) - 3, CRATE_ROWS[i / DECKS / ABREAST]);
    }
}

/// The hold's door is closed, so they stay two decks below the clutter.
static void fill_hold(side *own)
{
    add_walker(own, 0, 0, -13.5);
    for (int i = 0; i < CRATES_IN_HOLD; i++) {
        int column = i / 2;
        add_crate(own, 0, 2 * column - 4, i % 2 ? -11 : -16);
    }
}

static void steer(side *own)
{
    for (int i = 0; i < own->walker_count; i++) {
        if (own->spells > 0 && (own->spells + i) % SPELLS_STRAIGHT != 0) {
            continue;
        }
        double turn_deg = ep_random_between(&own->random, -SHARPEST_TURN_DEG, SHARPEST_TURN_DEG);
        own->yaws_deg[i] = remainder(own->yaws_deg[i] + turn_deg, 360);
        if (own->peer != NULL) {
            jolt_ship_steer(own->peer, (size_t)i, own->yaws_deg[i]);
        } else {
            bench_apply(own->world, "character.control", "'entity': '%" PRIu64 "', 'move': [0, 0, -1], 'yaw_deg': %f",
                        own->walkers[i], own->yaws_deg[i]);
        }
    }
}

/// The commands are not timed.
static double time_spell(side *own)
{
    steer(own);
    for (int i = 0; own->peer == NULL && i < own->crate_count; i++) {
        bench_apply(own->world, "entity.push", "'entity': '%" PRIu64 "', 'impulse': [0, 0, 0]", own->crates[i]);
    }
    own->spells++;
    double start = bench_clock();
    if (own->peer != NULL) {
        for (int i = 0; i < TICKS; i++) {
            jolt_ship_step(own->peer, 1.0 / ep_world_tick_hz(own->world));
        }
    } else {
        bench_advance(own->world, TICKS);
    }
    return bench_clock() - start;
}

static ep_vec3 place_of_awake(const side *own, ep_id id)
{
    ep_entity_info info = bench_entity(own->world, id);
    bench_require(info.motion == EP_MOTION_MOVING, "%s %" PRIu64 " is not awake", info.class_name, id);
    return info.pose.position;
}

static void require_aboard(const side *own, const char *what, int index, ep_vec3 place)
{
    bench_require(fabs(place.x) < HALF_CABIN.x && fabs(place.y) < HALF_CABIN.y && fabs(place.z) < HALF_CABIN.z,
                  "%s's %s %d has left the ship by tick %d, and is at [%g, %g, %g]", name_of(own), what, index,
                  own->spells * TICKS, place.x, place.y, place.z);
}

/// Walkers who passed through each other would have had less to do.
static void require_apart(const side *own, int walker)
{
    double radius = class_named(own, "character")->size.x / 2;
    for (int other = 0; other < walker; other++) {
        bench_require(ep_distance(own->places[walker], own->places[other]) > radius,
                      "%s's walkers %d and %d are inside each other at tick %d", name_of(own), other, walker,
                      own->spells * TICKS);
    }
}

static void survey(side *own)
{
    for (int i = 0; i < own->walker_count; i++) {
        ep_vec3 place =
            own->peer != NULL ? jolt_ship_walker(own->peer, (size_t)i) : place_of_awake(own, own->walkers[i]);
        require_aboard(own, "walker", i, place);
        own->metres[i] += ep_length(ep_flatten(ep_sub(place, own->places[i]), EP_UP));
        own->places[i] = place;
        require_apart(own, i);
    }
    for (int i = 0; i < own->crate_count; i++) {
        require_aboard(own, "crate", i,
                       own->peer != NULL ? jolt_ship_crate(own->peer, (size_t)i) : place_of_awake(own, own->crates[i]));
    }
}

static double time_turn(side *own)
{
    double seconds = 0;
    for (int i = 0; i < SPELLS; i++) {
        seconds += time_spell(own);
        survey(own);
    }
    return seconds / (SPELLS * TICKS);
}

static double first_side(void *sides)
{
    return time_turn(sides);
}

static double second_side(void *sides)
{
    return time_turn((side *)sides + 1);
}

/// Returns the metres that its walkers have covered, on average.
static double require_ground_covered(const side *own)
{
    double seconds = (double)own->spells * TICKS / ep_world_tick_hz(own->world);
    double unhindered = seconds * class_named(own, "character")->gait.walk_speed;
    double mean = 0;
    for (int i = 0; i < own->walker_count; i++) {
        bench_require(own->metres[i] > LEAST_OF_EACH * unhindered, "%s's walker %d has covered only %g m of %g",
                      name_of(own), i, own->metres[i], unhindered);
        mean += own->metres[i] / own->walker_count;
    }
    bench_require(mean > LEAST_OF_ALL * unhindered, "%s's walkers have covered only %g m of %g", name_of(own), mean,
                  unhindered);
    return mean;
}

static void race_jolt(void)
{
    side sides[2] = {{.random = {6}}, {.random = {6}}};
    ep_world *world = bench_freighter_world();
    start_ours(&sides[0], world);
    start_theirs(&sides[1], world);
    fill_decks(&sides[0]);
    fill_decks(&sides[1]);
    bench_compare("64 walkers and 100 crates on three decks", "Jolt",
                  bench_race(TURNS, first_side, second_side, sides));
    bench_figure("ground that a walker has covered, on average", "%.0f m, and Jolt's %.0f m",
                 require_ground_covered(&sides[0]), require_ground_covered(&sides[1]));
    jolt_ship_destroy(sides[1].peer);
    ep_world_destroy(world);
}

static void race_clutter(void)
{
    side sides[2] = {{.random = {6}}, {.random = {6}}};
    start_ours(&sides[0], bench_freighter_world());
    start_ours(&sides[1], bench_cluttered_freighter_world());
    fill_hold(&sides[0]);
    fill_hold(&sides[1]);
    bench_times times = bench_race(TURNS, first_side, second_side, sides);
    bench_figure("a tick of 1 walker and 10 crates", "%.1f us, and %.1f us with 60,000 more triangles",
                 1e6 * times.ours, 1e6 * times.theirs);
    bench_figure("ground that it has covered", "%.0f m, and %.0f m", require_ground_covered(&sides[0]),
                 require_ground_covered(&sides[1]));
    ep_world_destroy(sides[0].world);
    ep_world_destroy(sides[1].world);
}

void bench_decks(void)
{
    race_jolt();
    race_clutter();
}
