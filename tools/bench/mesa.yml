# The peer that bench_town.py runs.
channels: [conda-forge]
dependencies:
  - python=3.12
  - mesa=3.3
  - networkx
