-- Hashes are 64 bits, stored as signed integers. docs/saves.md explains the tables.

CREATE TABLE world (
    id          INTEGER PRIMARY KEY CHECK (id = 1),
    definition  TEXT    NOT NULL, -- A resolved world file. Its untimed commands are in the first checkpoint instead.
    checksum    INTEGER NOT NULL, -- XXH3 of the definition.
    fingerprint INTEGER NOT NULL, -- Of the file that the world was made from.
    generator   INTEGER NOT NULL
) STRICT;

-- History, in the order of seq. A row is a command, or a mark of the state's hash.
CREATE TABLE journal (
    seq    INTEGER PRIMARY KEY,
    tick   INTEGER NOT NULL,
    method TEXT,
    params TEXT,
    hash   INTEGER,
    CHECK ((method IS NULL) = (params IS NULL) AND (method IS NULL) <> (hash IS NULL))
) STRICT;

-- The state at the mark with the same seq.
CREATE TABLE checkpoint (
    seq            INTEGER PRIMARY KEY REFERENCES journal,
    tick           INTEGER NOT NULL,
    hash           INTEGER NOT NULL,
    rules          INTEGER NOT NULL, -- The version under which history goes on from here.
    entities_made  INTEGER NOT NULL,
    maneuvers_made INTEGER NOT NULL,
    events_raised  INTEGER NOT NULL
) STRICT;
CREATE INDEX checkpoint_by_tick ON checkpoint (tick);

-- Each entity is in the checkpoints from born up to, but not including, gone.
CREATE TABLE entity (
    id   INTEGER PRIMARY KEY,
    born INTEGER NOT NULL,
    gone INTEGER NOT NULL DEFAULT 9223372036854775807
) STRICT;
CREATE INDEX entity_by_gone ON entity (gone);

-- A row for each checkpoint at which an entity had changed.
CREATE TABLE entity_state (
    entity     INTEGER NOT NULL REFERENCES entity,
    checkpoint INTEGER NOT NULL REFERENCES checkpoint,
    tick       INTEGER NOT NULL,
    frame      TEXT    NOT NULL,
    state      BLOB    NOT NULL,
    PRIMARY KEY (entity, checkpoint)
) STRICT, WITHOUT ROWID;

CREATE TABLE event (
    seq    INTEGER PRIMARY KEY,
    tick   INTEGER NOT NULL,
    kind   TEXT    NOT NULL,
    entity INTEGER,
    json   TEXT    NOT NULL
) STRICT;

-- The last two tables are the server's memory of accounts. They are no part of the world's state or its history.

CREATE TABLE ban (
    account TEXT PRIMARY KEY,
    reason  TEXT NOT NULL
) STRICT;

-- The results of each account's latest keyed commands.
CREATE TABLE receipt (
    seq     INTEGER PRIMARY KEY,
    account TEXT    NOT NULL,
    key     TEXT    NOT NULL,
    request INTEGER NOT NULL, -- A hash of the method and the params.
    created INTEGER NOT NULL  -- The id that it returned, or 0.
) STRICT;

CREATE INDEX receipt_by_account ON receipt (account, seq);
