"""What a mesh does to a particle depends on nothing about how the run is made."""

import numpy as np
import pytest
from baking import frame_files
from drivers import DRIVERS
from gravity_scenes import bits
from harness import tuning
from marks import usual_then_slow
from mesh_cages import Cage
from meshes import mesh_collider, sheet

WAYS = {
    "swiftshader": DRIVERS["swiftshader"],
    "lavapipe26": DRIVERS["lavapipe26"],
    "another tree": tuning(leaf_triangles=7, slice_rows=96),
    "staged": tuning(staged=2, particles_per_thread=2),
}


def busy(lodestone, seed):
    """A cage that spins and deforms, a floor that takes radii, a sticky net, and a turning box."""
    cage = Cage(seed)
    scene = cage.scene(lodestone, 900)
    scene["time"]["substeps"] = 2
    placed = {"size": 8 * cage.scale, "center": (cage.middle - [0, 1.2 * cage.scale, 0]).tolist()}
    hills = sheet(12, lambda x, z: 0.02 * np.sin(9 * x + 7 * z))
    spin = {"keys": [[0, [0, 0, 0]], [1, [90, 200, 0]]]}
    scene["particles"][0]["radius"] = 0.01 * cage.scale
    scene["colliders"] += [
        mesh_collider(lodestone, *hills, "hills", use_radius=True, friction=0.3, **placed),
        mesh_collider(lodestone, *sheet(3), "net", stick=True, rotate=spin, **placed),
        {"type": "box", "rotate": spin, "center": cage.middle.tolist(), "size": 0.1 * cage.scale},
    ]
    return scene


USUAL = [(1, "another tree"), (1, "swiftshader")]
OTHERS = [(seed, way) for seed in (1, 2, 3) for way in WAYS if (seed, way) not in USUAL]


@pytest.mark.parametrize(("seed", "way"), usual_then_slow(USUAL, OTHERS))
def test_every_driver_and_tuning_gives_the_same_bits(plain_lodestone, seed, way):
    scene = busy(plain_lodestone, seed)
    usual = plain_lodestone.bake(scene, env=DRIVERS["lavapipe"])
    assert (usual[6]["v"][:, 0] != usual[0]["v"][:, 0]).mean() > 0.5
    assert bits(plain_lodestone.bake(scene, env=WAYS[way])) == bits(usual)


def test_nor_do_shards_or_a_resume_matter(plain_lodestone):
    lodestone = plain_lodestone
    lodestone.write("s.json", busy(lodestone, 1))
    lodestone("run", "s.json", "-o", "whole")
    lodestone("run", "s.json", "-o", "parts", "--frames", "0-3", "--checkpoint-every", 3)
    resumed = lodestone("run", "s.json", "-o", "parts", "--resume", "--json").json
    assert resumed["bakes"][0]["resumed_from"] == 3
    for shard in range(3):
        lodestone("run", "s.json", "-o", "shards", "--shard", f"{shard}/3")
    lodestone("merge", "shards", "-o", "merged")
    for name in ("parts", "merged"):
        assert frame_files(lodestone.folder / name) == frame_files(lodestone.folder / "whole")
