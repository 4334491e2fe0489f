"""Colliders against closed forms: bounces, rest, friction, motion, and no way through."""

import numpy as np
import pytest
import reference
from harness import history
from kernels import main

GRAVITY = [{"type": "gravity", "acceleration": [0, -10, 0]}]


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_a_bounce_has_its_height_and_ends_in_perfect_rest(lodestone, mode):
    tops = [[0, 5, 0], [10, 6, 0], [20, 6, 0]]
    life = history(
        lodestone.bake(
            {
                "math": mode,
                "time": {"frames": 120, "fps": 23},
                "particles": [{"points": tops}],
                "forces": GRAVITY,
                "colliders": [
                    {"type": "plane", "bounce": 0.5},
                    {"type": "sphere", "center": [10, 0, 0], "bounce": 0.5},
                    {"type": "box", "center": [20, 0, 0], "size": 2, "bounce": 0.5},
                ],
            }
        )
    )
    heights = life["P"][..., 1] - [0, 1, 1]
    flying = np.arange(24, 46) / 23 - 1  # it lands at 1 s with 10 m/s, and leaves with 5
    for height in heights.T:
        np.testing.assert_allclose(height[24:46], 5 * flying - 5 * flying**2, atol=2e-5)
    assert heights.min() >= -1e-7
    assert np.abs(heights[80:]).max() < 1e-7
    assert np.abs(life["v"][80:]).max() < 1e-6


def test_friction_stops_a_slide_and_holds_on_a_slope(lodestone):
    def slide(normal, friction, velocity):
        scene = {
            "time": {"frames": 3, "fps": 1, "substeps": 50},
            "particles": [{"points": [[0, 0, 0]], "velocity": velocity}],
            "forces": GRAVITY,
            "colliders": [{"type": "plane", "normal": normal, "friction": friction}],
        }
        return lodestone.bake(scene)[2]

    # It stops after v^2 / 2 mu g.
    reference.assert_matches(slide([0, 1, 0], 0.5, [5, 0, 0]), ([[2.5, 0, 0]], [[0, 0, 0]]), 1e-4)
    # The slope is 3 in 4.
    reference.assert_matches(slide([3, 4, 0], 0.8, [0, 0, 0]), ([[0, 0, 0]], [[0, 0, 0]]), 1e-6)
    downhill = (6 - 0.5 * 8) * np.array([[0.8, -0.6, 0]])
    reference.assert_matches(slide([3, 4, 0], 0.5, [0, 0, 0]), (2 * downhill, 2 * downhill), 1e-4)


def test_fast_particles_meet_the_first_thing_in_their_way(lodestone):
    starts = [[0, 0, 0], [0, 10, 0], [0, 20.005, 0], [0, 30, 0], [0, 40, 0]]
    frames = lodestone.bake(
        {
            "time": {"frames": 2, "fps": 1},
            "particles": [{"points": starts, "velocity": [100, 0, 0]}],
            "colliders": [
                {"type": "box", "center": [70, 0, 0], "size": [0.002, 1, 1], "bounce": 1},
                {"type": "box", "center": [60.001, 0, 0], "size": [0.002, 1, 1], "bounce": 1},
                {"type": "sphere", "center": [60.01, 10, 0], "radius": 0.01, "bounce": 0.5},
                {"type": "sphere", "center": [60, 20, 0], "radius": 0.004},
                {"type": "sphere", "center": [60, 30, 0], "radius": 0.01, "kill": True},
                {"type": "sphere", "center": [60 + 0.5**0.5, 40 - 0.5**0.5, 0], "bounce": 1},
            ],
        }
    )
    assert frames[1]["id"].tolist() == [0, 1, 2, 4]
    p = [[20, 0, 0], [40, 10, 0], [100, 20.005, 0], [60, 80, 0]]
    v = [[-100, 0, 0], [-50, 0, 0], [100, 0, 0], [0, 100, 0]]
    reference.assert_matches(frames[1], (p, v), 2e-3)


def test_a_moving_collider_carries_its_velocity(lodestone):
    def moving(start, velocity):
        return {"keys": [[0, start], [10, list(np.add(start, np.multiply(velocity, 10.0)))]]}

    frames = lodestone.bake(
        {
            "time": {"frames": 3, "fps": 1, "substeps": 3},
            "particles": [{"points": [[5, 0, 0], [5, 10, 0], [0, 0, 25]]}],
            "colliders": [
                {"type": "sphere", "center": moving([0, 0, 0], [8, 0, 0]), "bounce": 1},
                {"type": "box", "center": moving([0, 10, 0], [8, 0, 0]), "size": 2, "bounce": 0},
                {"type": "sphere", "center": [0, 0, 20], "radius": {"keys": [[0, 1], [2, 9]]}},
            ],
        }
    )
    p = [[5 + 16 * 1.5, 0, 0], [17, 10, 0], [0, 0, 31]]
    reference.assert_matches(frames[2], (p, [[16, 0, 0], [8, 0, 0], [0, 0, 6]]), 1e-4)


@pytest.mark.parametrize(
    ("shape", "norm"), [({"type": "sphere"}, 2), ({"type": "box", "size": 2}, np.inf)]
)
def test_a_container_keeps_every_particle_and_its_energy(lodestone, shape, norm):
    gas = {"count": 2000, "shape": {"type": "sphere", "radius": 0.9}}
    life = history(
        lodestone.bake(
            {
                "time": {"frames": 30},
                "particles": [gas | {"velocity_spread": speed} for speed in (3, 60, 1e4)],
                "colliders": [shape | {"inside": True, "bounce": 1}],
            }
        )
    )
    assert np.linalg.norm(life["P"], norm, axis=2).max() <= 1 + 1e-5
    speeds = np.linalg.norm(life["v"], axis=2)
    np.testing.assert_allclose(speeds[-1], speeds[0], rtol=1e-3)


def test_particles_settle_in_a_corner_and_slide_along_a_groove(lodestone):
    groove = [{"type": "plane", "normal": [x, 1, 0], "bounce": 0.2} for x in (4, -4)]
    life = history(
        lodestone.bake(
            {
                "time": {"frames": 100, "substeps": 2},
                "particles": [{"count": 100, "shape": {"type": "box", "center": [0, 3, 0]}}],
                "forces": [{"type": "gravity", "acceleration": [0, -10, 1]}],
                "colliders": [*groove, {"type": "box", "size": 10, "inside": True, "bounce": 0}],
            }
        )
    )
    assert (life["P"][..., 1] - 4 * np.abs(life["P"][..., 0])).min() > -1e-4
    np.testing.assert_allclose(life["v"][60], [[0, 0, 2.5]] * 100, atol=1e-3)
    reference.assert_matches(life[-1], ([[0, 0, 5]] * 100, [[0, 0, 0]] * 100), 1e-4)


def test_a_box_stops_only_the_particles_that_meet_it(lodestone):
    def strip(x, y, z):
        shape = {"type": "box", "size": [1, 0, 1], "center": [x, y, z]}
        return {"count": 200, "shape": shape}

    life = history(
        lodestone.bake(
            {
                "time": {"frames": 17, "fps": 8},
                "particles": [{"points": [[0, 6, 30]]}, strip(98, 0, 0), strip(0, 1.7, 10)],
                "forces": [{"type": "gravity", "acceleration": [3, -10, 0]}],
                "colliders": [
                    {"type": "plane"},
                    {"type": "box", "center": [100.1, 0.35, 0], "size": [1.3, 0.7, 4], "bounce": 0},
                    {"type": "box", "center": [0, 1.35, 10], "size": [2, 0.7, 4]},
                    {"type": "box", "center": [7, 1.1, 10], "size": [12, 1.2, 4]},
                    {"type": "box", "center": [20, 0, 30], "size": 2},
                ],
            }
        )
    )
    # The first ends a step exactly level with the top of the last box, far from it.
    assert life["P"][8, 0, 1] == 1
    np.testing.assert_allclose(life["v"][8, 0], [3, -10, 0])
    # These slide over the floor into a box that stands on it, and those from one box to the next.
    np.testing.assert_allclose(life["P"][-1, 1:201, :2], [[99.45, 0]] * 200, atol=2e-4)
    np.testing.assert_allclose(life["v"][-1, 201:], [[6, 0, 0]] * 200, atol=1e-5)


def test_a_slide_in_a_bowl_keeps_its_energy(lodestone):
    points = [[0.28, -0.96, 0], [1, 0, 0], [0.6, -0.8, 0], [0, -1, 0]]
    velocities = [[0, 0, 0], [0, 0, 0], [0, 0, 2], [8, 0, 0]]
    life = history(
        lodestone.bake(
            {
                "time": {"frames": 30, "fps": 3, "substeps": 8},
                "particles": [{"points": points, "velocities": velocities}],
                "forces": GRAVITY,
                "colliders": [{"type": "sphere", "inside": True}],
            }
        )
    )
    energy = (life["v"] ** 2).sum(axis=2) / 2 + 10 * life["P"][..., 1]
    np.testing.assert_allclose(energy - energy[0], 0, atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(life["P"], axis=2), 1, atol=1e-5)
    assert life["P"][:, 1, 0].min() < -0.9  # it swings to the far rim
    assert life["P"][:, 3, 1].max() > 0.9  # it loops the loop


@pytest.mark.parametrize(
    "keys",
    [
        {"integrator": "euler", "forces": [*GRAVITY, {"type": "drag"}], "max_speed": 3},
        {"integrator": "direct", "forces": GRAVITY},
        {"integrator": "none", "kernels": [{"kernel": "fall.glsl"}]},
    ],
    ids=lambda keys: keys["integrator"],
)
def test_a_fall_ends_in_rest_however_it_is_integrated(lodestone, keys):
    lodestone.write("fall.glsl", main("v[id].y -= 10.0 / 24.0; P[id] += v[id] / 24.0;"))
    scene = {
        "time": {"frames": 2, "dt": 1 / 24, "substeps": 60},
        "particles": [{"points": [[0, 1, 0]]}],
        "colliders": [{"type": "plane"}],
    }
    reference.assert_matches(lodestone.bake(scene | keys)[1], ([[0, 0, 0]], [[0, 0, 0]]), 1e-6)
