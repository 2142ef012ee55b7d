#include "server/store/restore.h"

#include "proto/json/world_file.h"
#include "sim/base/text.h"

#include <string.h>

static bool check_version(const ep_store *store, const char *what, int64_t version, int own, ep_error *error)
{
    return version <= own || EP_FAIL(error, EP_BAD_SAVE, "",
                                     "%s: the save is from a newer Epicycle: its %s version is %d, and this one has %d",
                                     store->path, what, (int)version, own);
}

bool ep_read_head(ep_store *store, ep_head *head, ep_error *error)
{
    int64_t values[4] = {0, 0, 1, INT64_MAX};
    // All that a salvage needs is also elsewhere.
    bool is_read =
        ep_db_read_row(store, ep_db_prepare(store, "SELECT " EP_WORLD_ROWS, NULL, 0, error), values, 4, error) ||
        store->is_salvaging;
    *head = (ep_head){.fingerprint = (uint64_t)values[1], .generator = values[2], .last_seq = values[3]};
    return is_read && check_version(store, "generator", head->generator, EP_GENERATOR_VERSION, error);
}

bool ep_store_fingerprint(ep_store *store, uint64_t *fingerprint, ep_error *error)
{
    ep_head head;
    bool is_read = ep_read_head(store, &head, error);
    *fingerprint = head.fingerprint;
    return is_read;
}

static void take_checkpoint(void *context, sqlite3_stmt *row)
{
    int64_t v[9];
    for (int i = 0; i < 9; i++) {
        v[i] = sqlite3_column_int64(row, i);
    }
    *(ep_saved_checkpoint *)context = (ep_saved_checkpoint){.seq = v[0],
                                                            .state = {.tick = v[1],
                                                                      .hash = (uint64_t)v[2],
                                                                      .entities_made = (uint64_t)v[4],
                                                                      .maneuvers_made = (uint64_t)v[5],
                                                                      .events_raised = (uint64_t)v[6],
                                                                      .patches = (uint64_t)v[7]},
                                                            .rules = v[3],
                                                            .is_start = v[8] != 0};
}

bool ep_find_checkpoint(ep_store *store, ep_checkpoint_search search, ep_moment moment, ep_saved_checkpoint *found,
                        ep_error *error)
{
    static const char *const SEARCHES[] = {
        [EP_AT_OR_BEFORE] = "SELECT " EP_CHECKPOINT_ROWS "WHERE seq = (SELECT seq FROM checkpoint WHERE tick <= ?2 AND "
                            "+seq <= ?1 ORDER BY tick DESC, seq DESC LIMIT 1)",
        [EP_AFTER_ROW] = "SELECT " EP_CHECKPOINT_ROWS "WHERE seq > ?1 ORDER BY seq LIMIT 1",
    };
    *found = (ep_saved_checkpoint){0};
    return ep_db_each(store, EP_DB_QUERY(store, SEARCHES[search], error, moment.seq, moment.tick), take_checkpoint,
                      found, error) &&
           check_version(store, "rules", found->rules, EP_RULES_VERSION, error);
}

/// Nothing can be salvaged without the definition, so each bit is tried in turn, unless that would take minutes.
static bool mend_one_bit(char *text, size_t size, int64_t patches, int64_t checksum)
{
    enum {
        LARGEST = 1 << 17
    };
    for (size_t bit = 0; size <= LARGEST && bit < 8 * size; bit++) {
        text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
        if (ep_checksum_of(patches, text) == checksum) {
            return true;
        }
        text[bit / 8] = (char)(text[bit / 8] ^ 1 << bit % 8);
    }
    return false;
}

static bool parse_definition(ep_store *store, sqlite3_stmt *row, int64_t patches, ep_world_file *file, ep_error *error)
{
    const void *bytes = sqlite3_column_blob(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    int64_t checksum = sqlite3_column_int64(row, 1);
    char *text = memcpy(ep_allocate(size + 1), bytes != NULL ? bytes : "", size);
    bool is_sound = (ep_checksum_of(patches, text) == checksum ||
                     (store->is_salvaging && mend_one_bit(text, size, patches, checksum)) ||
                     ep_db_damaged(store, "its definition fails its checksum", error)) &&
                    ep_world_file_read(file, store->path, text, strlen(text), EP_AS_WRITTEN, error);
    free(text);
    // The first format's definitions do not name their generator.
    file->definition.generator = file->definition.generator != 0 ? file->definition.generator : 1;
    return is_sound;
}

static bool read_definition(ep_store *store, int64_t patches, ep_world_file *file, ep_error *error)
{
    sqlite3_stmt *row = EP_DB_QUERY(store, "SELECT json, checksum FROM definition WHERE patches = ?", error, patches);
    int status = row != NULL ? sqlite3_step(row) : SQLITE_ERROR;
    // With no row the columns read as NULL, which fails the checksum.
    bool is_read = row != NULL &&
                   (status == SQLITE_ROW || status == SQLITE_DONE ? parse_definition(store, row, patches, file, error)
                                                                  : ep_db_fail(store, error));
    sqlite3_finalize(row);
    return is_read;
}

/// A failed read ends the rows early, and then they do not match the hash.
static bool read_row(void *context, ep_row *row)
{
    sqlite3_stmt *rows = context;
    if (sqlite3_step(rows) != SQLITE_ROW) {
        return false;
    }
    *row = (ep_row){.id = (ep_id)sqlite3_column_int64(rows, 0),
                    .frame = (const char *)sqlite3_column_text(rows, 1),
                    .state = sqlite3_column_blob(rows, 2)};
    row->size = (size_t)sqlite3_column_bytes(rows, 2);
    return true;
}

ep_world *ep_restore_checkpoint(ep_store *store, const ep_saved_checkpoint *checkpoint, ep_error *error)
{
    // One seek for each living entity, so that loading never scans history.
    static const char ROWS[] = "SELECT e.id, s.frame, s.state FROM entity AS e INDEXED BY entity_by_gone "
                               "CROSS JOIN entity_state AS s ON s.entity = e.id AND s.checkpoint = "
                               "(SELECT max(checkpoint) FROM entity_state WHERE entity = e.id AND checkpoint <= ?1) "
                               "WHERE e.gone > ?1 AND e.born <= ?1 AND s.frame IS NOT '' ORDER BY e.id";
    ep_world_file file = {0};
    sqlite3_stmt *rows = read_definition(store, (int64_t)checkpoint->state.patches, &file, error)
                             ? EP_DB_QUERY(store, ROWS, error, checkpoint->seq)
                             : NULL;
    ep_world *world =
        rows != NULL ? ep_world_restore(&file.definition, &checkpoint->state, read_row, rows, error) : NULL;
    if (rows != NULL && world == NULL && sqlite3_errcode(store->db) == SQLITE_IOERR) {
        ep_db_fail(store, error);
    } else if (rows != NULL && world == NULL) {
        ep_db_damaged(store, error->message, error);
    }
    sqlite3_finalize(rows);
    ep_world_file_free(&file);
    return world;
}
