#include "sim/cluster/ledger.h"

#include "sim/base/text.h"

#include <string.h>

/// These are saved.
static const char *const PREFIXES[EP_LEDGER_PAGE_COUNT] = {"self/", "region/", "sent/", "received/", "out/", "at/"};

typedef struct record_name {
    char text[EP_MAX_KEY_BYTES + 1];
} record_name;

static record_name name_of(ep_ledger_page page, const char *key)
{
    record_name name;
    ep_format(name.text, sizeof name.text, "%s%s", PREFIXES[page], key);
    return name;
}

const char *ep_ledger_get(const ep_world *world, ep_ledger_page page, const char *key)
{
    const ep_game_record *record = ep_find_game_record(&world->records, EP_CLUSTER_RECORD, name_of(page, key).text);
    return record != NULL ? record->value : NULL;
}

void ep_ledger_set(ep_world *world, ep_ledger_page page, const char *key, const char *value)
{
    record_name name = name_of(page, key);
    const ep_game_record *present = ep_find_game_record(&world->records, EP_CLUSTER_RECORD, name.text);
    if (value != NULL) {
        ep_put_game_record(&world->records, world->state.undo_log,
                           &(ep_game_record){.kind = EP_CLUSTER_RECORD, .name = name.text, .value = value});
    } else if (present != NULL) {
        ep_remove_game_record(&world->records, world->state.undo_log, present);
    }
}

uint64_t ep_ledger_count(const ep_world *world, ep_ledger_page page, const char *key)
{
    const char *value = ep_ledger_get(world, page, key);
    uint64_t count;
    return value != NULL && ep_parse_id(value, &count) ? count : 0;
}

void ep_ledger_set_count(ep_world *world, ep_ledger_page page, const char *key, uint64_t count)
{
    ep_ledger_set(world, page, key, ep_id_as_text(count).text);
}

bool ep_ledger_next(const ep_world *world, ep_ledger_page page, ep_ledger_entry *entry)
{
    record_name after = name_of(page, entry->key != NULL ? entry->key : "");
    const ep_game_record *next =
        ep_next_game_record(&world->records.by_name[EP_CLUSTER_RECORD], PREFIXES[page], after.text);
    if (next != NULL) {
        *entry = (ep_ledger_entry){.key = next->name + strlen(PREFIXES[page]), .value = next->value};
    }
    return next != NULL;
}

void ep_ledger_clear(ep_world *world)
{
    while (ep_is_node(world)) {
        ep_remove_game_record(&world->records, world->state.undo_log,
                              ep_sorted_first(&world->records.by_name[EP_CLUSTER_RECORD]));
    }
}
