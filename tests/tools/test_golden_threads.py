"""The examples give their golden hashes with `--threads`, while they are recorded.

Only the larger ones are split that way. tests/run/test_golden_threads.c splits them all.
"""

import pytest

from support.program import ROOT, tickfray_json

GOLDEN = [line.split() for line in (ROOT / "tests" / "golden.txt").read_text().splitlines()]


@pytest.mark.parametrize(("wanted", "path"), [(wanted, path) for wanted, _, path in GOLDEN])
def test_threads_and_recording_change_no_hash(tmp_path, wanted, path):
    result = tickfray_json("run", ROOT / path, "--threads", 4, "-o", tmp_path / "run.db")
    assert result["hash"] == wanted
