-- +goose Up
-- Times are microseconds since 1970.

CREATE TABLE entries (
    id       INTEGER PRIMARY KEY,
    stamp    INTEGER NOT NULL UNIQUE, -- orders submissions, and names one in a backup
    queue    TEXT NOT NULL,
    key      TEXT NOT NULL,
    grp      TEXT NOT NULL,
    at       INTEGER NOT NULL,
    state    TEXT NOT NULL,
    reason   TEXT NOT NULL,
    detail   TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    due      INTEGER NOT NULL, -- 0 for at once
    created  INTEGER NOT NULL,
    updated  INTEGER NOT NULL,
    version  INTEGER,          -- NULL counts as 0
    payload  BLOB NOT NULL,
    extra    BLOB              -- fields of a backup record that this version does not know
);
CREATE INDEX by_key ON entries (queue, key, at, stamp);
CREATE INDEX pending ON entries (queue, due, id, grp) WHERE state = 'queued' OR state = 'held';
CREATE INDEX rejected ON entries (queue) WHERE state = 'rejected';

-- What stops more than one entry: scope is 'group', 'everything' or 'outage'.
CREATE TABLE holds (
    queue    TEXT NOT NULL,
    scope    TEXT NOT NULL,
    grp      TEXT NOT NULL,
    reason   TEXT NOT NULL,
    detail   TEXT NOT NULL,
    since    INTEGER NOT NULL,
    updated  INTEGER NOT NULL,
    until    INTEGER NOT NULL,
    repeats  INTEGER NOT NULL,
    last_id  INTEGER NOT NULL, -- the newest entry when it was last renewed
    PRIMARY KEY (queue, scope, grp)
) WITHOUT ROWID;

-- Kept by triggers, so that a status costs the same at any size.
CREATE TABLE counts (
    queue   TEXT NOT NULL,
    grp     TEXT NOT NULL,
    version INTEGER NOT NULL,
    state   TEXT NOT NULL,
    n       INTEGER NOT NULL,
    PRIMARY KEY (queue, grp, version, state)
) WITHOUT ROWID;

-- It starts at random, so that no two files share a revision.
CREATE TABLE revision (n INTEGER NOT NULL);
INSERT INTO revision VALUES (abs(random() >> 16));

-- +goose StatementBegin
CREATE TRIGGER count_insert AFTER INSERT ON entries BEGIN
    INSERT INTO counts (queue, grp, version, state, n) VALUES (new.queue, new.grp, coalesce(new.version, 0), new.state, 1)
        ON CONFLICT DO UPDATE SET n = n + 1;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER count_update AFTER UPDATE OF grp, version, state ON entries BEGIN
    UPDATE counts SET n = n - 1 WHERE (queue, grp, version, state) = (old.queue, old.grp, coalesce(old.version, 0), old.state);
    INSERT INTO counts (queue, grp, version, state, n) VALUES (new.queue, new.grp, coalesce(new.version, 0), new.state, 1)
        ON CONFLICT DO UPDATE SET n = n + 1;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER count_delete AFTER DELETE ON entries BEGIN
    UPDATE counts SET n = n - 1 WHERE (queue, grp, version, state) = (old.queue, old.grp, coalesce(old.version, 0), old.state);
    UPDATE revision SET n = n + 1;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER revise AFTER UPDATE OF state, payload ON entries
WHEN old.payload != new.payload
    OR (old.state = 'queued' OR old.state = 'held' OR old.state = 'delivered')
    != (new.state = 'queued' OR new.state = 'held' OR new.state = 'delivered')
BEGIN
    UPDATE revision SET n = n + 1;
END;
-- +goose StatementEnd
