"""Who is born, with which id and where, depends on nothing about how the run is made."""

import numpy as np
import pytest
from baking import frame_files
from drivers import DRIVERS
from gravity_scenes import bits
from harness import tuning
from kernels import main
from marks import usual_then_slow
from meshes import ball, mesh_collider

WAYS = {
    "swiftshader": DRIVERS["swiftshader"],
    "lavapipe26": DRIVERS["lavapipe26"],
    "cramped": tuning(event_room=3, slice_rows=96, groups=2, group_size=16, particles_per_thread=2),
    "staged": tuning(staged=2, group_sort=1),
}


def busy(lodestone, seed):
    """Three generations by all three kinds of event, and by the seed, what else may meet them."""
    dice = np.random.default_rng(seed)
    lodestone.write("born.glsl", main("pscale[id] = 0.01 + 0.02 * lodestone_random(1u);"))
    lodestone.write(
        "hurt.glsl", main("if (TDIn_hits() > 2) lodestone_kill(); Cd[id] = abs(TDIn_hit_N());")
    )
    brief = {"life": {"min": 0.01, "max": 0.2}, "velocity_spread": 2, "inherit_velocity": 0.5}
    rain = {"name": "rain", "shape": {"type": "box", "center": dice.uniform(0.4, 0.6, 3).tolist()}}
    rain |= {
        "rate": {"keys": [[0, 900], [0.3, 100]]},
        "speed": 6,
        "direction": [0, -1, 0],
        "cone_angle": 50,
    }
    scene = {
        "seed": seed,
        "time": {"frames": 9, "substeps": 2},
        "particles": [
            {"name": "mist", "spawn": {"from": "drops", "on": "death"}, "inherit": ["Cd"]} | brief,
            rain | {"life": 0.25, "orient": {"align": "v"}},
            {"name": "drops", "spawn": {"from": "rain", "on": "collision"}, "count": 3} | brief,
            {"spawn": {"from": "drops", "on": "life"}, "rate": 30, "orient": {"tumble": 3}} | brief,
        ],
        "forces": [{"type": "gravity"}, {"type": "drag", "only": "mist", "from": 0.1}],
        "colliders": [{"type": "plane"}, {"type": "sphere", "radius": 0.4, "only": "rain"}],
        "kernels": [{"kernel": "born.glsl", "when": "birth"}, {"kernel": "hurt.glsl"}],
        "output": {
            "attributes": ["P", "v", "id", "age", "Cd", "pscale", "source", "parent", "orient"]
        },
    }
    if seed == 1:
        scene["colliders"].append(
            mesh_collider(lodestone, *ball(9), size=0.3, center=[0.8, 0, 0.8])
        )
        scene |= {"integrator": "adaptive", "tolerance": 0.01, "precision": "extended"}
        scene |= {"attractors": [{"position": [0.5, 0.2, 0.5], "kill_radius": 0.1}]}
    if seed == 2:
        scene["forces"] += [{"type": "flock", "radius": 0.1}, {"type": "nbody", "G": 1e-4}]
    return scene


USUAL = [(0, "cramped"), (0, "swiftshader"), (2, "staged")]
OTHERS = [(seed, way) for seed in range(3) for way in WAYS if (seed, way) not in USUAL]


@pytest.mark.parametrize(("seed", "way"), usual_then_slow(USUAL, OTHERS))
def test_every_driver_and_tuning_gives_the_same_bits(plain_lodestone, seed, way):
    scene = busy(plain_lodestone, seed)
    usual = plain_lodestone.bake(scene, env=DRIVERS["lavapipe"])
    assert np.bincount(usual[8]["source"]).min() > 20
    assert all((np.diff(frame["id"]) > 0).all() for frame in usual.values())
    assert bits(plain_lodestone.bake(scene, env=WAYS[way])) == bits(usual)


@pytest.mark.parametrize("seed", usual_then_slow([0], [1, 2]))
def test_nor_do_frames_or_a_resume_matter(lodestone, seed):
    scene = busy(lodestone, seed)
    lodestone.write("s.json", scene)
    lodestone("run", "s.json", "-o", "whole")
    lodestone("run", "s.json", "-o", "parts", "--frames", "0-4", "--checkpoint-every", 4)
    resumed = lodestone(
        "run", "s.json", "-o", "parts", "--resume", "--json", env=tuning(event_room=3)
    )
    assert resumed.json["bakes"][0]["resumed_from"] == 4
    assert frame_files(lodestone.folder / "parts") == frame_files(lodestone.folder / "whole")
    rarely = lodestone.bake(scene | {"time": {"frames": 2, "substeps": 16, "fps": 3}})
    assert rarely[1].tobytes() == lodestone.bake(scene)[8].tobytes()


def test_memory_follows_the_living(lodestone):
    def device_bytes(frames):
        sparks = {"spawn": {"from": "shells", "on": "death"}, "count": 50, "life": 0.1}
        shells = {"name": "shells", "rate": 2400, "life": 0.1}
        lodestone.write("s.json", {"time": {"frames": frames}, "particles": [shells, sparks]})
        return lodestone("run", "s.json", "--frames", frames - 1, "--force", "--json").json[
            "device_bytes"
        ]

    assert device_bytes(200) == device_bytes(12)
