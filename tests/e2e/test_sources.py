"""Where, when and how particles are born, and how they die."""

import numpy as np
import pytest
import reference

COUNT = 20_000
CENTER = np.array([1.0, -2.0, 3.0])
AXIS = np.array([2.0, -1.0, 2.0]) / 3


def assert_uniform(*shares):
    """Each is uniform on [0, 1], and each pair is independent, by a chi-squared test at 1e-6."""
    for share in shares:
        assert -1e-4 <= share.min() < 0.01
        assert 0.99 < share.max() <= 1 + 1e-4
    cells = [np.clip(share * 8, 0, 7).astype(int) for share in shares]
    for a, b in zip(cells, cells[1:] + cells[:1], strict=True):
        counts = np.bincount(a * 8 + b, minlength=64) if a is not b else np.bincount(a, minlength=8)
        chi_squared = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
        assert chi_squared < {8: 41, 64: 132}[len(counts)]


def turns(y, x):
    return np.arctan2(y, x) / (2 * np.pi) + 0.5


def about_axis(p):
    """Distance from AXIS, angle about it in turns, and height along it."""
    u = np.cross(AXIS, [1, 0, 0]) / np.linalg.norm(np.cross(AXIS, [1, 0, 0]))
    x, y = p @ u, p @ np.cross(AXIS, u)
    return np.hypot(x, y), turns(y, x), p @ AXIS


def test_every_shape_is_filled_uniformly(lodestone):
    lodestone.write("two.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 3\nf 1 2 3\nf 1 2 4\n")
    tilted = {"axis": list(AXIS * 5), "radius": 2}
    shapes = [
        {"type": "sphere", "radius": 2},
        {"type": "sphere", "radius": 2, "surface": True},
        {"type": "box", "size": [1, 2, 4]},
        {"type": "box", "size": [1, 2, 4], "surface": True},
        {"type": "disc", "inner_radius": 1, "thickness": 0.5} | tilted,
        {"type": "ring"} | tilted,
        {"type": "ring", "thickness": 2} | tilted,
        {"type": "line", "size": [2, 4, 0]},
        {"type": "grid", "size": [9, 0, 1], "resolution": [10, 1, 2000]},
        {"type": "point"},
        {"type": "mesh", "file": "two.obj"},
    ]
    sources = [{"count": COUNT, "shape": shape | {"center": list(CENTER)}} for shape in shapes]
    frame = lodestone.bake({"time": {"frames": 1}, "particles": sources})[0]
    points = (frame["P"] - CENTER).reshape(len(shapes), COUNT, 3)
    ball, shell, box, walls, disc, circle, torus, line, grid, point, mesh = points

    r = np.linalg.norm(ball, axis=1)
    assert_uniform((r / 2) ** 3, ball[:, 0] / r / 2 + 0.5, turns(ball[:, 1], ball[:, 2]))
    np.testing.assert_allclose(np.linalg.norm(shell, axis=1), 2, atol=1e-5)
    assert_uniform(shell[:, 0] / 4 + 0.5, turns(shell[:, 1], shell[:, 2]))
    assert_uniform(*(box / [1, 2, 4] + 0.5).T)
    on_face = np.isclose(np.abs(walls), [0.5, 1, 2], atol=1e-6, rtol=0)
    assert on_face.any(axis=1).all()
    np.testing.assert_allclose(on_face.mean(axis=0), np.array([8, 4, 2]) / 14, atol=0.015)
    assert_uniform(*(walls[on_face[:, 0], 1:] / [2, 4] + 0.5).T)

    r, angle, height = about_axis(disc)
    assert_uniform((r**2 - 1) / 3, angle, height / 0.5 + 0.5)
    r, angle, height = about_axis(circle)
    np.testing.assert_allclose(np.c_[r - 2, height], 0, atol=1e-5)
    assert_uniform(angle)
    r, angle, height = about_axis(torus)
    assert_uniform((r - 2) ** 2 + height**2, angle)
    assert r.mean() == pytest.approx(2 + 1 / 8, abs=0.015)  # R + a^2 / 4R for a solid torus

    np.testing.assert_allclose(line[:, 1], 2 * line[:, 0], atol=1e-5)
    assert_uniform(line[:, 0] / 2 + 0.5)
    z, x = np.meshgrid(np.linspace(-0.5, 0.5, 2000), np.linspace(-4.5, 4.5, 10), indexing="ij")
    np.testing.assert_allclose(grid, np.c_[x.ravel(), np.zeros(COUNT), z.ravel()], atol=1e-6)
    assert not point.any()
    tall = mesh[mesh[:, 2] > 0]
    assert len(tall) / COUNT == pytest.approx(0.75, abs=0.015)
    reach = tall[:, 0] + tall[:, 2] / 3
    assert_uniform(reach**2, tall[:, 0] / reach)


def test_initial_velocities_and_ranges(lodestone):
    disc = {"count": COUNT, "shape": {"type": "disc", "axis": list(AXIS), "inner_radius": 0.3}}
    ranges = {
        "mass": {"min": 1, "max": 3},
        "radius": {"min": 0.1, "max": 0.2},
        "life": {"min": 5, "max": 6},
        "color": {"min": [1, 0, 0], "max": [0, 0, 1]},
        "attributes": {"die": {"min": -2, "max": 3}},
    }
    frames = lodestone.bake(
        {
            "time": {"frames": 2, "substeps": 20},
            "particles": [
                disc | {"velocity": [1, 2, 3], "radial_speed": 2, "spin": 3},
                disc | {"velocity_spread": 2} | ranges,
                disc | {"circular_orbit": True, "mass": 4},
            ],
            "attractors": [{"position": [0, 0, 0], "weight": 9}],
            "attributes": {"die": {"type": "int"}, "home": {"type": "vec3", "default": "P"}},
            "output": {"attributes": ["P", "v", "mass", "pscale", "life", "Cd", "die", "home"]},
        }
    )
    spun, spread, orbiting = frames[0].reshape(3, COUNT)
    outward = spun["P"] / np.linalg.norm(spun["P"], axis=1, keepdims=True)
    expected = np.array([1, 2, 3]) + 2 * outward + np.cross(3 * AXIS, spun["P"])
    np.testing.assert_allclose(spun["v"], expected, atol=1e-5)
    assert_uniform(
        (np.linalg.norm(spread["v"], axis=1) / 2) ** 3,
        (spread["mass"] - 1) / 2,
        spread["pscale"] * 10 - 1,
        spread["life"] - 5,
        spread["Cd"][:, 2],
    )
    np.testing.assert_allclose(spread["Cd"].sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(np.bincount(spread["die"] + 2) / COUNT, [1 / 6] * 6, atol=0.015)
    assert np.array_equal(frames[1]["home"], frames[0]["P"])
    assert (np.cross(orbiting["P"], orbiting["v"]) @ AXIS > 0).all()
    before, after = (np.linalg.norm(frame["P"][-COUNT:], axis=1) for frame in frames.values())
    np.testing.assert_allclose(after, before, rtol=1e-4)


def test_a_moving_emitter_leaves_an_even_trail(lodestone):
    path = {"type": "point", "center": {"keys": [[0, [0, 0, 0]], [1, [100, 0, 0]]]}}
    frames = lodestone.bake(
        {
            "time": {"frames": 5, "fps": 4},
            "particles": [
                {"rate": 1000, "shape": path, "velocity": [0, 2, 0], "inherit_velocity": 0.5}
            ],
            "forces": [{"type": "gravity", "acceleration": [0, 0, -2]}],
            "output": {"attributes": ["P", "id", "age"]},
        }
    )
    assert [len(frame) for frame in frames.values()] == [0, 250, 500, 750, 1000]
    born = (np.arange(1000) + 0.5) / 1000
    age = 1 - born
    inner = slice(5, -5)  # at its ends the path has corners, and so no one velocity
    np.testing.assert_allclose(frames[4]["age"], age, atol=1e-6)
    expected = np.c_[100 * born + 50 * age, 2 * age, -(age**2)]
    np.testing.assert_allclose(frames[4]["P"][inner], expected[inner], atol=5e-5)


def test_inherited_velocity_survives_corners_and_jumps(lodestone):
    def carried(**more):
        center = {"keys": [[0, [0, 0, 0]], [0.5, [2, 0, 0]]]} | more
        return {"shape": {"type": "point", "center": center}, "inherit_velocity": 1}

    sources = [
        carried() | {"count": 1},
        carried() | {"count": 1, "at": 0.5},
        carried(loop=True) | {"rate": 1000},
        carried(interpolation="step") | {"rate": 1000},
    ]
    frame = lodestone.bake({"time": {"frames": 2, "fps": 1}, "particles": sources})[1]
    np.testing.assert_allclose(frame["v"][:, 0], [4] * 1002 + [0] * 1000, atol=1e-5)


def test_births_and_deaths_keep_their_times_and_ids(lodestone):
    frames = lodestone.bake(
        {
            "time": {"frames": 49, "substeps": 3, "fps": 12, "start": 1001, "preroll": 12},
            "particles": [
                {"rate": 2.5, "from": 0, "attributes": {"source": 0}},
                {"count": 3, "at": "1013f", "life": 1, "attributes": {"source": 1}},
                {"rate": 7, "from": 1, "until": 3, "attributes": {"source": 2}},
                {"count": 2, "velocity": [1, 0, 0], "attributes": {"source": 3}},
            ],
            "attributes": {"source": {"type": "int"}},
            "output": {"attributes": ["P", "id", "age", "source"]},
        }
    )
    counts = {n: np.bincount(frame["source"], minlength=4).tolist() for n, frame in frames.items()}
    assert counts[1001] == [0, 0, 0, 2]
    assert counts[1049] == [10, 0, 14, 2]
    assert [n for n in frames if counts[n][1] == 3] == list(range(1013, 1025))
    np.testing.assert_allclose(frames[1001]["P"][:, 0], 1, atol=1e-5)  # a second of pre-roll
    owners = {}
    for frame in frames.values():
        assert (np.diff(frame["id"]) > 0).all()
        assert (np.diff(frame["age"]) < 1 / 36).all()
        for particle in frame:
            assert owners.setdefault(particle["id"], particle["source"]) == particle["source"]
    assert sorted(owners) == list(range(29))


def test_release_and_ramps_follow_the_age(lodestone):
    source = {
        "count": 1,
        "velocity": [2, 0, 0],
        "life": 2,
        "release": 0.6,
        "color": [1, 0.5, 1],
        "radius": 0.5,
        "color_over_life": [[0.25, [1, 1, 1]], [0.75, [0, 1, 0.5]]],
        "radius_over_life": [[0, 0], [0.5, 1], [1, 0]],
    }
    frames = lodestone.bake(
        {
            "time": {"frames": 10, "fps": 4},
            "particles": [source],
            "forces": [{"type": "gravity", "acceleration": [0, -2, 0]}],
        }
    )
    assert [len(frame) for frame in frames.values()] == [1] * 8 + [0] * 2
    life = np.concatenate(list(frames.values()))
    age = np.arange(8) / 4
    free = np.maximum(age - 0.6, 0)
    reference.assert_matches(
        life, (np.c_[2 * free, -(free**2), 0 * age], np.c_[2 * (free > 0), -2 * free, 0 * age])
    )
    fade = np.interp(age / 2, [0.25, 0.75], [1, 0])
    np.testing.assert_allclose(life["Cd"], np.c_[fade, 0 * age + 0.5, (1 + fade) / 2], atol=1e-6)
    np.testing.assert_allclose(life["pscale"], (1 - np.abs(age - 1)) / 2, atol=1e-6)


def test_a_kill_radius_catches_even_a_particle_that_would_jump_it(lodestone):
    points = [[-10, y, 0] for y in (0, 0.09, 0.11, 1)]
    passing = {"keys": [[0, [0, 5, 0]], ["1f", [10, 5, 0]]]}
    frames = lodestone.bake(
        {
            "time": {"frames": 2},
            "particles": [
                {"points": [*points, [0, 0, 0]], "velocity": [1000, 0, 0]},
                {"points": [[2, 5, 0], [8, 5, 0]], "at": "0.5f"},  # behind it, and ahead of it
            ],
            "attractors": [
                {"position": [0, 1, 0]},
                {"position": [0, 0, 0], "kill_radius": 0.1},
                {"position": passing, "kill_radius": 0.1},
            ],
            "field": False,
        }
    )
    assert frames[1]["id"].tolist() == [2, 3, 5]


SHOWER = {
    "time": {"frames": 100, "substeps": 2},
    "particles": [
        {"rate": 300, "shape": {"type": "disc"}, "life": {"min": 0.5, "max": 1.5}},
        {"count": 200, "shape": {"type": "sphere"}, "velocity_spread": 1},
    ],
    "attractors": [{"position": [0, -1, 0], "kill_radius": 0.2}],
    "forces": [{"type": "gravity"}, {"type": "drag"}],
    "colliders": [{"type": "plane", "center": [0, -2, 0], "friction": 0.1}],
    "output": {"attributes": ["P", "v", "id", "mine"]},
    "attributes": {"mine": {"type": "int", "default": 1}},
}


def test_frames_depend_neither_on_the_length_nor_on_later_sources(lodestone):
    long = lodestone.bake(SHOWER)
    lodestone.bake(SHOWER, "--set", "time.frames=50")
    short = sorted(lodestone.folder.glob("bake2/*.npy"))
    assert len(short) == 50
    for path in short:
        assert path.read_bytes() == (lodestone.folder / "bake1" / path.name).read_bytes()

    extra = {"rate": 77, "mass": 3, "release": 0.1, "spin": 2, "attributes": {"mine": 0}}
    more = lodestone.bake(SHOWER | {"particles": [*SHOWER["particles"], extra]})
    for number, frame in long.items():
        kept = more[number][more[number]["mine"] == 1]
        assert (kept["P"].tobytes(), kept["v"].tobytes()) == (
            frame["P"].tobytes(),
            frame["v"].tobytes(),
        )
    assert len(more[99]) > len(long[99])


def test_memory_follows_the_living(plain_lodestone):
    def device_bytes(seconds):
        scene = {"time": {"frames": 24 * seconds + 1}, "particles": [{"rate": 20_000, "life": 1}]}
        plain_lodestone.write("s.json", scene)
        last = ["--frames", 24 * seconds, "--format", "npy", "-o", seconds]
        report = plain_lodestone("run", "s.json", "--json", *last).json
        ids = np.load(next(plain_lodestone.folder.glob(f"{seconds}/*.npy")))["id"]
        assert np.array_equal(ids, np.arange(20_000 * (seconds - 1), 20_000 * seconds))
        return report["device_bytes"]

    assert device_bytes(20) == device_bytes(2) < 2_000_000


def test_a_declared_attribute_takes_the_column_of_its_name(lodestone):
    header = "pos_x,pos_y,pos_z,vel_x,vel_y,vel_z,Radius,lifetime"
    lodestone.write("points.csv", f"{header}\n1,2,3,4,5,6,7,8\n")
    scene = {
        "time": {"frames": 1},
        "attributes": {"pos": {"type": "vec3"}, "vel": {"type": "vec3"}, "radius": {}},
        "particles": [{"file": "points.csv"}],
        "output": {"attributes": "P,pos,v,vel,pscale,radius,life"},
    }
    (row,) = lodestone.bake(scene)[0]
    assert np.hstack(row.item()) == pytest.approx([1, 2, 3, 1, 2, 3, 0, 0, 0, 4, 5, 6, 0.01, 7, 8])


@pytest.mark.parametrize("kind", ["box", "line", "grid"])
def test_a_shape_without_an_axis_spins_about_y(lodestone, kind):
    source = {"count": 8, "shape": {"type": kind}, "spin": 2}
    rows = lodestone.bake({"time": {"frames": 1}, "particles": [source]})[0]
    np.testing.assert_array_equal(rows["v"], np.cross([0, 2, 0], rows["P"]))
