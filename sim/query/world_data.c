// Reading world data and timers.
#include "epicycle/query.h"
#include "sim/lookup/lookup.h"

static bool describe_data(const ep_game_record *record, ep_data_info *info)
{
    if (record != NULL) {
        *info = ep_data_info_of(record);
    }
    return record != NULL;
}

bool ep_world_get_data(const ep_world *world, const char *key, ep_data_info *info)
{
    return describe_data(ep_find_game_record(&world->records, EP_DATA_RECORD, key), info);
}

bool ep_world_next_data(const ep_world *world, const ep_key_filter *filter, ep_data_info *info)
{
    const ep_game_records *records = &world->records;
    const ep_sorted_set *index = filter->only_public ? &records->public_by_name : &records->by_name[EP_DATA_RECORD];
    return describe_data(ep_next_game_record(index, filter->prefix, filter->after), info);
}

bool ep_world_next_timer(const ep_world *world, const ep_key_filter *filter, ep_timer_info *info)
{
    const ep_game_record *timer = filter->only_public ? NULL
                                                      : ep_next_game_record(&world->records.by_name[EP_TIMER_RECORD],
                                                                            filter->prefix, filter->after);
    if (timer != NULL) {
        *info = ep_timer_info_of(timer, ep_world_tick_hz(world));
    }
    return timer != NULL;
}
