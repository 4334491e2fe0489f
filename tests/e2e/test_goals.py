"""The force `goal`, against the damped spring's closed form."""

import numpy as np
import pytest
from meshes import ball, cuboid, sheet, turned
from numpy.testing import assert_allclose
from shape_scenes import assert_even, keyed, refusal, sequence, still, warnings_of

CENTER, ANGLES = np.array([1, -2, 3]), [20, -50, 110]
PLACED = {"center": CENTER.tolist(), "rotate": ANGLES}


def goals(lodestone, shape, count=5000, frames=2, source=None, **keys):
    """Each step of this scene puts a particle where its goal was."""
    scene = {
        "integrator": "direct",
        "time": {"frames": frames},
        "particles": [{"count": count} | (source or {})],
        "forces": [{"type": "goal", "shape": shape, "strength": 24}],
    }
    return lodestone.bake(scene | keys)


@pytest.mark.parametrize(
    ("integrator", "substeps", "error"),
    [("leapfrog", 40, 1e-2), ("euler", 40, 2e-2), ("rk4", 4, 2e-5), ("adaptive", 1, 2e-5)],
)
def test_a_spring_to_a_moving_point_whatever_the_mass(lodestone, integrator, substeps, error):
    goal = {"type": "goal", "strength": 25, "damping": 6}
    goal["shape"] = {"type": "point", "center": keyed(CENTER, CENTER + [2, 0, 0])}
    scene = {"integrator": integrator, "time": {"frames": 24, "substeps": substeps}}
    scene |= {"particles": [{"count": 5, "mass": {"min": 0.1, "max": 10}}], "forces": [goal]}
    for number, frame in lodestone.bake(scene).items():
        time, rate = number / 24, np.array([2, 0, 0])
        swing = -CENTER * np.cos(4 * time) - (rate + 3 * CENTER) / 4 * np.sin(4 * time)
        expected = CENTER + rate * time + swing * np.exp(-3 * time)
        assert_allclose(frame["P"], np.tile(expected, (5, 1)), atol=error)


@pytest.mark.parametrize("kind", ["box", "filled"])
def test_goals_are_spread_through_the_shape(lodestone, kind):
    shape = {"type": "box"} if kind == "box" else still(lodestone, *cuboid()) | {"fill": True}
    points = goals(lodestone, shape | PLACED | {"size": [1, 2, 3]})[1]["P"]
    assert_even((points - CENTER) @ turned(np.eye(3), ANGLES).T / [1, 2, 3] + 0.5)


def test_goals_follow_a_density(lodestone):
    vertices, triangles = sheet(3)
    shape = still(lodestone, vertices, triangles, dust=vertices[:, 0] + 0.5) | {"density": "dust"}
    x, _, z = goals(lodestone, shape)[1]["P"].T + 0.5
    assert_even(np.column_stack([x**2, z]))


def test_a_grid_is_filled_in_order_of_id(lodestone):
    shape = {"type": "grid", "size": [2, 1, 0], "resolution": [3, 2, 1]}
    expected = [[x, y, 0] for y in (-0.5, 0.5) for x in (-1, 0, 1)]
    assert_allclose(goals(lodestone, shape, 12)[1]["P"], expected * 2, atol=1e-6)


def test_a_goal_is_kept_while_others_die_and_is_not_the_birthplace(lodestone):
    box = {"type": "box"}
    frames = goals(
        lodestone, box, frames=8, source={"shape": box, "life": {"min": 0.1, "max": 0.5}}
    )
    assert 1000 < len(frames[7]) < 4000
    assert_allclose(frames[7]["P"], frames[1]["P"][frames[7]["id"]], atol=1e-6)
    assert_even(np.column_stack([frames[0]["P"][:, 0], frames[1]["P"][:, 0]]) + 0.5)


@pytest.mark.parametrize("fill", [False, True])
def test_a_goal_stays_on_its_spot_of_a_deforming_mesh(lodestone, fill):
    vertices, triangles = ball(20)
    strains = np.eye(3) + np.random.default_rng(1).uniform(-0.6, 0.6, (9, 3, 3))
    shape = sequence(lodestone, [(vertices @ strain, triangles) for strain in strains])
    frames = goals(lodestone, shape | {"fill": fill}, 500, frames=9)
    rest = frames[1]["P"] @ np.linalg.inv(strains[0])
    assert (np.linalg.norm(rest, axis=1).min() < 0.5) == fill
    for number in range(2, 9):
        assert_allclose(frames[number]["P"], rest @ strains[number - 1], atol=1e-5)


def test_particles_ride_a_turning_deforming_goal_without_lag(lodestone):
    vertices, triangles = sheet(2)
    meshes = [(vertices * [1 + frame / 24, 1, 1], triangles) for frame in range(25)]
    shape = sequence(lodestone, meshes)
    rest = goals(lodestone, shape, 100)[1]["P"]
    shape["rotate"] = keyed([0, 0, 0], [0, 0, 30])
    scene = {
        "integrator": "rk4",
        "time": {"frames": 24, "substeps": 4},
        "particles": [{"count": 100}],
        "forces": [{"type": "goal", "shape": shape, "strength": 900, "damping": 60}],
    }
    expected = turned(rest * [1 + 23 / 24, 1, 1], [0, 0, 30 * 23 / 24])
    # What is left is the goal's acceleration, under 0.6, over the strength.
    assert_allclose(lodestone.bake(scene)[23]["P"], expected, atol=0.6 / 900)


def test_a_new_topology_gives_new_goals_and_an_empty_mesh_none(lodestone):
    def raised(cells, height):
        return sheet(cells, lambda x, z: 0 * x + height)

    shape = sequence(lodestone, [([], []), raised(1, 1), ([], []), raised(3, 2), raised(2, 3)])
    frames = goals(lodestone, shape, frames=6)
    for frame, height in zip(frames.values(), [0, 0, 1, 1, 2, 3], strict=True):
        assert_allclose(frame["P"][:, 1], height, atol=1e-6)
    assert_even(frames[5]["P"][:, ::2] + 0.5)


def test_mistakes_and_warnings(lodestone):
    def scene(**keys):
        return {"particles": [{"count": 1}], "forces": [{"type": "goal"} | keys]}

    assert 'needs a "resolution"' in refusal(lodestone, scene(shape={"type": "grid"}))
    assert "forces[0].strength" in refusal(lodestone, scene(strength=-1))
    opened = still(lodestone, *sheet(1)) | {"fill": True}
    assert "needs a closed mesh" in refusal(lodestone, scene(shape=opened))
    assert warnings_of(lodestone, scene()) == ""
    stiff = scene(strength=keyed(0, 10_000), damping=100)
    assert "raise time.substeps to 7" in warnings_of(lodestone, stiff)
    assert warnings_of(lodestone, stiff | {"time": {"frames": 2, "substeps": 7}}) == ""
