// The keys of systems, bodies and orbits.
#pragma once

#include "epicycle/definition.h"
#include "sim/base/schema.h"

extern const ep_schema ep_system_schema, ep_body_schema, ep_pad_schema, ep_generated_body_schema;
/// An entity's orbit, which unlike a body's cannot set its own period.
extern const ep_schema ep_orbit_schema;

#define EP_ANY_ANGLE EP_PLUS_OR_MINUS(1e9)

// Kinds of text. A frame, a body or a target has room for a frame's id, or for a name with a suffix.
#define EP_PLAIN_TEXT(bytes) .meaning = EP_MEANS_PUBLIC, .max = (bytes)
#define EP_PLAIN_NAME EP_PLAIN_TEXT(EP_MAX_NAME_BYTES)
#define EP_A_KEY EP_PLAIN_TEXT(EP_MAX_KEY_BYTES)
#define EP_A_BODY EP_PLAIN_TEXT(2 * EP_MAX_NAME_BYTES)
#define EP_AN_ENTITY .meaning = EP_MEANS_ENTITY, .max = EP_MAX_NAME_BYTES
#define EP_A_FRAME .meaning = EP_MEANS_FRAME, .max = (2 * EP_MAX_NAME_BYTES)
#define EP_A_TARGET .meaning = EP_MEANS_TARGET, .max = (2 * EP_MAX_NAME_BYTES)
