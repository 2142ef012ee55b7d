// Letters between a node's world and its members' boxes. The directory hears of neither end until it is stored.
#pragma once

#include "server/session/membership.h"

/// Gives the world the letters that are due, and returns when to ask again.
double ep_receive_letters(ep_context *context);
/// Hands off whatever is in the regions of a node that is up. While that or the directory is away, it plays on here.
void ep_send_emigrants(ep_context *context);
/// Asks for a commit if the world has sent or received a letter, and notes when that is done.
void ep_store_mail(ep_context *context);
