"""With `contacts`, colliders meet a particle's sphere. No two particles here touch each other."""

import numpy as np
import pytest
import reference
from harness import tuning
from kernels import main

GRAVITY = [{"type": "gravity", "acceleration": [0, -10, 0]}]
FALL = {"time": {"frames": 2, "dt": 1 / 24, "substeps": 96}, "forces": GRAVITY, "contacts": {}}


def ball(point, radius, **keys):
    return {"points": [point], "radius": radius} | keys


def assert_rests_at(frame, points):
    reference.assert_matches(frame, (points, np.zeros_like(points)), 1e-4)


@pytest.mark.parametrize("tuned", [{}, {"staged": 2}], ids=["fused", "staged"])
def test_each_rests_its_own_radius_off_each_kind(lodestone, tuned):
    scene = FALL | {
        "particles": [ball([0, 5, 0], 0.5), ball([10, 5, 0], 0.25), ball([20, 5, 0], 2)]
        + [ball([31.2, 5, 0], 0.75), ball([41.6, 5, 0], 0.5)],
        "colliders": [
            {"type": "plane"},
            {"type": "sphere", "center": [10, 0, 0]},
            *({"type": "box", "center": [x, 0, 0], "size": 2} for x in (20, 30.3, 40)),
        ],
    }
    rests = [[0, 0.5, 0], [10, 1.25, 0], [20, 3, 0], [31.2, 1.75, 0], [41.6, 0.5, 0]]
    assert_rests_at(lodestone.bake(scene, env=tuning(**tuned))[1], rests)


def test_a_lone_plane_moves_along_its_normal(lodestone):
    scene = FALL | {
        "forces": [{"type": "gravity", "acceleration": [-6, -8, 0]}],
        "particles": [ball([3, 4, 0], 0.5), ball([3, 4, 10], 2)],
        "colliders": [{"type": "plane", "normal": [3, 4, 0]}],
    }
    assert_rests_at(lodestone.bake(scene)[1], [[0.3, 0.4, 0], [1.2, 1.6, 10]])
    del scene["contacts"]
    assert_rests_at(lodestone.bake(scene)[1], [[0, 0, 0], [0, 0, 10]])


def test_a_negative_radius_counts_as_zero(lodestone):
    lodestone.write("shrink.glsl", main("pscale[id] = -0.5;"))
    scene = FALL | {
        "particles": [ball([0, 1, 0], 0.1)],
        "kernels": [{"kernel": "shrink.glsl"}],
        "colliders": [{"type": "plane"}],
    }
    assert_rests_at(lodestone.bake(scene)[1], [[0, 0, 0]])


@pytest.mark.parametrize("shape", [{"type": "sphere", "radius": 3}, {"type": "box", "size": 6}])
@pytest.mark.parametrize(("radius", "rest"), [(2, -1), (4, 0)], ids=["fits", "too large"])
def test_a_container_shrinks_but_not_below_nothing(lodestone, shape, radius, rest):
    scene = FALL | {"particles": [ball([0, 0, 0], radius)], "colliders": [shape | {"inside": True}]}
    np.testing.assert_allclose(lodestone.bake(scene)[1]["P"], [[0, rest, 0]], atol=1e-4)


def test_a_fast_sphere_meets_what_its_center_would_miss(lodestone):
    side = 0.5**0.5
    frame = lodestone.bake(
        {
            "time": {"frames": 2, "fps": 1},
            "contacts": {},
            "particles": [ball([0, y, 0], 0.9, velocity=[100, 0, 0]) for y in (0, 200, 300)],
            "colliders": [
                {"type": "sphere", "center": [60 + side, -side, 0], "radius": 0.1, "bounce": 1},
                {"type": "box", "center": [61, 200.9, 0], "size": 0.2, "bounce": 1},
                {"type": "box", "center": [61, 301.1, 0], "size": 0.2, "bounce": 1},
            ],
        }
    )[1]
    p, v = [[60, 40, 0], [20, 200, 0], [100, 300, 0]], [[0, 100, 0], [-100, 0, 0], [100, 0, 0]]
    reference.assert_matches(frame, (p, v), 2e-3)
