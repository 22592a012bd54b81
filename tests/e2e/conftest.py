import os
from pathlib import Path

import pytest

SKIPPED_BY_CTEST = 77
# Any other skip fails the tests where CI is set. R is too large to install for one example.
EXPECTED_SKIPS = {"needs R", "needs rhdf5"}


@pytest.fixture(scope="session")
def shared():
    """The folder that holds data/, reference/ and cases/."""
    folder = os.environ.get("PERMSEA_SHARED_DIR")
    if not folder:
        pytest.skip("needs the real data: configure with -DPERMSEA_SHARED_DIR=...")
    return Path(folder)


def pytest_sessionfinish(session, exitstatus):
    """Lists each skip with its reason. CTest hears of a file that was skipped whole."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    skips = {s.nodeid: s.longrepr[2].removeprefix("Skipped: ") for s in outcomes.get("skipped", [])}
    if log := os.environ.get("PERMSEA_SKIPPED"):
        Path(log).write_text("".join(f"{test}: {reason}\n" for test, reason in skips.items()))
    if exitstatus != 0:
        return
    if os.environ.get("CI") and (unexpected := set(skips.values()) - EXPECTED_SKIPS):
        print(f"\nCI may not skip a test that {', or that '.join(unexpected)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    elif skips and "passed" not in outcomes:
        session.exitstatus = SKIPPED_BY_CTEST
