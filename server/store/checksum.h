// Checksums, as functions of SQL, so that a statement which reads a damaged row fails by itself.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

/// Adds `checksum(columns...)`, `xxh3(text)`, `request_hash(method, params)`, and `sound(table, checksum, columns...)`,
/// which is 1 or an error.
int ep_add_checksums(sqlite3 *db);
/// What `checksum(number, text)` gives.
int64_t ep_checksum_of(int64_t number, const char *text);

// Each table's columns in the order of their checksum, and then a test of it.
#define EP_CHECKED(table, columns) columns ", sound('" table "', checksum, " columns ") FROM " table " "
#define EP_WORLD_ROWS EP_CHECKED("world", "id, fingerprint, generator, last_seq")
#define EP_DEFINITION_ROWS EP_CHECKED("definition", "patches, json")
#define EP_JOURNAL_ROWS EP_CHECKED("journal", "seq, tick, method, params, inputs, hash, digests")
#define EP_CHECKPOINT_COLUMNS "seq, tick, hash, rules, entities_made, maneuvers_made, events_raised, patches"
#define EP_CHECKPOINT_ROWS EP_CHECKED("checkpoint", EP_CHECKPOINT_COLUMNS ", is_start")
#define EP_EVENT_COLUMNS "seq, tick, kind, entity, coalesce(run, json)"
#define EP_EVENT_ROWS EP_CHECKED("event", EP_EVENT_COLUMNS)
#define EP_BAN_COLUMNS "account, reason, since"
#define EP_BAN_ROWS EP_CHECKED("ban", EP_BAN_COLUMNS)
#define EP_PAST_BAN_ROWS EP_CHECKED("past_ban", EP_BAN_COLUMNS ", until")
#define EP_RECEIPT_COLUMNS "account, key, request, created, since, ids"
#define EP_RECEIPT_ROWS EP_CHECKED("receipt", EP_RECEIPT_COLUMNS)
#define EP_PAST_RECEIPT_ROWS EP_CHECKED("past_receipt", EP_RECEIPT_COLUMNS ", until")
#define EP_BOOKMARK_ROWS EP_CHECKED("bookmark", "name, seq, tick")
