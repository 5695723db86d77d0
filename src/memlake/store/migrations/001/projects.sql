CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE aliases (
    alias TEXT NOT NULL,
    holder TEXT NOT NULL,  -- the first alias of the checkout that brought this one
    project TEXT NOT NULL,
    PRIMARY KEY (alias, holder)
);
CREATE INDEX aliases_by_holder ON aliases (holder);
