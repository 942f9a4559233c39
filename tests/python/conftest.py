import pytest

from support.program import PROGRAM


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TICKFRAY", str(PROGRAM))
    monkeypatch.delenv("TICKFRAY_TOKEN", raising=False)
