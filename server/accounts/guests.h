// Guests' accounts. Each hides a keyed hash of its guest's address, so that a ban can reach that after they have gone,
// while no player can tell which guests are neighbours and no save holds an address.
#pragma once

#include "server/accounts/accounts.h"

typedef struct ep_account_name {
    char text[EP_MAX_NAME_BYTES + 1];
} ep_account_name;

/// A new one. `peer` is empty for a guest who may be from anywhere.
ep_account_name ep_new_guest(const char *secret, const char *peer);

/// The name under which the address of this guest is banned. It is empty for any account that is no guest's.
ep_account_name ep_guests_address(const char *secret, const char *account);
