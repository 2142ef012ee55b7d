// Checks and comparisons on UTF-8 text, none of which depend on the locale.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A copy for the caller to free. NULL stays NULL.
char *ep_text_copy(const char *text);

/// Like snprintf, but text that does not fit is cut between characters.
__attribute__((format(printf, 3, 4))) void ep_format(char *out, size_t size, const char *format, ...);

/// How many of the first `size` bytes are well-formed UTF-8.
size_t ep_utf8_prefix(const char *text, size_t size);

bool ep_text_has_control(const char *text);

// Case means that of the letters A to Z.
bool ep_text_equal_ignoring_case(const char *a, const char *b);
bool ep_text_contains_ignoring_case(const char *text, const char *part);
/// Changes `text` in place, and returns it.
char *ep_text_lower(char *text);

/// The rest of `text` if it starts with `prefix`, or else NULL.
const char *ep_text_after(const char *text, const char *prefix);

static inline bool ep_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/// Reads text that is wholly a decimal number from 1 to 2^63 - 1.
bool ep_parse_id(const char *text, uint64_t *id);

/// An id in decimal, which is how a command names its entity.
typedef struct ep_id_text {
    char text[24];
} ep_id_text;

ep_id_text ep_id_as_text(uint64_t id);

/// Reads a signed integer of at most 15 digits, returning the text after it, or NULL if there is none.
const char *ep_parse_integer(const char *text, int64_t *value);

/// Reads text that is wholly three integers with `separator` between them, none larger in size than `limit`.
bool ep_parse_triple(const char *text, char separator, int64_t limit, int64_t values[3]);

/// Finds the candidate that a mistyped word most resembles. Start with only `word` set.
typedef struct ep_suggestion {
    const char *word;
    size_t distance;
    char hint[160]; ///< Empty, or `; did you mean "..."?`, ready to end a message.
} ep_suggestion;

void ep_suggest(ep_suggestion *suggestion, const char *candidate);

/// Users' text must not be able to start a new line of a log, or steer a terminal. This leaves it valid UTF-8.
void ep_make_printable(char *text);

/// Text that is safe to print, and is cut short if it is long.
typedef struct ep_printable {
    char text[384];
} ep_printable;

__attribute__((format(printf, 1, 2))) ep_printable ep_printable_of(const char *format, ...);
