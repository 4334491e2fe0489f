"""Neighbours, beside Warp and jztree. A peer that cannot be imported is left out."""

import sys
from pathlib import Path

import numpy as np
from nbody import can_import, first_pulls, print_best_time, time_step
from workload import HERE, PARTICLES, Bench, Floats, Json, run_process

CHECKED = 16  # particles
LISTED = 16


def radius_for(count: int, neighbours: float) -> float:
    return float(np.cbrt(neighbours / (4 / 3 * np.pi * count)))


def box(count: int, neighbours: float, kernel: str, math: str) -> Json:
    """Uniform in a unit box, in random order."""
    radius = radius_for(count, neighbours)
    uniforms = {"radius": radius} if kernel == "near_sum" else {}
    return {
        "math": math,
        "integrator": "euler",
        "particles": [{"count": count, "shape": {"type": "box", "size": 1}}],
        "neighbors": {"radius": radius, "max": LISTED},
        "kernels": [{"kernel": str(HERE / f"{kernel}.glsl"), "uniforms": uniforms}],
    }


def check_sums(name: str, points: Floats, sums: Floats, radius: float) -> None:
    for row in range(CHECKED):
        d = points[np.abs(points[:, 0] - points[row, 0]) < radius].astype(float) - points[row]
        r = np.linalg.norm(d, axis=1)
        near = (r > 0) & (r < radius)
        if np.abs((1 / r[near] - 1 / radius) @ d[near] - sums[row]).max() > 1e-4:
            raise SystemExit(f"{name} computes something else for particle {row}")


def near_sum(bench: Bench, count: int = PARTICLES) -> None:
    """Our time is of a whole step, and Warp's of the grid and the sum alone."""
    name, radius, peer = "32 neighbours:", radius_for(count, 32), None
    for math in ("fast", "exact"):
        points, sums = first_pulls(bench, box(count, 32, "near_sum", math), "")
        check_sums(math, points, sums, radius)
        if peer is None and can_import("warp"):
            import near_warp

            theirs, seconds = near_warp.near_sums(points, radius)  # type: ignore[no-untyped-call]
            check_sums("Warp", points, theirs, radius)
            peer = count / seconds / 1e6
            bench.record(f"{name} Warp, {seconds * 1e3:.3g} ms", peer, "M/s")
        seconds, _ = time_step(bench, box(count, 32, "near_sum", math), 32, "")
        bench.record(f"{name} {math}, {seconds * 1e3:.3g} ms", count / seconds / 1e6, "M/s", peer)


def run_jztree(path: Path) -> None:
    """Replaces the points in the file with the furthest that each lists, and prints the time."""
    import jax
    from jztree.knn import knn

    points = jax.numpy.asarray(np.load(path))
    _, rows = print_best_time(lambda: knn.jit(points, k=LISTED))
    np.save(path, np.asarray(rows[:, -1]))


def near_list(bench: Bench, count: int = PARTICLES) -> None:
    """Within the radius of 48, so that all but a few at the box's edges find 16. jztree counts
    the particle itself among its 16, so it is compared with our 15th."""
    name, scene, peer = f"the {LISTED} nearest:", box(count, 48, "near_list", "exact"), None
    points, found = first_pulls(bench, scene, "")
    bench.record(f"{name} the share whose list is full", float(np.mean(found[:, 2] == LISTED)), "")
    if can_import("jztree"):
        path = bench.scratch / "jztree.npy"
        np.save(path, points)
        seconds = run_process([sys.executable, __file__, path]).report
        rows = found[:, 0].astype(np.int64) << 16 | found[:, 1].astype(np.int64)
        if np.mean((rows == np.load(path))[found[:, 2] == LISTED]) < 0.999:
            raise SystemExit("jztree finds other neighbours")
        peer = count / seconds / 1e6
        bench.record(f"{name} jztree, {seconds * 1e3:.3g} ms", peer, "M/s")
    seconds, _ = time_step(bench, scene, 16, "")
    bench.record(f"{name} exact, {seconds * 1e3:.3g} ms", count / seconds / 1e6, "M/s", peer)


def near_scale(bench: Bench, shrink: int = 1) -> None:
    least = None
    for millions, steps in ((1, 64), (10, 8), (100, 2)):
        count = millions * 1_000_000 // shrink
        seconds, device_bytes = time_step(bench, box(count, 32, "near_sum", "exact"), steps, "")
        name, each = f"32 neighbours, {count:,}: exact,", seconds / count * 1e9
        least = least or each
        bench.record(f"{name} a particle's step", each, "ns", least)
        bench.record(f"{name} device memory beside P and v", device_bytes / count - 24, "B each")


def grains(bench: Bench, side: int = 100, frames: int = 120) -> None:
    """The start of Warp's DEM example, with as many rounds as it has substeps. The two laws of
    contact differ, so only the cost is compared."""
    name, peer = f"{side**3:,} grains, a frame of 64 rounds:", None
    points = np.indices((side,) * 3).reshape(3, -1).T * 0.202 + [0, 0.5, 0]
    if can_import("warp"):
        import near_warp

        points, seconds = near_warp.grains(side, frames)  # type: ignore[no-untyped-call]
        peer = seconds / frames * 1e3
        bench.record(f"{name} Warp's DEM example", peer, "ms")
    np.save(bench.scratch / "grains.npy", points.astype(np.float32))
    scene = {
        "time": {"frames": frames + 1, "fps": 60, "substeps": 16},
        "particles": [{"file": "grains.npy", "radius": 0.1, "velocity": [0, 0, 15]}],
        "forces": [{"type": "gravity"}],
        "colliders": [{"type": "plane", "friction": 1, "bounce": 0}],
        "contacts": True,
    }
    seconds = bench.bake(scene, "--frames", frames).report["seconds"]["simulate"]
    bench.record(f"{name} exact", seconds / frames * 1e3, "ms", peer)


def neighbors(bench: Bench) -> None:
    for part in (near_sum, near_list, near_scale):
        part(bench)


if __name__ == "__main__":
    run_jztree(Path(sys.argv[1]))
