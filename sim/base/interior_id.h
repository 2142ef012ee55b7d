// The id of an interior frame, which is "i:" and then the id of the entity that holds it.
#pragma once

#include "epicycle/types.h"
#include "sim/base/text.h"

#define EP_INTERIOR_PREFIX "i:"

/// What follows the prefix, or NULL if `frame` is the id of some other kind of frame.
static inline const char *ep_interior_host_text(const char *frame)
{
    return ep_text_after(frame, EP_INTERIOR_PREFIX);
}

static inline bool ep_is_interior_id(const char *frame)
{
    return ep_interior_host_text(frame) != NULL;
}

/// The entity whose interior has this id, or 0.
static inline ep_id ep_interior_host(const char *frame)
{
    ep_id host = 0;
    return ep_is_interior_id(frame) && ep_parse_id(ep_interior_host_text(frame), &host) ? host : 0;
}

static inline void ep_format_interior_id(char frame[EP_FRAME_ID_SIZE], ep_id host)
{
    ep_format(frame, EP_FRAME_ID_SIZE, EP_INTERIOR_PREFIX "%s", ep_id_as_text(host).text);
}
