-- Gives bans and receipts their place in history, so that a fork has those of its own moment. Each holds from the
-- journal's row `since`, and one that has been lifted or forgotten held up to, but not including, the row `until`.

-- Nothing says when an older ban was made, so it holds from the start.
ALTER TABLE ban ADD since INTEGER NOT NULL DEFAULT 0;
-- A damaged row must not come out with a sound checksum.
UPDATE ban SET checksum = iif(checksum = checksum(account, reason), checksum(account, reason, since), 0);

-- An older receipt holds from the last command that it could be for, or else from the end: a key that is remembered too
-- early would swallow its command.
ALTER TABLE receipt ADD since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE receipt ADD ids TEXT NOT NULL DEFAULT ''; -- Of a batch, as JSON.
UPDATE receipt SET since = coalesce((SELECT max(seq) FROM journal), 0);
UPDATE receipt SET since = command.seq
FROM (SELECT request_hash(method, params) AS request, max(seq) AS seq FROM journal
      WHERE method NOT NULL AND request_hash(method, params) IN (SELECT request FROM receipt) GROUP BY 1) AS command
WHERE command.request = receipt.request;
UPDATE receipt
SET checksum = iif(checksum = checksum(account, key, request, created),
                   checksum(account, key, request, created, since, ids), 0);

CREATE TABLE past_ban (
    account  TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    since    INTEGER NOT NULL,
    until    INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;
CREATE INDEX past_ban_by_until ON past_ban (until);

CREATE TABLE past_receipt (
    seq      INTEGER PRIMARY KEY, -- That which it had as a receipt.
    account  TEXT    NOT NULL,
    key      TEXT    NOT NULL,
    request  INTEGER NOT NULL,
    created  INTEGER NOT NULL,
    since    INTEGER NOT NULL,
    ids      TEXT    NOT NULL,
    until    INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;
CREATE INDEX past_receipt_by_until ON past_receipt (until);

-- Players who have joined and not left. A start marks their characters as absent. Older rules marked none, so it begins
-- with all who ever joined. It is only a hint, and has no checksum.
CREATE TABLE player (account TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
INSERT OR IGNORE INTO player
SELECT json_extract(params, '$.account') FROM journal WHERE method = 'player.join' AND json_valid(params);

-- A row of the kind 'combat' is a run of shots and hits, with the seq and the tick of the last. This has their JSON, one
-- to a line, as a zstd frame. It takes the place of `json` in the row's checksum.
ALTER TABLE event ADD run BLOB;
