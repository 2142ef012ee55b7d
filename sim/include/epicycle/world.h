// A world: create it, give it commands, advance it, and read what happened.
//
// The same definition and commands give the same bits on every machine, however the ticks are grouped into calls.
// A world does no I/O and shares nothing with any other. Use each from one thread at a time, even only to read it.
#pragma once

#include "epicycle/definition.h"
#include "epicycle/event.h"

typedef struct ep_world ep_world;

/// A world at tick 0, with the definition's untimed commands applied. It copies what it needs of `definition`.
EP_API ep_world *ep_world_create(const ep_world_def *definition, ep_error *error);
EP_API void ep_world_destroy(ep_world *world);

/// The definition with its defaults filled in, and of its commands only those with a time. It lasts until a patch.
EP_API const ep_world_def *ep_world_definition(const ep_world *world);

EP_API int ep_world_tick_hz(const ep_world *world);
EP_API int64_t ep_world_tick(const ep_world *world);
EP_API double ep_world_time(const ep_world *world);

/// Covers all saved state, and costs in proportion to what changed since it was last asked for.
EP_API uint64_t ep_world_hash(ep_world *world);

/// Applies a command at the present tick. One that fails changes nothing. `created` may be NULL; it receives the id
/// of the entity or maneuver that the command made, or 0.
EP_API bool ep_world_apply(ep_world *world, const ep_command *command, ep_id *created, ep_error *error);

/// Begins a transaction, in which commands can be applied and queries asked. It must be committed or rolled back before
/// the world is advanced or saved, or its events are taken. One within another is undone with that.
EP_API void ep_world_begin(ep_world *world);
EP_API void ep_world_commit(ep_world *world);
/// Undoes all of its commands, and drops their events. It costs in proportion to what they changed.
EP_API void ep_world_rollback(ep_world *world);

/// Advances toward `tick`, touching only what can have changed. It stops early, at a whole tick, once it has looked
/// at `budget` entities, and says whether it arrived.
EP_API bool ep_world_advance(ep_world *world, int64_t tick, size_t budget);

/// Advances one tick and looks at every entity: the slow reference for `ep_world_advance`.
EP_API void ep_world_step(ep_world *world);

/// The first tick at which anything might happen by itself, or INT64_MAX.
EP_API int64_t ep_world_next_tick(const ep_world *world);

/// The events since this was last called, oldest first. They last until the world next changes.
EP_API const ep_event *ep_world_take_events(ep_world *world, size_t *count);

/// Counters for tests and metrics. They are no part of the world's state.
typedef struct ep_stats {
    size_t entities;
    size_t systems;  ///< Installed at present.
    size_t frames;   ///< Installed at present.
    uint64_t events; ///< The `seq` of the latest.
    uint64_t patches;
    uint64_t looks;         ///< Times that a tick touched an entity.
    uint64_t kepler_solves; ///< For entities and bodies, queries included.
} ep_stats;

EP_API ep_stats ep_world_stats(const ep_world *world);
