// Keeping the picture while a player crosses to another node. The replica that the game holds goes on from what it
// knows, while a successor fills from the new connection and then takes its place.
#pragma once

#include "proto/client/replica_internal.h"

/// Empty when zeroed.
typedef struct ep_succession {
    ep_replica *successor;  ///< NULL unless one is under way.
    uint16_t passed_input;  ///< The last of the game's that the successor has.
    double first_packet_at; ///< Or 0.
} ep_succession;

/// Any that was under way is given up.
void ep_succession_begin(ep_succession *succession, const ep_replica *shown);
/// Brings the successor up to the time of `shown`, and gives it the inputs that the last node did not acknowledge.
void ep_succession_keep_up(ep_succession *succession, const ep_replica *shown);
/// Whether the successor has the samples to interpolate between.
bool ep_succession_is_ready(const ep_succession *succession);
/// Gives `shown` all that the successor has. Where the two differ, the difference fades.
void ep_succession_finish(ep_succession *succession, ep_replica *shown);
