// Thinning old history. It goes a segment at a time: a checkpoint, with the journal and the events up to the next.
#include "server/store/database.h"

/// So that no one write takes long.
enum {
    SEGMENTS_A_WRITE = 4
};

void ep_store_keep(ep_store *store, double bytes)
{
    store->keep = bytes;
}

enum {
    SEQ,
    NEXT,
    PREVIOUS,
    IS_START,
    COLUMNS
};

/// The oldest segment with no bookmark in it. The last has no next, and is the present.
static const char OLDEST[] =
    "SELECT seq, next, coalesce((SELECT max(seq) FROM checkpoint WHERE seq < c.seq), 0), is_start FROM "
    "(SELECT seq, is_start, (SELECT min(seq) FROM checkpoint WHERE seq > o.seq) AS next FROM checkpoint AS o) AS c "
    "WHERE NOT EXISTS (SELECT 1 FROM bookmark AS b WHERE b.seq >= c.seq AND b.seq < next) ORDER BY seq LIMIT 1";

/// The segment's own mark stays if it is the end of one that is kept. A state goes if the next checkpoint has replaced
/// it, unless the one before needs it. So does a ban or a receipt that held at no moment that is kept.
static const char *const STEPS[] = {
    "DELETE FROM journal WHERE seq > ?1 - ?4 AND seq < ?2",
    "DELETE FROM past_receipt WHERE until <= ?2 AND since > coalesce((SELECT max(seq) FROM journal WHERE seq <= ?1), "
    "-1)",
    "DELETE FROM past_ban WHERE until <= ?2 AND since > coalesce((SELECT max(seq) FROM journal WHERE seq <= ?1), -1)",
    "DELETE FROM event WHERE seq > (SELECT events_raised FROM checkpoint WHERE seq = ?1) "
    "AND seq <= (SELECT events_raised FROM checkpoint WHERE seq = ?2) OR (?3 = 0 AND seq <= (SELECT events_raised FROM "
    "checkpoint WHERE seq = ?1))",
    "DELETE FROM entity_state WHERE +checkpoint > ?3 AND checkpoint < ?2 AND entity IN "
    "(SELECT entity FROM entity_state WHERE checkpoint = ?2 UNION ALL SELECT id FROM entity WHERE gone = ?2)",
    "DELETE FROM entity WHERE gone = ?2 AND born > ?3",
    "DELETE FROM checkpoint WHERE seq = ?1",
    "UPDATE checkpoint SET is_start = 1, checksum = checksum(" EP_CHECKPOINT_COLUMNS ", 1) "
    "WHERE seq = ?2 AND sound('checkpoint', checksum, " EP_CHECKPOINT_COLUMNS ", is_start)",
    "DELETE FROM definition WHERE patches < (SELECT patches FROM checkpoint WHERE seq = ?2) "
    "AND patches > coalesce((SELECT patches FROM checkpoint WHERE seq = ?3), -1)",
};

static bool drop_segment(ep_store *store, const int64_t segment[COLUMNS], ep_error *error)
{
    bool is_well = true;
    for (size_t i = 0; is_well && i < EP_COUNT(STEPS); i++) {
        is_well = ep_db_do(store, ep_db_prepare(store, STEPS[i], segment, COLUMNS, error), error);
    }
    return is_well;
}

bool ep_db_thin(ep_store *store, ep_error *error)
{
    static const char USED[] = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                               "pragma_freelist_count, pragma_page_size";
    bool is_well = true;
    for (int i = 0; is_well && store->keep > 0 && i < SEGMENTS_A_WRITE; i++) {
        int64_t used = 0;
        int64_t segment[COLUMNS] = {0};
        is_well = ep_db_read_row(store, ep_db_reuse(store, USED, NULL, 0, error), &used, 1, error) &&
                  ((double)used <= store->keep ||
                   ep_db_read_row(store, ep_db_prepare(store, OLDEST, NULL, 0, error), segment, COLUMNS, error));
        if (segment[NEXT] == 0) {
            break;
        }
        is_well = drop_segment(store, segment, error);
    }
    return is_well;
}
