// The keys of systems, bodies and orbits.
#pragma once

#include "epicycle/definition.h"
#include "sim/base/schema.h"

extern const ep_schema ep_system_schema, ep_body_schema, ep_pad_schema;
/// An entity's orbit, which unlike a body's cannot set its own period.
extern const ep_schema ep_orbit_schema;

#define EP_ANY_ANGLE EP_PLUS_OR_MINUS(1e9)
#define EP_ANY_NAME .max = EP_MAX_NAME_BYTES
/// Room for a frame's id, or for a name with a suffix.
#define EP_ANY_REFERENCE .max = (2 * EP_MAX_NAME_BYTES)
