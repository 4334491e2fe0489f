"""Lists and loops over neighbours, against brute force."""

import signal
import subprocess

import numpy as np
import pytest
from drivers import DRIVERS
from gravity_scenes import INSTANT
from harness import tuning
from kernels import main
from marks import slow, usual_then_slow
from neighbor_scenes import (
    NONE,
    assert_brute_force,
    flock_accelerations,
    source_of,
    squared_distances,
    survey,
)

RADIUS = 0.25


def lattice(dice):
    """Many ties, and pairs at just the radius."""
    return dice.integers(-6, 6, (700, 3)) * (RADIUS / 2)


def borders(dice):
    """Cells are 256/255 of the radius wide."""
    return dice.integers(-3, 3, (700, 3)) * (RADIUS * 256 / 255) + dice.normal(0, 1e-7, (700, 3))


def clumps(dice):
    centers = np.repeat(dice.uniform(-1e4, 1e4, (10, 3)), 70, axis=0)
    return np.vstack(
        [centers + dice.normal(0, 0.1, (700, 3)), [[1e30, -3e38, 0], [1e30, -3e38, 0.1]]]
    )


def far_out(dice):
    """Where floats lie about a cell apart, and either side of powers of two."""
    x = np.repeat([2.0**power for power in range(14, 28)], 50) * dice.choice([-1, 1], 700)
    return np.column_stack([x + dice.uniform(-0.6, 0.6, 700), dice.uniform(0, 0.3, (700, 2))])


CLOUDS = {
    "box": lambda dice: dice.uniform(-0.8, 0.6, (700, 3)),
    "lattice": lattice,
    "borders": borders,
    "clumps": clumps,
    "far out": far_out,
    "line": lambda dice: dice.uniform(-30, 30, (700, 1)) * [1, 0, 0],
    "sheet": lambda dice: dice.uniform(-2, 2, (700, 3)) * [1, 0, 1],
    "coincident": lambda dice: np.repeat(dice.uniform(-1, 1, (20, 3)), 35, axis=0),
    "one": lambda dice: dice.uniform(-1, 1, (1, 3)),
    "few": lambda dice: dice.uniform(-0.2, 0.2, (9, 3)),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_neighbours_are_those_of_brute_force(lodestone, name):
    points = CLOUDS[name](np.random.default_rng(1))
    frame = lodestone.bake(survey(lodestone, [source_of(lodestone, P=points)], RADIUS))[1]
    assert name == "one" or frame["met"].max() > 2
    assert_brute_force(frame, RADIUS)


def test_births_deaths_and_a_changing_radius(lodestone):
    """Those who die in a step are still met in it, so lives end in the first step of a frame."""
    box = {"shape": {"type": "box", "size": 1}, "velocity_spread": 1}
    sources = [box | {"count": 200, "life": life} for life in (0.01, 1 / 24 + 0.01)]
    radius = {"keys": [[0, 0.125], [0.25, 0.5]]}
    scene = survey(lodestone, [*sources, box | {"rate": 2400}], radius)
    frames = lodestone.bake(scene | {"time": {"frames": 4, "substeps": 3}})
    assert [len(frame) for frame in frames.values()] == [400, 300, 200, 300]
    for number in (1, 2, 3):
        assert_brute_force(frames[number], 0.125 + number / 16)


def test_a_flock_follows_its_formula_beside_a_list_of_another_radius(lodestone):
    dice = np.random.default_rng(2)
    points, velocities = dice.uniform(-1, 1, (2, 500, 3)).astype(np.float32)
    points[:3] = points[3]
    laws = [
        {"radius": 0.5, "separation": 2, "alignment": 3, "cohesion": 5},
        {"radius": 0.15, "separation": -7, "alignment": 0.5, "cohesion": 1},
    ]
    source = source_of(lodestone, P=points, v=velocities, mass=dice.uniform(1, 9, 500))
    forces = [{"type": "flock"} | law for law in laws]
    frame = lodestone.bake(survey(lodestone, [source], RADIUS, forces=forces) | INSTANT)[1]
    expected = sum(flock_accelerations(points, velocities, **law) for law in laws)
    assert frame["v"] == pytest.approx(expected, abs=1e-4)
    assert_brute_force(frame, RADIUS)


def test_a_lone_bird_takes_up_the_flocks_speed(lodestone):
    scene = {
        "integrator": "rk4",
        "time": {"frames": 25},
        "particles": [{"count": 1, "velocity": [0, 3, 4]}],
        "forces": [{"type": "flock", "speed": 2}],
    }
    speed = 2 + 3 / np.e
    assert lodestone.bake(scene)[24]["v"][0] == pytest.approx([0, 0.6 * speed, 0.8 * speed], 1e-5)


@pytest.mark.parametrize("math", ["exact", "fast"])
def test_loops_nest_and_break_and_read_any_row(lodestone, math):
    lodestone.write(
        "k.glsl",
        main("""
        vec3 sum = vec3(0.0);
        lodestone_for_neighbors(j) { sum.x++; break; }
        lodestone_for_neighbors(j) {
            if (TDIn_P(0, j).x < 0.0) continue;
            lodestone_for_neighbors(k) sum.y += TDIn_P(0, k).y * TDIn_P(0, j).x;
            sum.z += TDIn_P(0, j).z + TDIn_P(0, 0).z;
        }
        force[id] = sum;"""),
    )
    points = np.random.default_rng(3).uniform(-1, 1, (400, 3)).astype(np.float32)
    scene = INSTANT | {"math": math, "particles": [source_of(lodestone, P=points)]}
    scene |= {"neighbors": {"radius": RADIUS}, "kernels": [{"kernel": "k.glsl"}]}
    near = squared_distances(points) < RADIUS**2
    right, (x, y, z) = near & (points[:, 0] >= 0), points.T
    expected = np.column_stack([near.any(axis=1), (near @ y) * (right @ x), right @ (z + z[0])])
    actual = lodestone.bake(scene)[1]["v"]
    assert actual == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("most", usual_then_slow([1, 40], [3, 4, 32, 256]))
def test_lists_of_any_length_and_of_other_rows(lodestone, most):
    lodestone.write(
        "k.glsl",
        main("""
        uint next = id + 1u, hash = TDIn_NumNebrs(0, next);
        for (uint k = 0u; k <= cTDArraySize_Nebr; k++) hash = hash * 31u + TDIn_Nebr(0, next, k);
        found[id] = hash;"""),
    )
    points = np.random.default_rng(4).normal(0, 0.2, (600, 3)).astype(np.float32)
    scene = {
        "time": {"frames": 2},
        "attributes": {"found": {"type": "uint"}},
        "particles": [source_of(lodestone, P=points)],
        "neighbors": {"radius": 0.3, "max": most},
        "kernels": [{"kernel": "k.glsl"}],
        "output": {"attributes": ["P", "found"]},
    }
    squares = squared_distances(points)
    nearest = np.argsort(squares, axis=1, kind="stable")[:, :most]
    near = np.take_along_axis(squares, nearest, axis=1) < np.float32(0.3) ** 2
    lists, hashes = np.where(near, nearest, NONE).astype(np.uint32), near.sum(1).astype(np.uint32)
    for k in [*range(most), most - 1]:
        hashes = hashes * np.uint32(31) + lists[:, k]
    assert np.array_equal(lodestone.bake(scene)[1]["found"], [*hashes[1:], hashes[-1]])


@pytest.mark.parametrize("staged", [0, 2])
def test_neighbours_show_what_the_kernel_before_wrote(lodestone, staged):
    lodestone.write("first.glsl", main("mass[id] = 2.0 * TDIn_mass(0, 1u - id);"))
    lodestone.write("second.glsl", main("lodestone_for_neighbors(j) pscale[id] = TDIn_mass(0, j);"))
    scene = {
        "time": {"frames": 2},
        "particles": [{"points": [[0, 0, 0], [0.1, 0, 0]], "masses": [3, 5]}],
        "neighbors": {"radius": RADIUS},
        "kernels": [{"kernel": "first.glsl"}, {"kernel": "second.glsl"}],
    }
    assert lodestone.bake(scene, env=tuning(staged=staged))[1]["pscale"].tolist() == [6, 10]


def test_a_row_read_after_the_loop_is_itself(lodestone):
    """All in one cell, so that every search ends at the grid's very last point."""
    body = "lodestone_for_neighbors(j) force[id].x++; force[id].yz = TDIn_P(0, 0).yz;"
    lodestone.write("k.glsl", main(body))
    source = {"points": [[0.125, 0.25, 0.5], [0.5, 0.5, 0.5], [0.25, 0.75, 0.125]]}
    scene = INSTANT | {"particles": [source], "neighbors": {"radius": 1}}
    frame = lodestone.bake(scene | {"kernels": [{"kernel": "k.glsl"}]})[1]
    assert frame["v"].tolist() == [[2, 0.25, 0.5]] * 3


def test_a_list_is_stored_only_if_it_is_read(lodestone):
    def row_bytes(body):
        lodestone.write("k.glsl", main(body))
        scene = {"time": {"frames": 2}, "particles": [{"count": 9}], "neighbors": {"radius": 1}}
        lodestone.write("s.json", scene | {"kernels": [{"kernel": "k.glsl"}]})
        compiled = lodestone("compile", "s.json", "--json").json
        return sum(each.get("row_bytes", 0) for each in compiled["schedule"]["resources"])

    alone = row_bytes("force[id] = TDIn_P();")
    assert row_bytes("lodestone_for_neighbors(j) force[id] += TDIn_P(0, j);") - alone <= 64
    assert row_bytes("force[id] = vec3(TDIn_NumNebrs());") - alone > 32 * 4


def crowd(count):
    return {
        "time": {"frames": 2},
        "particles": [{"count": count, "shape": {"type": "sphere"}}],
        "forces": [{"type": "drag"}, {"type": "flock", "radius": 100}],
    }


def test_a_crowd_is_warned_of_and_finishes(lodestone):
    lodestone.write("s.json", crowd(1000))
    assert "lie within forces[1].radius of each other" in lodestone("run", "s.json").stderr
    assert (
        "warning"
        not in lodestone("run", "s.json", "--force", "--set", "forces.1.radius=0.2").stderr
    )


def test_a_vast_crowd_is_warned_of_at_once_and_can_be_stopped(plain_lodestone):
    command = [plain_lodestone.program, "run", plain_lodestone.write("s.json", crowd(300_000))]
    options = {"cwd": plain_lodestone.folder, "env": plain_lodestone.environment, "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as run:
        warned = any("lie within forces[1].radius" in line for line in run.stderr)
        run.terminate()
        assert run.wait(timeout=60) == 128 + signal.SIGTERM
    assert warned


@slow
def test_a_crowd_beyond_lavapipes_cap_on_loops_is_right(plain_lodestone):
    points = np.random.default_rng(5).uniform(-1, 1, (56_000, 3)).astype(np.float32)
    flock = {"type": "flock", "radius": 100, "separation": 0, "alignment": 0}
    scene = INSTANT | {"particles": [source_of(plain_lodestone, P=points)], "forces": [flock]}
    plain_lodestone.write("s.json", scene)
    plain_lodestone("run", "s.json", "--format", "npy", env=DRIVERS["lavapipe"], timeout=1200)
    actual = np.load(plain_lodestone.folder / "out/s/s.0001.npy")["v"]
    for row in range(0, len(points), 997):
        d = (np.delete(points, row, axis=0) - points[row]).astype(float) / 100
        weights = (1 - (d * d).sum(axis=1)) ** 2
        assert actual[row] == pytest.approx(weights @ d / weights.sum(), abs=1e-5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"neighbors": {}}, "radius"),
        ({"neighbors": {"radius": 0}}, "neighbors.radius"),
        ({"neighbors": {"radius": 1, "max": 257}}, "neighbors.max"),
        ({"contacts": {"iterations": 0}}, "contacts.iterations"),
        ({"contacts": {"bounce": 2}}, "contacts.bounce"),
        ({"contacts": True, "integrator": "direct"}, "need inertia"),
        ({"forces": [{"type": "flock"}] * 5}, "5 flocks, and the limit is 4"),
    ],
)
def test_mistakes_are_named(lodestone, keys, message):
    lodestone.write("s.json", {"time": {"frames": 2}, "particles": [{"count": 1}]} | keys)
    assert message in lodestone("compile", "s.json", code=2).stderr


def test_unused_neighbours_are_warned_of_and_shards_refused(lodestone):
    lodestone.write("s.json", crowd(10) | {"neighbors": {"radius": 1}})
    assert "neighbors: does nothing" in lodestone("compile", "s.json").stderr
    assert "meet their neighbours" in lodestone("run", "s.json", "--shard", "0/2", code=2).stderr


@slow
def test_a_kernel_that_meets_more_than_lavapipe_allows_is_refused(lodestone):
    lodestone.write("k.glsl", main("lodestone_for_neighbors(j) force[id] += TDIn_P(0, j);"))
    scene = crowd(70_000) | {"forces": [], "kernels": [{"kernel": "k.glsl"}]}
    lodestone.write("s.json", scene | {"neighbors": {"radius": 100}})
    assert "loop iterations" in lodestone("run", "s.json", code=3, env=DRIVERS["lavapipe"]).stderr
