"""Steps a scenario with the installed client, and prints where that lives and the final hash.

usage: client.py SCENARIO TICKS
"""

import pathlib
import sys

import tickfray

scenario = pathlib.Path(sys.argv[1])
with tickfray.start(root=scenario.parent) as server:
    print(tickfray.__file__)
    print(server.create(scenario.name).step(int(sys.argv[2])).hash)
