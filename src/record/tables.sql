-- The tables beneath the views. They are private, and each file carries its own views, so this layout
-- can change without a new format number. track_reader.c reads the tracks directly, but only beneath
-- views that it knows. tests/record keeps a file of each layout, and a new one must add its own.
-- Nearly all are keyed by one integer and filled in its order, which is SQLite's fastest path.

CREATE TABLE raw_meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Short texts that recur: writers, reasons, and the names of keys, states and leaves.
CREATE TABLE raw_words (id INTEGER PRIMARY KEY, word TEXT);

CREATE TABLE raw_kinds (id INTEGER PRIMARY KEY, kind TEXT UNIQUE);

CREATE TABLE raw_nodes (
    id INTEGER PRIMARY KEY, type TEXT, tree TEXT, node TEXT, kind TEXT, parent INTEGER, state TEXT
);

CREATE TABLE raw_keys (
    type TEXT, key TEXT, extent INTEGER, holds TEXT, PRIMARY KEY (type, key)
) WITHOUT ROWID;

-- An agent that has not despawned has the last_tick 4294967295. Row 0, which has no name, stands for
-- the world itself.
CREATE TABLE raw_agents (
    id INTEGER PRIMARY KEY, name TEXT UNIQUE, type TEXT, team TEXT, body TEXT,
    first_tick INTEGER, last_tick INTEGER
);

CREATE TABLE raw_spans (
    id INTEGER PRIMARY KEY, agent INTEGER, state INTEGER, first_tick INTEGER, last_tick INTEGER
);

-- LOGS say what happened. The journal's records are numbered through the whole run, a log's id is
-- that number, and each tick owns a range of them. A row has its tick too, so that a query can go
-- either way between the two.

CREATE TABLE raw_ticks (tick INTEGER PRIMARY KEY, hash TEXT, first INTEGER, last INTEGER);

CREATE TABLE raw_commands (id INTEGER PRIMARY KEY, tick INTEGER, source TEXT, command TEXT);

-- The commonest event is a path straight to its goal. That has no `data`, but the goal in 65536ths.
CREATE TABLE raw_events (
    id INTEGER PRIMARY KEY, tick INTEGER, kind INTEGER, agent INTEGER, other INTEGER, data TEXT,
    x INTEGER, y INTEGER
);

-- A value is stored once: `previous` is the write that this one replaced.
CREATE TABLE raw_writes (
    id INTEGER PRIMARY KEY, tick INTEGER, agent INTEGER, key INTEGER, writer INTEGER,
    previous INTEGER, value, sender INTEGER
);

CREATE TABLE raw_stats (
    id INTEGER PRIMARY KEY, tick INTEGER, agent INTEGER, stat INTEGER, writer INTEGER,
    vital INTEGER, old REAL, new REAL, sender INTEGER
);

CREATE TABLE raw_transitions (
    id INTEGER PRIMARY KEY, tick INTEGER, agent INTEGER, machine INTEGER, from_state INTEGER,
    to_state INTEGER, reason INTEGER, inputs TEXT
);

-- A tree makes the same few moves over and over: "abort Chase, enter Fight, enter Attack". Each is
-- spelled out once, as a phrase, and a decision is one row that names it. Step n is record id + n.
-- Each use of a subtree has the same names, so `number` is the node's place among its type's.
CREATE TABLE raw_decisions (id INTEGER PRIMARY KEY, tick INTEGER, agent INTEGER, phrase INTEGER);

CREATE TABLE raw_phrases (
    phrase INTEGER, step INTEGER, tree TEXT, node TEXT, event TEXT, reason TEXT, held INTEGER,
    number INTEGER,
    PRIMARY KEY (phrase, step)
) WITHOUT ROWID;

CREATE TABLE raw_inputs (id INTEGER PRIMARY KEY, inputs TEXT);

-- For a record whose inputs have a subtree's own names among them: what each stands for, as JSON.
CREATE TABLE raw_aliases (id INTEGER PRIMARY KEY, aliases TEXT);

-- TRACKS say how things stood. Time is cut into epochs of 128 ticks. In each, an agent gets an
-- extent: 128 ids, one for each tick, and a further 128 for each of its keys after the first. A row
-- holds until the next one in its extent. An extent begins with how things stood, unless that is all
-- zero or unset, so no search goes back beyond its epoch.
--
-- Layers and steps make tracks much quicker to write, and slower for SQL to read. Only a large world
-- has them in full, and views_large.sql to go with them. In any other, each epoch is one layer with
-- no shift, and the only steps are the angles of a turn that follows a target from tick to tick.

CREATE TABLE raw_roster (
    epoch INTEGER, agent INTEGER, extent INTEGER, PRIMARY KEY (epoch, agent)
) WITHOUT ROWID;

-- An epoch that is committed in parts gains rows all along its ids, and each part would write every
-- page of it anew. So it is stored in layers, each of which holds the ticks from its `first`
-- on, at ids that are greater by its `shift` and follow all those before. It has no extent from
-- `bound` up, since those were given out later. Each epoch begins a layer.
CREATE TABLE raw_layers (first INTEGER PRIMARY KEY, shift INTEGER, bound INTEGER);

-- Lengths and angles are in 65536ths, and velocities and rates for one tick.
--
-- A row of motions or headings may have further changes joined to it, as steps. `times` has 7 bits
-- for each, from the lowest up: the ticks since the row. Without it there is a step in every tick.
-- Their numbers are characters of UTF-8, which are the densest thing that plain SQL can read:
-- unicode() takes 20 bits from a wide character, of 4 bytes. A motion's step in `later` is four of
-- those, for how each number differs from the row's own.
CREATE TABLE raw_motions (
    id INTEGER PRIMARY KEY, x INTEGER, y INTEGER, vx INTEGER, vy INTEGER, later BLOB, times INTEGER
);

CREATE TABLE raw_climbs (id INTEGER PRIMARY KEY, z INTEGER, vz INTEGER);

-- A heading's is the angle, as a wide character and a byte. `turns` has the steps' turns in the same
-- way, up to the last that is not 0. They share one rate.
CREATE TABLE raw_headings (
    id INTEGER PRIMARY KEY, angle INTEGER, turn INTEGER, rate INTEGER, later BLOB, times INTEGER,
    turns BLOB
);

CREATE TABLE raw_attitudes (id INTEGER PRIMARY KEY, pitch INTEGER, bank INTEGER);

CREATE TABLE raw_vitals (id INTEGER PRIMARY KEY, hp REAL, mp REAL);

CREATE TABLE raw_activities (id INTEGER PRIMARY KEY, state INTEGER, node INTEGER);

CREATE TABLE raw_values (id INTEGER PRIMARY KEY, write INTEGER);

-- A cache, which checkpoint.c explains. No view shows it, and a reader does without it if it must.
CREATE TABLE raw_checkpoints (
    tick INTEGER PRIMARY KEY, base INTEGER, seal INTEGER, landmarks BLOB, world BLOB
);

-- The sizes from which SQLite chooses the order of a query's loops. They are given and not measured,
-- so that a live or crashed recording is as quick as a finished one. SQLite takes any range of ids
-- for a 64th of its table, so the number of ticks is set near to that, and not to a real run's.
ANALYZE sqlite_master;
INSERT INTO sqlite_stat1 VALUES
    ('raw_ticks', NULL, '100'),
    ('raw_agents', 'sqlite_autoindex_raw_agents_1', '1000 1'),
    ('raw_kinds', 'sqlite_autoindex_raw_kinds_1', '30 1'),
    ('raw_keys', 'raw_keys', '16 4 1'),
    ('raw_roster', 'raw_roster', '32000 1000 1'),
    ('raw_phrases', 'raw_phrases', '400 4 1'),
    ('raw_spans', NULL, '10000'),
    ('raw_commands', NULL, '4000'),
    ('raw_events', NULL, '10000'),
    ('raw_writes', NULL, '10000'),
    ('raw_stats', NULL, '10000'),
    ('raw_transitions', NULL, '10000'),
    ('raw_decisions', NULL, '10000');
ANALYZE sqlite_master; -- has this connection read them too, for a temporary recording has no other
