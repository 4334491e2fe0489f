"""A still surface whose triangles share no vertices takes no more of a binding than in 1.0.0."""

import shutil

import numpy as np
import pytest
from drivers import DRIVERS
from harness import FULL, tuning
from meshes import ball, binary_ply, obj, sheet
from numpy.testing import assert_allclose

RELEASE_BYTES = 40  # of a triangle


def write_both(lodestone, vertices, triangles):
    """One mesh, welded and not, with some coordinates at -0."""
    vertices[np.abs(vertices) < 0.02] = -0.0
    apart = np.arange(triangles.size).reshape(-1, 3)
    for name, mesh in {
        "welded": (vertices, triangles),
        "loose": (vertices[triangles].reshape(-1, 3), apart),
    }.items():
        lines = [f"v {x:.6f} {y:.6f} {z:.6f} {abs(x):.3f} 0.5 1" for x, y, z in mesh[0]]
        lines += [f"f {a} {b} {c}" for a, b, c in mesh[1] + 1]
        lodestone.write(f"{name}.obj", "\n".join(lines) + "\n")
    return len(triangles)


def bits(lodestone, scene, **options):
    return [frame.tobytes() for frame in lodestone.bake(scene, **options).values()]


def test_it_fits_where_it_did_and_gives_the_bits_of_the_welded(lodestone, plain_lodestone):
    count = write_both(lodestone, *sheet(20, lambda x, z: np.sin(3 * x) * z))

    def scene(name):
        shape = {"type": "mesh", "file": f"{name}.obj"}
        return {
            "time": {"frames": 2},
            "particles": [{"count": 300, "shape": shape, "normal_speed": 1}],
            "attractors": [{"count": 5, "shape": shape}],
        }

    tight = tuning(storage_bytes=2 * count * RELEASE_BYTES)
    welded = bits(plain_lodestone, scene("welded"))
    shutil.rmtree(lodestone.folder / "bake1")
    assert bits(lodestone, scene("loose"), env=tight) == welded


@pytest.mark.skipif(not FULL, reason="compiles large shaders on each driver")
@pytest.mark.parametrize("driver", DRIVERS)
def test_so_it_does_among_other_meshes(plain_lodestone, driver):
    write_both(plain_lodestone, *ball(24))
    for frame in range(3):
        plain_lodestone.write(
            f"bent.{frame}.obj", obj(np.eye(3) * (1 + frame), np.array([[0, 1, 2]]))
        )

    def scene(name):
        still = {"type": "mesh", "file": f"{name}.obj"}
        moving = still | {"center": {"keys": [[0, [0, 0, 0]], [1, [1, 0, 0]]]}}
        return {
            "time": {"frames": 3},
            "particles": [
                {"count": 2000, "shape": still, "inherit": ["Cd", "N"]},
                {"rate": 9000, "shape": moving, "inherit_velocity": 1, "normal_speed": 1},
                {"count": 100, "shape": still | {"fill": True}},
                {"rate": 900, "shape": {"type": "mesh", "file": "bent.#.obj"}, "normal_speed": 1},
            ],
            "forces": [{"type": "goal", "shape": still}],
        }

    made = [bits(plain_lodestone, scene(name), env=DRIVERS[driver]) for name in ("loose", "welded")]
    assert made[0] == made[1]


@pytest.mark.skipif(not FULL, reason="reads a file of 160 MB")
def test_the_largest_that_the_release_took_on_lavapipe(plain_lodestone):
    count = 3_350_000
    corners = np.tile(np.float32([[0, 0, 0], [1, 0, 0], [0, 0, 1]]), (count, 1))
    corners[:, 1] = np.repeat(np.arange(count) / count, 3)
    plain_lodestone.write("stack.ply", binary_ply(corners, np.arange(3 * count).reshape(-1, 3)))
    source = {"count": 100_000, "shape": {"type": "mesh", "file": "stack.ply"}}
    points = plain_lodestone.bake({"time": {"frames": 1}, "particles": [source]})[0]["P"]
    assert_allclose(points.mean(axis=0), [1 / 3, 1 / 2, 1 / 3], atol=0.005)
