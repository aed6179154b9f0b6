"""Release 1 beside today's code. `make test-release` installs it from git, and runs these."""

import pytest

from tests.release.releases import OLD


@pytest.fixture(autouse=True, scope="session")
def _installed():
    if not (OLD.python.parents[1] / ".complete").exists():
        pytest.skip("release 1 is not installed: run `make test-release`")
