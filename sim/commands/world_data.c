// The command that sets world data, and what it shares with those for timers.
#include "sim/base/error.h"
#include "sim/commands/appliers.h"

bool ep_check_record(const ep_world *world, const ep_game_record *wanted, ep_error *error)
{
    static const struct {
        const char *key, *plural;
        size_t most;
    } KINDS[EP_RECORD_KIND_COUNT] = {
        [EP_DATA_RECORD] = {.key = "key", .plural = "keys", .most = EP_MAX_KEYS},
        [EP_TIMER_RECORD] = {.key = "name", .plural = "timers", .most = EP_MAX_TIMERS},
    };
    const ep_game_records *records = &world->records;
    const ep_game_record *present = ep_find_game_record(records, wanted->kind, wanted->name);
    if (wanted->name[0] == '\0') {
        return EP_INVALID(error, KINDS[wanted->kind].key, "it must not be empty");
    }
    if (present == NULL && records->counts[wanted->kind] >= KINDS[wanted->kind].most) {
        return EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world holds at most %zu %s", KINDS[wanted->kind].most,
                       KINDS[wanted->kind].plural);
    }
    size_t others = records->bytes - (present != NULL ? ep_game_record_size(present) : 0);
    return others + ep_game_record_size(wanted) <= EP_MAX_WORLD_DATA_BYTES ||
           EP_FAIL(error, EP_LIMIT_EXCEEDED, "", "a world's data and timers may take at most %d MiB",
                   EP_MAX_WORLD_DATA_BYTES >> 20);
}

void ep_delete_record(ep_world *world, ep_game_record_kind kind, const char *name)
{
    const ep_game_record *present = ep_find_game_record(&world->records, kind, name);
    if (present != NULL) {
        ep_remove_game_record(&world->records, world->state.undo_log, present);
    }
}

bool ep_apply_data_set(ep_world *world, const ep_command *command, ep_id *created, ep_error *error)
{
    const ep_data_set *set = &command->params.data_set;
    ep_game_record wanted = {
        .kind = EP_DATA_RECORD, .name = set->key, .value = set->value, .is_public = set->is_public};
    *created = 0;
    if (set->value == NULL || set->value[0] == '\0' || strcmp(set->value, "null") == 0) {
        ep_delete_record(world, EP_DATA_RECORD, set->key);
        return true;
    }
    const ep_game_record *present = ep_find_game_record(&world->records, EP_DATA_RECORD, set->key);
    if (present != NULL && present->is_public == set->is_public && strcmp(present->value, set->value) == 0) {
        return true;
    }
    if (!ep_check_record(world, &wanted, error)) {
        return false;
    }
    ep_put_game_record(&world->records, world->state.undo_log, &wanted);
    return true;
}
