"""After a step each particle is on the free side of every collider, and has passed through none."""

from dataclasses import replace

import numpy as np
import pytest
from collider_promise import faults
from collider_scenes import KERNEL, Bake, Profile
from drivers import DRIVERS
from harness import FULL, tuning
from meshes import obj

PROFILES = [
    Profile(),
    Profile("euler", "fast", substeps=3),
    Profile("rk4", substeps=2),
    Profile("leapfrog", "fast"),
    Profile("direct"),
    Profile("none", kernel=True),
    Profile("euler", substeps=7),
    Profile("leapfrog", "fast", substeps=4, kernel=True),
]
WITH_GEOMETRY = [replace(each, meshes=True, turns=i % 2 == 0) for i, each in enumerate(PROFILES)]
WITH_GEOMETRY += [replace(each, turns=True) for each in PROFILES[:4]]
CASES = [(seed, PROFILES) for seed in range(80 if FULL else 2)]
CASES += [(seed, WITH_GEOMETRY) for seed in (range(60) if FULL else (0, 8, 39))]
SCENES_A_BAKE = 25


def bake_frames(lodestone, bake, env=None):
    lodestone.write("stir.glsl", KERNEL)
    if bake.shell:
        lodestone.write("shell.obj", obj(*bake.shell))
    return lodestone.bake(bake.json(), env=env)


@pytest.mark.parametrize(("seed", "profiles"), CASES)
def test_random_scenes_keep_the_promise(plain_lodestone, seed, profiles):
    bake = Bake(seed, profiles[seed % len(profiles)], SCENES_A_BAKE)
    frames = bake_frames(plain_lodestone, bake)
    for scene in bake.scenes:
        assert len(frames[scene.first + 1]) > 0
        assert list(faults(bake, scene, frames)) == []


@pytest.mark.parametrize("seed", range(6 if FULL else 1))
def test_drivers_agree_on_random_scenes(plain_lodestone, seed):
    """Rows are dead or unborn in every group, and repairs are made beside particles in flight."""
    bake = Bake(100 + seed, Profile(), 8)
    bakes = [bake_frames(plain_lodestone, bake, driver) for driver in DRIVERS.values()]
    if FULL:
        bakes.append(bake_frames(plain_lodestone, bake, tuning(staged=2, particles_per_thread=2)))
    first, *others = (np.concatenate(list(frames.values())).tobytes() for frames in bakes)
    assert [other == first for other in others] == [True] * len(others)
