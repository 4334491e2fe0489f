"""What a simulation costs from Python, beyond its stepping."""

import importlib
import os
import statistics
import sys
import time

from workload import HERE, Bench, Problem


def python(bench: Bench) -> None:
    os.environ["LODESTONE_LIBRARY"] = str(bench.program.parent / "src/library/liblodestone.so")
    sys.path.insert(0, str(HERE.parents[1] / "python"))
    lodestone = importlib.import_module("lodestone")
    scene = Problem(1000, 8, 8, 2).scene()
    times = []
    for number in range(101):
        started = time.perf_counter()
        for _ in lodestone.Simulation(scene, set={"field.strength": 0.1 + number / 1000}):
            pass
        times.append(time.perf_counter() - started)
    command = min(bench.bake(scene).seconds for _ in range(bench.repeats + 1))
    bench.record("python: two frames of 1,000 particles, by the command", command * 1e3, "ms")
    bench.record("python: the first simulation", times[0] * 1e3, "ms")
    bench.record("python: each later one, with other values", statistics.median(times) * 1e3, "ms")
