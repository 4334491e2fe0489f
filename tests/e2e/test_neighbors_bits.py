"""Which neighbours are met, and in which order, depends on nothing about how the run is made."""

import numpy as np
import pytest
from baking import frame_files
from drivers import DRIVERS
from gravity_scenes import bits
from harness import tuning
from kernels import main
from marks import usual_then_slow
from neighbor_scenes import survey

WAYS = {
    "swiftshader": DRIVERS["swiftshader"],
    "lavapipe26": DRIVERS["lavapipe26"],
    "all": tuning(slice_rows=96, groups=2, group_size=16, staged=1, loop_iterations=200),
    "resumed": tuning(staged=1, loop_iterations=100),
    "staged": tuning(staged=2),
    "unsorted": tuning(sorted_rows=0),
    "slices": tuning(slice_rows=160),
    "group sort": tuning(group_sort=1),
    "uncapped": tuning(loop_iterations=0),
}


def busy(lodestone, seed):
    """Everything that meets neighbours, with births, deaths, a floor and, by the seed, the rest."""
    dice = np.random.default_rng(seed)
    lodestone.write(
        "spring.glsl",
        main(
            "lodestone_for_neighbors(j) force[id] += TDIn_P(0, j) - TDIn_P() - 0.1 * TDIn_v(0, j);"
        ),
    )
    box = {"shape": {"type": "box", "size": 1, "center": dice.uniform(-0.3, 0.3, 3).tolist()}}
    box |= {
        "radius": {"min": 0.03, "max": 0.08},
        "mass": {"min": 1, "max": 2},
        "velocity_spread": 1,
    }
    sources = [box | {"count": 250, "life": {"min": 0.02, "max": 0.3}}, box | {"rate": 600}]
    scene = survey(lodestone, sources, 0.25, seed=seed, time={"frames": 5, "substeps": 2})
    scene["kernels"].append({"kernel": "spring.glsl"})
    flock = {"type": "flock", "radius": {"keys": [[0, 0.3], [1, 0.6]]}}
    extras = [
        {},
        {"integrator": "rk4", "precision": "extended"},
        {"integrator": "adaptive", "tolerance": 0.01},
    ]
    return (
        scene
        | extras[seed % 3]
        | {
            "forces": [
                {"type": "gravity"},
                flock,
                *[{"type": "nbody", "method": "tree", "G": 1e-3, "softening": 0.1}]
                * (seed % 3 == 1),
            ],
            "contacts": {"iterations": 2, "cohesion": 1, "bounce": 0.2},
            "colliders": [
                {"type": "plane", "center": [0, -0.7, 0]},
                *[{"type": "sphere", "radius": 0.2}] * (seed % 3 == 2),
            ],
        }
    )


USUAL = [(0, "all"), (0, "swiftshader")]
OTHERS = [(seed, way) for seed in range(3) for way in WAYS if (seed, way) not in USUAL]


@pytest.mark.parametrize(("seed", "way"), usual_then_slow(USUAL, OTHERS))
def test_every_driver_and_tuning_gives_the_same_bits(lodestone, seed, way):
    usual = lodestone.bake(busy(lodestone, seed), env=DRIVERS["lavapipe"])
    assert usual[4]["met"].max() > 15
    assert bits(lodestone.bake(busy(lodestone, seed), env=WAYS[way])) == bits(usual)


@pytest.mark.parametrize("seed", usual_then_slow([0], [1, 2]))
def test_nor_do_a_resume_or_the_rows_of_the_dead_matter(lodestone, seed):
    scene = busy(lodestone, seed)
    lodestone.write("s.json", scene)
    lodestone("run", "s.json", "-o", "whole")
    lodestone("run", "s.json", "-o", "parts", "--frames", "0-2", "--checkpoint-every", 2)
    resumed = lodestone("run", "s.json", "-o", "parts", "--resume", "--json").json
    assert resumed["bakes"][0]["resumed_from"] == 2
    assert frame_files(lodestone.folder / "parts") == frame_files(lodestone.folder / "whole")
    rarely = lodestone.bake(scene | {"time": {"frames": 2, "substeps": 8, "fps": 6}})
    assert rarely[1].tobytes() == lodestone.bake(scene)[4].tobytes()
