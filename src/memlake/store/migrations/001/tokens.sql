CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,  -- SHA-256 of the token, which is not kept
    owner TEXT NOT NULL,
    role TEXT NOT NULL,
    projects TEXT NOT NULL,       -- JSON: a list of names, or null for every project
    created BIGINT NOT NULL,
    revoked BIGINT
);
