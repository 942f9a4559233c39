"""The examples give their golden hashes on several threads too, while they are recorded."""

import pytest

from support.program import ROOT, tickfray_json

GOLDEN = [line.split() for line in (ROOT / "tests" / "golden.txt").read_text().splitlines()]


@pytest.mark.parametrize(("wanted", "path"), [(wanted, path) for wanted, _, path in GOLDEN])
def test_threads_and_recording_change_no_hash(tmp_path, wanted, path):
    result = tickfray_json("run", ROOT / path, "--threads", 4, "-o", tmp_path / "run.db")
    assert result["hash"] == wanted
