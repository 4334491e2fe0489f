"""Grains: two at a time against closed forms, and heaps by what must hold of them."""

import numpy as np
import pytest
from clouds import cloud, save
from marks import slow, usual_then_slow
from neighbor_scenes import deepest_overlap
from orbits import column

GRAVITY = 9.81
ON_A_FLOOR = {
    "forces": [{"type": "gravity", "acceleration": [0, -GRAVITY, 0]}],
    "colliders": [{"type": "plane", "friction": 2, "bounce": 0}],
}


def grains(lodestone, points, velocities=0, masses=1, radii=0.1, frames=25, **contacts):
    count = len(points)
    columns = {
        "P": np.array(points, float),
        "v": np.broadcast_to(velocities, (count, 3)),
        "mass": np.broadcast_to(masses, count),
        "pscale": np.broadcast_to(radii, count),
    }
    return {
        "time": {"frames": frames, "substeps": 4},
        "particles": [{"file": save(lodestone, "grains.npy", cloud(**columns))}],
        "contacts": contacts,
        "output": {"attributes": ["P", "v", "mass", "pscale"]},
    }


def momenta(frames):
    return (column(frames, "v").astype(float) * column(frames, "mass")[..., None]).sum(axis=1)


@pytest.mark.parametrize("bounce", [0, 0.5, 1])
def test_a_head_on_meeting_follows_newton(lodestone, bounce):
    points, velocities = [[-0.7, 0, 0], [0.3, 0, 0]], [[2, 0, 0], [-1, 0, 0]]
    scene = grains(lodestone, points, velocities, [1, 3], [0.1, 0.25], bounce=bounce)
    last = lodestone.bake(scene)[24]
    expected = -0.25 + 3 * bounce * np.array([-0.75, 0.25])
    assert last["v"][:, 0] == pytest.approx(expected, abs=1e-3)
    assert last["P"][1, 0] - last["P"][0, 0] > 0.35 - 1e-5


@pytest.mark.parametrize("seed", usual_then_slow([0], [1, 2, 3]))
def test_a_cloud_keeps_its_momentum_and_gains_no_energy(lodestone, seed):
    dice = np.random.default_rng(seed)
    points = (np.indices((4, 4, 4)).reshape(3, -1).T - 1.5) * 0.4
    velocities = dice.normal(0, 0.3, (64, 3)) - points + [0.5, 0, 0]
    masses, radii = 10 ** dice.uniform(-1, 1, 64), dice.uniform(0.08, 0.19, 64)
    law = {"friction": dice.uniform(0, 1), "bounce": dice.uniform(0, 0.6)}
    frames = lodestone.bake(grains(lodestone, points, velocities, masses, radii, **law))
    energies = (column(frames, "mass") * (column(frames, "v") ** 2).sum(axis=2)).sum(axis=1)
    assert np.abs(momenta(frames) - momenta(frames)[0]).max() < 1e-6 * masses.sum()
    assert energies.max() == energies[0]
    assert energies[-1] < 0.7 * energies[0]


@pytest.mark.parametrize("friction", [0, 0.1])
def test_friction_takes_its_share_of_a_glancing_blow(lodestone, friction):
    """The line between them is along x as they meet, and they slide all the while."""
    velocities = [[0.1, 0.1, 0], [0, 0, 0]]
    scene = grains(lodestone, [[-20.01, -0.01, 0], [0, 0, 0]], velocities, 1, 10, friction=friction)
    last = lodestone.bake(scene)[24]
    assert last["v"][1] == pytest.approx([0.05, 0.05 * friction, 0], abs=5e-4)


def test_those_that_touch_nothing_keep_every_bit(lodestone):
    scene = grains(
        lodestone, [[0, 0, 0], [1, 0, 0], [1.4, 0, 0]], [[0, 3, 1], [1, 0, 0], [0, 0, 0]]
    )
    scene["forces"] = [{"type": "gravity"}, {"type": "drag"}]
    solid, ghostly = lodestone.bake(scene)[24], lodestone.bake(scene | {"contacts": False})[24]
    assert solid[0] == ghostly[0]
    assert solid["P"][2, 0] > ghostly["P"][2, 0] + 0.05


@pytest.mark.parametrize(("friction", "stays"), [(0.5, True), (0.2, False)])
def test_static_friction_holds_a_grain_on_a_slope(lodestone, friction, stays):
    """A slope of 0.36, on a large grain that is held."""
    scene = grains(lodestone, [[0, 0.1, 0]], frames=49, friction=friction)
    scene["particles"].append({"points": [[0, -10, 0]], "radius": 10, "release": 100})
    scene["forces"] = [{"type": "gravity", "acceleration": [3.6, -10, 0]}]
    frames = lodestone.bake(scene)
    crept = np.linalg.norm(frames[48]["P"][0] - frames[12]["P"][0])
    assert crept < 1e-5 if stays else crept > 1
    assert np.array_equal(frames[48]["P"][1], [0, -10, 0])


@pytest.mark.parametrize(("cohesion", "hangs"), [(12, True), (8, False)])
def test_cohesion_holds_what_weighs_less(lodestone, cohesion, hangs):
    scene = grains(lodestone, [[0, -0.2, 0]], cohesion=cohesion)
    scene["particles"].append({"points": [[0, 0, 0]], "radius": 0.1, "release": 100})
    scene["forces"] = ON_A_FLOOR["forces"]
    height = lodestone.bake(scene)[24]["P"][0, 1]
    assert height == pytest.approx(-0.2, abs=0.002) if hangs else height < -1


@pytest.mark.parametrize("substeps", usual_then_slow([4], [32]))
@pytest.mark.parametrize("count", [2, 30])
def test_grains_born_in_one_place_part_gently_at_any_step(lodestone, count, substeps):
    scene = grains(lodestone, np.zeros((count, 3)))
    frames = lodestone.bake(scene | {"time": {"frames": 25, "substeps": substeps}})
    assert deepest_overlap(frames[24]) < 0.01
    assert np.linalg.norm(column(frames, "v"), axis=2).max() < 0.3 * np.cbrt(count) * 1.5
    assert np.abs(momenta(frames)).max() < 1e-5


@pytest.mark.parametrize("mass", [1, 30])
def test_with_no_bounce_a_grain_stays_on_the_one_that_it_lands_on(lodestone, mass):
    scene = grains(lodestone, [[0, 0.1, 0], [0, 0.5, 0]], masses=[1, mass]) | ON_A_FLOOR
    heights = column(lodestone.bake(scene | {"time": {"frames": 25, "substeps": 8}}), "P")[:, 1, 1]
    assert heights[6:].max() < 0.3 + 0.05 * 0.2


def test_a_stream_from_a_point_does_not_stand_as_a_needle(lodestone):
    source = {
        "rate": 40,
        "until": 1,
        "radius": 0.05,
        "shape": {"type": "point", "center": [0, 0.5, 0]},
    }
    scene = {"time": {"frames": 49, "substeps": 6}, "particles": [source], "contacts": True}
    last = lodestone.bake(scene | ON_A_FLOOR)[48]
    assert last["P"][:, 1].max() < 0.5
    assert deepest_overlap(last) < 0.05


def test_too_long_a_step_is_warned_of(lodestone):
    tower = [[0, 0.01 + 0.02 * level, 0] for level in range(12)]
    scene = grains(lodestone, tower, radii=0.01, frames=13) | ON_A_FLOOR
    lodestone.write("s.json", scene | {"time": {"frames": 13}})
    assert "the step is too long for its speed or its load" in lodestone("run", "s.json").stderr
    assert (
        "warning" not in lodestone("run", "s.json", "--force", "--set", "time.substeps=16").stderr
    )


def poured(lodestone, friction, count, substeps, rest):
    """The frames until `rest` seconds after the last grain."""
    stream = {"type": "disc", "radius": 0.2, "center": [0, 0.4 + 0.06 * np.cbrt(count), 0]}
    source = {"rate": 250, "until": count / 250, "shape": stream, "velocity": [0, -1.5, 0]}
    source |= {"radius": {"min": 0.04, "max": 0.06}, "mass": {"min": 1, "max": 3}}
    time = {"frames": round(24 * (count / 250 + rest)), "substeps": substeps}
    scene = {"time": time, "particles": [source], "contacts": {"friction": friction}}
    return list(lodestone.bake(scene | ON_A_FLOOR).values())


def check_heap(frames):
    """Returns its steepness."""
    last = frames[-1]
    heights, reach = last["P"][:, 1], np.hypot(last["P"][:, 0], last["P"][:, 2])
    assert np.linalg.norm(last["v"], axis=1).max() < 0.01
    assert np.linalg.norm(last["P"] - frames[-13]["P"], axis=1).max() < 0.001
    assert deepest_overlap(last) < 0.05
    assert (heights > last["pscale"] - 1e-6).all()
    assert reach.max() < 2 * np.percentile(reach, 90)
    spout = frames[1]["P"][:, 1].max()
    if heights.max() < spout:  # else grains have been born inside the heap
        assert max(frame["P"][:, 1].max() for frame in frames[1:]) < spout + 0.1
    return (heights - last["pscale"]).mean() / reach.mean()


def test_poured_sand_comes_to_rest_in_a_heap(plain_lodestone):
    frames = poured(plain_lodestone, 0.6, 250, substeps=10, rest=3)
    assert check_heap(frames) > 0.15
    assert max(frame["v"][:, 1].max() for frame in frames[1:]) < 1.5  # as it left the spout


@slow
def test_a_heap_is_steeper_with_more_friction(plain_lodestone):
    flat, middling, steep = (
        check_heap(poured(plain_lodestone, f, 1000, 16, rest=6)) for f in (0.1, 0.3, 0.8)
    )
    assert 1.2 * flat < middling < steep / 1.2
