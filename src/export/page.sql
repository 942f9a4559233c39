-- The tables of a replay page. Each follows a line with its name. ?1 and ?2 are the page's first
-- and last tick, and chosen(name) is an agent's row in the first table, or NULL if it is left out.
-- Rows from before ?1 tell how things stood then.
--
-- A sequel is a later part of a live run, of which only the rows after ?1 are sent. So that its cost
-- does not grow with the run, ?3 is then 0, and the lines marked for it apply. Those may use what
-- older files lack.

-- table: agents
SELECT agent AS name, type, team, body, spawn_tick AS spawn, despawn_tick AS despawn
FROM agents CROSS JOIN track_bodies USING (agent)
WHERE chosen(agent) NOT NULL ORDER BY chosen(agent);

-- table: motions
SELECT chosen(agent) AS agent, tick, x, y, vx, vy FROM track_motions t
WHERE until >= ?1 AND since <= ?2 AND tick <= ?2 AND chosen(t.agent) NOT NULL
-- sequel: AND epoch >= ?1 >> 7
;

-- table: climbs
SELECT chosen(agent) AS agent, tick, z, vz FROM track_climbs t
WHERE until >= ?1 AND since <= ?2 AND tick <= ?2 AND chosen(t.agent) NOT NULL
-- sequel: AND epoch >= ?1 >> 7
;

-- table: headings
SELECT chosen(agent) AS agent, tick, angle, turn, rate FROM track_headings t
WHERE until >= ?1 AND since <= ?2 AND tick <= ?2 AND chosen(t.agent) NOT NULL
-- sequel: AND epoch >= ?1 >> 7
;

-- table: attitudes
SELECT chosen(agent) AS agent, tick, pitch, bank FROM track_attitudes t
WHERE until >= ?1 AND since <= ?2 AND tick <= ?2 AND chosen(t.agent) NOT NULL
-- sequel: AND epoch >= ?1 >> 7
;

-- table: activities
SELECT chosen(agent) AS agent, tick, state, node FROM track_activities t
WHERE until >= ?1 AND since <= ?2 AND tick <= ?2 AND chosen(t.agent) NOT NULL
-- sequel: AND epoch >= ?1 >> 7
;

-- table: values
-- The first rows, which have no writer, are for the rings of a sequel. Stats seldom change, and the
-- + has their changes searched instead of every tick.
WITH writes (agent, tick, seq, name, value, writer) AS (
    SELECT agent, 0, -1, key, value, NULL FROM blackboard WHERE NOT ?3 AND tick = ?1
    UNION ALL SELECT agent, 0, -1, 'hp', hp, NULL FROM agent_state WHERE NOT ?3 AND tick = ?1
    UNION ALL SELECT agent, 0, -1, 'mp', mp, NULL FROM agent_state WHERE NOT ?3 AND tick = ?1
    UNION ALL SELECT agent, tick, seq, key, new, writer FROM blackboard_changes
        WHERE tick BETWEEN ?1 AND ?2
    UNION ALL SELECT agent, tick, seq, vital, new, writer FROM vital_changes
        WHERE tick BETWEEN ?1 AND ?2
    UNION ALL SELECT agent, tick, seq, stat, new, writer FROM stat_changes
        WHERE tick BETWEEN ?1 AND ?2
    UNION ALL SELECT agent, tick, seq, key, new, writer FROM (
        SELECT agent, tick, seq, key, new, writer, max(tick << 32 | seq) FROM blackboard_changes
        WHERE ?3 AND tick < ?1 GROUP BY agent, key)
    UNION ALL SELECT agent, tick, seq, vital, new, writer FROM (
        SELECT *, max(tick << 32 | seq) FROM vital_changes
        WHERE ?3 AND tick < ?1 GROUP BY agent, vital)
    UNION ALL SELECT agent, tick, seq, stat, new, writer FROM (
        SELECT *, max(tick << 32 | seq) FROM stat_changes WHERE +tick < ?1 GROUP BY agent, stat))
SELECT chosen(agent) AS agent, tick, seq, name, value, writer FROM writes w
WHERE chosen(w.agent) NOT NULL;

-- table: nodeEvents
-- Of each node's earlier rows, the last tells whether it is running, or why it was aborted. Beside
-- a max(), SQLite gives the other columns from the row that had it.
SELECT chosen(agent) AS agent, tick, seq, tree, node, event, reason, inputs FROM (
    SELECT agent, tick, seq, tree, node, event, reason, inputs, max(tick << 32 | seq)
    FROM node_events WHERE ?3 AND tick < ?1 AND chosen(agent) NOT NULL GROUP BY agent, tree, node)
UNION ALL
SELECT chosen(agent), tick, seq, tree, node, event, reason, inputs FROM node_events
WHERE tick BETWEEN ?1 AND ?2 AND chosen(agent) NOT NULL;

-- table: transitions
SELECT chosen(agent) AS agent, tick, seq, machine, from_state AS "from", to_state AS "to", reason,
    inputs FROM (
    SELECT *, max(tick << 32 | seq) FROM transitions
    WHERE ?3 AND tick < ?1 AND chosen(agent) NOT NULL GROUP BY agent, machine)
UNION ALL
SELECT chosen(agent), tick, seq, machine, from_state, to_state, reason, inputs FROM transitions
WHERE tick BETWEEN ?1 AND ?2 AND chosen(agent) NOT NULL;

-- table: events
-- The earlier ones are each agent's last plan, every edit of the map, and the launches and locks of
-- missiles that are still flying.
SELECT chosen(agent) AS agent, tick, seq, kind, agent AS actor, other, data FROM (
    SELECT *, max(tick << 32 | seq) FROM events
    WHERE ?3 AND tick < ?1 AND tick <= ?2 AND kind IN (SELECT value FROM json_each(:plan))
        AND chosen(agent) NOT NULL GROUP BY agent)
UNION ALL
SELECT chosen(agent), tick, seq, kind, agent, other, data FROM events
WHERE ?3 AND tick < ?1 AND (kind = 'map_changed' OR chosen(other) NOT NULL
    AND (kind = 'launch' OR kind IN (SELECT value FROM json_each(:lock))))
UNION ALL
SELECT chosen(agent), tick, seq, kind, agent, other, data FROM events
WHERE tick BETWEEN ?1 AND ?2 AND (agent IS NULL OR ifnull(chosen(agent), chosen(other)) NOT NULL);

-- table: commands
SELECT tick, seq, command FROM commands
WHERE tick BETWEEN max(?1, 1) AND ?2 AND (json_extract(command, '$.agent') IS NULL
    OR chosen(json_extract(command, '$.agent')) NOT NULL);

-- table: keys
-- This and the next are for a scenario that cannot be loaded.
SELECT type, key FROM (SELECT type, agent, min(spawn_tick) AS tick FROM agents GROUP BY type)
CROSS JOIN blackboard USING (agent, tick) WHERE ?3;

-- table: nodes
SELECT type, tree, node, kind, parent, state FROM nodes WHERE ?3;
