-- +goose Up
CREATE TABLE state (
    key TEXT PRIMARY KEY,
    doc BLOB NOT NULL -- JSON
) WITHOUT ROWID;
