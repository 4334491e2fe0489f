"""What accuracy costs: adaptive steps against fixed ones, and extended precision against single."""

import numpy as np
from forces import KERNEL_PROBLEMS, our_rate
from numpy.typing import NDArray
from workload import Bench, Json, Problem

CLOUD = Problem(1024 * 1024, 8, 1, 73, softening=0.01)  # about two times of free fall
JUDGED = 16384  # particles; a birth does not depend on how many others there are
MOST_SUBSTEPS = 1 << 13


def fall(bench: Bench, count: int, **keys: object) -> tuple[NDArray[np.float64], float]:
    """Where the cloud ends, and the seconds that simulating it took."""
    scene: Json = CLOUD.scene(**keys)
    scene["particles"][0]["count"] = count
    report = bench.bake(scene, "--frames", CLOUD.frames - 1).report
    return bench.positions(CLOUD.frames - 1).astype(np.float64), report["seconds"]["simulate"]


def fixed_steps(integrator: str, substeps: int) -> Json:
    return {"integrator": integrator, "time": {"frames": CLOUD.frames, "substeps": substeps}}


def adaptive(bench: Bench, count: int = CLOUD.particles, judged: int = JUDGED) -> None:
    """Each fixed integrator gets the most substeps, to a tenth, whose 99th-percentile error is
    still greater."""
    truth, _ = fall(bench, judged, integrator="adaptive", precision="extended", tolerance=1e-10)

    def error(keys: Json) -> float:
        distances = np.linalg.norm(fall(bench, judged, **keys)[0] - truth, axis=1)
        return float(np.percentile(distances, 99))

    for tolerance in (1e-4, 1e-6):
        name = f"a cloud through 8 attractors, tolerance {tolerance:g}:"
        keys: Json = {"integrator": "adaptive", "tolerance": tolerance}
        ours, seconds = error(keys), fall(bench, count, **keys)[1]
        bench.record(f"{name} error", ours, "")
        bench.record(f"{name} adaptive", seconds, "s")
        for integrator in ("leapfrog", "rk4"):
            # Extended, since rounding would else keep short steps from ever being so accurate.
            too_few, enough = 1, MOST_SUBSTEPS
            while enough > 1.1 * too_few + 1:
                middle = round((too_few * enough) ** 0.5)
                keys = fixed_steps(integrator, middle) | {"precision": "extended"}
                too_few, enough = (middle, enough) if error(keys) > ours else (too_few, middle)
            fixed = fall(bench, count, **fixed_steps(integrator, too_few))[1]
            bench.record(f"{name} {integrator} x {too_few}", fixed, "s", seconds)


def extended(bench: Bench) -> None:
    for problem in KERNEL_PROBLEMS:
        for mode in ("fast", "exact"):
            single = our_rate(bench, problem, problem.scene(math=mode))
            rate = our_rate(bench, problem, problem.scene(math=mode, precision="extended"))
            name = f"kernel, {problem.attractors} attractors: extended, {mode}"
            bench.record(name, rate, "G pairs/s", single)
