"""ASan does not watch the heap of the drivers and glslang. It must still report our mistakes."""

import subprocess

import pytest
from drivers import DRIVERS
from harness import BUILD, PLAIN_BUILD

REPORTS = {
    "leak": "detected memory leaks",
    "compiler-leak": "detected memory leaks",
    "stale": "heap-use-after-free",
    "stale-code": "heap-use-after-free",
    "overrun": "heap-buffer-overflow",
    "device-overrun": "heap-buffer-overflow",
}

pytestmark = pytest.mark.skipif(BUILD == PLAIN_BUILD, reason="needs the sanitized build")


def make(mistake, environment):
    return subprocess.run(
        [BUILD / "tests/faults/mistake", mistake],
        env=environment | DRIVERS["lavapipe"],
        capture_output=True,
        text=True,
        check=False,
    )


def test_no_mistake_no_report(environment):
    done = make("none", environment)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("mistake", REPORTS)
def test_a_mistake_is_reported(environment, mistake):
    done = make(mistake, environment)
    assert done.returncode == 99 and REPORTS[mistake] in done.stderr, done.stderr
