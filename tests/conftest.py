"""Finds what `make extras` installed, and under CI lets no test be skipped for want of it."""

import os
import pathlib
import sys

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[1]
TOOLS = ROOT / "build" / "tools"
EXCUSES = ("../shared is absent", "not applicable")


def prepend(variable, *folders):
    os.environ[variable] = os.pathsep.join(
        filter(None, [*map(str, folders), os.environ.get(variable)])
    )


# pytest has a setting for this only from version 7.
sys.path[:0] = [str(ROOT / folder) for folder in ("tests", "tools/python", "tools/python/src")]
sys.path.append(str(TOOLS / "python"))
prepend("PYTHONPATH", ROOT / "tools" / "python" / "src", TOOLS / "python")
prepend("NODE_PATH", TOOLS / "node_modules")
if "-fsanitize" in os.environ.get("TICKFRAY_CFLAGS", ""):
    os.environ["TICKFRAY_IN_PROCESS"] = "0"  # Python cannot load a library with a sanitizer


def refuse_skip(report):
    if os.environ.get("CI") != "true" or not report.skipped or hasattr(report, "wasxfail"):
        return
    reason = report.longrepr[-1]
    if not any(excuse in reason for excuse in EXCUSES):
        report.outcome = "failed"
        report.longrepr = f"{reason}\nUnder CI=true every test must run; try `make extras`."


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    refuse_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())
