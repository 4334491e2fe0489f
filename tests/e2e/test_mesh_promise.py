"""Nothing passes through a mesh, whatever its motion, its size or its length in time."""

import os

import numpy as np
import pytest
from drivers import DRIVERS
from harness import FULL
from mesh_cages import Cage
from meshes import binary_ply, sheet
from neighbor_scenes import source_of


def assert_none_changes_sides(cage, frames):
    held = cage.holds(frames[0]["P"], 0)
    assert 0.5 < held.mean() < 0.9
    for number, frame in frames.items():
        assert np.flatnonzero(cage.holds(frame["P"], number) != held).tolist() == [], number


@pytest.mark.parametrize("seed", range(40 if FULL else 6))
def test_none_leaves_or_enters_a_closed_mesh(plain_lodestone, seed):
    cage = Cage(seed, moves=seed % 3 > 0)
    scene = cage.scene(plain_lodestone, 6000, math=("exact", "fast")[FULL and seed % 2])
    assert_none_changes_sides(cage, plain_lodestone.bake(scene))


@pytest.mark.skipif(not FULL, reason="takes minutes")
def test_nor_does_one_of_a_million(plain_lodestone):
    cage = Cage(1001)
    cage.wobble, cage.spin = 0.3, np.array([25.0, -30, 12])
    scene = cage.scene(plain_lodestone, 1_200_000)
    assert_none_changes_sides(cage, plain_lodestone.bake(scene, timeout=3600))


def waves(x, z):
    return 0.05 * np.sin(20 * x) * np.cos(17 * z)


def test_rain_lands_on_a_mesh_of_very_many_triangles(plain_lodestone):
    cells = 1582 if FULL else 400  # two triangles each way make 5,005,448
    plain_lodestone.write("waves.ply", binary_ply(*sheet(cells, waves)))
    starts = np.random.default_rng(0).uniform([-0.5, 0.1, -0.5], [0.5, 0.2, 0.5], (20000, 3))
    rain = source_of(plain_lodestone, P=np.float32(starts)) | {"velocity": [0, -100, 0]}
    colliders = [{"type": "mesh", "file": "waves.ply", "bounce": 0, "friction": 9}]
    landed = plain_lodestone.bake(
        {"time": {"frames": 2}, "particles": [rain], "colliders": colliders}
    )
    x, y, z = landed[1]["P"].T
    np.testing.assert_allclose(landed[1]["P"][:, ::2], starts[:, ::2], atol=2e-5)
    # A triangle is a chord of the waves, and a particle rests a few skins over it.
    np.testing.assert_allclose(y, waves(x, z), atol=0.05 * 37**2 / cells**2 / 8 + 2e-5)


def test_memory_does_not_grow_with_the_length_of_a_mesh_sequence(plain_lodestone):
    lodestone, most = plain_lodestone, 1000 if FULL else 150
    vertices, triangles = sheet(150, waves)
    for frame in range(most):
        name = f"sea.{frame:04d}.ply"
        if frame < 2:
            lodestone.write(name, binary_ply(vertices * [1, 1 - frame / 8, 1], triangles))
        else:
            os.link(lodestone.folder / f"sea.{frame % 2:04d}.ply", lodestone.folder / name)

    def bytes_used(frames):
        scene = {
            "time": {"frames": frames},
            "particles": [
                {"count": 10, "shape": {"type": "disc", "radius": 0.1, "center": [0, 0.1, 0]}}
            ],
            "forces": [{"type": "gravity"}],
            "colliders": [{"type": "mesh", "file": "sea.####.ply", "friction": 1}],
        }
        lodestone.write("s.json", scene)
        report, peak = lodestone.measure(
            "run", "s.json", "--force", "--json", "--frames", frames - 1
        )
        return np.array([report.json["device_bytes"], peak])

    bytes_used(10)  # compiles
    device, host = -bytes_used(10) + bytes_used(most)
    assert device == 0
    assert host < 10 * len(vertices) * 12


def test_a_walk_that_lavapipe_cuts_short_is_never_silent(plain_lodestone):
    """The one triangle in the particle's way is among many that it just misses."""
    vertices = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]
    triangles = [[0, 1, 2]] * 60000 + [[1, 2, 3]] + [[0, 1, 2]] * 60000
    plain_lodestone.write("pile.ply", binary_ply(vertices, triangles))
    scene = {
        "time": {"frames": 2},
        "particles": [{"points": [[0.7, 1, 0.7]], "velocity": [0, -100, 0]}],
        "colliders": [{"type": "mesh", "file": "pile.ply", "bounce": 0}],
    }
    assert plain_lodestone.bake(scene, env=DRIVERS["swiftshader"])[1]["P"][0, 1] > 0
    said = plain_lodestone("run", "scene.json", env=DRIVERS["lavapipe"], code=3).stderr
    assert "loop iterations" in said
    assert "a mesh collider" in said
