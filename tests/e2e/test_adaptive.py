"""The adaptive integrator, against closed forms, REBOUND, and itself cut up in other ways."""

import numpy as np
import pytest
from baking import frame_files
from bodies import energy
from drivers import DRIVERS
from harness import FULL, tuning
from kernels import main
from orbits import FINE, PYTHAGOREAN, bits, column, few_bodies, ias15, kepler

ADAPTIVE = {"integrator": "adaptive"}
MATH = ["exact", "fast"]


def one_particle(position, velocity, frames, dt, **keys):
    source = {"points": [position], "velocities": [velocity]}
    return ADAPTIVE | {"time": {"frames": frames, "dt": dt}, "particles": [source]} | keys


@pytest.mark.parametrize("math", MATH)
def test_a_close_pass_flings_nothing_out(lodestone, math):
    scene = {
        "math": math,
        "time": {"frames": 97},
        "particles": [{"count": 200, "shape": {"type": "sphere", "radius": 1}}],
        "attractors": [{"position": [2, 0, 0]}],
    }
    distances = np.linalg.norm(column(lodestone.bake(scene | ADAPTIVE), "P") - [2, 0, 0], axis=2)
    assert distances.min() < 0.1
    assert (distances.max(axis=0) <= distances[0] + 0.002).all()


def test_a_force_that_turns_v_keeps_the_speed(plain_lodestone):
    plain_lodestone.write("turn.glsl", main("force[id] = cross(TDIn_v(), vec3(0, 0, 1));"))
    time = {"dt": 2 * np.pi / 100, "steps": 10000 if FULL else 1000, "substeps": 100}
    scene = one_particle([0, 1, 0], [1, 0, 0], 1, 1, kernels=[{"kernel": "turn.glsl"}], time=time)
    frames = plain_lodestone.bake(scene)
    assert np.abs(np.linalg.norm(column(frames, "v"), axis=2) - 1).max() < 1e-5
    assert np.abs(column(frames, "P") - [0, 1, 0]).max() < 1e-3


def worst_drift(frames):
    energies = np.array([energy(frame) for frame in frames.values()])
    return np.abs(energies / energies[0] - 1).max()


@pytest.mark.parametrize("math", MATH)
def test_an_eccentric_orbit_keeps_its_energy_for_a_hundred_periods(plain_lodestone, math):
    scene = few_bodies(kepler(0.99), 201, np.pi, **FINE, tolerance=1e-12, math=math)
    frames = plain_lodestone.bake(scene)
    assert np.linalg.norm(np.diff(frames[1]["P"], axis=0)) == pytest.approx(0.01, rel=1e-6)
    assert worst_drift(frames) < 1e-8


def test_the_error_falls_as_the_tolerance_does(plain_lodestone):
    errors = []
    for tolerance in (1e-3, 1e-5, 1e-7, 1e-11, 1e-13):
        scene = few_bodies(kepler(0.9), 3, 2 * np.pi, **FINE, tolerance=tolerance)
        path = column(plain_lodestone.bake(scene), "P")
        errors.append(np.abs(path - path[0]).max())
        assert errors[-1] < 1000 * tolerance
    assert all(finer < coarser / 5 for coarser, finer in zip(errors, errors[1:], strict=False))


def scramble(seed):
    dice = np.random.default_rng(seed)
    return dice.normal(size=(4, 3)), dice.normal(0, 0.1, (4, 3)), dice.integers(4, 16, 4) / 8


@pytest.mark.parametrize(
    ("bodies", "seconds"), [(PYTHAGOREAN, 30), *((scramble(seed), 8) for seed in range(3))]
)
def test_close_encounters_follow_ias15(plain_lodestone, bodies, seconds):
    scene = few_bodies(bodies, 41, seconds / 40, **FINE, tolerance=1e-12)
    expected = ias15(bodies, np.linspace(0, seconds, 41))
    assert np.abs(column(plain_lodestone.bake(scene), "P") - expected).max() < 1e-3


FALL = one_particle([1, 0, 0], [0, 0, 0], 60, 1 / 24, field={"softening": 0})


@pytest.mark.parametrize(
    "scene",
    [
        FALL | {"attractors": [{"position": [0, 0, 0]}]},
        few_bodies(kepler(1), 60, 0.12, **FINE, tolerance=1e-12),
    ],
    ids=["attractor", "nbody"],
)
def test_a_head_on_fall_ends_the_run_by_name(lodestone, scene):
    lodestone.write("s.json", scene)
    message = lodestone("run", "s.json", code=5, timeout=120).stderr
    assert "s.json: frame 27: particle 0 cannot reach the tolerance" in message


def test_a_force_that_is_nan_ends_the_run_by_name(lodestone):
    lodestone.write("root.glsl", main("force[id] = vec3(0, sqrt(TDIn_P().x), 0);"))
    scene = one_particle([1.01, 0, 0], [-1, 0, 0], 48, 0.1, kernels=[{"kernel": "root.glsl"}])
    lodestone.write("s.json", scene)
    assert "frame 11: particle 0 cannot reach" in lodestone("run", "s.json", code=5).stderr


def test_a_kill_radius_is_tried_along_the_curve(lodestone):
    """A whole orbit in one step comes within 0.25, and the chord of half an orbit within 0."""
    orbits = {"points": [[1, 0, 0]] * 3, "velocities": [[0, 0, 0], [0, 0.4**0.5, 0], [0, 1, 0]]}
    scene = FALL | {"particles": [orbits], "time": {"frames": 2, "dt": np.pi}}
    frames = lodestone.bake(scene | {"attractors": [{"position": [0, 0, 0], "kill_radius": 0.3}]})
    assert frames[1]["id"].tolist() == [2]
    assert frames[1]["P"][0] == pytest.approx([-1, 0, 0], abs=1e-4)


def test_a_moving_attractor_carries_its_orbit_along(lodestone):
    attractor = {"position": {"keys": [[0, [0, 0, 0]], [100, [50, 0, 20]]]}}
    scene = one_particle([1, 0, 0], [0.5, 1, 0.2], 7, 2, attractors=[attractor])
    times = 2 * np.arange(7)
    expected = np.column_stack([np.cos(times) + 0.5 * times, np.sin(times), 0.2 * times])
    path = column(lodestone.bake(scene | {"field": {"softening": 0}}), "P")[:, 0]
    assert np.abs(path - expected).max() < 1e-4


def test_time_drag_and_births_are_right_within_a_long_step(lodestone):
    """x'' = cos t, y'' = -t by keyed gravity, and z'' = 0, each less twice the velocity."""
    lodestone.write("wave.glsl", "uniform float t;\n" + main("force[id] = vec3(cos(t), 0, 0);"))
    gravity = {"type": "gravity", "acceleration": {"keys": [[0, [0, 0, 0]], [10, [0, -10, 0]]]}}
    scene = ADAPTIVE | {
        "time": {"frames": 2, "dt": 3},
        "particles": [{"rate": 2, "velocity": [0, 0, 1]}],
        "forces": [gravity, {"type": "drag", "strength": 2}],
        "kernels": [{"kernel": "wave.glsl", "uniforms": {"t": "$time"}}],
    }
    births = (np.arange(6) + 0.5) / 2
    kept = np.exp(-2 * (3 - births))
    x = (2 * np.cos(3) + np.sin(3)) / 5 - (2 * np.cos(births) + np.sin(births)) / 5 * kept
    y = (0.25 - 1.5) - (0.25 - births / 2) * kept
    assert lodestone.bake(scene)[1]["v"] == pytest.approx(np.column_stack([x, y, kept]), abs=1e-5)


def busy_scene(lodestone, seed, shared):
    """Births, deaths, animation, drag, kernels of each role and a floor."""
    dice = np.random.default_rng(seed)
    lodestone.write(
        "push.glsl", main("force[id] = -0.1 * TDIn_v(); if (TDIn_P().y > 0.9) lodestone_kill();")
    )
    lodestone.write("tint.glsl", main("Cd[id] = abs(TDIn_PartForce());"))
    path = {"keys": [[0, [0, 0, 0]], [1, dice.normal(size=3).tolist()]]}
    ring = {"rate": 30, "life": 0.1, "circular_orbit": True, "shape": {"type": "ring"}}
    return ADAPTIVE | {
        "seed": seed,
        "precision": ["extended", "single"][seed % 2],
        "tolerance": 1e-4,
        "time": {"frames": 5, "substeps": 2},
        "particles": [{"count": 12, "shape": {"type": "sphere"}, "velocity_spread": 3}, ring],
        "attractors": [{"position": path, "kill_radius": 0.2}, {"position": [0.5, 0, 0]}],
        "forces": [{"type": "gravity"}, {"type": "drag"}] + [{"type": "nbody", "G": 0.1}] * shared,
        "kernels": [{"kernel": "push.glsl"}, {"kernel": "tint.glsl"}],
        "colliders": [{"type": "plane", "center": [0, -0.5, 0]}],
        "output": {"formats": ["npy"]},
    }


WAYS = [
    tuning(loop_iterations=0, one_group_rows=256),
    tuning(loop_iterations=0, queued_rows=3, group_size=4),
    tuning(loop_iterations=2000, slice_rows=8, one_group_rows=0),
    *(
        [DRIVERS["swiftshader"], DRIVERS["lavapipe26"], tuning(staged=2), tuning(field_slice=1)]
        * FULL
    ),
]


@pytest.mark.parametrize(
    ("seed", "shared"), [(0, False), (1, True), *([(2, True), (3, False)] * FULL)]
)
def test_how_the_loop_is_cut_changes_no_bit(plain_lodestone, seed, shared):
    scene = busy_scene(plain_lodestone, seed, shared)
    usual = plain_lodestone.bake(scene)
    assert column({0: usual[4]}, "P")[..., 1].min() >= -0.5 - 1e-6
    for env in WAYS:
        assert bits(plain_lodestone.bake(scene, env=env)) == bits(usual), env
    halved = plain_lodestone.bake(scene | {"time": {"frames": 3, "substeps": 4, "fps": 12}})
    assert bits(halved) == bits(usual)[::2]
    plain_lodestone.write("s.json", scene)
    plain_lodestone("run", "s.json", "-o", "parts", "--frames", "0-2", "--checkpoint-every", 2)
    plain_lodestone("run", "s.json", "-o", "parts", "--resume")
    plain_lodestone("run", "s.json", "-o", "whole")
    folder = plain_lodestone.folder
    assert frame_files(folder / "parts") == frame_files(folder / "whole")


@pytest.mark.parametrize("driver", ["swiftshader", "lavapipe26"])
def test_drivers_agree_on_a_close_encounter(plain_lodestone, driver):
    scene = few_bodies(PYTHAGOREAN, 3, 1, **FINE, tolerance=1e-11)
    assert bits(plain_lodestone.bake(scene, env=DRIVERS[driver])) == bits(
        plain_lodestone.bake(scene)
    )


def test_a_kernel_that_reads_others_shares_the_division(lodestone):
    """Two on a stiff spring, of which each would else see the other at another time."""
    lodestone.write("spring.glsl", main("force[id] = 50.0 * (TDIn_P(0, 1u - id) - TDIn_P());"))
    scene = one_particle([0, 0, 0], [0, 0, 0], 2, 1, kernels=[{"kernel": "spring.glsl"}])
    scene["particles"].append({"points": [[1, 0, 0]]})
    swing = 0.5 * np.cos(10)
    assert lodestone.bake(scene)[1]["P"][:, 0] == pytest.approx(
        [0.5 - swing, 0.5 + swing], abs=1e-4
    )


def test_a_tolerance_is_checked(lodestone):
    lodestone.write("s.json", FALL | {"tolerance": 0})
    assert "tolerance" in lodestone("compile", "s.json", code=2).stderr
    lodestone.write("s.json", FALL | {"tolerance": 1e-3, "integrator": "rk4"})
    assert "does nothing unless" in lodestone("compile", "s.json").stderr


@pytest.mark.parametrize("tolerance", [1e-6, 1e-12])
def test_a_jump_in_the_force_is_found_anywhere_in_a_step(plain_lodestone, tolerance):
    starts = [[x, 0.5, 0] for x in np.linspace(-1.9, -0.9, 40)]
    scene = FINE | {
        "tolerance": tolerance,
        "time": {"frames": 6, "dt": 1},
        "particles": [{"points": starts, "velocity": [1, 0, 0]}],
        "attractors": [{"position": [0, 0, 0]}],
        "field": {"max_radius": 1, "softening": 0.1},
    }
    assert np.linalg.norm(plain_lodestone.bake(scene)[5]["v"], axis=1) == pytest.approx(1, abs=1e-4)


def test_a_key_that_jumps_between_steps_acts_only_after_it(lodestone):
    def jump(before, after):
        return {"keys": [[0, before], [1, after]], "interpolation": "step"}

    gravity = {"type": "gravity", "acceleration": jump([0, 0, 0], [1, 0, 0])}
    far = {"position": [0, 1e4, 0], "weight": jump(0, 1e8)}
    scene = one_particle([0, 0, 0], [0, 0, 0], 3, 1, forces=[gravity], attractors=[far])
    expected = np.array([[0, 0, 0], [0, 0, 0], [1, 1, 0]])
    assert column(lodestone.bake(scene), "v")[:, 0] == pytest.approx(expected, abs=1e-4)


def test_a_kill_radius_follows_an_arc_that_is_one_piece(lodestone):
    """The first passes over the radius, though its chord goes through; the second the other way."""
    arcs = {"points": [[-0.25, 0, 0], [-0.25, -0.3, 0]], "velocity": [1, 2.4525, 0]}
    scene = ADAPTIVE | {
        "time": {"frames": 2, "dt": 0.5},
        "particles": [arcs],
        "attractors": [{"position": [0, 0, 0], "kill_radius": 0.1, "weight": 0}],
        "forces": [{"type": "gravity"}],
    }
    assert lodestone.bake(scene)[1]["id"].tolist() == [0]


def test_a_body_stops_pulling_when_it_is_killed(plain_lodestone):
    bodies = ([[0, 0, 0], [2, 0, 0]], [[0, 1, 0], [0, 0, 0]], [1, 1])
    grave = {"position": [2, 0, 0], "kill_radius": 0.5, "weight": 0}
    scene = few_bodies(bodies, 2, 16, **ADAPTIVE, attractors=[grave])
    assert plain_lodestone.bake(scene)[1]["v"] == pytest.approx(np.array([[0, 1, 0]]), abs=0.2)


def test_what_sees_only_floats_neither_fails_nor_loosens_a_fine_tolerance(plain_lodestone):
    keys = FINE | {"tolerance": 1e-12}
    plain_lodestone.bake(
        one_particle([1, 0.3, 0.2], [0, 0, 0], 5, 0.1, forces=[{"type": "turbulence"}]) | keys
    )
    plain_lodestone.write("tint.glsl", main("Cd[id] = TDIn_P();"))
    scene = few_bodies(kepler(0.6), 2, 2 * np.pi, **keys, kernels=[{"kernel": "tint.glsl"}])
    assert np.ptp(column(plain_lodestone.bake(scene), "P"), axis=0).max() < 1e-11
