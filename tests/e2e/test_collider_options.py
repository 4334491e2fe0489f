"""`rotate`, `use_radius` and `stick`, on every kind of collider."""

import numpy as np
import pytest
import reference
from meshes import ball, mesh_collider, sheet, turned

GRAVITY = [{"type": "gravity", "acceleration": [0, -10, 0]}]
SHOWN = {"output": {"attributes": ["P", "v", "id"]}}


def test_a_turned_scene_gives_the_turned_frames(lodestone):
    def last_frame(degrees):
        def place(vector):
            return turned(vector, degrees).tolist()

        starts = np.random.default_rng(0).uniform(-1, 1, (500, 3)) + [0, 3, 0]
        colliders = [
            {"type": "plane", "center": place([0, -0.5, 0]), "friction": 0.2},
            {"type": "box", "center": place([0.5, 0, 0]), "size": [1, 1.5, 2]},
            {"type": "box", "inside": True, "size": [3, 9, 3]},
        ]
        scene = {
            "time": {"frames": 30, "substeps": 2},
            "particles": [{"points": place(starts), "velocity": place([1, 0, 0.5])}],
            "forces": [{"type": "gravity", "acceleration": place([0, -10, 0])}],
            "colliders": [each | {"rotate": degrees} for each in colliders],
        }
        return lodestone.bake(scene)[29]["P"]

    apart = np.abs(last_frame([25, -70, 130]) - turned(last_frame([0, 0, 0]), [25, -70, 130]))
    assert np.quantile(apart, 0.98) < 2e-4


@pytest.mark.parametrize("kind", ["plane", "box", "mesh"])
def test_a_turntable_carries_what_rests_on_it(lodestone, kind):
    """Its keys loop, from 360 back to 0."""
    table = {
        "plane": {"type": "plane"},
        "box": {"type": "box", "size": [4, 2, 4], "center": [0, -1, 0]},
        "mesh": mesh_collider(lodestone, *sheet(3, size=4)),
    }[kind]
    spin = {"keys": [[0, [0, 0, 0]], [4, [0, 360, 0]]], "loop": True}
    rim = np.pi / 2 * 0.5
    scene = {
        "time": {"frames": 6, "fps": 1, "substeps": 400},
        "particles": [{"points": [[0.5, 0, 0]], "velocity": [0, 0, -rim]}],
        "forces": GRAVITY,
        "colliders": [table | {"rotate": spin, "friction": 1}],
    }
    reference.assert_matches(lodestone.bake(scene)[5], ([[0, 0, -0.5]], [[-rim, 0, 0]]), 0.01)


def test_only_the_colliders_that_ask_meet_a_particles_radius(lodestone):
    boxes = [{"type": "box", "size": 2, "center": [x, 0, 0], "use_radius": x > 0} for x in (0, 5)]
    floor = {"type": "plane", "normal": [1, 0, 0], "rotate": [0, 0, 90], "use_radius": True}
    scene = {
        "time": {"frames": 2, "dt": 1 / 24, "substeps": 96},
        "particles": [{"points": [[0, 3, 0], [5, 3, 0], [9, 3, 0]], "radius": 0.25}],
        "forces": GRAVITY,
        "colliders": [*boxes, floor],
    }
    places = [[0, 1, 0], [5, 1.25, 0], [9, 0.25, 0]]
    reference.assert_matches(lodestone.bake(scene)[1], (places, np.zeros((3, 3))), 1e-5)


def keyed(first, last):
    """It rests for half a second, in which everything lands, and then moves."""
    return {"keys": [[0.5, first], [1.5, last]]}


@pytest.mark.parametrize("kind", ["plane", "sphere", "box", "mesh", "deforming"])
def test_what_sticks_moves_with_the_collider_and_never_drifts(lodestone, kind):
    vertices, triangles = ball(20)

    def swelling(frame):
        return vertices * np.interp(frame, [12, 36], [1, 2])

    collider, growth = {
        "plane": ({"type": "plane"}, 1),
        "sphere": ({"type": "sphere", "radius": keyed(1, 2)}, 2),
        "box": ({"type": "box", "size": keyed([1, 1, 1], [2, 3, 0.5])}, [2, 3, 0.5]),
        "mesh": (mesh_collider(lodestone, vertices, triangles, size=keyed(1, 2)), 2),
        "deforming": (mesh_collider(lodestone, swelling, triangles, "d", frames=37), 2),
    }[kind]
    collider |= {"center": keyed([0, 0, 0], [3, 1, 0]), "rotate": keyed([0, 0, 0], [170, 40, 0])}
    rain = {"count": 300, "shape": {"type": "disc", "radius": 0.45, "center": [0, 2, 0]}}
    scene = {
        "time": {"frames": 48, "substeps": 2},
        "particles": [rain | {"velocity": [0, -20, 0]}],
        "forces": GRAVITY,
        "colliders": [collider | {"stick": True}],
    }
    frames = lodestone.bake(scene | SHOWN)
    np.testing.assert_allclose(frames[11]["P"][:, ::2], frames[0]["P"][:, ::2], atol=2e-5)
    assert not frames[11]["v"].any()
    carried = turned(frames[11]["P"] * growth, [170, 40, 0]) + [3, 1, 0]
    np.testing.assert_allclose(frames[37]["P"], carried, atol=1e-4)
    assert frames[47].tobytes() == frames[37].tobytes()
    np.testing.assert_allclose(frames[24]["v"], (frames[25]["P"] - frames[23]["P"]) * 12, atol=0.3)


def test_a_particle_sticks_to_what_it_meets_first_and_dies_on_what_kills(lodestone):
    scene = {
        "time": {"frames": 2},
        "particles": [{"points": [[x, 2, 0] for x in (0, 3, 6)], "velocity": [0, -900, 0]}],
        "colliders": [
            {"type": "plane", "stick": True},
            {"type": "sphere", "center": [3, 0, 0], "kill": True},
            {"type": "box", "center": [6, 0, 0], "bounce": 0},
        ],
    }
    last = lodestone.bake(scene | SHOWN)[1]
    assert last["id"].tolist() == [0, 2]
    reference.assert_matches(last, ([[0, 0, 0], [6, 0.5, 0]], np.zeros((2, 3))), 1e-4)
