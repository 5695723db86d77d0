CREATE TABLE jobs (
    seq {serial},
    owner TEXT NOT NULL,
    project TEXT NOT NULL,
    sender TEXT NOT NULL,     -- who queued it; this user's workers and the owner's may do it
    kind TEXT NOT NULL,
    name TEXT NOT NULL,       -- what makes a repeat a repeat
    batch TEXT NOT NULL,      -- jobs that share it are claimed together
    state TEXT NOT NULL,      -- waiting, running, failed or done
    attempts INTEGER NOT NULL,
    due BIGINT NOT NULL,      -- a claim moves it ahead, so the work of a killed worker comes due again
    created BIGINT NOT NULL,
    error TEXT,
    payload TEXT NOT NULL     -- JSON, without secrets
);
CREATE UNIQUE INDEX jobs_by_name ON jobs (project, owner, kind, name);
CREATE INDEX jobs_unfinished ON jobs (project, seq) WHERE state <> 'done';
