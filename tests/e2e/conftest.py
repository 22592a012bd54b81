import os
from pathlib import Path

import pytest

SKIPPED_BY_CTEST = 77


@pytest.fixture(scope="session")
def shared():
    """The folder that holds data/, reference/ and cases/."""
    folder = os.environ.get("PERMSEA_SHARED_DIR")
    if not folder:
        pytest.skip("needs the real data: configure with -DPERMSEA_SHARED_DIR=...")
    return Path(folder)


def pytest_sessionfinish(session, exitstatus):
    """A file whose tests were all skipped is reported to CTest as skipped, not as passed."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = SKIPPED_BY_CTEST
