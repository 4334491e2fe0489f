"""What the tests of neighbours share. Scenes that differ only in numbers share their shaders."""

import numpy as np
from clouds import cloud, save

NONE = 4294967295
LISTED = 6

# Copies the list out, and meets the neighbours for their number and a hash of their order.
SURVEY = """
void main() {
    const uint me = TDIndex();
    uint number = 0u, order = 0u, ids = 0u;
    lodestone_for_neighbors(j) {
        number++;
        ids += uint(TDIn_id(0, j)) * uint(TDIn_id(0, j));
        order = order * 31u + uint(TDIn_id(0, j));
    }
    met[me] = number;
    squares[me] = ids;
    met_order[me] = order;
    listed[me] = TDIn_NumNebrs();
    COPY
}
""".replace(
    "COPY",
    "".join(
        f"n{k}[me] = TDIn_Nebr(0, me, {k}) == {NONE}u ? {NONE}u"
        f" : uint(TDIn_id(0, TDIn_Nebr(0, me, {k})));"
        for k in range(LISTED)
    ),
)
SURVEYED = ["met", "squares", "met_order", "listed", *(f"n{k}" for k in range(LISTED))]


def survey(lodestone, sources, radius, frames=2, **keys):
    """A scene whose kernel notes each particle's neighbours where the step has left it."""
    lodestone.write("survey.glsl", SURVEY)
    return {
        "time": {"frames": frames},
        "attributes": {name: {"type": "uint"} for name in SURVEYED},
        "particles": sources,
        "neighbors": {"radius": radius, "max": LISTED},
        "kernels": [{"kernel": "survey.glsl"}],
        "output": {"attributes": ["P", "v", "id", *SURVEYED]},
    } | keys


def source_of(lodestone, name="points.npy", **columns):
    return {"file": save(lodestone, name, cloud(**columns))}


def squared_distances(points):
    """In floats, and in the shaders' order."""
    with np.errstate(over="ignore"):
        d = points[None].astype(np.float32) - points[:, None].astype(np.float32)
        squares = d[..., 0] * d[..., 0] + d[..., 1] * d[..., 1] + d[..., 2] * d[..., 2]
    np.fill_diagonal(squares, np.inf)
    return squares


def assert_brute_force(frame, radius):
    squares, ids = squared_distances(frame["P"]), frame["id"].astype(np.uint64)
    near = squares < np.float32(radius) * np.float32(radius)
    assert np.array_equal(frame["met"], near.sum(axis=1))
    assert np.array_equal(frame["squares"], (near * ids**2).sum(axis=1) % 2**32)
    assert np.array_equal(frame["listed"], np.minimum(near.sum(axis=1), LISTED))
    nearest = np.argsort(squares, axis=1, kind="stable")[:, :LISTED]
    expected = np.where(np.take_along_axis(near, nearest, axis=1), ids[nearest], NONE)
    for k in range(LISTED):
        assert np.array_equal(frame[f"n{k}"], expected[:, k] if k < len(ids) else ids * 0 + NONE)


def flock_accelerations(points, velocities, radius, separation, alignment, cohesion):
    """The formula of docs/neighbors.md, in doubles."""
    d = (points[None].astype(float) - points[:, None]) / radius
    q = np.linalg.norm(d, axis=2)
    near = (q < 1) & ~np.eye(len(points), dtype=bool)
    weights = (near * (1 - q**2) ** 2)[..., None]
    apart = -(d * (near * (1 - q) ** 4 / np.maximum(q, 1e-300))[..., None]).sum(axis=1)
    steering = alignment * (velocities[None] - velocities[:, None].astype(float)) + cohesion * d
    return separation * apart + (weights * steering).sum(axis=1) / np.maximum(
        weights.sum(axis=1), 1
    )


def deepest_overlap(frame):
    """As a share of the smaller radius."""
    radii = frame["pscale"].astype(float)
    overlaps = radii[None] + radii[:, None] - np.sqrt(squared_distances(frame["P"]))
    return (overlaps / np.minimum(radii[None], radii[:, None])).max()
