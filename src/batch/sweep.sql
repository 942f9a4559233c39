-- A sweep's file, of format 1, or of format 2 if it keeps views: see sweep_kept.c. The writer adds
-- a table `results`, and over it the view `runs`: run, seed, ticks, hash, status, and then a column
-- for each row of `columns`.

-- name, scenario (as JSON that needs no other file), version, rules, first_seed, seeds, shard,
-- shards, ticks (absent for the scenario's duration), keep (the kept views, if any), and status:
-- 'incomplete', then 'complete'.
CREATE TABLE meta (key TEXT PRIMARY KEY, value);

-- The varied params, and then the metrics.
CREATE TABLE columns (
    position INTEGER PRIMARY KEY, -- from 0
    name TEXT NOT NULL,
    role TEXT NOT NULL, -- 'param' or 'metric'
    type TEXT NOT NULL  -- 'bool', 'number', 'text', 'point' or 'agent'
);

-- The values of each varied param, as --set takes them.
CREATE TABLE grid (
    position INTEGER NOT NULL REFERENCES columns,
    step INTEGER NOT NULL, -- from 0
    value TEXT NOT NULL,
    PRIMARY KEY (position, step)
) WITHOUT ROWID;
