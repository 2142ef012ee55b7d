// What a launch and a landing cost, against the textbook's gravity turn, which is integrated here in the equator's
// plane with no code of the simulation's. It has no terrain, turns at once, and uses all of its engine.
#include <stdio.h>

#include "tests/support/autopilot.h"

typedef struct planet {
    const char *name;
    double gm, radius, day;
    double density, scale_height;
    double altitude; ///< Of the orbit.
} planet;

static const planet PLANETS[] = {
    {"Earth", 3.986004355e14, 6371008.4, 86164.096, 1.217, 8500, 3e5},
    {"Mars", 4.282837362e13, 3389500, 88642.66, 0.016, 11000, 3e5},
    {"Moon", 4.902800118e12, 1737400, 2360591.6, 0, 1, 1e5},
    {"Mercury", 2.203186855e13, 2439400, 5067027, 0, 1, 2e5},
};

/// The bundled shuttle.
static const double MASS = 30000;
static const double EXHAUST_VELOCITY = 1e5;
static const double DRAG_AREA = 12;
static const double MAIN_ENGINE = 9e5;
static const double LIFT_ENGINE = 6e5;

/// In polar coordinates.
typedef struct rocket {
    double radius, rise, level, mass, delta_v;
} rocket;

static double airspeed_ahead(const planet *world, const rocket *ship)
{
    return ship->level - EP_TAU / world->day * ship->radius;
}

/// `pitch` is the direction of the thrust, up from level.
static void step(const planet *world, rocket *ship, double thrust, double pitch, double seconds)
{
    double ahead = airspeed_ahead(world, ship);
    double density = world->density * exp(-(ship->radius - world->radius) / world->scale_height);
    double drag = (world->density > 0 ? density : 0) * DRAG_AREA / (2 * ship->mass) * hypot(ahead, ship->rise);
    double push = thrust / ship->mass;
    double weight = world->gm / (ship->radius * ship->radius) - ship->level * ship->level / ship->radius;
    ship->rise += (push * sin(pitch) - weight - drag * ship->rise) * seconds;
    double momentum = (ship->level + (push * cos(pitch) - drag * ahead) * seconds) * ship->radius;
    ship->radius += ship->rise * seconds;
    ship->level = momentum / ship->radius;
    ship->mass -= thrust / EXHAUST_VELOCITY * seconds;
    ship->delta_v += push * seconds;
}

static double apsis_speed(const planet *world, double here, double there)
{
    return sqrt(2 * world->gm * there / (here * (here + there)));
}

static double apoapsis_of(const planet *world, const rocket *ship)
{
    double energy = (ship->rise * ship->rise + ship->level * ship->level) / 2 - world->gm / ship->radius;
    double momentum = ship->level * ship->radius;
    return energy < 0 ? -(world->gm + sqrt(world->gm * world->gm + 2 * energy * momentum * momentum)) / (2 * energy)
                      : INFINITY;
}

/// Straight up for two seconds, a kick that is held until the airflow follows, thrust along that until the apoapsis is
/// right, and an impulse there.
static double gravity_turn(const planet *world, double ground, double kick)
{
    double goal = world->radius + world->altitude;
    rocket ship = {.radius = ground, .level = EP_TAU / world->day * ground, .mass = MASS};
    for (int i = 0; i < 40; i++) {
        step(world, &ship, MAIN_ENGINE, EP_PI / 2, 0.05);
    }
    while (apoapsis_of(world, &ship) < goal && ship.rise > 0) {
        double pitch = atan2(ship.rise, airspeed_ahead(world, &ship));
        step(world, &ship, MAIN_ENGINE, fmin(pitch, EP_PI / 2 - kick), 0.05);
    }
    if (ship.rise <= 0) {
        return INFINITY;
    }
    while (ship.rise > 0) {
        step(world, &ship, 0, 0, 0.5);
    }
    return ship.delta_v + fabs(apsis_speed(world, ship.radius, goal) - ship.level) +
           fabs(sqrt(world->gm / goal) - apsis_speed(world, goal, ship.radius));
}

static double textbook_launch(const planet *world, double ground)
{
    double least = INFINITY;
    for (int quarters = 1; quarters < 4 * 90; quarters++) {
        least = fmin(least, gravity_turn(world, ground, ep_radians(quarters / 4.0)));
    }
    return least;
}

static rocket braked(const planet *world, rocket ship)
{
    while (hypot(ship.rise, airspeed_ahead(world, &ship)) > 1) {
        step(world, &ship, LIFT_ENGINE, atan2(-ship.rise, -airspeed_ahead(world, &ship)), 0.05);
    }
    return ship;
}

/// Half a Hohmann transfer to the ground, and then full thrust against the airflow from the last moment that will do.
static double textbook_landing(const planet *world, double ground)
{
    double start = world->radius + world->altitude;
    rocket ship = {.radius = start, .level = apsis_speed(world, start, ground), .mass = MASS};
    ship.delta_v = sqrt(world->gm / start) - ship.level;
    // In air, braking from high up would also reach the ground, so the search starts from the bottom.
    enum {
        MOST_STEPS = 40000
    };
    rocket *fall = keep(calloc(MOST_STEPS, sizeof *fall), free);
    int count = 0;
    for (; count < MOST_STEPS && ship.radius > ground && ship.rise <= 0; count++) {
        fall[count] = ship;
        step(world, &ship, 0, 0, 0.1);
    }
    int early = 0;
    for (int late = count, back = 1; late - early > 1; back *= 2) {
        int trial = early == 0 && back < late ? late - back : (early + late) / 2;
        *(braked(world, fall[trial]).radius >= ground ? &early : &late) = trial;
    }
    return braked(world, fall[early]).delta_v;
}

static double ground_at(test_world *place, const planet *world, double longitude_deg)
{
    return ep_length(vector_at(
        call(place, "terrain.get", "'body': '%s', 'latitude_deg': 0, 'longitude_deg': %g", world->name, longitude_deg),
        "position"));
}

static void expect_thrifty(const char *deed, const planet *world, test_world *place, double textbook)
{
    await_arrival(place, 10 * DAY);
    double spent = delta_v_since(place, "ship", MASS - 20000);
    if (getenv("AUTOPILOT_COSTS") != NULL) {
        printf("%s, %s: %.0f m/s, against %.0f: %.3f\n", world->name, deed, spent, textbook, spent / textbook);
    }
    EXPECT_BETWEEN(spent / textbook, 0.9, 1.15);
    EXPECT_EQUAL(count_events(place, "collision"), 0);
}

Test(autopilot_cost, a_launch_costs_at_most_15_percent_over_the_best_gravity_turn)
{
    for (const planet *world = PLANETS; world < PLANETS + EP_COUNT(PLANETS); world++) {
        in_case("%s", world->name);
        test_world *place = open_bundled("sol");
        SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'surface': {'body': '%s'}", world->name);
        ENGAGE(place, "'mode': 'orbit', 'altitude': %g", world->altitude);
        expect_thrifty("launch", world, place, textbook_launch(world, ground_at(place, world, 0)));
    }
}

Test(autopilot_cost, a_landing_costs_at_most_15_percent_over_a_deorbit_burn_and_braking_at_the_last_moment)
{
    for (const planet *world = PLANETS; world < PLANETS + EP_COUNT(PLANETS); world++) {
        for (int longitude_deg = 0; longitude_deg < 240; longitude_deg += 120) {
            in_case("%s, %d degrees east", world->name, longitude_deg);
            test_world *place = open_bundled("sol");
            SPAWN(place, "'name': 'ship', 'class': 'shuttle', 'frame': '%s', 'orbit': {'altitude': %g}", world->name,
                  world->altitude);
            ENGAGE(place, "'mode': 'land', 'surface': {'body': '%s', 'longitude_deg': %d}", world->name, longitude_deg);
            expect_thrifty("landing", world, place, textbook_landing(world, ground_at(place, world, longitude_deg)));
        }
    }
}
