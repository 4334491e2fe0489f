"""Each force against a closed form or the float64 reference, and animation."""

import numpy as np
import pytest
import reference
from harness import tuning

CLOUD = {"count": 200, "shape": {"type": "box", "size": 4}, "velocity_spread": 1}


@pytest.mark.parametrize(
    ("integrator", "substeps", "strength"),
    [("leapfrog", 1, 0.3), ("leapfrog", 50, 0.3), ("euler", 1, 3), ("rk4", 2, 1e6)],
)
def test_gravity_drag_and_wind_are_exact_at_any_step(lodestone, integrator, substeps, strength):
    gravity, wind = np.array([0, -9.81, 0]), np.array([3.0, 0, 1])
    frames = lodestone.bake(
        {
            "integrator": integrator,
            "time": {"frames": 3, "fps": 2, "substeps": substeps},
            "particles": [CLOUD | {"mass": {"min": 1, "max": 9}}],
            "forces": [
                {"type": "gravity"},
                {"type": "drag", "strength": strength},
                {"type": "wind", "velocity": list(wind), "strength": strength},
            ],
        }
    )
    k = 2 * strength
    terminal = wind / 2 + gravity / k
    excess = frames[0]["v"] - terminal
    p = frames[0]["P"] + terminal - excess * np.expm1(-k) / k
    reference.assert_matches(frames[2], (p, terminal + excess * np.exp(-k)))


def test_a_vortex_matches_its_formula(lodestone):
    center, axis = np.array([0.2, 0, -0.1]), np.array([1, 2, 2]) / 3
    vortex = {"center": list(center), "axis": list(axis * 2), "radius": 0.8, "falloff": 1.5}
    frames = lodestone.bake(
        {
            "time": {"frames": 2, "substeps": 10, "fps": 5},
            "particles": [CLOUD | {"mass": 2}, {"points": [list(center)], "mass": 2}],
            "forces": [vortex | {"type": "vortex", "strength": 3, "lift": 2, "pull": 0.7}],
        }
    )

    def acceleration(p, _time):
        outward = p - center - np.outer((p - center) @ axis, axis)
        distance = np.linalg.norm(outward, axis=1, keepdims=True)
        outward /= np.maximum(distance, 1e-30)
        q = distance / 0.8
        swirl = np.minimum(q, 1) * (3 * np.cross(axis, outward) - 0.7 * outward)
        return np.maximum(q, 1) ** -1.5 * (swirl + 2 * axis) / 2

    reference.assert_matches(frames[1], reference.simulate(acceleration, frames[0], 10, 0.02))


def test_turbulence_has_no_divergence_and_evolves(lodestone):
    # With the direct integrator a frame's v is the force, here sampled on small crosses.
    h = 2.0**-8
    centers = np.round(np.random.default_rng(2).uniform(-9, 9, (2000, 3)) * 1024) / 1024
    crosses = centers[:, None, None] + np.eye(3)[:, None] * np.array([h, -h])[:, None]

    def sample(seconds, **keys):
        noise = {"type": "turbulence", "strength": 3, "scale": 2, "evolution": 1} | keys
        scene = {
            "integrator": "direct",
            "time": {"frames": 2, "fps": 1 / seconds} if seconds else {"frames": 2},
            "particles": [{"points": crosses.reshape(-1, 3).tolist(), "at": seconds}],
            "forces": [noise],
        }
        scene["time"]["frames"] += seconds > 0
        return list(lodestone.bake(scene).values())[-1]["v"].reshape(-1, 3, 2, 3)

    force = sample(0.3, octaves=3)
    jacobian = (force[:, :, 0] - force[:, :, 1]) / (2 * h)
    divergence = np.trace(jacobian, axis1=1, axis2=2)
    assert np.abs(divergence).max() < 2e-3 * np.abs(jacobian[:, 0, 0]).max()

    now, soon, later = (sample(seconds)[:, 0, 0] for seconds in (0, 0.02, 2.5))
    assert np.sqrt((now**2).sum(axis=1).mean()) == pytest.approx(3, rel=0.1)
    assert np.abs(now.mean(axis=0)).max() < 0.3
    assert np.corrcoef(now.ravel(), soon.ravel())[0, 1] > 0.99
    assert abs(np.corrcoef(now.ravel(), later.ravel())[0, 1]) < 0.1


def test_max_speed_limits_velocity_and_distance(lodestone):
    frames = lodestone.bake(
        {
            "time": {"frames": 2, "fps": 1},
            "particles": [{"points": [[0, 0, 0]] * 2, "velocities": [[30, 40, 0], [1, 0, 0]]}],
            "max_speed": 5,
        }
    )
    reference.assert_matches(frames[1], ([[3, 4, 0], [1, 0, 0]],) * 2)


@pytest.mark.parametrize("integrator", ["leapfrog", "euler", "rk4"])
def test_animation_is_evaluated_at_each_evaluations_own_time(lodestone, integrator):
    frames = lodestone.bake(
        {
            "integrator": integrator,
            "time": {"frames": 3, "fps": 4, "substeps": 5, "start": 10},
            "particles": [CLOUD],
            "attractors": [
                {"position": {"orbit": {"radius": 1.5, "period": 0.7}}},
                {"position": [0, 1, 0], "weight": {"keys": [[0, -1], ["12f", 3]]}},
            ],
            "field": {"softening": 0.5, "falloff": {"keys": [[0, 1], [1, 3]]}},
            "forces": [
                {"type": "gravity", "acceleration": {"keys": [[0, [0, 0, 0]], [1, [8, 0, 0]]]}}
            ],
        }
    )

    def acceleration(p, t):
        angle = 2 * np.pi * t / 0.7
        places = [[1.5 * np.cos(angle), 0, -1.5 * np.sin(angle)], [0, 1, 0]]
        pull = reference.field_force(p, places, [1, 8 * t - 1], softening=0.5, falloff=1 + 2 * t)
        return pull + np.array([8 * t, 0, 0])

    reference.assert_matches(
        frames[12], reference.simulate(acceleration, frames[10], 10, 0.05, integrator)
    )


@pytest.mark.parametrize("integrator", ["leapfrog", "rk4"])
def test_forces_of_one_type_keep_their_bits_in_a_loop(lodestone, integrator):
    """On lavapipe they share one, unless each has a pass of its own."""
    kinds = ["vortex", "turbulence", "vortex", "vortex", "turbulence"]
    forces = [{"type": kind, "strength": 1.7 + i} for i, kind in enumerate(kinds)]
    scene = {
        "integrator": integrator,
        "time": {"frames": 3, "substeps": 2},
        "particles": [{"count": 300, "shape": {"type": "sphere"}}],
        "forces": [{"type": "gravity"}, *forces],
    }
    looped = lodestone.bake(scene, env=tuning(particles_per_thread=2))[2]
    apart = lodestone.bake(scene, env=tuning(staged=2, texels=0))[2]
    assert looped.tobytes() == apart.tobytes()
