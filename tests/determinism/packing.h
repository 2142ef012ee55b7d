// Definitions as bytes that mean the same on every machine, for builds of the simulation that have no JSON parser.
#pragma once

#include "epicycle/definition.h"
#include "sim/base/bytes.h"

void pack_definition(ep_bytes *out, const ep_world_def *definition);
ep_world_def unpack_definition(ep_reader *in, ep_arena *arena);
