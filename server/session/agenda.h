// When each session next needs something done, so that thousands of others need not be visited to find it.
#pragma once

#include "sim/base/memory.h"

#include <math.h>

typedef EP_ARRAY(size_t) ep_session_numbers;

/// Its times may be seconds, ticks or commits. An entry may outlast its session, so a visit must be harmless to any.
typedef struct ep_agenda {
    double first;
    EP_ARRAY(double) dues;    ///< By a session's number.
    ep_session_numbers taken; ///< By the last call of `ep_agenda_take`.
} ep_agenda;

#define EP_EMPTY_AGENDA ((ep_agenda){.first = INFINITY})

/// Makes the session due then, unless it is due sooner.
static inline void ep_agenda_add(ep_agenda *agenda, size_t number, double when)
{
    while (agenda->dues.count <= number) {
        EP_PUSH(&agenda->dues, INFINITY);
    }
    agenda->dues.items[number] = when < agenda->dues.items[number] ? when : agenda->dues.items[number];
    agenda->first = when < agenda->first ? when : agenda->first;
}

/// Takes off it those that are due by now, in order of number. The list lasts until the next call.
const ep_session_numbers *ep_agenda_take(ep_agenda *agenda, double now);
void ep_agenda_free(ep_agenda *agenda);
