"""What the tests of mesh shapes, goals and curves share."""

import numpy as np
from drivers import NO_DEVICE
from meshes import cuboid


def ply(vertices, triangles, **columns):
    """With a further property of the vertices for each of `columns`."""
    table = np.float32(np.column_stack([np.reshape(vertices, (-1, 3)), *columns.values()]))
    lines = ["ply", "format ascii 1.0", f"element vertex {len(table)}"]
    lines += [f"property float {name}" for name in ("x", "y", "z", *columns)]
    lines += [f"element face {len(triangles)}", "property list uchar int vertex_indices"]
    lines += ["end_header", *(" ".join(f"{value:.9g}" for value in row) for row in table)]
    return "\n".join(lines + [f"3 {a} {b} {c}" for a, b, c in triangles]) + "\n"


def named(names, values):
    return dict(zip(names.split(), np.transpose(values), strict=True))


def still(lodestone, vertices, triangles, name="shape", **columns):
    lodestone.write(f"{name}.ply", ply(vertices, triangles, **columns))
    return {"type": "mesh", "file": f"{name}.ply"}


def sequence(lodestone, meshes, name="shape"):
    """A mesh is its vertices, its triangles and perhaps a dictionary of columns."""
    for frame, (vertices, triangles, *columns) in enumerate(meshes):
        lodestone.write(f"{name}.{frame:04d}.ply", ply(vertices, triangles, **dict(*columns)))
    return {"type": "mesh", "file": f"{name}.####.ply"}


def joined(*meshes):
    firsts = np.cumsum([0] + [len(vertices) for vertices, _ in meshes])
    triangles = [np.add(mesh[1], first) for mesh, first in zip(meshes, firsts, strict=False)]
    return np.vstack([vertices for vertices, _ in meshes]), np.vstack(triangles)


def block(low, high):
    vertices, triangles = cuboid()
    return (vertices + 0.5) * np.subtract(high, low) + low, triangles


def keyed(first, last, frames=24):
    ends = [np.asarray(end, float).tolist() for end in (first, last)]
    return {"keys": [["0f", ends[0]], [f"{frames}f", ends[1]]]}


def assert_shares(counts, weights):
    """By a chi-squared test at about 1e-6. What has no weight gets nothing."""
    counts, weights = np.ravel(counts), np.ravel(weights)
    assert not counts[weights == 0].any()
    expected = counts.sum() * weights[weights > 0] / weights.sum()
    freedom = len(expected) - 1
    limit = freedom * (1 - 2 / (9 * freedom) + 4.8 * (2 / (9 * freedom)) ** 0.5) ** 3
    assert ((counts[weights > 0] - expected) ** 2 / expected).sum() < limit, (counts, expected)


def assert_even(shares, cells=4):
    """Rows of coordinates are uniform over the unit square or cube."""
    assert -1e-5 <= shares.min() <= shares.max() <= 1 + 1e-5
    counts, _ = np.histogramdd(shares.clip(0, 1), cells, [(0, 1)] * shares.shape[1])
    assert_shares(counts, np.ones(counts.shape))


def refusal(lodestone, scene):
    lodestone.write("bad.json", {"time": {"frames": 4}} | scene)
    message = lodestone("run", "bad.json", "-o", "never", code=2).stderr
    assert not (lodestone.folder / "never").exists()
    return message


def warnings_of(lodestone, scene):
    lodestone.write("doubtful.json", {"time": {"frames": 4}} | scene)
    return "\n".join(lodestone("info", "doubtful.json", "--json", env=NO_DEVICE).json["warnings"])
