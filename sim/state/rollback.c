#include "sim/state/rollback.h"

#include "sim/state/fields.h"
#include "sim/state/row_ids.h"

/// Whether it is of an entity that existed.
static bool existed(const ep_undo_row *row)
{
    return ep_is_entity_row(row->id) && row->frame[0] != '\0';
}

/// The entity stays where it is in memory, since what has not changed may be in its interior. It takes `saved`.
static void overwrite(ep_entity *entity, ep_entity *saved)
{
    ep_entity changed = *entity;
    *entity = *saved;
    entity->interior = changed.interior;
    entity->in_class = changed.in_class;
    entity->hash = changed.hash;
    entity->is_unhashed = changed.is_unhashed;
    entity->is_unsaved = changed.is_unsaved;
    entity->is_changed = changed.is_changed;
    if (entity->cold != &ep_no_cold || changed.cold != &ep_no_cold) {
        ep_entity_cold *cold = ep_edit_cold(entity);
        cold->entity = entity;
        cold->relabellings = changed.cold->relabellings;
        cold->impulses_paid_at = changed.cold->impulses_paid_at;
    }
    changed.interior = NULL;
    *saved = changed;
    ep_entity_free(saved);
}

static void restore(ep_state *state, const ep_undo_log *log, const ep_undo_row *row, const ep_map *classes)
{
    ep_entity *saved =
        ep_entity_read((ep_reader){.next = log->bytes.items + row->start, .left = row->size}, row->id, classes);
    ep_entity *entity = ep_entities_get(&state->entities, row->id);
    assert(saved != NULL);
    if (entity == NULL) {
        // Its removal has put it on both of those lists.
        saved->is_unsaved = saved->is_changed = true;
        ep_state_add(state, saved);
    } else {
        overwrite(entity, saved);
        ep_fit_interior(state, entity);
        ep_entities_index_labels(&state->entities, entity);
        ep_mark_dirty(state, entity);
    }
}

void ep_restore_from_log(ep_state *state, const ep_undo_log *log, size_t first, const ep_map *classes)
{
    assert(state->undo_log == NULL);
    if (first == log->rows.count) {
        return;
    }
    const ep_undo_row *start = log->rows.items + first;
    const ep_undo_row *end = log->rows.items + log->rows.count;
    // All leave their frames and give up their names before any comes back, since they may have swapped them.
    for (const ep_undo_row *row = start; row < end; row++) {
        if (ep_entities_get(&state->entities, row->id) != NULL) {
            ep_state_lift(state, ep_entities_get(&state->entities, row->id));
        }
    }
    for (const ep_undo_row *row = start; row < end; row++) {
        ep_entity *entity = ep_entities_get(&state->entities, row->id);
        if (entity != NULL && existed(row)) {
            ep_entities_unindex_labels(&state->entities, entity);
        } else if (entity != NULL) {
            ep_state_remove(state, entity);
        }
    }
    for (const ep_undo_row *row = start; row < end; row++) {
        if (existed(row)) {
            restore(state, log, row, classes);
        }
    }
    for (const ep_undo_row *row = start; row < end; row++) {
        if (existed(row)) {
            ep_state_place(state, ep_entities_get(&state->entities, row->id), ep_state_frame(state, row->frame));
        }
    }
}
