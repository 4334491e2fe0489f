"""What is said of a scene with gravity before it runs: mistakes, warnings, method and memory."""

import pytest
from drivers import NO_DEVICE
from gravity_scenes import nbody
from harness import tuning
from marks import usual_then_slow

BALL = {"count": 10, "shape": {"type": "sphere"}}
CLUSTER = {"count": 10, "shape": {"type": "plummer"}, "virial": True}
GRAVITY = nbody("auto")


def write(lodestone, *sources, **keys):
    lodestone.write("s.json", {"time": {"frames": 2}, "particles": sources} | keys)


def dry_run(lodestone, *arguments, **options):
    return lodestone("run", "s.json", "--dry-run", "--json", *arguments, **options)


MISTAKES = [
    (BALL, {"forces": [{"type": "nbody"}] * 2}, "forces[1]: is a second nbody force"),
    (BALL, nbody("fmm"), "forces[0].method"),
    (BALL, nbody("tree", accuracy=0), "forces[0].accuracy"),
    (BALL, nbody("tree", accuracy=0.2), "forces[0].accuracy"),
    (BALL, nbody("tree", softening=-1), "forces[0].softening"),
    (BALL, {"field": {"method": "auto"}}, "field.method"),
    (BALL, {"field": {"accuracy": 1e-7}}, "field.accuracy"),
    (CLUSTER, {}, 'particles[0].virial: needs {"type": "nbody"}'),
    (CLUSTER, nbody("auto", G=-1), "particles[0].virial: needs a G that is not negative"),
    (BALL | {"virial": True}, GRAVITY, 'particles[0].virial: needs a shape of type "plummer"'),
    ({"rate": 1, "shape": {"type": "plummer"}, "virial": True}, GRAVITY, "particles[0].virial"),
    ({"rate": 1, "total_mass": 1}, {}, "particles[0].total_mass"),
    (BALL | {"total_mass": 0}, {}, "particles[0].total_mass"),
    (BALL | {"total_mass": 1, "mass": 1}, {}, 'total_mass: cannot go with "mass"'),
    ({"points": [[0, 0, 0]], "masses": [1], "total_mass": 1}, {}, 'cannot go with "masses"'),
    (BALL | {"total_mass": 2e-38}, {}, "too little for a float"),
    (BALL | {"shape": {"type": "plummer", "radius": 0}}, {}, "particles[0].shape.radius"),
    (BALL | {"circular_orbit": True}, {"field": False}, "needs the built-in field or an nbody"),
]


def test_each_mistake_is_named(lodestone):
    for source, keys, message in MISTAKES:
        write(lodestone, source, **keys)
        assert message in dry_run(lodestone, code=2).stderr


def ball(radius, **keys):
    return BALL | {"shape": {"type": "sphere", "radius": radius}} | keys


# The message, a scene that earns it, and the nearest that does not.
WARNINGS = [
    ("passive: does nothing", (ball(1, passive=True), {}), (ball(1), {})),
    ("every source is passive", (ball(1, passive=True), GRAVITY), (ball(1), GRAVITY)),
    (
        '"direct" sums 1e+12 pairs',
        (ball(1, count=1e6), nbody("direct")),
        (ball(1, count=1e6), GRAVITY),
    ),
    ("range of 32-bit floats", (ball(3e20, mass=2e30), GRAVITY), (ball(1e12, mass=2e30), GRAVITY)),
    ("range of 32-bit floats", (ball(1e14), GRAVITY), (ball(1e11), GRAVITY)),
    ("default softening", (ball(1e-3), GRAVITY), (ball(1e-3), nbody("auto", softening=0.01))),
]


@pytest.mark.parametrize(("message", "earning", "sound"), WARNINGS)
def test_a_warning_is_given_once_and_not_to_a_sound_scene(lodestone, message, earning, sound):
    write(lodestone, earning[0], **earning[1])
    assert [message in warning for warning in dry_run(lodestone).json["warnings"]] == [True]
    write(lodestone, sound[0], **sound[1])
    assert dry_run(lodestone).json["warnings"] == []


def test_shards_are_refused_with_the_reason(lodestone):
    write(lodestone, BALL, **GRAVITY)
    for command in (["run", "--shard", "0/2"], ["farm", "--slurm", "--shards", 2]):
        refusal = lodestone(command[0], "s.json", "-o", "out", *command[1:], code=2)
        assert "every particle feels all the others" in refusal.stderr
    assert not (lodestone.folder / "out").exists()


@pytest.mark.parametrize(
    ("count", "method"), usual_then_slow([(2048, "direct")], [(2048, "tree"), (50_000, "tree")])
)
def test_a_dry_run_knows_the_memory(lodestone, count, method):
    write(lodestone, CLUSTER | {"count": count, "total_mass": 1}, **nbody(method, accuracy=0.1))
    estimate = dry_run(lodestone).json["bakes"][0]["estimate"]["device_bytes"]
    used = lodestone("run", "s.json", "--json").json["device_bytes"]
    assert used == pytest.approx(estimate, rel=0.01)
    assert used <= 200 * count


def test_a_dry_run_foresees_a_device_that_is_too_small(lodestone):
    small = tuning(storage_bytes=32 * 2**20)
    for count, message in ((2e9, "of device memory"), (2e6, "has room for 1048560 particles")):
        write(lodestone, BALL | {"count": count}, output={"keep": 1e-6}, **GRAVITY)
        foreseen = dry_run(lodestone, env=small)
        [warning] = foreseen.json["warnings"]
        assert message in warning
        assert "running on" not in foreseen.stderr
        assert dry_run(lodestone, env=NO_DEVICE).json["warnings"] == []
    assert message in lodestone("run", "s.json", env=small, code=3).stderr
    assert dry_run(lodestone, env=tuning(storage_bytes=64 * 2**20)).json["warnings"] == []
