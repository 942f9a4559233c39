# For `make test-versions`: Ubuntu 22.04's Python and pytest, and the newest SQLite that there is.
channels: [conda-forge]
dependencies:
  - python=3.10
  - pytest=6.2
  - jsonschema
  - libsqlite>=3.54
