-- A large world's tracks have layers and steps, which tables.sql explains. These two views of
-- views.sql must then search those, which takes two to five times as long for a cell.

DROP VIEW agent_state;
DROP VIEW blackboard;

CREATE VIEW agent_state (tick, agent, x, y, z, heading, hp, mp, state, node, pitch, bank) AS
SELECT
    tick,
    agent,
    CAST(ifnull((SELECT x + vx * (now + shift - id)
            FROM raw_layers CROSS JOIN raw_motion_steps ON base BETWEEN extent + shift AND now + shift
                AND step <= min(steps, now + shift - base) AND id <= now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, base DESC, step DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT y + vy * (now + shift - id)
            FROM raw_layers CROSS JOIN raw_motion_steps ON base BETWEEN extent + shift AND now + shift
                AND step <= min(steps, now + shift - base) AND id <= now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, base DESC, step DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT z + vz * (now + shift - id)
            FROM raw_layers CROSS JOIN raw_climbs ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT (angle + 360 * 65536
                + max(min(turn, rate * (now + shift - id)), rate * (id - shift - now)))
                % (360 * 65536)
            FROM raw_layers CROSS JOIN raw_heading_steps ON base BETWEEN extent + shift AND now + shift
                AND step <= min(steps, now + shift - base) AND id <= now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, base DESC, step DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT hp
            FROM raw_layers CROSS JOIN raw_vitals ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1), 0) AS REAL),
    CAST(ifnull((SELECT mp
            FROM raw_layers CROSS JOIN raw_vitals ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1), 0) AS REAL),
    (SELECT word FROM raw_words WHERE id = (SELECT state
            FROM raw_layers CROSS JOIN raw_activities ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1)),
    (SELECT word FROM raw_words WHERE id = (SELECT node
            FROM raw_layers CROSS JOIN raw_activities ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1)),
    CAST(ifnull((SELECT pitch
            FROM raw_layers CROSS JOIN raw_attitudes ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1), 0) / 65536.0 AS REAL),
    CAST(ifnull((SELECT bank
            FROM raw_layers CROSS JOIN raw_attitudes ON id BETWEEN extent + shift AND now + shift
            WHERE first BETWEEN tick & -128 AND tick AND extent < bound
            ORDER BY first DESC, id DESC LIMIT 1), 0) / 65536.0 AS REAL)
FROM raw_lives;

CREATE VIEW blackboard (tick, agent, key, value) AS
SELECT l.tick, l.agent, k.key,
    (SELECT value FROM raw_writes WHERE id = (SELECT write
            FROM raw_layers CROSS JOIN raw_values
                ON id BETWEEN l.extent + k.extent + shift AND l.now + k.extent + shift
            WHERE first BETWEEN l.tick & -128 AND l.tick AND l.extent < bound
            ORDER BY first DESC, id DESC LIMIT 1))
FROM raw_lives l
CROSS JOIN raw_keys k ON k.type = l.type;
