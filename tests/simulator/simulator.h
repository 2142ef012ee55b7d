// The whole server under a fake clock, network and disk: the real core and store, with real replicas.
//
// One seed chooses the world and all that befalls it.
#pragma once

#include "tests/simulator/unruly.h"
#include "tests/support/disk.h"
#include "tests/support/fake_client.h"
#include "tests/support/sensor_oracle.h"

enum {
    ADMIN,
    ADA,
    BO,
    EVE,
    CLIENTS
};
enum {
    MOST_ENTITIES = 512,
    MOST_EVENTS = 16384
};

/// The first entity is a ship whose doors never open, and whose cabin only an admin may see into.
#define VAULT_FRAME "i:1"
#define COUNT_KEY "secret count"

typedef struct nearest_query {
    char frame[EP_FRAME_ID_SIZE];
    ep_pose pose;       ///< In `around`.
    const char *around; ///< The inertial frame of the body that it is near, or NULL.
} nearest_query;

/// What has been seen and promised so far. It outlasts a crash.
typedef struct ledger {
    int written, acknowledged;    ///< Numbers that the admin has put in the vault's data.
    uint64_t events[MOST_EVENTS]; ///< A hash of each that was delivered, by `seq`.
    nearest_query glimpses[MOST_ENTITIES];
    int64_t glimpsed_at;
    uint64_t commands_then;
    bool was_sensed[CLIENTS][MOST_ENTITIES];
} ledger;

/// Over all seeds, to show that the faults and the checks were really met.
typedef struct tally {
    long crashes, disk_faults, reconnections, frame_changes, acknowledgements, events, timers, whispers, public_values;
    long searches, blind_beams, unseen_shooters;
    long unsensed, kill_cam_sightings, rays, private_plans;
} tally;

typedef struct kill_cam {
    char token[256]; ///< That has been offered and not used, or empty.
    struct {
        ep_id viewpoint;
        double start, end;
    } offered, shown;
    bool is_open;
} kill_cam;

typedef struct simulation {
    ep_random random;
    disk *drive;
    ep_store *store;
    fake_host *test;
    fake_client *clients[CLIENTS]; ///< NULL while away.
    habit habit;
    bool keeps_books; ///< It also uses world data, timers, custom events and damage.
    bool has_script;
    bool has_sensors; ///< And private plans.
    sensor_oracle oracle;
    kill_cam cam;
    unruly *unruly; ///< NULL in a seed that has none.
    weather sky;
    double calm_at[CLIENTS]; ///< When a partition ends.
    double disk_mends_at;
    ledger book;
    tally *totals;
} simulation;

/// Runs one seed in the present folder, and fails the test at the first broken promise.
void simulate(uint64_t seed, tally *totals);

// scripted.c

void give_script(test_world *place);
/// The method and params of a request.
const char *use_of_script(ep_random *random, bool is_admin);
/// The script's effects are those of just the events that are saved.
void check_handled(const ep_world *world, const ep_commit *saved);
void check_fork_goes_on(const simulation *run, int64_t tick);

// discretion.c

#define SENSING ", 'sensor_range': 1000, 'private_plans': true, 'max_rewind': 0.5"

void add_strangers(test_world *place);
/// Asks about something that may be out of range, or private.
void pry_with_sensors(simulation *run, fake_client *client);
/// Has one hull shoot at another, of which the players may sense either, both or neither.
void open_fire(simulation *run, fake_client *admin);
void note_what_is_sensed(simulation *run);
/// For the admin's `on_delivered`, since one command may show what the next hides again.
void note_after_command(fake_client *admin);
void forget_what_was_sensed(simulation *run, size_t who);
/// A line to a player or a spectator names nothing that they did not sense, and has no plan that is not theirs.
void check_sensed(const fake_client *client, const cJSON *line);

// kill_cams.c
void note_offer(simulation *run, const cJSON *offer);
/// For each step: it grants one now and then, opens what is offered, pries, and checks what it is shown.
void use_kill_cam(simulation *run);
void close_kill_cam(simulation *run);

// invariants.c
/// For a line to anyone but an admin.
void check_discretion(const cJSON *line);
/// For each remote's `overhear`, whose context is the simulation.
void check_line(fake_client *client, const cJSON *line);
/// After each step.
void check_world(simulation *run);
void check_replica(const fake_client *client);
/// After a restart, and at the end: nothing that was acknowledged or delivered is missing.
void check_promises(const simulation *run, ep_world *world);
