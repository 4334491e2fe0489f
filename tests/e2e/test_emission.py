"""Births on turned shapes, and on meshes that are painted, filled or deforming."""

import os

import numpy as np
import pytest
from harness import FULL, ROOT
from meshes import ball, cuboid, distances, is_inside, sheet, turned, unit
from numpy.testing import assert_allclose
from printed_clips import samples
from shape_scenes import (
    assert_even,
    assert_shares,
    block,
    joined,
    keyed,
    named,
    refusal,
    sequence,
    still,
    warnings_of,
)

COUNT = 20_000
CENTER, ANGLES = [1, -2, 3], [20, -50, 110]
EMPTY = ([], [])


def burst(lodestone, shape, count=COUNT, **keys):
    source = {"count": count, "shape": shape} | keys
    return lodestone.bake({"time": {"frames": 1}, "particles": [source]})[0]


def test_rotate_turns_every_shape_with_its_axis(lodestone):
    shapes = [{"type": name} for name in ("sphere", "box", "disc", "ring", "line", "plummer")]
    shapes += [
        {"type": "grid", "size": [1, 2, 3]},
        still(lodestone, *ball(9)) | {"size": [1, 2, 3]},
    ]

    def bake(**keys):
        sources = [{"count": 64, "shape": shape | keys, "spin": 2} for shape in shapes]
        return lodestone.bake({"time": {"frames": 1}, "particles": sources})[0]

    plain, placed = bake(), bake(center=CENTER, rotate=ANGLES)
    assert_allclose(placed["P"], turned(plain["P"], ANGLES) + CENTER, atol=2e-5)
    assert_allclose(placed["v"], turned(plain["v"], ANGLES), atol=4e-5)


@pytest.mark.parametrize("kind", ["ring", "mesh"])
def test_a_turning_shape_passes_on_its_motion(lodestone, kind):
    shape = {"type": "ring"} if kind == "ring" else still(lodestone, *sheet(1))
    shape |= {"rotate": keyed([30, 0, 40], [30, 180, 40]), "center": keyed([0, 0, 0], CENTER)}
    source = {"rate": 2000, "shape": shape, "inherit_velocity": 0.5}
    scene = {"time": {"frames": 7}, "particles": [source]}
    frame = lodestone.bake(scene | {"output": {"attributes": ["P", "v", "age"]}})[6]
    born = 0.25 - frame["age"][:, None]
    arms = frame["P"] - frame["v"] * frame["age"][:, None] - born * CENTER
    normals = [turned([0, 1, 0], [30, 180 * time, 40]) for time in born[:, 0]]
    assert_allclose((arms * normals).sum(axis=1), 0, atol=2e-6)
    spin = turned([0, np.pi, 0], [0, 0, 40])
    assert_allclose(frame["v"], 0.5 * (CENTER + np.cross(spin, arms)), atol=1e-5)


def test_points_follow_area_and_skip_degenerate_triangles(lodestone):
    """Triangle n lies in the plane z = n."""
    corners = np.random.default_rng(1).uniform(-1, 1, (41, 3, 3))
    corners[..., 2] = np.arange(41)[:, None]
    corners[::5, 1:] = corners[::5, :1]
    corners[3::10, 2] = corners[3::10, 1]
    areas = np.abs(np.cross(*(corners[:, 1:] - corners[:, :1]).transpose(1, 0, 2))[:, 2])
    shape = still(lodestone, corners, np.arange(123).reshape(-1, 3))
    frame = burst(lodestone, shape, normal_speed=1)
    assert_shares(np.bincount(frame["P"][:, 2].round().astype(int), minlength=41), areas)
    assert_allclose(np.abs(frame["v"]), np.tile([0, 0, 1], (COUNT, 1)), atol=1e-6)


@pytest.mark.parametrize(("cells", "column", "density"), [(1, "dust", "dust"), (7, "red", "Cd.r")])
def test_points_follow_a_painted_density_within_triangles(lodestone, cells, column, density):
    vertices, triangles = sheet(cells)
    columns = named("red green blue", np.ones_like(vertices)) | {column: vertices[:, 0] + 0.5}
    shape = still(lodestone, vertices, triangles, **columns) | {"density": density}
    x, _, z = burst(lodestone, shape)["P"].T + 0.5
    assert_even(np.column_stack([x**2, z]), cells=8)


def test_nothing_is_born_where_the_density_is_zero(lodestone):
    vertices, triangles = sheet(4)
    shape = still(lodestone, vertices, triangles, dust=1e-30 * (abs(vertices[:, 0]) < 0.1))
    x = burst(lodestone, shape | {"density": "dust"})["P"][:, 0]
    assert_shares(np.histogram(x, 8, (-0.5, 0.5))[0], [0, 0, 1, 3, 3, 1, 0, 0])


@pytest.mark.parametrize("size", [[1, 2, 0.5], [-1, 2, 0.5]])
def test_colour_normal_and_uv_are_those_of_the_birthplace(lodestone, size):
    vertices, triangles = ball(12)
    columns = named("red green blue", vertices / 2 + 0.5) | named("nx ny nz", vertices)
    shape = still(lodestone, vertices, triangles, **columns, **named("s t", vertices[:, :2]))
    shape |= {"center": CENTER, "rotate": ANGLES, "size": size}
    keys = {"inherit": ["Cd", "N", "uv"], "color": [1, 0.5, 2], "normal_speed": 3}
    frame = burst(lodestone, shape, 2000, **keys)
    own = (frame["P"] - CENTER) @ turned(np.eye(3), ANGLES).T / size
    assert_allclose(frame["Cd"], (own / 2 + 0.5) * [1, 0.5, 2], atol=1e-5)
    assert_allclose(frame["uv"], own[:, :2], atol=1e-5)
    assert_allclose(frame["N"], turned(unit(own / size), ANGLES), atol=1e-5)
    assert_allclose(frame["v"], 3 * frame["N"], atol=1e-6)


@pytest.mark.parametrize("size", [[1, 2, 3], [1, -2, 3], [1e-15, 2e-15, 3e-15]])
def test_without_normals_in_the_file_faces_point_outward(lodestone, size):
    shape = still(lodestone, *cuboid()) | {"size": size}
    frame = burst(lodestone, shape, inherit=["N"], normal_speed={"min": 1, "max": 3})
    own = frame["P"] / np.abs(size)
    axes = np.abs(own).argmax(axis=1)
    assert_allclose(frame["N"], np.eye(3)[axes] * np.sign(own), atol=1e-6)
    assert_shares(np.bincount(axes), [6, 3, 2])
    assert_even((np.linalg.norm(frame["v"], axis=1, keepdims=True) - 1) / 2)


def test_a_scenes_own_attribute_wins_and_other_sources_get_its_default(lodestone):
    source = {"count": 1, "shape": still(lodestone, *sheet(1)), "inherit": ["N"]}
    scene = {
        "time": {"frames": 1},
        "attributes": {"N": {"type": "vec3", "default": [7, 8, 9]}},
        "particles": [source, source | {"attributes": {"N": [1, 2, 3]}}, {"count": 1}],
        "output": {"attributes": ["P", "N"]},
    }
    assert lodestone.bake(scene)[0]["N"].tolist() == [[0, 1, 0], [1, 2, 3], [7, 8, 9]]


@pytest.mark.parametrize("substeps", [1, 3])
def test_newborns_keep_up_with_a_deforming_surface(lodestone, substeps):
    """Each vertex has a steady velocity, so a particle that inherits it stays on its spot."""
    vertices, triangles = sheet(3)
    strain = np.random.default_rng(2).uniform(-3, 3, (3, 3))
    uv = named("s t", vertices[:, ::2])
    meshes = [(vertices + vertices @ strain * frame / 24, triangles, uv) for frame in range(7)]
    shape = sequence(lodestone, meshes) | {"rotate": ANGLES, "size": 2}
    source = {"shape": shape | {"center": keyed([0, 0, 0], CENTER)}, "inherit_velocity": 1}
    kinds = [{"rate": 2000}, *({"count": 50, "at": at} for at in ("0f", "2f", "2.4f", "5f"))]
    sources = [source | {"inherit": ["uv"]} | kind for kind in kinds]
    scene = {"time": {"frames": 6, "substeps": substeps}, "particles": sources}
    for number, frame in lodestone.bake(scene).items():
        rest = np.insert(frame["uv"], 1, 0, axis=1)
        velocity = turned(2 * rest @ strain, ANGLES) + CENTER
        assert_allclose(frame["v"], velocity, atol=1e-4)
        assert_allclose(frame["P"], turned(2 * rest, ANGLES) + velocity * number / 24, atol=3e-5)
    assert len(frame) == 200 + 417


def test_points_follow_the_areas_of_their_own_time(lodestone):
    vertices, triangles = sheet(1)
    pairs = [
        [(vertices, triangles), (vertices * [wide, 1, 1] + [0, 1, 0], triangles)]
        for wide in (1, 4, 0)
    ]
    shape = sequence(lodestone, [joined(*pair) for pair in pairs])
    sources = [{"count": COUNT, "shape": shape, "at": f"{frame}f"} for frame in range(3)]
    heights = lodestone.bake({"time": {"frames": 3}, "particles": sources})[2]["P"][:, 1]
    counts = [np.bincount(row.round().astype(int), minlength=2) for row in heights.reshape(3, -1)]
    assert_shares(counts, [[0.5, 0.5], [0.2, 0.8], [1, 0]])


def test_a_changing_topology_holds_and_gives_the_files_velocities(lodestone):
    def mesh(frame, moving):
        vertices, triangles = sheet(3 - frame % 3)
        velocities = named("vx vy vz", 0 * vertices + [frame + 1, 0, 0])
        return vertices + [0, frame, 0], triangles, velocities if moving else {}

    shape = sequence(lodestone, [mesh(frame, True) for frame in range(5)])
    source = {"shape": shape, "inherit_velocity": 1}
    scene = {
        "time": {"frames": 4, "substeps": 2},
        "particles": [
            source | {"rate": 2400},
            source | {"count": 9},
            source | {"count": 9, "at": "2f"},
        ],
        "output": {"attributes": ["P", "v", "age"]},
    }
    assert warnings_of(lodestone, scene) == ""
    frame = lodestone.bake(scene)[3]
    held = np.floor(3 - 24 * frame["age"] + 1e-4)
    assert frame["P"][:, 1].tolist() == held.tolist()
    assert_allclose(frame["v"], np.outer(held + 1, [1, 0, 0]), atol=1e-6)

    sequence(lodestone, [mesh(frame, False) for frame in range(5)])
    assert "changes its polygons and has no velocities" in warnings_of(lodestone, scene)
    assert not lodestone.bake(scene)[3]["v"].any()


def test_a_mesh_may_be_empty_while_nothing_is_born(lodestone):
    shape = sequence(lodestone, [EMPTY, sheet(1), sheet(1), EMPTY, EMPTY])
    source = {"rate": 24_000, "from": "1f", "until": "3f", "shape": shape}
    frame = lodestone.bake({"time": {"frames": 5}, "particles": [source]})[4]
    assert len(frame) == 2000
    assert_even(frame["P"][:, ::2] + 0.5)


def test_an_alembic_figure_emits_from_blenders_surface(lodestone):
    file = ROOT / "tests/fixtures/blender/shot.abc"
    truth = np.load(file.with_name("truth.npz"))
    triangles = samples(file, "mesh", "/rig/figure", fps=24)[0].triangles
    shape = {"type": "mesh", "file": str(file), "path": "/rig/figure", "density": "Weight.r"}
    source = {"count": 200, "shape": shape, "inherit": ["Cd", "N", "uv"]}
    sources = [source | {"at": f"{frame}f"} for frame in range(1, 6)]
    last = lodestone.bake({"time": {"start": 1, "end": 5}, "particles": sources})[5]
    for frame, born in enumerate(last.reshape(5, -1), 1):
        vertices = truth[f"shot/figure/{frame}/P"]
        assert distances(born["P"], vertices, triangles).max() < 3e-6
        assert is_inside(born["P"] - 0.01 * born["N"], vertices, triangles).mean() > 0.95
        assert born["uv"][:, 1].min() > 0.2  # only the upper part has any weight


def filled(lodestone, vertices, triangles, **keys):
    return burst(lodestone, still(lodestone, vertices, triangles) | {"fill": True} | keys)["P"]


def occupancy(points, cells):
    return np.histogramdd(points, cells, [(-1e-5, cell + 1e-5) for cell in cells])[0]


def test_fill_is_uniform_in_a_hollow_and_in_overlapping_parts(lodestone):
    hollow = block([1, 1, 1], [2, 2, 2])
    speck = ([[1, 1, 1], [2, 2, 2], [3, 3, 3]], [[0, 1, 2], [0, 0, 1], [2, 2, 2]])
    parts = (
        block([0, 0, 0], [3, 3, 3]),
        (hollow[0], hollow[1][:, ::-1]),
        block([2, 0, 0], [5, 1, 2]),
    )
    solid = np.zeros((5, 3, 3))
    solid[:3], solid[1, 1, 1], solid[3:, 0, :2] = 1, 0, 1
    points = filled(lodestone, *joined(*parts, (speck[0], speck[1][1:])))
    assert_shares(occupancy(points, solid.shape), solid)
    assert_even(points % 1)


def test_fill_needs_no_winding_or_welding(lodestone):
    vertices, triangles = cuboid()
    corners = np.random.default_rng(3).permuted(triangles, axis=1)
    placing = {"center": CENTER, "rotate": ANGLES, "size": [1, -2, 3]}
    points = filled(lodestone, vertices[corners], np.arange(36).reshape(-1, 3), **placing)
    assert_even((points - CENTER) @ turned(np.eye(3), ANGLES).T / [1, 2, 3] + 0.5)


def test_fill_is_not_fooled_by_lines_through_edges_and_vertices(lodestone):
    """So far out, y and z are multiples of a quarter, and most lines along X meet an edge."""
    solid = np.indices((7, 3, 3)).sum(axis=0) % 2 * (np.arange(7) % 3 > 0)[:, None, None]
    solid[0, 0, 0] = solid[6, 2, 2] = 1
    far = np.array([0, 2**21, 2**21])
    cubes = [block(cell + far, cell + far + 1) for cell in np.argwhere(solid)]
    points = filled(lodestone, *joined(*cubes)) - far
    assert_shares(occupancy(points, solid.shape), solid)
    assert_even(points[:, :1] % 1, cells=16)


def test_a_deforming_mesh_is_filled_as_it_then_is(lodestone):
    directions, triangles = ball(20)
    radii = np.random.default_rng(4).uniform(0.3, 1, (3, 20, 1))
    shapes = directions * radii + [[[0, 0, 0]], [[0, 3, 0]], [[0, 3, 2]]]
    shape = sequence(lodestone, [(vertices, triangles) for vertices in shapes]) | {"fill": True}
    sources = [{"count": 5000, "shape": shape, "at": at} for at in ("0f", "0.5f", "2f")]
    last = lodestone.bake({"time": {"frames": 3, "substeps": 2}, "particles": sources})[2]
    middles = [[0, 0, 0], [0, 1.5, 0], [0, 3, 2]]
    poses = shapes[0], shapes[:2].mean(axis=0), shapes[2]
    for points, vertices, middle in zip(last["P"].reshape(3, -1, 3), poses, middles, strict=True):
        cones = (vertices - middle)[triangles]
        weights = np.einsum("px,txc->ptc", points - middle, np.linalg.inv(cones))
        cone = weights.min(axis=2).argmax(axis=1)
        assert_shares(np.bincount(cone, minlength=len(cones)), np.linalg.det(cones))
        assert_even(weights[np.arange(len(points)), cone].sum(axis=1, keepdims=True) ** 3)


def test_attractors_are_scattered_over_and_through_a_mesh(lodestone):

    lodestone.write(
        "copy.glsl",
        "void main() { const uint id = TDIndex(); if (id >= TDNumElements()) return;\n"
        "P[id] = TDIn_P(1, id); }",
    )
    shape = still(lodestone, *block([0, 0, 0], [1, 2, 3])) | {"center": CENTER, "rotate": ANGLES}
    scene = {
        "time": {"frames": 2},
        "integrator": "none",
        "particles": [{"count": 2000}],
        "attractors": [{"count": 1000, "shape": shape | {"fill": fill}} for fill in (True, False)],
        "field": False,
        "kernels": [{"kernel": "copy.glsl"}],
    }
    own = (lodestone.bake(scene)[1]["P"] - CENTER) @ turned(np.eye(3), ANGLES).T / [1, 2, 3]
    assert_even(own[:1000], cells=3)
    assert_allclose(np.abs(own[1000:] - 0.5).max(axis=1), 0.5, atol=1e-5)


@pytest.mark.parametrize(("deforms", "turns"), [(True, True), (False, True), (False, False)])
def test_what_is_born_on_a_collider_stays_outside_it(lodestone, deforms, turns):
    directions, triangles = ball(14)
    meshes = [(directions * (1 + 0.2 * np.sin(frame)), triangles) for frame in range(7)]
    mesh = sequence(lodestone, meshes) if deforms else still(lodestone, *meshes[6])
    mesh |= {"center": CENTER, "rotate": keyed([0, 0, 0], [100, 200, 0]) if turns else [25, 50, 0]}
    kinds = [{"rate": 8000}, {"count": 300}, {"count": 300, "at": "2f"}]
    scene = {
        "time": {"frames": 7, "substeps": 2},
        "particles": [{"shape": mesh} | kind for kind in kinds],
        "forces": [{"type": "gravity"}],
        "colliders": [mesh],
    }
    points = lodestone.bake(scene)[6]["P"] - CENTER
    assert not is_inside(points, turned(meshes[6][0], [25, 50, 0]), triangles).any()


def test_memory_does_not_grow_with_the_length_of_a_sequence(plain_lodestone):
    lodestone, most = plain_lodestone, 1000 if FULL else 150
    shape = sequence(lodestone, [sheet(100, size=size) for size in (1, 2)])
    for frame in range(2, most + 1):
        os.link(*(lodestone.folder / f"shape.{number:04d}.ply" for number in (frame % 2, frame)))
    source = {"rate": 24, "shape": shape, "inherit_velocity": 1}

    def peak(frames):
        scene = {"particles": [source], "forces": [{"type": "goal", "shape": shape}]}
        lodestone.write("s.json", scene | {"time": {"frames": frames}})
        return lodestone.measure("run", "s.json", "--force", "--frames", frames - 1)[1]

    short = min(peak(10), peak(10))  # the first also compiles
    assert peak(most) - short < 25 * 500_000


def mistakes(lodestone):
    """The words of each message, and its source."""
    box, triangles = cuboid()
    ones = np.ones(8)
    plain = still(lodestone, box, triangles, "plain", dust=ones, debt=-ones, none=0 * ones)
    flipped = np.vstack([triangles[:1, ::-1], triangles[1:]])
    torn = sequence(lodestone, [(box, triangles)] * 2 + [(box, triangles[1:])], "torn")
    rewound = sequence(lodestone, [(box, triangles), (box, flipped)], "rewound")
    return {
        'open.ply: "fill" needs a closed mesh, and the edge from (': {
            "shape": still(lodestone, *sheet(1), "open") | {"fill": True}
        },
        'torn.0002.ply: "fill" needs a closed mesh': {"shape": torn | {"fill": True}},
        "wound in opposite ways": {"shape": rewound | {"fill": True}},
        "no face has any area at frame 1": {
            "shape": sequence(lodestone, [sheet(1), EMPTY], "gone")
        },
        'no number "Dust" to take the density from; it has ': {
            "shape": plain | {"density": "Dust"}
        },
        'the density "debt" is -1 at (': {"shape": plain | {"density": "debt"}},
        'the density "none" is 0 on every face': {"shape": plain | {"density": "none"}},
        "density: is painted on the surface": {"shape": plain | {"density": "dust", "fill": True}},
        "plain.ply: has no Cd to inherit": {"shape": plain, "inherit": ["Cd"]},
        "plain.ply: has no uv to inherit": {"shape": plain, "inherit": ["uv"]},
        'did you mean "Cd"': {"shape": plain, "inherit": ["cd"]},
        'inherit: needs a shape of type "mesh"': {"shape": {"type": "box"}, "inherit": ["N"]},
        'normal_speed: needs a shape of type "mesh"': {"normal_speed": 1},
        "normal_speed: needs the mesh's surface": {
            "shape": plain | {"fill": True},
            "normal_speed": 1,
        },
        "cannot follow an animated axis": {
            "shape": {"type": "disc", "rotate": keyed(CENTER, ANGLES)},
            "spin": 1,
        },
        "absent.####.obj: no file has this name": {"shape": plain | {"file": "absent.####.obj"}},
    }


def test_mistakes_are_named_before_anything_is_written(lodestone):
    for words, source in mistakes(lodestone).items():
        assert words in refusal(lodestone, {"particles": [{"rate": 100} | source]})
    moving = sequence(lodestone, [sheet(1)] * 5)
    source = {"count": 1, "shape": moving}
    assert "the limit is 64" in refusal(lodestone, {"particles": [source] * 65})
    assert "a mesh that does not change" in refusal(lodestone, {"attractors": [source]})
    clash = {"attributes": {"uv": {"type": "int"}}, "particles": [source | {"inherit": ["uv"]}]}
    assert "the scene declares another uv" in refusal(lodestone, clash)


def test_warnings(lodestone):
    specks = joined(block([0, 0, 0], [1, 1, 1]), block([9, 9, 9], [10, 10, 10]))
    source = {"count": 1, "shape": still(lodestone, *specks)}
    thin = {"particles": [source | {"shape": source["shape"] | {"fill": True}}]}
    assert "fills only 0.2% of its bounds" in warnings_of(lodestone, thin)
