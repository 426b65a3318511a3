-- +goose Up

-- doubt is the time until which an attempt with an unknown outcome may still
-- land. It is 0 if there was none, or the key's winner was delivered after it.
ALTER TABLE entries ADD COLUMN doubt INTEGER NOT NULL DEFAULT 0;
UPDATE entries SET doubt = updated + 300000000
    WHERE attempts > 0 AND (reason = 'retrying' OR state = 'superseded' OR state = 'dropped');
CREATE INDEX in_doubt ON entries (queue, key, doubt) WHERE doubt > 0;

-- max(revision, updated) grows with each change of an entry, whatever the clock does.
ALTER TABLE entries ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- Only an entry that is to be sent has a due time. A delivered one that has it is to be sent again.
UPDATE entries SET due = 0 WHERE due < 0 OR (due > 0 AND state != 'queued' AND state != 'held');
DROP INDEX pending;
CREATE INDEX pending ON entries (queue, id, due, grp) WHERE state = 'queued' OR state = 'held';
CREATE INDEX scheduled ON entries (queue, due, id, grp, updated) WHERE due > 0;
CREATE INDEX resends ON entries (queue) WHERE due > 0 AND state = 'delivered';

-- A firm outage is one whose end the server named. value is the handler's own, as JSON.
ALTER TABLE holds ADD COLUMN firm INTEGER NOT NULL DEFAULT 0;
ALTER TABLE holds ADD COLUMN value TEXT NOT NULL DEFAULT '';

-- The flush that is at work on a queue, or was killed at it.
CREATE TABLE senders (
    queue   TEXT PRIMARY KEY,
    pid     INTEGER NOT NULL,
    since   INTEGER NOT NULL,
    active  INTEGER NOT NULL,
    claimed TEXT NOT NULL -- a JSON array: the ids that it may have sent, and has not recorded
) WITHOUT ROWID;

-- The code that inserts entries counts them, a batch at a time.
DROP TRIGGER count_insert;

-- The keys whose stored entries changed. New entries are not here, since their ids find them.
DROP TRIGGER revise;
DROP TRIGGER count_delete;
DROP TABLE revision;
CREATE TABLE changes (
    id    INTEGER PRIMARY KEY,
    nonce INTEGER NOT NULL DEFAULT (random()), -- tells this row from one of the same id in another file
    queue TEXT,
    grp   TEXT,
    key   TEXT -- NULL for any key
);
INSERT INTO changes DEFAULT VALUES;

-- +goose StatementBegin
CREATE TRIGGER count_delete AFTER DELETE ON entries BEGIN
    UPDATE counts SET n = n - 1 WHERE (queue, grp, version, state) = (old.queue, old.grp, coalesce(old.version, 0), old.state);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER note_state AFTER UPDATE OF state ON entries
WHEN (old.state = 'queued' OR old.state = 'held' OR old.state = 'delivered')
    != (new.state = 'queued' OR new.state = 'held' OR new.state = 'delivered')
BEGIN
    INSERT INTO changes (queue, grp, key) VALUES (new.queue, new.grp, new.key);
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER note_message AFTER UPDATE OF key, grp, at, payload ON entries
WHEN (old.key, old.grp, old.at, old.payload) != (new.key, new.grp, new.at, new.payload)
BEGIN
    INSERT INTO changes (queue, grp, key) VALUES (old.queue, old.grp, old.key), (new.queue, new.grp, new.key);
END;
-- +goose StatementEnd

-- An earlier sender would record no doubt and count no entry, and an earlier export would leave it out.
PRAGMA user_version = 2;
