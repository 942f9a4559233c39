#!/bin/sh
# Makes a world, steps it and looks at it, with nothing but nc.
# usage, beside a fresh `tickfray serve scenarios/guard.json`: sh tools/examples/three_lines.sh [PORT]
nc -N 127.0.0.1 "${1:-7447}" <<'END'
{"jsonrpc": "2.0", "id": 1, "method": "world.create"}
{"jsonrpc": "2.0", "id": 2, "method": "world.step", "params": {"world": 1, "ticks": 300}}
{"jsonrpc": "2.0", "id": 3, "method": "world.observe", "params": {"world": 1, "agents": ["guard"]}}
END
