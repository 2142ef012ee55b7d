// The busy world as a cluster of two: "terra" founds it, and "luna" has the region of that name.
#pragma once

#include "tests/fuzz/target.h"

#define LUNA_REGION "s:LAB/1/1"

/// For the caller to destroy. "terra" has every entity, and "luna" none.
ep_world *open_node(const char *name);

typedef void letter_taker(void *context, const char *text);
/// Has "terra" write a letter of each kind, and gives the text of each.
void write_letters(letter_taker *take, void *context);
