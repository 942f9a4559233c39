# What the checks need and Debian lacks. Versions are fixed, so that a new release fails no build.
channels: [conda-forge]
dependencies:
  - python=3.11
  - gymnasium=1.2.3
  - mypy=2.3.0
  - ruff=0.16.9
