"""A mesh collider, beside Warp's ray query. Without Warp there is no ratio."""

import numpy as np
from nbody import can_import, time_step
from numpy.typing import NDArray
from workload import PARTICLES, Bench, Floats, Json

CELLS = 708  # each way; 1,002,528 triangles
DT, TRAVEL = 1e-4, 0.01
# A bounce is elastic, so each step goes back over the path of the one before. Writing a force
# puts the kernel before the integrator.
TURN_BACK = "void main() { v[TDIndex()] = -TDIn_v(); force[TDIndex()] = vec3(0.0); }"
# Or an invocation would find its part of the tree in the nearest cache, as Warp's never do.
APART = "steps_per_dispatch=1"


def height(x: NDArray[np.float64], z: NDArray[np.float64]) -> NDArray[np.float64]:
    return 0.05 * np.sin(20 * x) * np.cos(17 * z)


def waves(cells: int) -> tuple[Floats, NDArray[np.int32]]:
    x, z = np.indices((cells + 1, cells + 1)).reshape(2, -1) / cells
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    triangles = corner + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])
    vertices = np.column_stack([x, height(x, z), z])
    return vertices.astype(np.float32), triangles.reshape(-1, 3).astype(np.int32)


def shots(count: int) -> tuple[Floats, Floats]:
    """Places up to 0.02 over the waves, in random order, and directions."""
    random = np.random.default_rng(5)
    x, above, z = random.random((3, count))
    starts = np.column_stack([x, height(x, z) + 0.02 * above, z])
    ways = random.normal(size=(count, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return starts.astype(np.float32), ways.astype(np.float32)


def write_inputs(bench: Bench, cells: int, starts: Floats, ways: Floats) -> None:
    vertices, triangles = waves(cells)
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    (bench.scratch / "waves.ply").write_bytes(
        header.encode() + vertices.tobytes() + faces.tobytes()
    )
    rows = np.empty(len(starts), [("P", "<f4", 3), ("v", "<f4", 3)])
    rows["P"], rows["v"] = starts, ways * (-TRAVEL / DT)
    np.save(bench.scratch / "shots.npy", rows)
    (bench.scratch / "turn_back.glsl").write_text(TURN_BACK)


def scene_of(math: str) -> Json:
    return {
        "math": math,
        "integrator": "euler",
        "particles": [{"file": "shots.npy"}],
        "colliders": [{"type": "mesh", "file": "waves.ply", "bounce": 1}],
        "kernels": [{"kernel": "turn_back.glsl"}],
    }


def bounced(bench: Bench, math: str, steps: int) -> NDArray[np.bool_]:
    """In the last of so many steps."""
    time = {"frames": steps + 1, "dt": DT}
    scene = scene_of(math) | {"time": time, "output": {"attributes": ["v"], "formats": ["npy"]}}
    bench.bake(scene, "--frames", f"{steps - 1}-{steps}", LODESTONE_TUNING=APART)
    before, after = (np.load(bench.out / f"bench.{i:04}.npy")["v"] for i in (steps - 1, steps))
    changed: NDArray[np.bool_] = np.any(after != -before, axis=1)
    return changed


def mesh(bench: Bench, count: int = PARTICLES, cells: int = CELLS, steps: int = 32) -> None:
    """Our time is of a whole step, with the bounce and a second sweep; Warp's of one query."""
    name, peer, theirs = f"a mesh of {2 * cells**2:,} triangles:", None, None
    starts, ways = shots(count)
    write_inputs(bench, cells, starts, ways)
    if can_import("warp"):
        import mesh_warp

        theirs, seconds = mesh_warp.hits(*waves(cells), starts, ways, TRAVEL)  # type: ignore[no-untyped-call]
        peer = count / seconds / 1e6
        bench.record(f"{name} Warp, {seconds * 1e3:.3g} ms", peer, "M/s")
    for math in ("fast", "exact"):
        hits = bounced(bench, math, steps + 1)
        bench.record(f"{name} {math}, the share that hits", float(hits.mean()), "")
        if theirs is not None and np.mean(hits == theirs) < 0.99:
            raise SystemExit(f"Warp finds other hits: {np.mean(hits == theirs)} agree")
        seconds, _ = time_step(bench, scene_of(math), steps, APART)
        bench.record(f"{name} {math}, {seconds * 1e3:.3g} ms", count / seconds / 1e6, "M/s", peer)
