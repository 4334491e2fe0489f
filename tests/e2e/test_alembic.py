"""What Alembic allows beyond Blender's exports, against closed forms; and files that are wrong."""

import struct

import alembic_files as abc
import numpy as np
import pytest
from alembic_files import Series, Thing, param
from harness import ROOT
from numpy.testing import assert_allclose
from printed_clips import at_corners, face_normals, refusal, samples, volume

CORNERS = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
SHOT = (ROOT / "tests/fixtures/blender/shot.abc").read_bytes()


@pytest.fixture
def save(lodestone):
    return lambda *arguments: lodestone.write("a.abc", abc.archive(*arguments))


def tetrahedron(**options):
    return abc.mesh([CORNERS], [FACES], **options)


def rotation(axis, degrees):
    """For rows."""
    x, y, z = np.divide(axis, np.linalg.norm(axis))
    cross, angle = np.array([[0, z, -y], [-z, 0, x], [y, -x, 0]]), np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def affine(linear, origin=(0, 0, 0)):
    return np.block([[np.asarray(linear), np.zeros((3, 1))], [np.array([[*origin, 1]])]])


def moved(places, matrix):
    return places @ matrix[:3, :3] + matrix[3, :3]


def random_operation(random, name):
    vector = random.uniform(0.5, 1.5, 3) * random.choice([-1, 1], 3)
    degrees = random.uniform(-400, 400)
    general = affine(np.diag(vector) + random.uniform(-0.2, 0.2, (3, 3)), vector)
    axis = np.eye(3)["xyz".find(name[-1])]
    return {
        "scale": (vector, affine(np.diag(vector))),
        "translate": (vector, affine(np.eye(3), vector)),
        "rotate": ([*vector, degrees], affine(rotation(vector, degrees))),
        "matrix": (general, general),
    }.get(name, (degrees, affine(rotation(axis, degrees))))


def random_hierarchy(seed, thing):
    """Returns its top, and the matrix from the thing to the world."""
    random, world, inherits = np.random.default_rng(seed), np.eye(4), True
    for _ in range(3):
        names = random.permutation(abc.OPERATIONS)
        values, matrices = zip(*(random_operation(random, name) for name in names), strict=True)
        world = world @ np.linalg.multi_dot(matrices[::-1]) if inherits else world
        own = bool(random.random() < 0.7)
        thing = abc.transform([list(zip(names, values, strict=True))], {"below": thing}, own)
        inherits &= own
    return thing, world


@pytest.mark.parametrize("seed", range(8))
def test_transforms(save, seed):
    normals = np.cross(*(CORNERS[np.transpose(FACES)][1:] - CORNERS[np.transpose(FACES)][0]))
    both = {"given": tetrahedron(N=param("uni", normals)), "lacking": tetrahedron()}
    top, world = random_hierarchy(seed, Thing(children=both))
    (sample,) = samples(save({"top": top}), "mesh")
    assert_allclose(sample.P, np.tile(moved(CORNERS, world), (2, 1)), atol=2e-6)
    assert_allclose(volume(sample), abs(np.linalg.det(world)) / 3, rtol=1e-4)
    assert_allclose(sample.corners["N"], face_normals(sample).repeat(3, axis=0), atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_a_matrix_turns_steadily_between_its_samples(save, seed):
    random = np.random.default_rng(seed)
    axis, degrees = random.normal(size=3), random.uniform(-170, 170)
    start = rotation(random.normal(size=3), random.uniform(0, 360))

    def matrix(time):
        stretch = np.diag([(-1) ** seed, 1 + time, 2])
        return affine(stretch @ start @ rotation(axis, degrees * time), [time, 0, 0])

    times = [0, 0.1, 0.5, 0.77, 1]
    child = abc.mesh([CORNERS + time for time in times], [FACES], sampling=1)
    top = abc.transform([[("matrix", matrix(time))] for time in (0, 1)], {"child": child})
    clip = samples(save({"top": top}, [(abc.ACYCLIC, times)]), "mesh")
    for time, sample in zip(times, clip, strict=True):
        assert_allclose(sample.P, moved(CORNERS + time, matrix(time)), atol=1e-6)


@pytest.mark.parametrize(
    ("sampling", "times"),
    [
        ((0.5, [-1]), [-1, -0.5, 0, 0.5, 1, 1.5]),
        ((2, [1, 1.25, 1.5, 2]), [1, 1.25, 1.5, 2, 3, 3.25]),
        ((abc.ACYCLIC, [0, 1, 5, 6, 8, 20]), [0, 1, 5, 6, 8, 20]),
    ],
)
def test_sampling_with_repeats_at_both_ends(save, sampling, times):
    heights = [1, 1, 2, 3, 3, 3]
    file = save({"a": abc.points([[[0, y, 0]] for y in heights], sampling=1)}, [sampling])
    assert [(s.frame, s.P[0, 1]) for s in samples(file, "points", fps=4)] == [
        (4 * time, y) for time, y in zip(times, heights, strict=True)
    ]


def test_what_never_changes_has_one_sample(save):
    still = abc.transform([[("rotate_x", 90)]] * 9, {"a": abc.mesh([CORNERS] * 9, [FACES] * 9)})
    file = save({"still": still, "other": abc.mesh([CORNERS, 2 * CORNERS], [FACES])})
    (sample,) = samples(file, "mesh", "still")
    assert sample.P.tolist() == [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, -1, 0]]


def test_between_its_samples_an_object_is_interpolated_or_held(save):
    pair = [CORNERS, 3 * CORNERS]
    things = {
        "a_fast": abc.mesh([CORNERS + i for i in range(4)], [FACES], sampling=1),
        "b_steady": abc.mesh(pair, [FACES]),
        "c_rewired": abc.mesh(pair, [FACES, FACES[::-1]]),
        "d_fast": abc.points([CORNERS + i for i in range(4)], sampling=1),
        "e_same": abc.points(pair),
        "f_others": abc.points(pair, [range(4), range(4, 8)]),
    }
    file = save(things, [(0.5, [2e-6])])
    for kind in ("mesh", "points"):
        sizes = [sample.P[[5, 9], 0].tolist() for sample in samples(file, kind)]
        assert_allclose(sizes, [[1, 1], [2, 1], [3, 3], [3, 3]], atol=1e-5)


def test_visibility(save):
    def dot(x):
        return abc.points([[[x, 0, 0]]])

    below = {"defers": dot(1).visible(-1), "insists": dot(2).visible(1), "silent": dot(3)}
    file = save({"a": Thing(children=below).visible(1, 0, -1), "never": dot(4).visible(0)})
    assert [list(s.P[:, 0]) for s in samples(file, "points")] == [[1, 2, 3], [2], [1, 2, 3]]
    assert '"/never" holds is hidden at all times' in refusal(file, "points", "/never")


def test_instances_of_instances(save):
    def shifted(x, **children):
        return abc.transform([[("translate", [x, 0, 0])]], children)

    things = {
        "a": shifted(1, dot=abc.points([[[0, 0, 0]]])),
        "b": shifted(10, copy=abc.instance("/a")),
        "c": shifted(100, copy=abc.instance("/b"), dot=abc.instance("/a/dot")),
    }
    assert list(samples(save(things), "points")[0].P[:, 0]) == [1, 11, 111, 100]
    assert list(samples(save(things), "points", "/c/copy/copy", "/c/copy")[0].P[:, 0]) == [111]


@pytest.mark.parametrize("mirror", [1, -1])
def test_attributes_of_every_scope(save, mirror):
    stored = np.ravel([face[::-1] for face in FACES])
    params = {
        "whole": param("con", [7]),
        "face": param("uni", [10, 11, 12, 13], type="f8"),
        "vertex": param("var", [0.5, -1.5, 2.5, 6e-8], type="f2"),
        "corner": param("fvr", stored),
        "indexed": param("fvr", [3, 2, 1, 0], 3 - stored),
        "flat": param("vtx", CORNERS.ravel(), metadata="arrayExtent=3"),
        "st": param("vtx", CORNERS),
        "tint": param("uni", [[255, 51, 0]], [0] * 4, "u1", "interpretation=rgb"),
        "stale": param("fvr", [1, 2, 3]),
        "wide": param("con", np.ones((1, 16))),
    }
    things = {"a": tetrahedron(params=params), "b": tetrahedron()}
    (sample,) = samples(save({"t": abc.transform([[("scale", [mirror, 1, 1])]], things)}), "mesh")
    vertices = sample.triangles.ravel()[:12]
    expected = {
        "whole": 7,
        "face": np.repeat([10, 11, 12, 13], 3)[:, None],
        "vertex": np.float16([[0.5], [-1.5], [2.5], [6e-8]])[vertices],
        "corner": vertices[:, None],
        "indexed": vertices[:, None],
        "flat": CORNERS[vertices],
        "uv": CORNERS[vertices, :2],
        "Cd": [[1, 0.2, 0]] * 12,
        "stale": 0,
    }
    for name, values in expected.items():
        assert_allclose(at_corners(sample, name)[:12], values, rtol=1e-6, err_msg=name)
        assert (at_corners(sample, name)[12:] == (name == "Cd")).all()
    assert "wide" not in sample.vertices


def test_points_are_carried_by_their_transform(save):
    cloud = abc.points(
        [[[1, 0, 0]]],
        [[41]],
        velocities=Series([[[0, 0, 3]]], extent=3),
        widths=param("con", [0.5]),
        params={
            "Color": param("var", [[0.25, 0.5, 1, 0.75]]),
            "kind": param("var", [-3], type="i2"),
        },
    )
    steps = [[("translate", [0, 0, t]), ("rotate_z", 90 * t), ("scale", [2] * 3)] for t in range(3)]
    file = save({"a": abc.transform(steps, {"cloud": cloud}), "b": abc.points([[[0, 0, 0]]])})
    for time, sample in enumerate(samples(file, "points")):
        turn = rotation([0, 0, 1], 90 * time)
        assert_allclose(sample.vertices["v"], [[0, np.pi, 7] @ turn, [0, 0, 0]], atol=1e-3)
        assert_allclose(sample.vertices["pscale"], [[0.5], [0.01]])
        assert sample.vertices["Cd"].tolist() == [[0.25, 0.5, 1], [1, 1, 1]]
        assert sample.vertices["Alpha"].tolist() == [[0.75], [1]]
        assert sample.vertices["id"].tolist() == [[41], [0]]
        assert sample.vertices["kind"].tolist() == [[-3], [0]]


def parabola(t):
    return np.column_stack([t, np.square(t), np.zeros_like(t)])


@pytest.mark.parametrize(
    ("basis", "controls"),
    [
        ("catmull_rom", parabola(np.arange(-1, 4))),
        ("bspline", parabola(np.arange(-1, 4)) - [0, 1 / 3, 0]),
        ("bezier", np.c_[np.arange(7) / 3, np.divide([0, 0, 1, 3, 5, 8, 12], 3), np.zeros(7)]),
        ("hermite", [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 2, 0], [2, 4, 0], [1, 4, 0]]),
        ("power", np.c_[[0, 0, 1, 0, 0, 0, 1, 1], [0, 1, 0, 0, 0, 1, 2, 1], np.zeros(8)]),
    ],
)
def test_every_cubic_basis_can_draw_a_parabola(save, basis, controls):
    params = {"along": param("var", [0, 1, 2] * 2), "strand": param("uni", [5, 6], type="i4")}
    (sample,) = samples(
        save({"a": abc.curves([controls] * 2, basis=basis, params=params)}), "curves"
    )
    along = np.tile(np.linspace(0, 2, 25), 2)
    assert_allclose(sample.P, parabola(along), atol=1e-6)
    assert_allclose(sample.vertices["along"][:, 0], along, atol=1e-6)
    assert sample.vertices["strand"][:, 0].tolist() == [5] * 25 + [6] * 25
    assert sample.lines.tolist() == [[i, i + 1] for i in range(49) if i != 24]


@pytest.mark.parametrize("periodic", [False, True])
def test_a_nurbs_circle(save, periodic):
    square = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0]]
    members = {
        "w": Series([[1, 0.5**0.5] * 4 + [1]]),
        ".orders": Series([[3]], "u1"),
        ".knots": Series([[0, 0, 0, 1, 1, 3, 3, 4, 4, 9, 9, 9]]),
    }
    circle = abc.curves([np.c_[square, [0] * 9]], "each", "bspline", periodic, members=members)
    (sample,) = samples(save({"a": circle}), "curves")
    assert_allclose(np.linalg.norm(sample.P, axis=1), 1, atol=1e-6)
    assert (len(sample.P), len(sample.lines)) == (49 - periodic, 48)
    assert (np.cross(*sample.P[sample.lines.T])[:, 2] > 0.1).all()


@pytest.mark.parametrize("basis", abc.BASES)
def test_curves_too_short_for_their_basis_are_lines(save, basis):
    strands = [CORNERS[:1], CORNERS[:0], CORNERS[:2], CORNERS[:3]]
    (sample,) = samples(save({"a": abc.curves(strands, basis=basis)}), "curves")
    assert sample.P.tolist() == np.vstack(strands).tolist()
    assert sample.lines.tolist() == [[1, 2], [3, 4], [4, 5]]


def doubled(times):
    thing = Thing()
    for _ in range(times):
        thing = Thing(children={"a": thing, "b": thing})
    return thing


def looped():
    """The top object is its own child."""
    file = bytearray(abc.archive({"a": Thing()}))
    (root,) = struct.unpack_from("<Q", file, 8)
    (top,) = struct.unpack_from("<Q", file, root + 24)
    struct.pack_into("<Q", file, top + 16, top)
    return bytes(file)


def alone(thing, *samplings):
    return abc.archive({"a": thing}, samplings)


MISTAKES = {
    "the file is empty": b"",
    "HDF5 format": b"\x89HDF\r\n\x1a\n" + bytes(99),
    "the file is unfinished": SHOT[:5] + b"\0" + SHOT[6:],
    "the file is cut short": SHOT[:-1],
    "nested more than 256 deep": looped(),
    "or within themselves": alone(Thing(children={"b": abc.instance("/a")})),
    "more than 250000 objects": alone(doubled(40)),
    '/a: an instance of "/b"': alone(abc.instance("/b")),
    '/a: an instance of "/a"': alone(abc.instance("/a")),
    "times are out of order": alone(tetrahedron(), (abc.ACYCLIC, [1, 0])),
    "/a at 1 s: the file is damaged: a face uses a vertex": alone(
        abc.mesh([CORNERS, CORNERS[:3]], [FACES])
    ),
    "do not add up": alone(tetrahedron(**{".faceCounts": Series([[3, 3, 3, 4]], "i4")})),
    "vertex 2 is not finite": alone(abc.mesh([CORNERS + np.c_[[0, 0, np.inf, 0]]], [FACES])),
    "transform is not finite": alone(abc.transform([[("rotate_x", np.nan)]], {"b": tetrahedron()})),
    "too few values": alone(abc.transform([[("matrix", [1, 2, 3])]], {"b": tetrahedron()})),
    '"uv" uses a value that is not there': alone(tetrahedron(uv=param("uni", [[0, 0]], range(4)))),
    "more than 128 attributes": alone(
        tetrahedron(params={f"a{i}": param("con", [i]) for i in range(128)})
    ),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_mistakes_are_named(lodestone, words):
    assert words in refusal(lodestone.write("a.abc", MISTAKES[words]), "mesh")


def test_a_truncated_file_stops_a_run_before_anything_is_written(lodestone):
    lodestone.write("a.abc", SHOT[: len(SHOT) // 2])
    lodestone.write("scene.json", {"particles": [{"file": "a.abc"}]})
    for command in (["run", "scene.json", "-o", "out"], ["info", "a.abc"]):
        assert "a.abc: the file is cut short" in lodestone(*command, code=2).stderr
    assert not (lodestone.folder / "out").exists()


def test_many_frames_need_no_more_memory_than_few(plain_lodestone):
    def peak(frames):
        cloud = np.arange(12000, dtype="f4").reshape(-1, 3)
        thing = abc.points(
            [cloud + frame for frame in range(frames)], [np.arange(4000)], sampling=1
        )
        plain_lodestone.write("a.abc", alone(thing, (1 / 24, [1 / 24])))
        scene = {"time": {"frames": frames}, "particles": [{"count": 1}]}
        plain_lodestone.write("scene.json", scene | {"attractors": [{"file": "a.abc"}]})
        return plain_lodestone.measure("info", "scene.json")[1]

    assert peak(1000) < peak(10) + 4e6


def test_info_gives_the_largest_count_of_points_that_begin_with_none(lodestone):
    clouds = [np.zeros((count, 3)) for count in (0, 5, 2)]
    lodestone.write("sparks.abc", abc.archive({"sparks": abc.points(clouds)}))
    facts = lodestone("info", "sparks.abc", "--json").json["objects"]["/sparks"]
    assert (facts["vertices"], facts["most_vertices"]) == (0, 5)
