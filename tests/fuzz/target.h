// Fuzz targets: each feeds any bytes to one of our parsers, uses what that accepts, and aborts if a promise is broken.
//
// They need no test framework, so that libFuzzer and the suites can both run them.
#pragma once

#include "epicycle/world.h"
#include "sim/base/bytes.h"

typedef void seed_taker(void *context, const void *bytes, size_t size);

typedef struct fuzz_target {
    const char *name;
    /// Says whether the input was accepted.
    bool (*run)(ep_reader input);
    /// Gives inputs that are accepted. Where we have an encoder they come from it, and so never go stale.
    void (*sow)(seed_taker *take, void *context);
} fuzz_target;

extern const fuzz_target checkpoint_target, datagram_target, definition_target, directory_target, frame_id_target,
    http_target, journal_target, jwks_target, letter_target, model_target, rpc_target, script_target, snapshot_target,
    token_target, world_file_target;

/// Ends in NULL.
extern const fuzz_target *const fuzz_targets[];

#define INSIST(holds, ...) ((holds) ? (void)0 : give_up(__VA_ARGS__))
__attribute__((format(printf, 1, 2), noreturn)) void give_up(const char *format, ...);

/// A refusal must have a reason, and one line of UTF-8 to explain it.
void insist_on_explanation(const ep_error *error);

/// Runs a world briefly, and then far ahead on a small budget. It must be sound after that.
void insist_on_health(ep_world *world);

/// An input of several pieces has a marker between them, which survives mutation better than lengths would.
bool next_piece(ep_reader *input, ep_reader *piece);
void end_piece(ep_bytes *input);

/// The input with a terminator, for the caller to free.
char *text_of(ep_reader input);
/// The same for the next piece, which is empty if there is none.
char *next_text(ep_reader *input);

/// Appends text in which a single quote stands for a double one.
void put_json(ep_bytes *seed, const char *text);
/// Gives such text as a seed.
void sow_json(const char *text, seed_taker *take, void *context);

/// The text of tests/support/busy_world.json.
const char *busy_world_text(void);
/// That world, a few ticks in, for the caller to destroy.
ep_world *open_busy_world(void);
