// What a world is inside, and finding what a command or a query names in it.
#pragma once

#include "epicycle/checkpoint.h"
#include "sim/state/game_records.h"
#include "sim/state/state.h"
#include "sim/universe/directory.h"

typedef struct ep_timed_command {
    int64_t tick;
    const ep_command *command;
} ep_timed_command;

/// A class, and what its model and any patch of it point to. It stays where it is when it is retuned.
typedef struct ep_class_slot {
    ep_model model;
    ep_arena arena;
    char name[EP_MAX_NAME_BYTES + 1];
} ep_class_slot;

/// The pads that a patch gave a body, which its definition and its terrain point to.
typedef struct ep_patched_pads {
    char body[EP_FRAME_ID_SIZE]; ///< By id, since a generated body comes and goes.
    ep_arena arena;
} ep_patched_pads;

struct ep_world {
    ep_arena arena;    ///< Holds all that `definition` points to but its commands, and what has been patched.
    ep_arena commands; ///< Holds those, which outlast a patch.
    ep_arena script;   ///< Holds that of the definition, once it has been patched.
    ep_world_def definition;
    EP_ARRAY(ep_class_def) class_defs; ///< Those of the definition.
    ep_map classes;                    ///< Their slots, each of which starts with its class.
    ep_arena players;                  ///< Holds those of the definition, once they have been patched.
    EP_ARRAY(ep_patched_pads) pads;
    uint64_t generation; ///< Rises with each patch, even one that is rolled back.
    EP_ARRAY(struct ep_patch_note) patch_notes;
    struct ep_transaction *transaction; ///< NULL until there has been one.
    ep_universe universe;
    ep_directory directory;
    ep_state state;
    struct ep_sensors *sensors;
    ep_game_records records;
    EP_ARRAY(ep_timed_command) timed; ///< By tick, and then in the definition's order.
    size_t next_timed;
    /// An empty twin, in which what comes from another node is carried forward. NULL until that is needed.
    struct ep_world *transit;
    uint64_t transit_generation;
    const char
        *caller; ///< The player whose command is being applied, or NULL. It decides only how a refusal is worded.
};

/// Every public function that can install a frame starts here, so that the cache stays bounded even in a pause.
static inline ep_state *ep_enter(ep_world *world)
{
    ep_universe_trim(&world->universe);
    return &world->state;
}

/// Whether a frame's id or name is in the form of an interior's.
bool ep_names_interior(const char *reference);

/// The frame with this id or name, interiors included. It blames `key` if there is none.
ep_frame *ep_frame_named(ep_world *world, const char *reference, const char *key, ep_error *error);

/// The entity with this id or name, which a command may then change. It blames `key` if there is none.
ep_entity *ep_find_to_change(ep_world *world, const char *reference, const char *key, ep_error *error);
/// The same for one that must be of this kind.
ep_entity *ep_find_kind(ep_world *world, const char *reference, ep_class_kind kind, const char *key, ep_error *error);

/// Refuses a name that no new entity could have. NULL is fine.
bool ep_check_entity_name(const ep_world *world, const char *name, ep_error *error);

/// Refuses more propellant than the class's tanks hold. NULL is fine.
bool ep_check_tanks(const double *propellant, const ep_class_def *class, ep_error *error);

/// Refuses an entity whose motion is not this one.
bool ep_check_motion(const ep_entity *entity, ep_motion motion, const char *key, ep_error *error);

/// The entity or the body that `reference` names. Exactly one of the two is set if it succeeds.
typedef struct ep_target {
    ep_entity *entity;
    ep_body *body;
} ep_target;

bool ep_find_target(ep_world *world, const char *reference, const ep_entity *self, ep_target *target, ep_error *error);
