// Numbers as people write them on a command line.
#pragma once

#include "server/cli/options.h"

/// Reads seconds, or a number with a unit: ms, s, m, min, h, d or y, which is 365.25 days.
bool ep_parse_duration(const char *text, double *seconds, ep_error *error);

/// Reads a million bytes or more, or a number with B, kB, MB, GB or TB, or with KiB and so on. `all` is 0. It blames
/// `option`.
bool ep_parse_size(const char *text, const char *option, double *bytes, ep_error *error);

// Each leaves its result alone if the option is left out. An error's path is the option.
bool ep_duration_option(const ep_arguments *arguments, const char *name, double *seconds, ep_error *error);
bool ep_number_option(const ep_arguments *arguments, const char *name, double most, double *number, ep_error *error);
