-- +goose Up
-- Until this step there was one watch. A run names another only if it came from a newer backup.
ALTER TABLE runs ADD COLUMN watch TEXT NOT NULL DEFAULT 'crosshare';
ALTER TABLE runs ADD COLUMN id TEXT NOT NULL DEFAULT '';
UPDATE runs SET
    watch = coalesce(CAST(doc AS TEXT) ->> 'watch', 'crosshare'),
    id = coalesce(CAST(doc AS TEXT) ->> 'id', '')
WHERE json_valid(CAST(doc AS TEXT));

CREATE INDEX runs_by_watch ON runs (watch, stamp, started, cause, outcome);
CREATE INDEX runs_by_id ON runs (id);

-- A report can reach GitHub before its run is recorded, so this is no column of runs.
CREATE TABLE issues (
    run    TEXT PRIMARY KEY,
    number INTEGER NOT NULL,
    url    TEXT NOT NULL
) WITHOUT ROWID;

-- The responses of the last pass, and of the first run of each diagnosis.
CREATE TABLE evidence (
    stamp     INTEGER PRIMARY KEY, -- its run's
    watch     TEXT NOT NULL,
    diagnosis TEXT NOT NULL,       -- '' for a pass
    recording BLOB NOT NULL
);

-- Older code would take every watch's runs for Crosshare's.
PRAGMA user_version = 2;
