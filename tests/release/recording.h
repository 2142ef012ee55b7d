// What record.py took from a release, and the comparison of it with what this build gives.
#pragma once

#include "tests/support/program.h"

#define RECORDINGS SOURCE_ROOT "/tests/release/0.1.0"
#define RECORDED_TICK_HZ 64

/// A sandbox in which the program has the secret that signed the recorded tokens.
void enter_release(void);

/// Serves the recordings' world, paused at the tick from which each of them starts.
server *serve_recorded_world(void);

/// A line of a transcript. The arrow is > to the server and < from it, doubled for a datagram, or = for a finding.
typedef struct note {
    const char *speaker, *arrow, *content;
} note;

/// Takes the first line off `rest`. False at the end.
bool take_note(char **rest, note *taken);
bool has_arrow(note line, const char *arrow);

/// The text at a path, or empty text.
const char *text_or_none(const cJSON *json, const char *path);

/// Requires `now` to have every key of `then` with the same value, or for a number the same but for rounding. In
/// `then`, "<text>" and "<number>" stand for any value of that type, and "<more>" for the rest of a list.
void expect_still_there(const char *path, const cJSON *then, const cJSON *now);
