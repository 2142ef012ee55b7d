#include "server/store/journal.h"

#include "server/store/inputs.h"
#include "server/store/restore.h"
#include "sim/base/text.h"

enum {
    SEQ,
    TICK,
    METHOD,
    PARAMS,
    INPUTS,
    HASH,
    DIGESTS
};

static bool take_row(sqlite3_stmt *row, ep_commit *commit)
{
    ep_entry entry = {.tick = sqlite3_column_int64(row, TICK), .seq = sqlite3_column_int64(row, SEQ)};
    const void *inputs = sqlite3_column_blob(row, INPUTS);
    if (inputs != NULL) {
        return ep_unpack_inputs(inputs, (size_t)sqlite3_column_bytes(row, INPUTS), entry, commit);
    }
    if (sqlite3_column_type(row, HASH) == SQLITE_NULL) {
        entry.method = ep_column_text(commit, row, METHOD);
        entry.params = ep_column_text(commit, row, PARAMS);
        EP_PUSH(&commit->entries, entry);
        return true;
    }
    const void *digests = sqlite3_column_blob(row, DIGESTS);
    commit->end = (ep_checkpoint){.tick = entry.tick, .hash = (uint64_t)sqlite3_column_int64(row, HASH)};
    commit->digests.count = 0;
    ep_put_bytes(&commit->digests, digests, (size_t)sqlite3_column_bytes(row, DIGESTS));
    return true;
}

/// Whether the journal breaks off after this row by design.
static ep_reading explain_break(ep_store *store, int64_t seq, bool is_at_end, ep_error *error)
{
    ep_saved_checkpoint next;
    ep_head head;
    if (!ep_read_head(store, &head, error) ||
        !ep_find_checkpoint(store, EP_AFTER_ROW, (ep_moment){.seq = seq}, &next, error)) {
        return EP_READ_FAILED;
    }
    if (is_at_end ? seq == head.last_seq : next.is_start) {
        return is_at_end ? EP_READ_END : EP_READ_GAP;
    }
    char how[64];
    ep_format(how, sizeof how, "row %lld of its journal is missing", (long long)seq + 1);
    ep_db_damaged(store, how, error);
    return EP_READ_FAILED;
}

static ep_reading read_rows(ep_store *store, sqlite3_stmt *rows, int64_t *seq, ep_commit *commit, ep_error *error)
{
    enum {
        STARTS = DIGESTS + 2
    };
    for (int64_t last = *seq;; last++) {
        int status = sqlite3_step(rows);
        if (status != SQLITE_ROW && status != SQLITE_DONE) {
            ep_db_fail(store, error);
            return EP_READ_FAILED;
        }
        if (status == SQLITE_DONE || sqlite3_column_int64(rows, SEQ) != last + 1 || sqlite3_column_int(rows, STARTS)) {
            return explain_break(store, last, status == SQLITE_DONE, error);
        }
        if (!take_row(rows, commit)) {
            ep_db_damaged(store, "a run of inputs is malformed", error);
            return EP_READ_FAILED;
        }
        if (sqlite3_column_type(rows, HASH) != SQLITE_NULL) {
            commit->has_checkpoint = sqlite3_column_type(rows, STARTS) != SQLITE_NULL;
            *seq = last + 1;
            return EP_READ_COMMIT;
        }
    }
}

ep_reading ep_read_commit(ep_store *store, int64_t *seq, ep_commit *commit, ep_error *error)
{
    static const char ROWS[] =
        "SELECT *, (SELECT is_start FROM checkpoint WHERE seq = j.seq) FROM (SELECT " EP_JOURNAL_ROWS
        ") AS j WHERE seq > ? ORDER BY seq";
    sqlite3_stmt *rows = ep_db_reuse(store, ROWS, seq, 1, error);
    ep_reading reading = rows != NULL ? read_rows(store, rows, seq, commit, error) : EP_READ_FAILED;
    ep_db_release(store, rows);
    return reading;
}
