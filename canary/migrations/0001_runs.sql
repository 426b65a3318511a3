-- +goose Up
CREATE TABLE runs (
    stamp   INTEGER PRIMARY KEY, -- orders runs even when the clock jumps back
    started INTEGER NOT NULL,    -- microseconds since 1970
    cause   TEXT NOT NULL,
    outcome TEXT NOT NULL,       -- 'pass', 'failing' or 'unconfirmed'
    doc     BLOB NOT NULL
);
