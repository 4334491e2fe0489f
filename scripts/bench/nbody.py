#!/usr/bin/env python3
"""Gravity between particles, beside tiled CUDA and jzfmm, and the field's tree.

bench.py runs these at their full sizes. Run by itself, this file can also shrink them and try
tunings. A peer that cannot be imported is left out, and every force is checked against float64.
"""

import argparse
import importlib.util
import itertools
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from workload import HERE, PARTICLES, Bench, Floats, Json, run_process

SOFTENING = 0.01
ACCURACY = 0.001
CHECKED = 256  # particles


@dataclass(frozen=True)
class Options:
    shrink: int = 1  # divides every count
    tunings: tuple[str, ...] = ("",)
    modes: tuple[str, ...] = ("fast", "exact")

    def ways(self) -> Iterator[tuple[str, str, str]]:
        """A label, a math mode and a tuning."""
        for mode, tuning in itertools.product(self.modes, self.tunings):
            yield f"{mode} {tuning}".strip(), mode, tuning


USUAL = Options()


def cluster(count: int, method: str) -> Json:
    return {
        "particles": [{"count": count, "total_mass": 1, "shape": {"type": "plummer"}}],
        "forces": [{"type": "nbody", "method": method, "softening": SOFTENING}],
    }


def time_step(bench: Bench, scene: Json, steps: int, tuning: str) -> tuple[float, int]:
    """Seconds a step, as the difference between a long run and a short one, and device bytes."""

    def best(substeps: int) -> Json:
        timed = scene | {"time": {"frames": 2, "substeps": substeps, "dt": 1e-4}}
        timed["output"] = {"keep": 1e-4, "attributes": ["P"]}
        runs = (
            bench.bake(timed, "--frames", 1, LODESTONE_TUNING=tuning).report
            for _ in range(bench.repeats)
        )
        report: Json = min(runs, key=lambda run: run["seconds"]["simulate"])
        return report

    short, long = best(2), best(2 + steps)
    seconds = long["seconds"]["simulate"] - short["seconds"]["simulate"]
    return seconds / steps, long["device_bytes"]


def first_pulls(bench: Bench, scene: Json, tuning: str) -> tuple[Floats, Floats]:
    """Positions and accelerations, from a step too short to move anything."""
    instant = {"integrator": "direct", "time": {"frames": 2, "dt": 1e-20}}
    bench.bake(scene | instant, "--frames", 1, "--format", "npy", LODESTONE_TUNING=tuning)
    frame = np.load(bench.out / "bench.0001.npy")
    return np.ascontiguousarray(frame["P"]), frame["v"]


def exact_pulls(targets: Floats, bodies: Floats) -> NDArray[np.float64]:
    """On the first few targets, of bodies that share a mass of 1."""
    arrays = importlib.import_module("cupy") if importlib.util.find_spec("cupy") else np
    points, sums = arrays.asarray(bodies, np.float64), []
    for target in targets[:CHECKED]:
        offsets = points - arrays.asarray(target)
        squares = (offsets * offsets).sum(axis=1) + SOFTENING**2
        sums.append((offsets * squares[:, None] ** -1.5).sum(axis=0).tolist())
    return np.array(sums, np.float64) / len(bodies)


def check(name: str, pulls: Floats, exact: NDArray[np.float64], most: float) -> NDArray[Any]:
    """The relative errors, whose median may be `most`."""
    errors: NDArray[Any] = np.linalg.norm(pulls[:CHECKED] - exact, axis=1)
    errors /= np.linalg.norm(exact, axis=1)
    if not np.median(errors) <= most:
        raise SystemExit(f"{name} computes something else: median error {np.median(errors)}")
    return errors


def record_errors(bench: Bench, name: str, errors: NDArray[Any]) -> None:
    bench.record(f"{name}, median error", float(np.median(errors)), "")
    bench.record(f"{name}, 99% within", float(np.percentile(errors, 99)), "")


def can_import(module: str) -> bool:
    found = importlib.util.find_spec(module) is not None
    if not found:
        print(f"{module} is not installed, so there is no ratio")
    return found


def direct(bench: Bench, options: Options) -> None:
    for full_count in (16_384, 65_536, 262_144):
        count = full_count // options.shrink
        name, scene, peer = f"nbody direct, {count:,}:", cluster(count, "direct"), None
        points, _ = first_pulls(bench, scene, "")
        exact = exact_pulls(points, points)
        if count % 1024 == 0 and can_import("cupy"):
            import peer_cuda

            bodies = np.column_stack([points, np.full(count, 1 / count, np.float32)])
            pulls, pairs = peer_cuda.mutual_pulls(bodies, SOFTENING)
            check("CUDA", pulls, exact, 1e-4)
            peer = pairs / 1e9
            bench.record(f"{name} CUDA, tiled", peer, "G pairs/s")
        for label, mode, tuning in options.ways():
            check(label, first_pulls(bench, scene | {"math": mode}, tuning)[1], exact, 1e-4)
            steps = 8 * 262_144**2 // full_count**2
            seconds, _ = time_step(bench, scene | {"math": mode}, steps, tuning)
            bench.record(f"{name} {label}", count**2 / seconds / 1e9, "G pairs/s", peer)


def print_best_time(call: Callable[[], Any]) -> Any:
    """Of six calls of a function that JAX compiles. Returns its result."""
    import jax

    times = []
    for _ in range(6):
        started = time.perf_counter()
        result = jax.block_until_ready(call())
        times.append(time.perf_counter() - started)
    print(json.dumps(min(times)))
    return result


def run_jzfmm(path: Path) -> None:
    """Replaces the points in the file with their pulls, and prints the best time."""
    import jax
    import jzfmm
    from jztree.data import PosMass

    points = jax.numpy.asarray(np.load(path))
    bodies = PosMass(pos=points, mass=jax.numpy.full(len(points), 1 / len(points), np.float32))
    config = jzfmm.FMMConfig(kernel=jzfmm.PlummerKernel(softening=SOFTENING))
    result = print_best_time(lambda: jzfmm.fmm.fast_multipole_method.jit(bodies, cfg_fmm=config))
    np.save(path, np.asarray(result.force()))


def by_jzfmm(bench: Bench, points: Floats) -> tuple[Floats, float]:
    """Its pulls and its seconds. JAX keeps device memory, so it gets a process of its own."""
    path = bench.scratch / "jzfmm.npy"
    np.save(path, points)
    seconds = run_process([sys.executable, __file__, "--jzfmm", path]).report
    return np.load(path), seconds


def tree(bench: Bench, options: Options) -> None:
    """A ratio is of speeds: above 1, Lodestone is quicker."""
    for full_count, steps in ((2**20, 32), (2**24, 4)):
        count = full_count // options.shrink
        name, scene, peer = f"nbody tree, {count:,}:", cluster(count, "tree"), None
        points, _ = first_pulls(bench, scene, "")
        exact = exact_pulls(points, points)
        if can_import("jzfmm"):
            pulls, seconds = by_jzfmm(bench, points)
            record_errors(bench, f"{name} jzfmm", check("jzfmm", pulls, exact, 10 * ACCURACY))
            peer = count / seconds / 1e6
            bench.record(f"{name} jzfmm, {seconds * 1e3:.3g} ms", peer, "M/s")
        for label, mode, tuning in options.ways():
            _, pulls = first_pulls(bench, scene | {"math": mode}, tuning)
            record_errors(bench, f"{name} {label}", check(label, pulls, exact, ACCURACY))
            seconds, _ = time_step(bench, scene | {"math": mode}, steps, tuning)
            rate = count / seconds / 1e6
            bench.record(f"{name} {label}, {seconds * 1e3:.3g} ms", rate, "M/s", peer)


def tree_scale(bench: Bench, options: Options) -> None:
    for label, mode, tuning in options.ways():
        least = None
        for millions, steps in ((1, 32), (10, 4), (100, 2)):
            count = millions * 1_000_000 // options.shrink
            scene = cluster(count, "tree") | {"math": mode}
            seconds, device_bytes = time_step(bench, scene, steps, tuning)
            name, each = f"nbody tree, {count:,}: {label},", seconds / count * 1e9
            least = least or each
            bench.record(f"{name} a particle's step", each, "ns", least)
            bench.record(f"{name} device memory", device_bytes / count, "B each")


def field_tree(bench: Bench, options: Options) -> None:
    count, attractors = PARTICLES // options.shrink, 1_000_000 // options.shrink
    points = np.random.default_rng(7).uniform(-1, 1, (attractors, 3)).astype(np.float32)
    np.save(bench.scratch / "attractors.npy", points)
    scene = {
        "particles": [{"count": count, "shape": {"type": "box", "size": 2}}],
        "attractors": [{"file": "attractors.npy"}],
        "field": {"method": "tree", "strength": 1 / attractors, "softening": SOFTENING},
    }
    for label, mode, tuning in options.ways():
        name = f"{count:,} among {attractors:,} attractors: {label}"
        targets, pulls = first_pulls(bench, scene | {"math": mode}, tuning)
        record_errors(bench, name, check(label, pulls, exact_pulls(targets, points), ACCURACY))
        seconds, _ = time_step(bench, scene | {"math": mode}, 8, tuning)
        bench.record(f"{name}, a step", seconds * 1e3, "ms")


PARTS: dict[str, Callable[[Bench, Options], None]] = {
    "direct": direct,
    "tree": tree,
    "tree-scale": tree_scale,
    "field-tree": field_tree,
}


def nbody(bench: Bench) -> None:
    for part in PARTS.values():
        part(bench, USUAL)


def combinations(sweeps: list[str]) -> tuple[str, ...]:
    """["a=1,2", "b=3"] gives "a=1,b=3" and "a=2,b=3"."""
    named = (sweep.split("=") for sweep in sweeps)
    choices = [[f"{name}={value}" for value in values.split(",")] for name, values in named]
    return tuple(",".join(chosen) for chosen in itertools.product(*choices))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/lodestone")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--shrink", type=int, default=1, help="divide every count by this")
    parser.add_argument("--math", choices=USUAL.modes, help="only this mode")
    parser.add_argument("--sweep", action="append", default=[], metavar="pull_tile=1,2,4")
    parser.add_argument("--jzfmm", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.jzfmm:
        run_jzfmm(given.jzfmm)
        return
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    modes = (given.math,) if given.math else USUAL.modes
    options = Options(given.shrink, combinations(given.sweep), modes)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.program, Path(scratch), HERE / "attract.glsl", given.repeats)
        print(bench.bake({"time": {"frames": 1}, "particles": [{"count": 1}]}).report["device"])
        for name in given.parts or PARTS:
            PARTS[name](bench, options)


if __name__ == "__main__":
    main()
