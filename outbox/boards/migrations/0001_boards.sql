-- +goose Up
-- All of this can be fetched or worked out again.

CREATE TABLE standings (
    player TEXT NOT NULL,
    server TEXT NOT NULL,
    doc    BLOB NOT NULL,
    PRIMARY KEY (player, server)
);

-- The last minute's writes, which the server limits for each player.
CREATE TABLE writes (
    player TEXT NOT NULL,
    at     INTEGER NOT NULL -- microseconds since 1970
);

-- For each key of the outbox, its latest result, if that is a solve.
CREATE TABLE solves (
    player     TEXT NOT NULL,
    key        TEXT NOT NULL,
    entry      INTEGER NOT NULL, -- its id in the outbox
    day        TEXT NOT NULL,    -- YYYY-MM-DD
    completion TEXT NOT NULL,
    elapsed_ms INTEGER NOT NULL,
    PRIMARY KEY (player, key)
) WITHOUT ROWID;
CREATE INDEX solves_by_day ON solves (player, day);
CREATE INDEX clean_times ON solves (player, elapsed_ms) WHERE completion = 'clean';

-- The sum of a player's solves, and the point in the outbox's changes that both have reached.
CREATE TABLE records (
    player TEXT PRIMARY KEY,
    doc    BLOB NOT NULL
);
