-- +goose Up
-- Times are microseconds since 1970. An extra column holds the fields of a
-- backup record that this version does not know.

CREATE TABLE site (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    url  TEXT NOT NULL
);

CREATE TABLE months (
    month   TEXT PRIMARY KEY,
    fetched INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    etag    TEXT NOT NULL,
    days    INTEGER NOT NULL, -- bit n is set if day n has an entry
    extra   BLOB
) WITHOUT ROWID;

CREATE TABLE entries (
    date TEXT PRIMARY KEY,
    id   TEXT NOT NULL,
    doc  BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX entries_by_id ON entries (id);

CREATE TABLE puzzles (
    id      TEXT PRIMARY KEY,
    fetched INTEGER NOT NULL,
    lossy   INTEGER NOT NULL,
    doc     BLOB NOT NULL, -- with no date: only a listing tells that
    extra   BLOB
);

CREATE TABLE failures (
    site     TEXT NOT NULL,
    key      TEXT NOT NULL,
    since    INTEGER NOT NULL,
    until    INTEGER NOT NULL, -- 0 for no end
    kind     TEXT NOT NULL,
    url      TEXT NOT NULL,
    status   INTEGER NOT NULL,
    detail   TEXT NOT NULL,
    retry_at INTEGER NOT NULL,
    PRIMARY KEY (site, key)
) WITHOUT ROWID;
