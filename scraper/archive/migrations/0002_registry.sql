-- +goose Up

-- The id registry: when each day's id was first seen, and the ids that days have lost.
ALTER TABLE entries ADD COLUMN first_seen INTEGER NOT NULL DEFAULT 0;

CREATE TABLE former_ids (
    date TEXT NOT NULL,
    id   TEXT NOT NULL,
    seen INTEGER NOT NULL, -- when we saw that the day had lost it
    PRIMARY KEY (date, id)
) WITHOUT ROWID;

-- A stored entry was seen no later than its listing, or its puzzle, was last fetched.
UPDATE entries SET first_seen = coalesce((SELECT fetched FROM months WHERE month = substr(date, 1, 7)), 0);
UPDATE entries SET first_seen = puzzles.fetched FROM puzzles
WHERE puzzles.id = entries.id AND puzzles.fetched < first_seen;

-- The time that the site is known to have reached when a listing was fetched.
-- Unlike fetched, it does not rest on our own clock.
ALTER TABLE months ADD COLUMN reached INTEGER NOT NULL DEFAULT 0;
UPDATE months SET reached = coalesce(
    (SELECT unixepoch(max(date)) * 1000000 FROM entries WHERE date <= date(fetched / 1000000, 'unixepoch')), 0);

-- Months that cannot exist.
DELETE FROM months
WHERE days = 0 AND (month < '2020-04' OR substr(month, 1, 4) > strftime('%Y', fetched / 1000000, 'unixepoch'));

-- The date that a puzzle's own page gives, or ''. It is not canonical.
ALTER TABLE puzzles ADD COLUMN page_date TEXT NOT NULL DEFAULT '';

-- The contact address that alone was refused, or ''.
ALTER TABLE failures ADD COLUMN contact TEXT NOT NULL DEFAULT '';

-- Only Crosshare's own refusal lasts until a request succeeds.
DELETE FROM failures WHERE until = 0 AND detail NOT LIKE '%please stop%';

-- The requests that all processes have lately made, as a leaky bucket.
CREATE TABLE pace (
    only  INTEGER PRIMARY KEY CHECK (only = 1),
    level REAL NOT NULL,
    at    INTEGER NOT NULL
);
INSERT INTO pace (only, level, at) VALUES (1, 0, 0);

-- It rises with each write of a listing or puzzle, which tells a process that its cache is out of date.
CREATE TABLE revision (
    only   INTEGER PRIMARY KEY CHECK (only = 1),
    number INTEGER NOT NULL
);
INSERT INTO revision (only, number) VALUES (1, 0);

-- An older binary would leave the registry out of its backups.
PRAGMA user_version = 2;
