"""Advection through a field of 256^3 vectors, beside Warp's volume_sample if that can be imported.

Every grid is the same sparse tree on the device, so an npy file stands for OpenVDB too.
"""

import numpy as np
from nbody import can_import, time_step
from workload import PARTICLES, Bench, Floats, Json

DT = 1e-4  # time_step's
CHECKED_STEPS = 8


def eddies(side: int) -> Floats:
    """Taylor and Green's, which keep particles in the box; up to half a voxel a step."""
    angles = 2 * np.pi * (np.arange(side, dtype=np.float32) + 0.5) / side
    x, y, z = np.meshgrid(angles, angles, angles, indexing="ij", sparse=True)
    parts = [
        np.sin(x) * np.cos(y) * np.cos(z),
        np.cos(x) * np.sin(y) * np.cos(z),
        -2 * np.cos(x) * np.cos(y) * np.sin(z),
    ]
    return np.asarray(np.stack(parts, -1) * (0.25 / side / DT), np.float32)


def scene_of(count: int, math: str) -> Json:
    """Uniform in the box, in random order. Euler's rule takes one sample a step."""
    return {
        "math": math,
        "integrator": "euler",
        "particles": [{"count": count, "shape": {"type": "box", "size": 0.9}}],
        "forces": [{"type": "advect", "file": "eddies.npy", "mode": "velocity"}],
    }


def carry(bench: Bench, scene: Json) -> tuple[Floats, Floats]:
    """Positions before and after a few steps."""
    time = {"frames": 2, "substeps": CHECKED_STEPS, "dt": DT}
    bench.bake(scene | {"time": time, "output": {"attributes": ["P"]}}, "--format", "npy")
    before, after = (np.load(bench.out / f"bench.000{frame}.npy")["P"] for frame in (0, 1))
    return np.ascontiguousarray(before), after


def advect(bench: Bench, count: int = PARTICLES, side: int = 256, steps: int = 1024) -> None:
    """Warp is timed with a launch for each step and with one for all, and the better counts."""
    name, field, peer, theirs = f"advection, {side}^3:", eddies(side), None, None
    np.save(bench.scratch / "eddies.npy", field)
    for math in ("fast", "exact"):
        before, after = carry(bench, scene_of(count, math))
        if peer is None and can_import("warp"):
            import advect_warp

            flow = advect_warp.Flow(field, DT)  # type: ignore[no-untyped-call]
            theirs = flow.carry(before, CHECKED_STEPS)  # type: ignore[no-untyped-call]
            times = flow.time(before, steps)  # type: ignore[no-untyped-call]
            for how, seconds in times.items():
                bench.record(
                    f"{name} Warp, {how}, {seconds * 1e3:.3g} ms", count / seconds / 1e6, "M/s"
                )
            peer = count / min(times.values()) / 1e6
        if (
            theirs is not None
            and np.abs(after - theirs).max() > 1e-4 * np.abs(after - before).max()
        ):
            raise SystemExit(f"Warp and {math} math carry the particles to different places")
        seconds, _ = time_step(bench, scene_of(count, math), steps, "")
        bench.record(f"{name} {math}, {seconds * 1e3:.3g} ms", count / seconds / 1e6, "M/s", peer)
