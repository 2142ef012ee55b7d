#include "sim/state/kepler_batch.h"

#include "sim/orbit/batch.h"

size_t ep_locate(ep_kepler_batch *some)
{
    const ep_conic *conics[EP_KEPLER_BATCH];
    double seconds[EP_KEPLER_BATCH];
    size_t count = some->count;
    for (size_t i = 0; i < count; i++) {
        conics[i] = &some->entities[i]->course.conic;
        seconds[i] = ep_seconds_between(some->entities[i]->course.epoch, ep_at_tick(some->now), some->clock->tick_hz);
    }
    bool are_conics = count > 0 && ep_course_is_conic(&some->entities[0]->course);
    if (are_conics) {
        ep_conics_at(conics, seconds, some->points, count);
        some->clock->kepler_solves += count;
    }
    for (size_t i = 0; i < count; i++) {
        if (!are_conics || seconds[i] == 0) {
            some->points[i] = ep_course_at(&some->entities[i]->course, some->clock, ep_at_tick(some->now));
        }
    }
    some->count = 0;
    return count;
}
