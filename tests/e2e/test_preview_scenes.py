"""Outlines lie where a pinhole camera puts them, and a sweep's wedges each have their place."""

import itertools
import shutil

import numpy as np
import pytest
from harness import CONFIGS, FULL, ROOT
from pictures import Pinhole, pixels, spot
from PIL import Image, ImageSequence

CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
FACES = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
SIZE = (240, 180)


def cube_file(corners):
    """Each face has vertices of its own, and half are wound backwards."""
    vertices = [f"v {x} {y} {z}\n" for face in FACES for x, y, z in corners[list(face)]]
    return "".join(vertices) + "".join(f"f {i} {i + 1} {i + 2} {i + 3}\n" for i in range(1, 24, 4))


def turn(degrees):
    (a, b, c), (d, e, f) = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    about_x = np.array([[1, 0, 0], [0, a, -d], [0, d, a]])
    about_y = np.array([[b, 0, e], [0, 1, 0], [-e, 0, b]])
    return np.array([[c, -f, 0], [f, c, 0], [0, 0, 1]]) @ about_y @ about_x


def keyed(start, end):
    return {"keys": [[0, list(start)], [1, list(end)]]}


def along_edges(corners):
    shares = np.linspace(0, 1, 1500)[:, None]
    return np.vstack([corners[a] + shares * (corners[b] - corners[a]) for a, b in EDGES])


def hides(corners, eye, points):
    """Does the way from the eye to each point cross the surface of a sheared box?"""
    to_unit = np.linalg.inv(corners[[4, 2, 1]] - corners[0])
    start, way = (eye - corners[0]) @ to_unit, (points - eye) @ to_unit
    slabs = np.sort([-start / way, (1 - start) / way], axis=0)
    crossings = np.array([slabs[0].max(axis=1), slabs[1].min(axis=1)])
    return (crossings[0] < crossings[1]) & ((crossings > 0) & (crossings < 1 - 1e-6)).any(axis=0)


def rim(center, radius, eye):
    """Where rays from the eye touch a ball."""
    way = (eye - center) / np.linalg.norm(eye - center)
    sine = radius / np.linalg.norm(eye - center)
    across, along = np.linalg.svd(way[None])[2][1:]
    angles = np.linspace(0, 2 * np.pi, 400)[:, None]
    circle = np.cos(angles) * across + np.sin(angles) * along
    return center + radius * (sine * way + np.sqrt(1 - sine**2) * circle)


def draw(lodestone, bake, *options):
    size = "{}x{}".format(*SIZE)
    result = lodestone("preview", bake, "-o", "p.png", "--size", size, "--json", *options)
    return pixels(lodestone.folder / "p.png"), result


def near(spots):
    """The pixels that hold these places, and their neighbours."""
    inside = spots[((spots > -1) & (spots < np.add(SIZE, 1))).all(axis=1)]
    mask = np.zeros((SIZE[1] + 4, SIZE[0] + 4), bool)
    for right, down in itertools.product((1, 2, 3), repeat=2):
        mask[
            np.floor(inside[:, 1]).astype(int) + down, np.floor(inside[:, 0]).astype(int) + right
        ] = 1
    return mask[2:-2, 2:-2]


def ink_at(picture, spots):
    inside = spots[((spots > 0) & (spots < SIZE)).all(axis=1)].astype(int)
    assert len(inside) > 0
    return picture.max(axis=2)[inside[:, 1], inside[:, 0]]


@pytest.mark.parametrize("seed", range(12 if FULL else 1))
def test_outlines_lie_where_the_camera_sees_things_at_that_frame(lodestone, seed):
    dice = np.random.default_rng(seed)
    centers, angles = dice.uniform(-1, 1, (2, 4, 3)), dice.uniform(-90, 90, (2, 2, 3))
    sizes, shears = (
        dice.uniform(0.6, 1.6, (2, 2, 3)),
        np.eye(3) + dice.uniform(-0.1, 0.1, (5, 3, 3)),
    )
    for frame in range(5):
        lodestone.write(f"cube.{frame + 7}.obj", cube_file(CORNERS @ shears[frame]))

    def pose(i):
        keys = {"center": centers, "rotate": angles, "size": sizes}
        return {key: keyed(*values[:, i]) for key, values in keys.items()}

    scene = {
        "integrator": "none",
        "time": {"start": 7, "frames": 5, "fps": 4},
        "particles": [{"points": [[-2, 5, -2], [2, 6, 2]], "color": [0, 0, 0], "name": "few"}],
        "colliders": [
            {"type": "box", "only": "few", **pose(0)},
            {"type": "box", "size": 2, "until": "8f"},
            {"type": "box", "size": 3, "from": "11f"},
        ],
        "attractors": [{"position": keyed(*centers[:, 2]), "weight": 0, "kill_radius": 0.7}],
        "output": {"up_axis": "YZ"[(seed + 1) % 2], "scale": 100},
    }
    scene["colliders"].append({"type": "mesh", "file": "cube.#.obj", **pose(1)})
    lodestone("run", lodestone.write("s.json", scene), "-o", "out")
    to_file = 100 * (turn([90, 0, 0]) if scene["output"]["up_axis"] == "Z" else np.eye(3))

    def at_frame(values):
        return values[0] + 0.75 * (values[1] - values[0])

    def placed(corners, i):
        turned = (corners * at_frame(sizes)[i]) @ turn(at_frame(angles)[i]).T
        return turned + at_frame(centers)[i]

    solids = [placed(CORNERS, 0), placed(CORNERS @ shears[3], 1)]
    lines = np.vstack([along_edges(solid) for solid in solids])
    way = dice.normal(size=3)
    far = Pinhole(6 * way / np.linalg.norm(way), dice.uniform(-0.3, 0.3, 3), 45, SIZE)
    # From within the box, so that edges run past the eye.
    within = Pinhole(at_frame(centers)[0], placed(CORNERS, 0)[0], 120, SIZE)
    for camera in far, within:
        options = ["--frames", 10, *camera.options(to_file)]
        picture, result = draw(lodestone, "out", *options, "--outline", "colliders")
        assert result.json["outlines"] == {"drawn": 4, "left_out": 0}
        spots = camera.project(lines)
        assert ink_at(picture, spots).min() > 35
        hidden = np.any([hides(solid, camera.eye, lines) for solid in solids], axis=0)
        assert ink_at(picture, camera.project(lines[~hidden])).min() > 75
        if camera is far:
            assert np.median(ink_at(picture, camera.project(lines[hidden]))) < 75
        assert picture.max(axis=2)[~near(spots)].max() < 45

    picture, _ = draw(
        lodestone, "out", "--frames", 10, *far.options(to_file), "--outline", "attractors"
    )
    attractor = at_frame(centers)[2]
    middle, edge = far.project(attractor[None]), far.project(rim(attractor, 0.7, far.eye))
    assert ink_at(picture, np.vstack([middle, edge])).min() > 60
    rows, columns = np.nonzero((picture.max(axis=2) > 45) & ~near(edge))
    assert [columns.mean() + 0.5, rows.mean() + 0.5] == pytest.approx(middle[0], abs=0.6)


def test_particles_at_rest_touch_the_outline_however_far_from_zero(lodestone):
    """They rain in one plane, which the camera faces, and stick to what they hit."""
    lodestone.write("cube.obj", cube_file(CORNERS))
    x = 4096
    colliders = [
        {"type": "plane", "center": [x, -1, 0], "normal": [0.1, 1, 0], "rotate": [0, 0, 15]},
        {"type": "sphere", "center": keyed([x - 2, 0, 0], [x - 1.5, 0.2, 0]), "radius": 0.6},
        {"type": "box", "center": [x, 0.3, 0], "rotate": keyed([0, 0, 0], [0, 0, 30])},
        {"type": "mesh", "file": "cube.obj", "center": [x + 2, 0.5, 0], "rotate": [0, 0, 20]},
    ]
    points = [[x + offset, 2, 0] for offset in np.linspace(-3, 3, 41)]
    scene = {
        "precision": "extended",
        "time": {"frames": 13, "fps": 12},
        "particles": [{"points": points, "velocity": [0, -6, 0], "color": [1, 0, 0]}],
        "colliders": [each | {"stick": True} for each in colliders[: 4 if FULL else 3]],
    }
    lodestone("run", lodestone.write("s.json", scene), "-o", "out", "--format", "npy")
    options = ["--frames", 12, "--view", "front"]
    red = draw(lodestone, "out", *options, "--outline", "none")[0][..., 0]
    lines = draw(lodestone, "out", *options, "--exposure", -20)[0][..., 2]
    windows = np.lib.stride_tricks.sliding_window_view
    peaks = (red[1:-1, 1:-1] == windows(red, (3, 3)).max(axis=(2, 3))) & (red[1:-1, 1:-1] > 120)
    assert peaks.sum() > 30
    assert windows(lines, (3, 3)).max(axis=(2, 3))[peaks].min() > 55
    assert (lines > 55).mean() < 0.05


def test_only_geometry_that_the_bake_was_made_with_is_drawn(lodestone):
    lodestone.write("job/still.obj", cube_file(CORNERS + 1))
    lodestone.write("job/pull.csv", "x,y,z,kill_radius\n0,2,0,0.1\n")
    lodestone.write("job/start.csv", "x,y,z\n-3,-3,-3\n3,3,3\n")
    for frame in range(2):
        lodestone.write(f"job/moving.{frame}.obj", cube_file(CORNERS - frame))
    moving = {"type": "mesh", "file": "moving.#.obj"}
    scene = {
        "integrator": "none",
        "time": {"frames": 4},
        "particles": [{"file": "start.csv"}, {"rate": 1, "shape": moving, "normal_speed": 1}],
        "attractors": [{"file": "pull.csv"}],
        "colliders": [{"type": "plane", "center": [0, -4, 0]}],
        "forces": [{"type": "goal", "shape": {"type": "mesh", "file": "still.obj"}}],
    }
    lodestone("run", lodestone.write("job/s.json", scene), "-o", "job/out")
    (lodestone.folder / "job").rename(lodestone.folder / "moved")
    (lodestone.folder / "moved/start.csv").unlink()
    whole, result = draw(lodestone, "moved/out", "--frames", 3)
    assert (result.json["outlines"], result.stderr) == ({"drawn": 4, "left_out": 0}, "")

    lodestone("convert", "moved/out", "-o", "z", "--format", "npy", "--up-axis", "Z", "--scale", 64)
    assert np.abs(draw(lodestone, "z", "--frames", 3)[0] - whole).max() < 3

    # The last sample was held while the bake was made, and a later one has come since.
    lodestone.write("moved/moving.2.obj", cube_file(CORNERS))
    lodestone.write("moved/pull.csv", "x,y,z,kill_radius\n0,2,0,1\n")
    picture, result = draw(lodestone, "moved/out", "--frames", 3)
    assert result.json["outlines"] == {"drawn": 2, "left_out": 2}
    assert "attractors[0] is not drawn" in result.stderr and "pull.csv has changed" in result.stderr
    assert "particles[1] is not drawn" in result.stderr
    assert (picture != whole).any()

    bare, _ = draw(lodestone, "moved/out", "--frames", 3, "--outline", "colliders")
    assert (picture != bare).any()
    lodestone.write("moved/still.obj", cube_file(CORNERS + 2))
    picture, result = draw(lodestone, "moved/out", "--frames", 3)
    assert "still.obj has changed" in result.json["warnings"][2] and (picture == bare).all()
    (lodestone.folder / "moved/still.obj").unlink()
    picture, result = draw(lodestone, "moved/out", "--frames", 3)
    assert "forces[0] is not drawn: /" in result.json["warnings"][2] and (picture == bare).all()


def test_a_bake_of_the_release_is_drawn_bare_and_says_so(lodestone):
    bake = ROOT / "tests/fixtures/v1/bake"
    _, result = draw(lodestone, bake)
    assert "no outlines are drawn" in result.stderr and result.json["warnings"] == []
    assert len(draw(lodestone, bake, "--outline", "all")[1].json["warnings"]) == 1


def split(picture):
    """The tiles of a sweep's sheet, by row, and the band above each row."""
    gutter = (picture == (27, 30, 41)).all(axis=2)

    def runs(mask):
        return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)

    rows = runs(gutter.mean(axis=1) < 0.1)
    columns = runs(~gutter[rows[0, 0]])
    bands = [picture[top - rows[0, 0] : top] for top, _ in rows]
    return [[picture[a:b, c:d] for c, d in columns] for a, b in rows], bands


def test_a_sweep_has_a_labelled_row_for_each_wedge(lodestone):
    scene = {
        "time": {"frames": 8, "fps": 10},
        "particles": [
            {"points": [[0, 0, 0]], "color": [1, 0, 0]},
            {"points": [[-8, -4, 0], [8, 4, 0]], "color": [0, 0, 1]},
        ],
        "wedges": {
            "particles.0.velocity": [[10, 0, 0], [-5, 0, 0], [0, 0, 0]],
            "comment": ["ignored"],
            "particles.0.name": ['%s%n "é\n' + "x" * 50],
        },
    }
    lodestone("run", lodestone.write("s.json", scene), "-o", "out")
    (lodestone.folder / "out/wedge-1/.lodestone/frames/7.json").unlink()
    shutil.rmtree(lodestone.folder / "out/wedge-2")

    result = lodestone(
        "preview", "out", "-o", "s.png", "--size", 640, "--frames", "1-7x3", "--json"
    )
    sheet = pixels(lodestone.folder / "s.png")
    assert (result.json["picture"]["kind"], result.json["picture"]["height"]) == (
        "sweep",
        len(sheet),
    )
    assert result.json["wedges"] == "0-2" and "wedge-2" in result.json["warnings"][0]
    tiles, bands = split(sheet)
    drawn = [[tile.max() > 30 for tile in row] for row in tiles]
    assert drawn == [[True] * 3, [True, True, False], [False] * 3]
    width = tiles[0][0].shape[1]
    for row, column, x in [(0, 0, 1), (0, 1, 4), (0, 2, 7), (1, 0, -0.5), (1, 1, -2)]:
        expected = width / 2 + x * 0.92 * min(width / 16, len(tiles[0][0]) / 8)
        assert spot(tiles[row][column], 0)[0] + 0.5 == pytest.approx(expected, abs=1)
    assert len({band.tobytes() for band in bands}) == 3 and min(b.max() for b in bands) > 120

    # A label belongs to its wedge, and not to its row.
    lodestone("preview", "out", "-o", "s.png", "--size", 640, "--frames", "0-6x3", "--wedges", 1)
    assert (split(pixels(lodestone.folder / "s.png"))[1][0] == bands[1]).all()

    lodestone(
        "preview", "out", "-o", "s.gif", "--size", "400x120", "--wedges", "0,1", "--frames", "0-6x3"
    )
    with Image.open(lodestone.folder / "s.gif") as animation:
        shown = [
            np.asarray(f.convert("RGB")).astype(int) for f in ImageSequence.Iterator(animation)
        ]
    places = [[spot(half, 0)[0] for half in np.split(picture, 2, axis=1)] for picture in shown]
    steps = np.diff(places, axis=0)
    assert steps[0, 0] > 10 and steps == pytest.approx(
        steps[0, 0] * np.array([[1, -0.5]] * 2), abs=1.5
    )

    for bake, options, words in (
        ("out", ["--wedges", 3], "no wedge 3"),
        ("out", ["--wedges", 2], "run --resume"),
        ("out/wedge-0", ["--wedges", 0], "is for a sweep"),
        ("out", ["--size", "16x16"], "too small"),
    ):
        assert words in lodestone("preview", bake, "-o", "x.png", *options, code=2).stderr


@pytest.mark.skipif(not FULL, reason="bakes every example")
@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.json")), ids=lambda path: path.stem)
def test_every_example_is_made_again_from_its_bake_and_outlined_whole(plain_lodestone, path):
    lodestone = plain_lodestone
    lodestone("run", path, "-o", "out", "--set", "time.frames=2", "--set", "output.frames=null")
    assert draw(lodestone, "out")[1].json["outlines"]["left_out"] == 0
    lodestone("init", "--from", "out", "-o", "again.json")
    lodestone("run", "again.json", "-o", "again")
    lodestone("diff", "out", "again")
