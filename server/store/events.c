#include "server/store/events.h"

#include "proto/json/value.h"
#include "server/store/checksum.h"
#include "server/store/compression.h"
#include "sim/base/text.h"

#include <string.h>

enum {
    SEQ,
    TICK,
    KIND,
    ENTITY,
    JSON,
    RUN
};

/// So that a reader who wants a few events has little more to unpack.
enum {
    LONGEST_RUN = 1000
};

static size_t length_of_run(const ep_journal_event *events, size_t count)
{
    size_t length = 0;
    while (length < count && length < LONGEST_RUN && events[length].is_combat) {
        length++;
    }
    return length;
}

static void bind_event(sqlite3_stmt *add, const ep_journal_event *event)
{
    sqlite3_bind_int64(add, 1 + SEQ, (int64_t)event->seq);
    sqlite3_bind_int64(add, 1 + TICK, event->tick);
    sqlite3_bind_text(add, 1 + KIND, event->kind, -1, SQLITE_STATIC);
    sqlite3_bind_int64(add, 1 + ENTITY, (int64_t)event->entity);
    sqlite3_bind_text(add, 1 + JSON, event->json, -1, SQLITE_STATIC);
}

static void bind_run(ep_store *store, sqlite3_stmt *add, const ep_journal_event *events, size_t count)
{
    const ep_journal_event *last = &events[count - 1];
    ep_bytes lines = {0};
    for (const ep_journal_event *event = events; event <= last; event++) {
        ep_put_bytes(&lines, event->json, strlen(event->json));
        EP_PUSH(&lines, '\n');
    }
    bind_event(add, &(ep_journal_event){.seq = last->seq, .tick = last->tick, .kind = "combat", .json = "{}"});
    ep_bind_compressed(store, add, 1 + RUN, &lines);
    free(lines.items);
}

bool ep_write_events(ep_store *store, const ep_commit *commit, ep_error *error)
{
    static const char ADD[] = "INSERT INTO event (seq, tick, kind, entity, json, run, checksum) VALUES (?1, ?2, ?3, "
                              "nullif(?4, 0), ?5, ?6, checksum(?1, ?2, ?3, nullif(?4, 0), coalesce(?6, ?5)))";
    for (size_t next = 0; next < commit->events.count;) {
        const ep_journal_event *first = &commit->events.items[next];
        size_t run = length_of_run(first, commit->events.count - next);
        sqlite3_stmt *add = ep_db_reuse(store, ADD, NULL, 0, error);
        if (add != NULL && run > 0) {
            bind_run(store, add, first, run);
        } else if (add != NULL) {
            bind_event(add, first);
        }
        if (!ep_db_do(store, add, error)) {
            return false;
        }
        next += run > 0 ? run : 1;
    }
    return true;
}

/// Counts down the range's limit.
static void take_event(ep_event_range *range, ep_journal_event event, ep_commit *commit)
{
    if ((int64_t)event.seq > range->after && (int64_t)event.seq <= range->last && event.tick <= range->last_tick &&
        range->limit > 0) {
        event.kind = ep_arena_text(&commit->arena, event.kind);
        event.json = ep_arena_text(&commit->arena, event.json);
        EP_PUSH(&commit->events, event);
        range->limit--;
    }
}

static bool is_count(double number)
{
    return number >= 0 && number < 0x1p63;
}

static bool take_line(ep_event_range *range, const char *line, ep_commit *commit)
{
    cJSON *json = ep_json_parse(line, strlen(line), &(ep_error){0});
    double seq = ep_json_get_number(json, "seq");
    double tick = ep_json_get_number(json, "tick");
    const char *entity = ep_json_get_text(json, "entity");
    ep_journal_event event = {.kind = ep_json_get_text(json, "event"), .json = line, .is_combat = true};
    bool is_sound =
        is_count(seq) && is_count(tick) && event.kind != NULL && (entity == NULL || ep_parse_id(entity, &event.entity));
    if (is_sound) {
        event.seq = (uint64_t)seq;
        event.tick = (int64_t)tick;
        take_event(range, event, commit);
    }
    cJSON_Delete(json);
    return is_sound;
}

static bool take_run(ep_event_range *range, const void *frame, size_t size, ep_commit *commit)
{
    ep_bytes lines = {0};
    bool is_sound = ep_decompress(frame, size, &lines);
    for (size_t start = 0; is_sound && start < lines.count && range->limit > 0;) {
        uint8_t *end = memchr(lines.items + start, '\n', lines.count - start);
        is_sound = end != NULL;
        if (is_sound) {
            *end = '\0';
            is_sound = take_line(range, (const char *)lines.items + start, commit);
            start = (size_t)(end - lines.items) + 1;
        }
    }
    free(lines.items);
    return is_sound;
}

static const char *text_in(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text != NULL ? text : "";
}

static bool take_row(ep_event_range *range, sqlite3_stmt *row, ep_commit *commit)
{
    if (sqlite3_column_type(row, JSON) == SQLITE_BLOB) {
        const void *frame = sqlite3_column_blob(row, JSON);
        return take_run(range, frame, (size_t)sqlite3_column_bytes(row, JSON), commit);
    }
    take_event(range,
               (ep_journal_event){.seq = (uint64_t)sqlite3_column_int64(row, SEQ),
                                  .tick = sqlite3_column_int64(row, TICK),
                                  .kind = text_in(row, KIND),
                                  .entity = (ep_id)sqlite3_column_int64(row, ENTITY),
                                  .json = text_in(row, JSON)},
               commit);
    return true;
}

bool ep_read_events(ep_store *store, ep_event_range range, ep_commit *commit, ep_error *error)
{
    static const char CHECKED[] = "SELECT " EP_EVENT_ROWS "WHERE seq > ? ORDER BY seq";
    static const char WHICHEVER_ARE_SOUND[] = "SELECT " EP_EVENT_COLUMNS " FROM event WHERE seq > ? "
                                              "AND checksum = checksum(" EP_EVENT_COLUMNS ") ORDER BY seq";
    sqlite3_stmt *rows = EP_DB_QUERY(store, range.skips_damage ? WHICHEVER_ARE_SOUND : CHECKED, error, range.after);
    bool is_well = rows != NULL;
    for (int64_t seq = range.after; is_well && seq < range.last && range.limit > 0;) {
        int status = sqlite3_step(rows);
        if (status != SQLITE_ROW) {
            is_well = status == SQLITE_DONE || ep_db_fail(store, error);
            break;
        }
        seq = sqlite3_column_int64(rows, SEQ);
        is_well = take_row(&range, rows, commit) || range.skips_damage ||
                  ep_db_damaged(store, "a run of events is malformed", error);
    }
    sqlite3_finalize(rows);
    return is_well;
}

bool ep_store_events(ep_store *store, uint64_t after, size_t limit, ep_commit *commit, ep_error *error)
{
    ep_event_range range = {.after = (int64_t)after, .last = INT64_MAX, .last_tick = INT64_MAX, .limit = limit};
    return ep_read_events(store, range, commit, error);
}
