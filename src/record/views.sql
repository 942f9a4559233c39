-- The interface to a recording. Views and their columns are only ever added, at the end.
--
-- SQLite is left to order the loops, by the sizes in tables.sql, so that a join of two views can
-- start from either. A CROSS JOIN holds its table behind all that a query names before it, and is
-- only for those that belong innermost. Other values come from subqueries, which cost nothing
-- unless they are asked for.
-- No view calls a JSON function: a reader with trusted_schema off could not use it.
-- A computed column of a public view is cast. That gives it an affinity, without which it would
-- compare wrongly with a number that a tool has bound as text.

CREATE VIEW meta (key, value) AS
SELECT key, value FROM raw_meta;

CREATE VIEW ticks (tick, time, hash) AS
SELECT tick, CAST(tick * 1.0 / (SELECT value FROM raw_meta WHERE key = 'tick_rate') AS REAL), hash
FROM raw_ticks;

CREATE VIEW agents (agent, type, team, spawn_tick, despawn_tick) AS
SELECT name, type, team, first_tick, CAST(nullif(last_tick, 4294967295) AS INTEGER)
FROM raw_agents WHERE id > 0;

CREATE VIEW nodes (type, tree, node, kind, parent, state) AS
SELECT type, tree, node, kind, (SELECT node FROM raw_nodes WHERE id = n.parent), state
FROM raw_nodes n;

-- Every agent at every tick of its life. Its tracks run from the id `extent` to the id `now`.
-- likely() has a query's own range of ticks searched, if it has one, and not the whole life.
CREATE VIEW raw_lives (tick, agent, type, extent, now) AS
SELECT t.tick, a.name, a.type, r.extent, r.extent + (t.tick & 127)
FROM raw_ticks t
JOIN raw_roster r ON r.epoch = t.tick >> 7
JOIN raw_agents a ON a.id = r.agent
    AND likely(t.tick >= a.first_tick) AND likely(t.tick <= a.last_tick);

CREATE VIEW agent_state (tick, agent, x, y, z, heading, hp, mp, state, node, pitch, bank) AS
SELECT
    tick,
    agent,
    CAST(ifnull((SELECT x + vx * (now - id) FROM raw_motions
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT y + vy * (now - id) FROM raw_motions
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT z + vz * (now - id) FROM raw_climbs
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT CASE WHEN later IS NOT NULL AND now > id
                THEN (unicode(substr(later, min(5 * (now - id), length(later)) - 4, 4)) - 0x90000)
                    * 64 + unicode(substr(later, min(5 * (now - id), length(later)), 1)) - 64
                ELSE (angle + max(min(turn, rate * (now - id)), rate * (id - now)) + 360 * 65536)
                    % (360 * 65536)
            END FROM raw_headings
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT hp FROM raw_vitals
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) AS REAL),
    CAST(ifnull((SELECT mp FROM raw_vitals
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) AS REAL),
    (SELECT word FROM raw_words WHERE id = (SELECT state FROM raw_activities
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1)),
    (SELECT word FROM raw_words WHERE id = (SELECT node FROM raw_activities
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1)),
    CAST(ifnull((SELECT pitch FROM raw_attitudes
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT bank FROM raw_attitudes
            WHERE id BETWEEN extent AND now ORDER BY id DESC LIMIT 1), 0) / 65536.0 AS REAL)
FROM raw_lives;

CREATE VIEW blackboard (tick, agent, key, value) AS
SELECT l.tick, l.agent, k.key,
    (SELECT value FROM raw_writes WHERE id = (SELECT write FROM raw_values
            WHERE id BETWEEN l.extent + k.extent AND l.now + k.extent ORDER BY id DESC LIMIT 1))
FROM raw_lives l
CROSS JOIN raw_keys k ON k.type = l.type;

CREATE VIEW blackboard_changes (tick, seq, agent, key, old, new, writer, sender) AS
SELECT t.tick, CAST(w.id - t.first AS INTEGER), a.name,
    (SELECT word FROM raw_words WHERE id = w.key),
    (SELECT value FROM raw_writes WHERE id = w.previous),
    w.value,
    (SELECT word FROM raw_words WHERE id = w.writer),
    (SELECT name FROM raw_agents WHERE id = w.sender)
FROM raw_ticks t
JOIN raw_writes w ON t.tick = w.tick AND w.id BETWEEN t.first AND t.last
JOIN raw_agents a ON a.id = w.agent;

CREATE VIEW raw_stat_changes (tick, seq, agent, stat, old, new, writer, sender, vital) AS
SELECT t.tick, CAST(s.id - t.first AS INTEGER), a.name,
    (SELECT word FROM raw_words WHERE id = s.stat),
    s.old, s.new,
    (SELECT word FROM raw_words WHERE id = s.writer),
    (SELECT name FROM raw_agents WHERE id = s.sender),
    s.vital
FROM raw_ticks t
JOIN raw_stats s ON t.tick = s.tick AND s.id BETWEEN t.first AND t.last
JOIN raw_agents a ON a.id = s.agent;

CREATE VIEW stat_changes (tick, seq, agent, stat, old, new, writer, sender) AS
SELECT tick, seq, agent, stat, old, new, writer, sender FROM raw_stat_changes WHERE NOT vital;

CREATE VIEW vital_changes (tick, seq, agent, vital, old, new, writer, sender) AS
SELECT tick, seq, agent, stat, old, new, writer, sender FROM raw_stat_changes WHERE vital;

CREATE VIEW transitions (tick, seq, agent, machine, from_state, to_state, reason, inputs) AS
SELECT t.tick, CAST(x.id - t.first AS INTEGER), a.name,
    (SELECT word FROM raw_words WHERE id = x.machine),
    (SELECT word FROM raw_words WHERE id = x.from_state),
    (SELECT word FROM raw_words WHERE id = x.to_state),
    (SELECT word FROM raw_words WHERE id = x.reason),
    x.inputs
FROM raw_ticks t
JOIN raw_transitions x ON t.tick = x.tick AND x.id BETWEEN t.first AND t.last
JOIN raw_agents a ON a.id = x.agent;

CREATE VIEW state_spans (agent, state, from_tick, to_tick) AS
SELECT a.name, (SELECT word FROM raw_words WHERE id = s.state), t.tick,
    CAST(ifnull(s.last_tick, min(a.last_tick, (SELECT max(tick) FROM raw_ticks))) AS INTEGER)
FROM raw_ticks t
JOIN raw_spans s ON t.tick = s.first_tick AND s.id BETWEEN t.first AND t.last
JOIN raw_agents a ON a.id = s.agent
WHERE s.last_tick IS NULL OR s.last_tick >= s.first_tick;

-- `held` tells whether the condition that began an abort was true or false.
CREATE VIEW raw_node_events (tick, seq, agent, tree, node, event, reason, inputs, held, number) AS
SELECT t.tick, CAST(d.id + p.step - t.first AS INTEGER), a.name, p.tree, p.node, p.event, p.reason,
    CAST(CASE WHEN p.held IS NOT NULL
        THEN (SELECT inputs FROM raw_inputs WHERE id = d.id + p.step) END AS TEXT),
    p.held, p.number
FROM raw_ticks t
JOIN raw_decisions d ON t.tick = d.tick AND d.id BETWEEN t.first AND t.last
JOIN raw_agents a ON a.id = d.agent
CROSS JOIN raw_phrases p ON p.phrase = d.phrase;

CREATE VIEW node_events (tick, seq, agent, tree, node, event, reason, inputs) AS
SELECT tick, seq, agent, tree, node, event, reason, inputs FROM raw_node_events;

-- The + keeps SQLite from indexing a join's events by their kind alone, which it takes for rare.
-- A 65536th is 0.0000152587890625.
CREATE VIEW events (tick, seq, kind, agent, other, data) AS
SELECT t.tick, CAST(e.id - t.first AS INTEGER), k.kind, a.name,
    (SELECT name FROM raw_agents WHERE id = e.other),
    CAST(ifnull(e.data, printf('{"corners":[[%s,%s]]}',
        rtrim(rtrim(printf('%d.%016lld', e.x >> 16, (e.x & 65535) * 152587890625), '0'), '.'),
        rtrim(rtrim(printf('%d.%016lld', e.y >> 16, (e.y & 65535) * 152587890625), '0'), '.')))
        AS TEXT)
FROM raw_ticks t
JOIN raw_events e ON t.tick = e.tick AND e.id BETWEEN t.first AND t.last
JOIN raw_kinds k ON k.id = +e.kind
JOIN raw_agents a ON a.id = e.agent;

CREATE VIEW commands (tick, seq, source, command) AS
SELECT t.tick, CAST(c.id - t.first AS INTEGER), c.source, c.command
FROM raw_ticks t
JOIN raw_commands c ON t.tick = c.tick AND c.id BETWEEN t.first AND t.last;

-- For the program's own use, and kept like the rest: the tracks as they are stored, in 65536ths. A
-- row holds from its tick until the agent's next. Each epoch's part of a life, since..until, begins
-- with a row, and a test on those two columns skips whole epochs. One on `epoch`, which older files
-- lack, does not even visit them.

CREATE VIEW raw_extents (since, until, agent, extent, start, epoch) AS
SELECT max(r.epoch << 7, a.first_tick), min((r.epoch << 7) + 127, a.last_tick), a.name, r.extent,
    r.epoch << 7, r.epoch
FROM raw_roster r
JOIN raw_agents a ON a.id = r.agent;

-- The same for each layer, with the ids that it has there.
CREATE VIEW raw_layered (since, until, agent, extent, start, epoch) AS
SELECT since, until, agent, extent + shift, start, epoch
FROM raw_extents CROSS JOIN raw_layers ON first BETWEEN start AND until AND extent < bound;

-- These two give a row's own values as step 0, and then those of its steps, each under the id that
-- it would have had as a row. The ticks only serve to count, so a query must stop them at `steps`.
CREATE VIEW raw_motion_steps (base, step, steps, id, x, y, vx, vy) AS
SELECT id, tick, ifnull(length(later), 0) / 16,
    id + ifnull(times << 7 >> 7 * tick & 127, tick),
    x + CASE tick WHEN 0 THEN 0 ELSE unicode(substr(later, 16 * tick - 15, 4)) - 0x90000 END,
    y + CASE tick WHEN 0 THEN 0 ELSE unicode(substr(later, 16 * tick - 11, 4)) - 0x90000 END,
    vx + CASE tick WHEN 0 THEN 0 ELSE unicode(substr(later, 16 * tick - 7, 4)) - 0x90000 END,
    vy + CASE tick WHEN 0 THEN 0 ELSE unicode(substr(later, 16 * tick - 3, 4)) - 0x90000 END
FROM raw_motions CROSS JOIN raw_ticks;

CREATE VIEW raw_heading_steps (base, step, steps, id, angle, turn, rate) AS
SELECT id, tick, ifnull(length(later), 0) / 5,
    id + ifnull(times << 7 >> 7 * tick & 127, tick),
    CASE tick WHEN 0 THEN angle
        ELSE (unicode(substr(later, 5 * tick - 4, 4)) - 0x90000) * 64
            + unicode(substr(later, 5 * tick, 1)) - 64
    END,
    CASE tick WHEN 0 THEN turn
        ELSE ifnull((unicode(substr(turns, 5 * tick - 4, 4)) - 0x90000) * 64
            + unicode(substr(turns, 5 * tick, 1)) - 64, 0)
    END,
    rate
FROM raw_headings CROSS JOIN raw_ticks;

CREATE VIEW track_keys (type, key, holds) AS
SELECT type, key, holds FROM raw_keys;

CREATE VIEW track_aliases (tick, seq, aliases) AS
SELECT t.tick, a.id - t.first, a.aliases
FROM raw_ticks t CROSS JOIN raw_aliases a ON a.id BETWEEN t.first AND t.last;

CREATE VIEW track_parents (type, number, parent) AS
SELECT type, id - first, parent - first
FROM (SELECT type, min(id) AS first FROM raw_nodes GROUP BY type) JOIN raw_nodes USING (type);

CREATE VIEW track_bodies (agent, body) AS
SELECT name, body FROM raw_agents WHERE id > 0;

CREATE VIEW track_motions (since, until, tick, agent, x, y, vx, vy, epoch) AS
SELECT since, until, start + id - extent, agent, x, y, vx, vy, epoch
FROM raw_layered
CROSS JOIN raw_motion_steps ON base BETWEEN extent AND extent + 127 AND step <= steps;

CREATE VIEW track_headings (since, until, tick, agent, angle, turn, rate, epoch) AS
SELECT since, until, start + id - extent, agent, angle, turn, rate * (turn <> 0), epoch
FROM raw_layered
CROSS JOIN raw_heading_steps ON base BETWEEN extent AND extent + 127 AND step <= steps;

CREATE VIEW track_climbs (since, until, tick, agent, z, vz, epoch) AS
SELECT since, until, start + id - extent, agent, z, vz, epoch
FROM raw_layered CROSS JOIN raw_climbs ON id BETWEEN extent AND extent + 127
UNION ALL
SELECT since, until, since, agent, 0, 0, epoch FROM raw_extents
WHERE NOT EXISTS (SELECT 1 FROM raw_climbs WHERE id = extent + since - start
    + (SELECT shift FROM raw_layers WHERE first <= since ORDER BY first DESC LIMIT 1));

CREATE VIEW track_attitudes (since, until, tick, agent, pitch, bank, epoch) AS
SELECT since, until, start + id - extent, agent, pitch, bank, epoch
FROM raw_layered CROSS JOIN raw_attitudes ON id BETWEEN extent AND extent + 127
UNION ALL
SELECT since, until, since, agent, 0, 0, epoch FROM raw_extents
WHERE NOT EXISTS (SELECT 1 FROM raw_attitudes WHERE id = extent + since - start
    + (SELECT shift FROM raw_layers WHERE first <= since ORDER BY first DESC LIMIT 1));

CREATE VIEW track_activities (since, until, tick, agent, state, node, epoch) AS
SELECT since, until, start + id - extent, agent,
    (SELECT word FROM raw_words WHERE id = state), (SELECT word FROM raw_words WHERE id = node),
    epoch
FROM raw_layered CROSS JOIN raw_activities ON id BETWEEN extent AND extent + 127
UNION ALL
SELECT since, until, since, agent, NULL, NULL, epoch FROM raw_extents
WHERE NOT EXISTS (SELECT 1 FROM raw_activities WHERE id = extent + since - start
    + (SELECT shift FROM raw_layers WHERE first <= since ORDER BY first DESC LIMIT 1));
