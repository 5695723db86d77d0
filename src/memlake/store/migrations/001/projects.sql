CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE aliases (
    alias TEXT PRIMARY KEY,
    project TEXT NOT NULL
);
