#include "sim/lookup/eyes.h"

#include "sim/base/text.h"

ep_entities ep_eyes_of(const ep_state *state, const char *account)
{
    const char *digits = ep_text_after(account, EP_VIEWPOINT_PREFIX);
    ep_id id;
    if (digits == NULL || !ep_parse_id(digits, &id)) {
        return ep_entities_owned(&state->entities, account);
    }
    if (ep_entities_get(&state->entities, id) == NULL) {
        return (ep_entities){0};
    }
    ep_entity_entry *entry = &state->entities.entries.items[ep_entities_index_after(&state->entities, id - 1)];
    return (ep_entities){.items = &entry->entity, .count = 1};
}
