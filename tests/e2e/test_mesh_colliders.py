"""Mesh colliders against closed forms, and against the primitives of the same shape."""

import numpy as np
import pytest
import reference
from harness import history
from meshes import ball, cuboid, distances, is_inside, mesh_collider, sheet, turned
from neighbor_scenes import source_of

GRAVITY = [{"type": "gravity", "acceleration": [0, -10, 0]}]


def scene_of(sources, colliders, frames, substeps=1, **keys):
    return {
        "time": {"frames": frames, "substeps": substeps},
        "particles": sources,
        "forces": GRAVITY,
        "colliders": colliders,
        "output": {"attributes": ["P", "v", "id"]},
    } | keys


def rough_floor(tilt=(0, 0, 0)):
    """Flat, 12 across, and cut up unevenly."""
    vertices, triangles = sheet(24, size=12)
    vertices[::2, ::2] += np.random.default_rng(0).uniform(-0.2, 0.2, (len(vertices[::2]), 2))
    return turned(vertices, tilt), triangles


@pytest.mark.parametrize("inside", [False, True])
def test_a_box_as_a_mesh_behaves_as_the_box_does(lodestone, inside):
    random = np.random.default_rng(1)
    starts = random.uniform(-0.45, 0.45, (2000, 3)) + [0, 0 if inside else 2, 0]
    sources = [
        source_of(lodestone, P=np.float32(starts), v=np.float32(random.normal(size=(2000, 3))))
    ]
    law = {"bounce": 0.6, "friction": 0.3, "size": [2, 1.6, 2.4], "rotate": [10, 30, 5]}
    box, mesh = (
        history(lodestone.bake(scene_of(sources, [collider | law], 30, 4)))
        for collider in ({"type": "box", "inside": inside}, mesh_collider(lodestone, *cuboid()))
    )
    assert (np.abs(np.diff(box["v"], axis=0)).max(axis=(0, 2)) > 1).mean() > 0.8
    # The rest came so near an edge, or to coming to rest, that a few skins decided.
    apart = np.abs(box["P"] - mesh["P"]).max(axis=(0, 2))
    assert np.median(apart) < 1e-4
    assert (apart < 2e-3).mean() > 0.98


def test_a_bounce_has_its_height_and_ends_in_rest(lodestone):
    floor = mesh_collider(lodestone, *sheet(2, size=4), bounce=0.5)
    tops = [{"points": [[0, 5, 0], [1, 5, 1], [0.3, 5, 0.7]]}]  # a vertex, an edge and a face
    life = history(lodestone.bake(scene_of(tops, [floor], 0, time={"frames": 120, "fps": 23})))
    flying = np.arange(24, 46)[:, None] / 23 - 1
    np.testing.assert_allclose(life["P"][24:46, :, 1] - 5 * flying + 5 * flying**2, 0, atol=5e-5)
    assert (life["P"][..., ::2] == life["P"][0, :, ::2]).all()
    assert (life["P"][80:] == life["P"][80]).all()
    assert np.abs(life["v"][80:]).max() < 1e-6


@pytest.mark.parametrize(("radius", "tilt"), [(0, (0, 0, 0)), (0, (9, 40, 5)), (0.3, (9, 40, 5))])
def test_a_sliding_particle_catches_on_no_edge(lodestone, radius, tilt):
    """They are born on the surface, and a ninth of them follow the edges themselves."""
    random = np.random.default_rng(2)
    starts = random.uniform(-2, 2, (9000, 3)) * [1, 0, 1] + [0, radius, 0]
    pushes = random.uniform(-2, 2, (9000, 3)) * [1, 0, 1]
    starts[:1000, 2], pushes[:1000, 2] = 0.5, 0
    starts, pushes, down = (turned(each, tilt) for each in (starts, pushes, [0, -10, 0]))
    sources = [
        source_of(lodestone, P=np.float32(starts), v=np.float32(pushes)) | {"radius": radius}
    ]
    floor = mesh_collider(lodestone, *rough_floor(tilt), bounce=1, use_radius=True)
    scene = scene_of(sources, [floor], 25, 2, forces=[GRAVITY[0] | {"acceleration": down.tolist()}])
    last = lodestone.bake(scene)[24]
    np.testing.assert_allclose(last["v"], pushes, atol=2e-3)
    np.testing.assert_allclose(last["P"], starts + pushes, atol=2e-3)


def test_friction_stops_a_slide_and_holds_on_a_slope(lodestone):
    def slide(slope, friction, velocity):
        floor = mesh_collider(lodestone, *rough_floor((0, 0, slope)), friction=friction)
        sources = [{"points": [[0, 0, 0]], "velocity": velocity}]
        return lodestone.bake(scene_of(sources, [floor], 49, 2))[48]

    three_in_four = -np.degrees(np.arctan(0.75))
    reference.assert_matches(slide(0, 0.5, [5, 0, 0]), ([[2.5, 0, 0]], [[0, 0, 0]]), 2e-4)
    reference.assert_matches(slide(three_in_four, 0.8, [0, 0, 0]), ([[0, 0, 0]], [[0, 0, 0]]), 1e-4)
    downhill = (6 - 0.5 * 8) * np.array([[0.8, -0.6, 0]])
    reference.assert_matches(
        slide(three_in_four, 0.5, [0, 0, 0]), (2 * downhill, 2 * downhill), 5e-4
    )


@pytest.mark.parametrize("steepness", [0.3, 3, 20])
def test_particles_come_to_rest_in_a_crease_and_in_a_funnel(lodestone, steepness):
    groove = sheet(2, lambda x, z: steepness * np.abs(x), 4)
    funnel = sheet(2, lambda x, z: steepness * np.hypot(x, z), 4)
    for (vertices, triangles), axes in ((groove, [0, 1]), (funnel, [0, 1, 2])):
        drops = [{"count": 200, "shape": {"type": "sphere", "radius": 0.02, "center": [0, 1, 0]}}]
        law = {"bounce": 0.3, "friction": 0.15}
        scene = scene_of(drops, [mesh_collider(lodestone, vertices, triangles, **law)], 240, 2)
        life = history(lodestone.bake(scene, "--frames", "230-239"))
        assert np.abs(life["P"][..., axes]).max() < 0.005 * max(steepness / 3, 1) ** 2
        assert np.abs(np.diff(life["P"], axis=0)).max() < 1e-4
        assert np.abs(life["v"]).max() < 1e-3


def test_a_deforming_mesh_passes_on_its_own_velocity(lodestone):
    vertices, triangles = sheet(4, size=4)
    rising = mesh_collider(
        lodestone, lambda f: vertices + [0, f / 8, 0], triangles, frames=13, bounce=0.5
    )
    last = lodestone.bake(scene_of([{"points": [[0.1, 0.75, 0.2]]}], [rising], 13, 3, forces=[]))[
        12
    ]
    reference.assert_matches(last, ([[0.1, 0.75 + 4.5 / 4, 0.2]], [[0, 4.5, 0]]), 1e-4)


def test_particles_slide_on_a_surface_that_twists_as_they_do_with_finer_steps(lodestone):
    """A saddle grows under them, and they keep to it."""
    vertices, triangles = sheet(8, size=6)

    def saddle(frame):
        return vertices + np.outer(vertices[:, 0] * vertices[:, 2], [0, frame / 400, 0])

    floor = mesh_collider(lodestone, saddle, triangles, frames=25, bounce=0)
    sources = [{"count": 500, "shape": {"type": "box", "size": [2, 0, 2]}, "velocity": [1, 0, 0.5]}]
    coarse, fine = (lodestone.bake(scene_of(sources, [floor], 25, each))[24] for each in (1, 16))
    assert np.quantile(distances(coarse["P"], saddle(24), triangles), 0.75) < 1e-4
    assert np.abs(coarse["P"] - fine["P"]).max() < 0.03


def test_a_turning_paddle_sweeps_a_floor_clean(lodestone):
    """It leans, and reaches through the floor, so their crease moves along both."""
    vertices, triangles = cuboid([6, 2, 0.01])
    spin = {"keys": [[0, [0, 0, 0]], [1, [0, 80, 0]]]}
    vertices = turned(vertices, [20, 0, 0])
    paddle = mesh_collider(lodestone, vertices, triangles, rotate=spin, bounce=0)
    dust = [{"count": 2000, "shape": {"type": "disc", "radius": 1.5, "inner_radius": 0.2}}]
    frames = lodestone.bake(scene_of(dust, [{"type": "plane", "friction": 0.5}, paddle], 25))
    normals = [turned(turned([0, 0, 1], [20, 0, 0]), [0, angle, 0]) for angle in (0, 80)]
    before, after = frames[0]["P"] @ normals[0], frames[24]["P"] @ normals[1]
    assert (np.abs(after) < 0.0051).mean() > 0.3
    assert (np.sign(before) == np.sign(after))[np.abs(before) > 0.005].all()
    assert frames[24]["P"][:, 1].min() >= 0


def test_a_landing_box_pushes_particles_out_over_a_floor_that_is_a_mesh(lodestone):
    press = {"type": "box", "center": {"keys": [[0, [0, 1, 0]], [0.5, [0, 0.3, 0]]]}}
    dust = [{"count": 500, "shape": {"type": "box", "size": [0.9, 0, 0.9]}}]
    last = lodestone.bake(scene_of(dust, [press, mesh_collider(lodestone, *rough_floor())], 20))[19]
    assert last["P"][:, 1].min() > 0
    assert np.abs(last["P"][:, ::2]).max(axis=1).min() >= 0.5 - 1e-5


def test_spheres_keep_their_radius_from_faces_edges_and_corners(lodestone):
    vertices, triangles = ball(8)
    rain = {"count": 3000, "shape": {"type": "sphere", "radius": 2, "surface": True}}
    rain |= {"radial_speed": {"min": -30, "max": -3}, "radius": {"min": 0.01, "max": 0.5}}
    collider = mesh_collider(lodestone, vertices, triangles, use_radius=True, bounce=0, friction=9)
    scene = scene_of([rain], [collider], 24, forces=[], output={"attributes": ["P", "pscale"]})
    gaps = np.array(
        [
            distances(f["P"], vertices, triangles) - f["pscale"]
            for f in lodestone.bake(scene).values()
        ]
    )
    assert gaps.min() > 0
    assert (gaps.min(axis=0) < 1e-4).mean() > 0.9


def test_grains_heap_up_in_a_mesh_as_in_the_box(lodestone):
    grains = {"shape": {"type": "grid", "size": [0.7, 0.9, 0.7], "resolution": [5, 6, 5]}}
    grains |= {"radius": 0.08, "velocity_spread": 0.3}
    law = {"size": [1, 2, 1], "bounce": 0, "friction": 0.3}
    box, mesh = (
        lodestone.bake(scene_of([grains], [each | law], 48, 8, contacts={}), "--frames", 47)[47]
        for each in ({"type": "box", "inside": True}, mesh_collider(lodestone, *cuboid()))
    )
    assert (np.abs(mesh["P"]) <= np.array([0.5, 1, 0.5]) - 0.08).all()
    assert abs(mesh["P"][:, 1].mean() - box["P"][:, 1].mean()) < 0.03
    assert np.median(np.abs(mesh["v"])) < 0.01


@pytest.mark.parametrize("size", [1, -1])
def test_those_born_on_it_are_on_its_front(lodestone, size):
    vertices, triangles = ball(12)
    weights = np.random.default_rng(3).dirichlet([1, 1, 1], (50, len(triangles)))
    starts = np.einsum("ptc,tcx->ptx", weights, size * vertices[triangles]).reshape(-1, 3)
    collider = mesh_collider(lodestone, vertices, triangles, size=size)
    sources = [source_of(lodestone, P=np.float32(starts))]
    last = lodestone.bake(scene_of(sources, [collider], 6))[5]
    assert not is_inside(last["P"], size * vertices, triangles).any()


def test_degenerate_triangles_are_harmless(lodestone):
    """Points, needles and doubles lie in the floor, and a sliver seals a crack in it."""
    vertices, triangles = sheet(2, size=8)
    vertices = np.vstack([vertices, [[2, 0, 2], [2 + 1e-7, 0, 2], [0, 0, 0]]])
    spoilt = [[4, 4, 4], [0, 0, 8], [0, 4, 8], [4, 9, 8], [4, 10, 8], [9, 10, 4], [4, 11, 1]]
    rain = {"count": 3000, "shape": {"type": "line", "from": [-3, 1, -3], "to": [3, 1, 3]}}
    sources = [
        rain,
        {"points": [[0, 0, 0], [2, 0, 2], [0, 1, 0]]},
        rain | {"velocity": [0.5, 0, 0]},
    ]
    clean, dirty = (
        lodestone.bake(scene_of(sources, [mesh_collider(lodestone, vertices, each)], 24))[23]
        for each in (triangles, np.vstack([spoilt, triangles]))
    )
    assert dirty["P"][:, 1].min() > 0
    np.testing.assert_allclose(dirty["P"], clean["P"], atol=1e-3)


def test_a_killing_mesh_takes_just_those_that_reach_it(lodestone):
    rain = {"count": 2000, "shape": {"type": "box", "size": [4, 0, 4], "center": [0, 1, 0]}}
    roof = mesh_collider(lodestone, *sheet(1, size=2), kill=True)
    frames = lodestone.bake(scene_of([rain | {"velocity": [0, -1e4, 0]}], [roof], 2))
    beside = np.abs(frames[0]["P"][:, ::2]).max(axis=1) > 1
    assert frames[1]["id"].tolist() == frames[0]["id"][beside].tolist()


def test_a_mesh_that_changes_its_polygons_jumps_with_a_warning(lodestone):
    for frame in range(6):
        vertices, triangles = sheet(1 + frame // 2)
        mesh_collider(lodestone, vertices - [0, frame // 2, 0], triangles, f"f.{frame:04d}")
    scene = scene_of([{"points": [[0.1, 0.01, 0.2]], "velocity": [0, -500, 0]}], [], 6)
    scene["colliders"] = [{"type": "mesh", "file": "f.####.obj", "bounce": 0}]
    scene["forces"] = [{"type": "gravity", "acceleration": [0, -1e4, 0]}]
    heights = history(lodestone.bake(scene))["P"][1:, 0, 1]
    np.testing.assert_allclose(heights, [0, 0, -1, -1, -2], atol=1e-4)
    assert "other polygons from frame 2 on" in lodestone("run", "scene.json", "--dry-run").stderr


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"inside": True}, "colliders[0].inside: a mesh has two sides"),
        ({"kill": True, "stick": True}, "colliders[0].stick: give kill or stick, not both"),
        ({"file": "none.obj"}, "colliders[0].file: none.obj"),
    ],
)
def test_mistakes_are_named(lodestone, keys, words):
    collider = mesh_collider(lodestone, *ball(5)) | keys
    lodestone.write("s.json", scene_of([{"count": 1}], [collider], 2))
    assert words in lodestone("run", "s.json", code=2).stderr
