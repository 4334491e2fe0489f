"""The force `curve`, against its formula and a search of every line."""

import numpy as np
import pytest
from gravity_scenes import INSTANT
from harness import ROOT
from meshes import turned, unit
from neighbor_scenes import source_of
from numpy.testing import assert_allclose
from shape_scenes import keyed, refusal, warnings_of

SHOT = str(ROOT / "tests/fixtures/blender/shot.abc")
LAW = {"type": "curve", "follow": 2, "suction": 3, "orbit": -5, "radius": 0.7}


def obj(*strands):
    lines = [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in np.float32(np.vstack(strands))]
    ends = np.cumsum([0, *map(len, strands)]) + 1
    lines += ["l " + " ".join(map(str, range(a, b))) for a, b in zip(ends, ends[1:], strict=False)]
    return "\n".join(lines) + "\n"


def formula(points, *strands):
    """The accelerations, and which points have no other part of a curve that is almost as near."""
    starts, spans, befores, afters = [], [], [], []
    for strand in strands:
        span = np.diff(strand, axis=0)
        closed = (strand[0] == strand[-1]).all()
        padded = np.pad(unit(span), ((1, 1), (0, 0)), "wrap" if closed else "edge")
        starts += [strand[:-1]]
        spans += [span]
        befores += [padded[:-2]]
        afters += [padded[2:]]
    starts, spans, befores, afters = map(np.vstack, (starts, spans, befores, afters))
    offsets = points[:, None] - starts
    alongs = ((offsets * spans).sum(axis=2) / (spans**2).sum(axis=1)).clip(0, 1)
    inwards = spans * alongs[..., None] - offsets
    gaps = np.linalg.norm(inwards, axis=2)
    rows, line = np.arange(len(points)), gaps.argmin(axis=1)
    along, inward, gap = alongs[rows, line, None], inwards[rows, line], gaps[rows, line, None]
    rivals = (gaps < gap + 1e-5) & (np.linalg.norm(inwards - inward[:, None], axis=2) > 1e-9)

    radius, length = LAW["radius"], np.linalg.norm(spans[line], axis=1, keepdims=True)
    own, other = spans[line] / length, np.where(along > 0.5, afters[line], befores[line])
    corner = length * np.minimum(along, 1 - along) / np.minimum(radius, length / 2)
    tangent = unit(own + (other - own) * (0.5 - corner / 2).clip(0))
    across = inward - tangent * (inward * tangent).sum(axis=1, keepdims=True)
    across /= np.hypot(np.linalg.norm(across, axis=1, keepdims=True), radius / 10)
    total = (
        LAW["follow"] * tangent + LAW["suction"] * across + LAW["orbit"] * np.cross(across, tangent)
    )
    return total * (1 - (gap / radius) ** 2).clip(0) ** 2, ~rivals.any(axis=1)


def assert_formula(found, points, *strands):
    expected, clear = formula(np.float64(points), *strands)
    assert clear.mean() > 0.8
    assert expected.any(axis=1).mean() > 0.1
    assert_allclose(found[clear], expected[clear], atol=2e-3)


def scattered(seed, reach=2):
    return np.float32(np.random.default_rng(seed).uniform(-reach, reach, (1500, 3)))


def accelerations(lodestone, points, **keys):
    source = source_of(lodestone, P=points) | {"mass": {"min": 0.1, "max": 10}}
    return lodestone.bake(INSTANT | {"particles": [source], "forces": [LAW | keys]})[1]["v"]


def wander(seed, count):
    steps = np.random.default_rng(seed).normal(0, 1.5 / count**0.5, (count, 3))
    return np.float64(np.float32(steps.cumsum(axis=0) - steps.sum(axis=0) / 2))


def test_a_straight_line_by_hand(lodestone):
    points = np.float32([[0, 0, 0], [0.35, 0, 0], [0, 0, 0.71], [0, 1.35, 0]])
    found = accelerations(
        lodestone, points, **{"file": lodestone.write("c.csv", "x,y,z\n0,-1,0\n0,1,0\n").name}
    )
    soft = 5 / 26**0.5
    expected = [[0, 2, 0], np.multiply([-3 * soft, 2, 5 * soft], 9 / 16), [0, 0, 0], [0, 9 / 8, 0]]
    assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("count", [3, 40, 600])
def test_the_nearest_line_of_several_curves_acts(lodestone, count):
    loop = wander(count, 5)
    strands = [wander(count + 1, count), np.vstack([loop, loop[:1]]), wander(count + 2, 2)]
    lodestone.write("c.obj", obj(*strands))
    points = scattered(count)
    placing = {"center": [0.1, 0.2, 0.3], "rotate": [20, -50, 110], "size": [1, -0.5, 1.2]}
    placed = [
        turned(each * placing["size"], placing["rotate"]) + placing["center"] for each in strands
    ]
    assert_formula(accelerations(lodestone, points, file="c.obj", **placing), points, *placed)


def test_listed_points_may_repeat(lodestone):
    strand, points = wander(1, 9), scattered(1)
    keys = {"points": np.repeat(strand, [2, 1, 3, 1, 1, 2, 1, 1, 2], axis=0).tolist()}
    source = source_of(lodestone, P=points)
    found = lodestone.bake(INSTANT | {"particles": [source], "forces": [LAW | keys]})[1]["v"]
    assert_formula(found, points, strand)


def test_a_curve_that_moves_deforms_and_changes_its_points(lodestone):
    strands = [wander(seed, count) for seed, count in enumerate([30, 30, 30, 7, 7])]
    for frame, strand in enumerate(strands):
        lodestone.write(f"c.{frame}.obj", obj(strand))
    curve = LAW | {"file": "c.#.obj", "rotate": keyed([0, 0, 0], [0, 240, 0])}
    points, times = scattered(2, 1.2), [0, 0.5, 1.5, 2.5, 3, 3.5]
    poses = [strands[0], np.mean(strands[:2], axis=0), np.mean(strands[1:3], axis=0)]
    poses += [strands[2], strands[3], np.mean(strands[3:], axis=0)]
    for time, pose in zip(times, poses, strict=True):
        source = source_of(lodestone, P=points) | {"at": f"{time}f"}
        scene = {
            "integrator": "direct",
            "time": {"frames": 5, "substeps": 2},
            "particles": [source],
        }
        lodestone.write(
            "first.glsl",
            "void main() { const uint id = TDIndex(); if (id >= TDNumElements()) return;\n"
            "if (first[id].w == 0.0) first[id] = vec4(TDIn_v(), 1.0); }",
        )
        scene |= {"attributes": {"first": {"type": "vec4"}}, "kernels": [{"kernel": "first.glsl"}]}
        scene |= {"forces": [curve], "output": {"attributes": ["P", "first"]}}
        found = lodestone.bake(scene)[4]["first"][:, :3]
        assert_formula(found, points, turned(pose, [0, 10 * time, 0]))


def test_the_adaptive_integrator_sees_a_moving_curve_within_a_step(lodestone):
    line = {"points": [[0, -9, 0], [0, 9, 0]], "center": keyed([0, 0, 0], [1, 0, 0])}
    source = {"count": 50, "shape": {"type": "box", "size": 0.4}}
    scene = {"particles": [source], "forces": [LAW | line]}
    fine = lodestone.bake(scene | {"integrator": "rk4", "time": {"frames": 9, "substeps": 16}})
    adaptive = lodestone.bake(scene | {"integrator": "adaptive", "time": {"frames": 9}})
    assert np.abs(fine[8]["P"] - fine[0]["P"]).max() > 0.1
    assert_allclose(adaptive[8]["P"], fine[8]["P"], atol=2e-5)


def test_a_curve_may_be_empty_or_a_single_point_for_a_while(lodestone):
    for frame, rows in enumerate(["", "0,0,0\n", "0,0,0\n0,0,0\n", "0,0,0\n0,9,0\n", ""]):
        lodestone.write(f"c.{frame}.csv", "x,y,z\n" + rows)
    scene = {"integrator": "direct", "time": {"frames": 6}, "particles": [{"count": 1}]}
    frames = lodestone.bake(scene | {"forces": [LAW | {"file": "c.#.csv"}]})
    assert [frame["v"][0, 1] for frame in frames.values()] == [0, 0, 0, 0, 2, 0]


def test_a_stream_goes_round_a_loop(lodestone):
    angles = np.linspace(0, 2 * np.pi, 65)
    loop = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]).round(6)
    curve = {"type": "curve", "points": loop.tolist(), "follow": 4, "suction": 30, "radius": 0.5}
    scene = {
        "time": {"frames": 97, "substeps": 4},
        "particles": [
            {"count": 200, "shape": {"type": "ring", "axis": [0, 0, 1], "thickness": 0.4}}
        ],
        "forces": [curve, {"type": "drag", "strength": 4}],
    }
    last = lodestone.bake(scene, "--frames", 96)[96]
    assert_allclose(np.linalg.norm(last["P"], axis=1), 1, atol=0.01)
    assert_allclose(np.cross(last["P"], last["v"])[:, 2], 4 / 4, atol=0.03)


def test_blenders_curves(lodestone):
    strand = np.load(ROOT / "tests/fixtures/blender/truth.npz")["shot/bezier_loop/1/P"]
    points = np.float32(np.resize(strand, (1500, 3)) + scattered(3, 0.5))
    found = accelerations(lodestone, points, file=SHOT, path="bezier_loop")
    assert_formula(found, points, np.float64(np.vstack([strand, strand[:1]])))


def scene_with(**keys):
    return {"particles": [{"count": 1}], "forces": [{"type": "curve"} | keys]}


def test_guessed_knots_are_warned_of(lodestone):
    message = warnings_of(lodestone, scene_with(file=SHOT, path="nurbs"))
    assert "has no knots for the NURBS of /nurbs/nurbs, so they are guessed" in message
    assert warnings_of(lodestone, scene_with(file=SHOT, path="bezier")) == ""


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, 'needs either "file" or "points"'),
        ({"file": SHOT, "points": [[0, 0, 0], [1, 0, 0]]}, 'needs either "file" or "points"'),
        ({"points": []}, "forces[0].points"),
        ({"points": [[1, 2, 3], [1, 2, 3]]}, "at least two different points"),
        ({"points": [[0, 0, 0], [1, 0]]}, "forces[0].points[1]"),
        ({"points": [[0, 0, 0], [1, 0, 0]], "radius": 0}, "forces[0].radius"),
        ({"points": [[0, 0, 0], [1, 0, 0]], "up_axis": "Z"}, 'are for a "file"'),
        ({"file": SHOT, "path": "/floor"}, 'has no curves at or below "/floor"'),
        ({"file": "absent.obj"}, "absent.obj"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(lodestone, keys, words):
    assert words in refusal(lodestone, scene_with(**keys))
