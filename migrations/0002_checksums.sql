-- Adds a checksum to each row that the state's hash does not cover, packed inputs, patched definitions, bookmarks, and
-- history with gaps. checksum() is the server's own function, over the columns before it.

CREATE TABLE definition (
    patches  INTEGER PRIMARY KEY, -- How many the world had had.
    json     TEXT    NOT NULL,    -- A resolved world file. Its untimed commands are in the first checkpoint instead.
    checksum INTEGER NOT NULL
) STRICT;

-- A damaged definition must not come out with a sound checksum.
INSERT INTO definition SELECT 0, definition, iif(checksum = xxh3(definition), checksum(0, definition), 0) FROM world;

CREATE TABLE new_world (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    fingerprint INTEGER NOT NULL, -- Of the file that the world was made, or last updated, from.
    generator   INTEGER NOT NULL,
    last_seq    INTEGER NOT NULL, -- Of the journal, so that a lost end is noticed.
    checksum    INTEGER NOT NULL
) STRICT;

INSERT INTO new_world SELECT id, fingerprint, generator, last_seq, checksum(id, fingerprint, generator, last_seq)
FROM world, (SELECT max(seq) AS last_seq FROM journal);

-- History, in the order of seq. A row is a command, a run of inputs, or a mark of the state's hash.
CREATE TABLE new_journal (
    seq      INTEGER PRIMARY KEY,
    tick     INTEGER NOT NULL,
    method   TEXT,
    params   TEXT,
    inputs   BLOB,
    hash     INTEGER,
    digests  BLOB, -- With a mark: which entities have changed since the last, and how.
    checksum INTEGER NOT NULL,
    CHECK ((method IS NULL) = (params IS NULL) AND (method IS NULL) + (inputs IS NULL) + (hash IS NULL) = 2)
) STRICT;

INSERT INTO new_journal
SELECT seq, tick, method, params, NULL, hash, NULL, checksum(seq, tick, method, params, NULL, hash, NULL) FROM journal;

DROP TABLE world;
DROP TABLE journal;
ALTER TABLE new_world RENAME TO world;
ALTER TABLE new_journal RENAME TO journal;

ALTER TABLE checkpoint ADD patches INTEGER NOT NULL DEFAULT 0;
-- 1 if it does not follow from the journal before it: it is the first, or comes after a gap or a change of rules.
ALTER TABLE checkpoint ADD is_start INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checkpoint ADD checksum INTEGER NOT NULL DEFAULT 0;
UPDATE checkpoint SET is_start = seq = (SELECT min(seq) FROM checkpoint);
UPDATE checkpoint
SET checksum = checksum(seq, tick, hash, rules, entities_made, maneuvers_made, events_raised, patches, is_start);

CREATE INDEX checkpoint_starts ON checkpoint (seq) WHERE is_start;
CREATE INDEX entity_state_by_checkpoint ON entity_state (checkpoint);

ALTER TABLE event ADD checksum INTEGER NOT NULL DEFAULT 0;
UPDATE event SET checksum = checksum(seq, tick, kind, entity, json);
ALTER TABLE ban ADD checksum INTEGER NOT NULL DEFAULT 0;
UPDATE ban SET checksum = checksum(account, reason);
ALTER TABLE receipt ADD checksum INTEGER NOT NULL DEFAULT 0;
UPDATE receipt SET checksum = checksum(account, key, request, created);

CREATE TABLE bookmark (
    name     TEXT PRIMARY KEY,
    seq      INTEGER NOT NULL, -- The last row of the journal before it.
    tick     INTEGER NOT NULL,
    checksum INTEGER NOT NULL
) STRICT;
