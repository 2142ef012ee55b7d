#include "server/session/agenda.h"

const ep_session_numbers *ep_agenda_take(ep_agenda *agenda, double now)
{
    agenda->taken.count = 0;
    if (now < agenda->first) {
        return &agenda->taken;
    }
    double first = INFINITY;
    for (size_t number = 0; number < agenda->dues.count; number++) {
        double due = agenda->dues.items[number];
        if (due <= now) {
            EP_PUSH(&agenda->taken, number);
            agenda->dues.items[number] = INFINITY;
        } else {
            first = due < first ? due : first;
        }
    }
    agenda->first = first;
    return &agenda->taken;
}

void ep_agenda_free(ep_agenda *agenda)
{
    free(agenda->dues.items);
    free(agenda->taken.items);
}
