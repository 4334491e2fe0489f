import os

import pytest
from drivers import DEFAULT_DRIVERS
from harness import PLAIN_BUILD, Lodestone


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    """Validation is on, and the tests of one run share a shader cache that starts empty."""
    run_folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_folder = run_folder.parent
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("LODESTONE_")}
    if not inherited.keys() & DEFAULT_DRIVERS.keys():
        inherited |= DEFAULT_DRIVERS
    return inherited | {
        "LODESTONE_VALIDATE": "1",
        "XDG_CACHE_HOME": os.environ.get("LODESTONE_TEST_CACHE", str(run_folder / "cache")),
    }


@pytest.fixture
def lodestone(tmp_path, environment):
    return Lodestone(tmp_path, environment)


@pytest.fixture
def plain_lodestone(tmp_path, environment):
    """Without sanitizers, for memory caps and long runs."""
    return Lodestone(tmp_path, environment, PLAIN_BUILD)
