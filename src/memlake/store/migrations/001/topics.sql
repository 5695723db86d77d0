-- Derived from the text of active facts and knowledge: what each is about, to find those that a new one affects.
CREATE TABLE topics (
    record BIGINT NOT NULL REFERENCES records (seq) ON DELETE CASCADE,
    topic BIGINT NOT NULL,  -- a hash, negative for that of the whole statement
    project TEXT NOT NULL,
    owner TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE INDEX topics_by_topic ON topics (topic, project, owner, at, record);
CREATE INDEX topics_by_record ON topics (record);
