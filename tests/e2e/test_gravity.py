"""The pulls of nbody and of the field's tree, against sums in float64."""

import numpy as np
import pytest
from bodies import CLOUDS, box, errors, hollow, plummer, pulls, shell
from clouds import cloud, save
from drivers import DRIVERS
from gravity_scenes import INSTANT, METHODS, accelerations, draw, field_pulls, nbody
from harness import FULL
from marks import slow, usual_then_slow

ACCURACIES = [0.01, 0.001, 0.0001, 0.00001] if FULL else [0.01, 0.00001]
SAMPLE = 200
ROUNDING = 2e-6
FIELD_SOFTENING = (0.01**2 + 1e-9) ** 0.5


@pytest.mark.parametrize("name", CLOUDS)
def test_the_tree_keeps_its_accuracy(lodestone, name):
    points, masses = draw(CLOUDS[name], 20_000 if FULL else 2000)
    expected, _ = pulls(points[:SAMPLE], points, masses)
    for accuracy in ACCURACIES:
        actual = accelerations(lodestone, points, masses, "tree", softening=0, accuracy=accuracy)
        wrong = errors(actual[:SAMPLE], expected)
        assert np.median(wrong) < accuracy
        assert np.percentile(wrong, 99) < 10 * accuracy
        # Far less would be a sum over all pairs, at its price.
        assert accuracy < 0.001 or np.median(wrong) > accuracy / 30


@pytest.mark.parametrize("name", usual_then_slow(["clumps"], ["plummer", "disc", "box"]))
def test_the_direct_sum_errs_only_by_rounding(lodestone, name):
    points, masses = draw(CLOUDS[name], 2000)
    actual = accelerations(lodestone, points, masses, "direct", softening=0, G=-2.5)
    wrong = errors(actual[:SAMPLE], -2.5 * pulls(points[:SAMPLE], points, masses)[0])
    assert np.median(wrong) < ROUNDING
    assert wrong.max() < 10 * ROUNDING


@pytest.mark.parametrize("falloff", usual_then_slow([0], [0.5, 1, 1.5, 2, 2.5, 3]))
@pytest.mark.parametrize(
    ("shape", "inside", "least_weight"),
    usual_then_slow(
        [(plummer, plummer, -1)],
        [(plummer, plummer, 0.5), (box, box, -1), (shell, hollow, 0.5), (shell, hollow, -1)],
    ),
)
def test_the_field_keeps_its_accuracy_where_pulls_cancel(
    lodestone, falloff, shape, inside, least_weight
):
    points, weights = draw(shape, 20_000, least_weight=least_weight)
    targets, _ = draw(inside, 64, seed=2)
    expected, _ = pulls(targets, points, weights, FIELD_SOFTENING, falloff)
    for accuracy in (0.01, 0.001, 0.0001) if FULL else (0.001,):
        actual = field_pulls(
            lodestone, targets, points, weights, falloff=falloff, accuracy=accuracy
        )
        assert np.median(errors(actual, expected)) < accuracy


@slow
def test_the_fields_tree_keeps_to_max_radius_and_normalizes(lodestone):
    points, weights = draw(plummer, 20_000, least_weight=-1)
    targets = np.concatenate([draw(hollow, 64, seed=2)[0], [[1e9, 0, 0]]])
    sums, totals = pulls(targets[:-1], points, weights, FIELD_SOFTENING, 1.5, reach=1)
    keys = {"falloff": 1.5, "max_radius": 1, "normalize": True, "strength": 3}
    actual = field_pulls(lodestone, targets, points, weights, **keys)
    assert np.median(errors(actual[:-1], 3 * sums / totals[:, None])) < 0.001
    assert not actual[-1].any()


def test_nbody_keeps_its_accuracy_inside_a_shell(lodestone):
    # Those inside are too light to matter, and few.
    points, masses = draw(shell, 2000)
    points[:100], masses[:100] = draw(hollow, 100, seed=2)[0], 1e-12
    actual = accelerations(lodestone, points, masses, "tree", softening=0)
    assert np.median(errors(actual[:100], pulls(points[:100], points, masses)[0])) < 0.001


@pytest.mark.parametrize("method", METHODS)
def test_counts_at_the_edges_of_leaves_blocks_and_parts(lodestone, method):
    edges = [8, 16, 32, 256]
    counts = [2, *(n + more for n in edges for more in (-1, 0, 1))] if FULL else [9, 257]
    for count in counts:
        points, masses = draw(plummer, count, seed=count)
        actual = accelerations(lodestone, points, masses, method, softening=0, accuracy=1e-6)
        assert errors(actual, pulls(points, points, masses)[0]).max() < 2e-5, count


@pytest.mark.parametrize("softening", usual_then_slow([0], [0.01]))
@pytest.mark.parametrize("method", METHODS)
def test_bodies_in_one_place_do_not_pull_each_other(lodestone, method, softening):
    places, _ = draw(plummer, 5)
    points, masses = np.tile(places, (400, 1)), draw(plummer, 2000)[1]
    actual = accelerations(lodestone, points, masses, method, softening=softening, accuracy=1e-5)
    assert (
        errors(actual[:SAMPLE], pulls(points[:SAMPLE], points, masses, softening)[0]).max() < 1e-4
    )


def test_a_hundred_thousand_in_one_place_are_quick(plain_lodestone):
    """All their pairs would take a CPU about a minute."""
    crowd = {"count": 100_000, "total_mass": 1, "shape": {"type": "point", "center": [1, 2, 3]}}
    sources = [crowd, {"points": [[1, 2, 5]], "mass": 2}]
    plain_lodestone.write("s.json", INSTANT | {"particles": sources} | nbody("tree", softening=0))
    report = plain_lodestone("run", "s.json", "-o", "o", "--format", "npy", "--json").json
    assert report["seconds"]["simulate"] < 15
    actual = np.load(plain_lodestone.folder / "o/s.0001.npy")["v"]
    assert np.allclose(actual[:-1], [0, 0, 0.5], rtol=1e-5, atol=0)
    assert np.allclose(actual[-1], [0, 0, -0.25], rtol=1e-4, atol=0)


@slow
@pytest.mark.parametrize("method", METHODS)
def test_one_particle_and_none(lodestone, method):
    assert not accelerations(lodestone, [[1.0, 2, 3]], [1.0], method, softening=0).any()
    frames = lodestone.bake(INSTANT | {"particles": [{"count": 0}]} | nbody(method))
    assert [len(frame) for frame in frames.values()] == [0, 0]


@pytest.mark.parametrize("method", usual_then_slow(["direct"], ["tree"]))
def test_only_the_living_that_are_not_passive_pull(lodestone, method):
    """Three steps a frame, so the dead still have rows. Frame 3 has no bodies at all."""
    ball = {"shape": {"type": "sphere"}}
    scene = INSTANT | nbody(method, softening=0.05, accuracy=1e-5)
    scene["time"] = {"frames": 5, "dt": 1e-12, "substeps": 3}
    scene["particles"] = [
        ball | {"count": 40, "passive": True, "mass": 7},
        ball | {"count": 300, "life": {"min": 1e-13, "max": 4e-12}, "mass": 2},
        ball | {"count": 100, "at": 9.5e-12, "mass": {"min": 1, "max": 3}},
    ]
    scene["output"] = {"attributes": ["P", "v", "id", "mass"]}
    frames = lodestone.bake(scene)
    # Those that die in a frame's last step have pulled in it, so they are found a step before.
    steps = lodestone.bake(scene | {"time": {"frames": 13, "dt": 1e-12}})
    assert 40 < len(steps[2]) < 300
    for number in (1, 2, 3, 4):
        before = steps[3 * number - 1]
        bodies = before[before["id"] >= 40]
        expected, _ = pulls(frames[number]["P"], bodies["P"], bodies["mass"], 0.05)
        assert np.allclose(frames[number]["v"], expected, rtol=0, atol=1e-4 * abs(expected).max())
        assert frames[number].tobytes() == steps[3 * number].tobytes()
    assert not frames[3]["v"].any()
    assert len(frames[4]) == 140


@slow
@pytest.mark.parametrize("method", METHODS)
def test_a_solar_system_in_si_units(lodestone, method):
    points, masses = draw(plummer, 300)
    points, masses = points * np.float32(1.5e11), masses * np.float32(2e30)
    actual = accelerations(lodestone, points, masses, method, softening=0, G=6.674e-11)
    assert np.median(errors(actual, 6.674e-11 * pulls(points, points, masses)[0])) < 0.001


@slow
@pytest.mark.parametrize("method", METHODS)
def test_fast_math_is_as_accurate(lodestone, method):
    points, masses = draw(plummer, 3000)
    source = {"file": save(lodestone, "bodies.npy", cloud(P=points, mass=masses))}
    actual = lodestone.bake(INSTANT | {"math": "fast", "particles": [source]} | nbody(method))[1]
    wrong = errors(actual["v"][:SAMPLE], pulls(points[:SAMPLE], points, masses, 0.01)[0])
    assert np.median(wrong) < (0.001 if method == "tree" else ROUNDING)


@slow
@pytest.mark.parametrize("method", METHODS)
def test_the_loop_cap_of_lavapipe_cuts_no_sum_short(plain_lodestone, method):
    points, masses = draw(plummer, 200_000)
    source = {"file": save(plain_lodestone, "bodies.npy", cloud(P=points, mass=masses))}
    plain_lodestone.write("s.json", INSTANT | {"particles": [source]} | nbody(method))
    arguments = ("run", "s.json", "-o", "o", "--format", "npy", "--frames", 1)
    plain_lodestone(*arguments, env=DRIVERS["lavapipe"], timeout=1800)
    actual = np.load(plain_lodestone.folder / "o/s.0001.npy")["v"][::1000]
    wrong = errors(actual, pulls(points[::1000], points, masses, 0.01)[0])
    assert np.median(wrong) < (0.001 if method == "tree" else 1e-5)
    assert wrong.max() < (0.01 if method == "tree" else 1e-4)
