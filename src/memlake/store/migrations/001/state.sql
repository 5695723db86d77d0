-- Bookkeeping without history, such as cursors and counters. Values are JSON and never hold memory text.
CREATE TABLE state (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
