CREATE TABLE records (
    seq {serial},
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,    -- empty for a shared record
    project TEXT NOT NULL,  -- empty for a global record
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    at BIGINT NOT NULL,
    until BIGINT,
    category TEXT,
    importance DOUBLE PRECISION NOT NULL,
    confidence DOUBLE PRECISION NOT NULL,
    pinned INTEGER NOT NULL,
    author TEXT NOT NULL,
    source TEXT NOT NULL,
    source_key TEXT,
    conversation TEXT,
    position BIGINT,
    speaker TEXT,
    path TEXT,
    confirmations BIGINT NOT NULL,
    confirmed BIGINT,
    use_count BIGINT NOT NULL,
    used BIGINT,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    fingerprint BIGINT,     -- of a fact's or knowledge's wording, to find repeats
    terms TEXT NOT NULL,    -- JSON, as are the next three
    repeat_keys TEXT NOT NULL,
    links TEXT NOT NULL,
    metadata TEXT NOT NULL,
    text TEXT NOT NULL      -- last, so that SQLite reads the other columns without it
);
CREATE INDEX records_by_time ON records (project, owner, status, kind, at);
CREATE INDEX records_by_weight ON records (project, owner, status, kind, pinned, importance, at);
CREATE INDEX records_by_conversation ON records (conversation, position) WHERE conversation IS NOT NULL;
CREATE INDEX records_by_fingerprint ON records (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX records_by_path ON records (project, owner, path) WHERE path IS NOT NULL;
CREATE UNIQUE INDEX records_by_source ON records (source_key, project, owner) WHERE source_key IS NOT NULL;

-- Derived from records.links, to follow a link backwards.
CREATE TABLE links (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    type TEXT NOT NULL,
    target TEXT NOT NULL,
    PRIMARY KEY (record, type, target)
);
CREATE INDEX links_by_target ON links (target);

-- Derived from records.repeat_keys.
CREATE TABLE repeats (
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    source_key TEXT NOT NULL,
    PRIMARY KEY (record, source_key)
);
CREATE INDEX repeats_by_source ON repeats (source_key);

-- Digests of the source keys of purged records. A deleted record is its own tombstone.
CREATE TABLE tombstones (
    digest TEXT NOT NULL,
    project TEXT NOT NULL,
    owner TEXT NOT NULL
);
CREATE INDEX tombstones_by_digest ON tombstones (digest);

CREATE TABLE operations (
    seq {serial},
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    at BIGINT NOT NULL,
    owner TEXT NOT NULL,
    project TEXT NOT NULL,
    door TEXT NOT NULL,
    deliberate INTEGER NOT NULL
);
CREATE INDEX operations_by_actor ON operations (project, owner, deliberate, seq);

-- Each row holds the values that a change overwrote, so every earlier state follows from the record as it is.
CREATE TABLE changes (
    seq {serial},
    operation TEXT NOT NULL REFERENCES operations (id),
    record TEXT NOT NULL REFERENCES records (id) ON DELETE CASCADE,
    action TEXT NOT NULL,
    at BIGINT NOT NULL,
    previous TEXT           -- a JSON object by field name, or NULL where the change created the record
);
CREATE INDEX changes_by_record ON changes (record);
CREATE INDEX changes_by_operation ON changes (operation);
