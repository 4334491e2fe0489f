"""Sort, compaction, reduction and packing give the host's results on every CPU driver."""

import json
import subprocess

import pytest
from drivers import DRIVERS
from harness import BUILD, FULL, PLAIN_BUILD, tuning


def run(command, environment):
    done = subprocess.run(
        [str(word) for word in command],
        env=environment,
        capture_output=True,
        text=True,
        timeout=3000,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_unit_tests_pass(environment, driver):
    run([BUILD / "tests/unit/test_parallel"], environment | DRIVERS[driver])


def test_a_large_sort_across_slices_is_right(environment):
    pairs, slice_rows, slices = (100_000_000, 1 << 24, 6) if FULL else (1_000_003, 1 << 19, 2)
    limits = tuning(storage_bytes=8 * slice_rows)
    command = [PLAIN_BUILD / "tests/parallel/bench_sort", pairs]
    report = json.loads(run(command, environment | DRIVERS["lavapipe"] | limits))
    assert (report["pairs"], report["slices"]) == (pairs, slices)
