-- What was put in front of Claude. It holds no text, so it has nothing to purge but a record's own rows.
CREATE TABLE injections (
    seq {serial},
    project TEXT NOT NULL,
    owner TEXT NOT NULL,
    conversation TEXT NOT NULL,
    at BIGINT NOT NULL,
    occasion TEXT NOT NULL,
    record TEXT REFERENCES records (id) ON DELETE CASCADE,  -- NULL marks where the context began anew
    score DOUBLE PRECISION
);
CREATE INDEX injections_by_conversation ON injections (conversation, seq);
CREATE INDEX injections_by_record ON injections (record);

CREATE INDEX records_by_speaker ON records (project, owner, speaker) WHERE speaker IS NOT NULL;
