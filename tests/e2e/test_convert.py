"""convert, into folders of frames: the bytes that run would have written."""

import json
import shutil
import signal

import numpy as np
import pytest
from baking import SCENE as HARD_SCENE
from baking import files, finish, frame_files, manifest, numbers, snapshot, start, wait_for
from harness import FULL, PLAIN_BUILD, Lodestone
from numpy.testing import assert_allclose, assert_array_equal

FORMATS = ["npy", "ply", "usdc", "bgeo", "bhclassic", "vtp"]
TYPES = {"uv": "vec2", "N": "normal", "rest": "point", "orient": "quaternion", "flags": "uint"}
DEFAULTS = {"uv": [1, 2], "N": [0, 0.6, 0.8], "rest": "P", "orient": [0, 0.6, 0, 0.8], "flags": 7}
# The first frames are empty, and later ones span more than one block of rows.
SCENE = {
    "time": {"start": -1, "end": 3},
    "attributes": {name: {"type": TYPES[name], "default": DEFAULTS[name]} for name in TYPES},
    "particles": [
        {
            "rate": 150000,
            "from": 0.01,
            "shape": {"type": "sphere", "radius": 1},
            "velocity_spread": 2,
            "life": {"min": 0.03, "max": 1},
            "radius": {"min": 0.01, "max": 0.3},
            "color": {"min": [0, 0, 0], "max": [1, 0.5, 0.1]},
        }
    ],
    "output": {"attributes": ["id", "Cd", "P", *TYPES, "pscale", "v", "Alpha"]},
}
EVERYTHING = ",".join(FORMATS)


@pytest.fixture(scope="module")
def shot(tmp_path_factory, environment):
    """A folder with the scene, its bake in npy, and its bake in every format."""
    lodestone = Lodestone(tmp_path_factory.mktemp("convert"), environment, PLAIN_BUILD)
    lodestone.write("shot.json", SCENE)
    lodestone("run", "shot.json", "-o", "npy", "--format", "npy")
    lodestone("run", "shot.json", "-o", "all", "--format", EVERYTHING)
    counts = [frame["count"] for frame in manifest(lodestone.folder / "npy")["frames"]]
    assert counts[0] == 0 and counts[-1] > 16384
    return lodestone.folder


@pytest.mark.parametrize("name", ["npy", "usdc", "bgeo", "vtp"])
def test_a_lossless_bake_gives_every_byte_of_a_run(lodestone, shot, name):
    lodestone("convert", shot / "all", "-o", "one", "--format", name)
    result = lodestone("convert", "one", "-o", "again", "--format", EVERYTHING, "--json")
    assert files(lodestone.folder / "again") == files(shot / "all")
    assert (result.json["frames_written"], result.json["complete"]) == (5, True)
    assert result.stderr == ""


@pytest.mark.parametrize("seed", range(12 if FULL else 2))
def test_the_options_are_the_keys_of_output(lodestone, plain_lodestone, shot, seed):
    random = np.random.default_rng(seed)
    choices = {
        "keep": round(random.uniform(0.05, 0.9), 3),
        "up_axis": "Z",
        "meters_per_unit": 0.01,
        "scale": random.uniform(0.1, 30),
        "prim": "sparks",
        "instance": "models/bird.usda",
        "attributes": "orient,P,N,pscale",
    }
    lodestone.write("models/bird.usda", "#usda 1.0\n")
    chosen = {key: value for key, value in choices.items() if seed == 0 or random.random() < 0.5}
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in chosen.items()]
    settings = [f"--set=output.{key}={value}" for key, value in chosen.items()]
    common = ["--format", EVERYTHING, "--frames", "-1,2-3"]
    lodestone("convert", shot / "npy", "-o", "converted", *common, *flags)
    plain_lodestone("run", shot / "shot.json", "-o", "run", *common, *settings)
    assert files(lodestone.folder / "converted") == files(lodestone.folder / "run")

    # So a run can finish what convert began.
    more = ["run", shot / "shot.json", "-o", "converted", "--format", EVERYTHING, *settings]
    assert plain_lodestone(*more, "--resume", "--json").json["frames_kept"] == 3


def test_ply_says_what_it_has_lost_and_keeps_the_rest(lodestone, plain_lodestone, shot):
    lodestone("convert", shot / "npy", "-o", "ply", "--format", "ply")
    result = lodestone("convert", "ply", "-o", "back", "--format", "npy,ply")
    assert "colour in 8 bits" in result.stderr
    back, first = (np.load(f / "shot.0003.npy") for f in (lodestone.folder / "back", shot / "npy"))
    for name in first.dtype.names:
        assert_allclose(back[name], first[name], rtol=0, atol=0.005 if name == "Cd" else 0)
    assert files(lodestone.folder / "back")["shot.0003.ply"] == files(shot / "all")["shot.0003.ply"]
    refusal = plain_lodestone(
        "run", shot / "shot.json", "-o", "back", "--format", "npy,ply", "--resume", code=2
    )
    assert "converted" in refusal.stderr


def test_units_are_the_scenes_however_often_they_change(lodestone, shot):
    lodestone("convert", shot / "npy", "-o", "z", "--up-axis", "z", "--meters-per-unit", "0.25")
    lodestone("convert", "z", "-o", "same", "--format", "npy,vtp")
    assert frame_files(lodestone.folder / "z").items() <= files(lodestone.folder / "same").items()
    lodestone("convert", "z", "-o", "back", "--up-axis", "Y", "--meters-per-unit", "1")
    back, first = (np.load(f / "shot.0003.npy") for f in (lodestone.folder / "back", shot / "npy"))
    assert_array_equal(back, first)
    records = [manifest(folder)["frames"] for folder in (lodestone.folder / "back", shot / "npy")]
    assert [r["bounds"] for r in records[0]] == [r["bounds"] for r in records[1]]


def test_keeping_twice_is_keeping_once(lodestone, shot):
    lodestone("convert", shot / "npy", "-o", "half", "--keep", "0.5")
    lodestone("convert", "half", "-o", "twice", "--keep", "0.2")
    lodestone("convert", shot / "npy", "-o", "once", "--keep", "0.2")
    assert files(lodestone.folder / "twice") == files(lodestone.folder / "once")
    assert "only 0.5" in lodestone("convert", "half", "-o", "x", "--keep", "0.6", code=2).stderr


def test_float64_stays_so_where_it_can(lodestone, plain_lodestone):
    scene = HARD_SCENE | {"precision": "extended", "time": {"frames": 3}}
    lodestone.write("wide.json", scene)
    plain_lodestone("run", "wide.json", "-o", "all", "--format", EVERYTHING)
    lodestone("convert", "all", "-o", "vtp", "--format", "vtp")
    lodestone("convert", "vtp", "-o", "again", "--format", EVERYTHING)
    assert files(lodestone.folder / "again") == files(lodestone.folder / "all")
    lodestone("convert", "all", "-o", "usdc", "--format", "usdc")
    assert "float32" in lodestone("convert", "usdc", "-o", "narrow", "--format", "npy").stderr
    wide, narrow = (np.load(lodestone.folder / f / "wide.0002.npy") for f in ("all", "narrow"))
    assert_array_equal(narrow["P"], wide["P"].astype(np.float32), strict=True)


def test_a_sweep_is_converted_wedge_by_wedge(lodestone, plain_lodestone):
    sweep = {"time": {"frames": 2}, "particles": [{"count": 5}], "wedges": {"seed": [1, 2]}}
    lodestone.write("sweep.json", sweep)
    plain_lodestone("run", "sweep.json", "-o", "npy", "--format", "npy")
    plain_lodestone("run", "sweep.json", "-o", "run", "--format", "vtp")
    lodestone("convert", "npy", "-o", "vtp", "--format", "vtp")
    for part in ("", "wedge-0", "wedge-1"):
        assert files(lodestone.folder / "vtp" / part) == files(lodestone.folder / "run" / part)
    lodestone("convert", "npy", "-o", "s.abc")
    assert sorted(p.name for p in lodestone.folder.glob("*.abc")) == [
        "s.wedge-0.abc",
        "s.wedge-1.abc",
    ]
    assert "holds a sweep" in lodestone("convert", "npy/wedge-0", "-o", "vtp", code=2).stderr
    shutil.move(lodestone.folder / "vtp/wedge-1", lodestone.folder / "approved")
    (lodestone.folder / "vtp/wedge-1").symlink_to("../approved")
    before = snapshot(lodestone.folder / "approved")
    assert "a link" in lodestone("convert", "npy", "-o", "vtp", "--force", code=2).stderr
    assert snapshot(lodestone.folder / "approved") == before

    # Nor is a wedge replaced that the source has by way of a link.
    lodestone("convert", "vtp", "-o", "copy")
    shutil.rmtree(lodestone.folder / "approved")
    (lodestone.folder / "approved").symlink_to("copy/wedge-1")
    before = snapshot(lodestone.folder / "copy")
    assert "is the bake" in lodestone("convert", "vtp", "-o", "copy", "--force", code=2).stderr
    assert snapshot(lodestone.folder / "copy") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "bake", "--force"], "is the bake that is being converted"),
        (["-o", "alias/", "--force"], "is the bake that is being converted"),
        (["-o", "x", "--format", "fbx"], 'no "fbx"; choose among ply, npy'),
        (["-o", "x", "--format", "abc"], "-o FILE.abc"),
        (["-o", "x.usd"], "name a folder and the format usdc"),
        (["-o", "x.FBX"], "does not write .FBX"),
        (["-o", "x.abc", "--format", "npy"], "takes no --format"),
        (["-o", "x", "--attributes", "P,heat"], 'no "heat"; choose among id, Cd, P'),
        (["-o", "x", "--attributes", "P,P"], "twice"),
        (["-o", "x.abc", "--attributes", "v"], "without positions"),
        (["-o", "x", "--frames", "3-4"], "frame 4 is missing"),
        (["-o", "x", "--prim", "a/b"], "letters, digits"),
        (["-o", "x", "--instance", "bird.fbx"], ".usdz"),
        (["-o", "x", "--up-axis", "X"], "Y or Z"),
    ],
)
def test_a_refusal_touches_nothing(lodestone, shot, arguments, message):
    shutil.copytree(shot / "npy", lodestone.folder / "bake")
    (lodestone.folder / "alias").symlink_to("bake")
    before = snapshot(lodestone.folder)
    assert message in lodestone("convert", "bake", *arguments, code=2).stderr
    assert snapshot(lodestone.folder) == before


def test_a_damaged_frame_is_not_passed_on(lodestone, shot):
    shutil.copytree(shot / "npy", lodestone.folder / "bake")
    frame = lodestone.folder / "bake/shot.0002.npy"
    frame.write_bytes(frame.read_bytes()[:-1] + b"\x55")
    for output in ("out", "out.abc"):
        assert "0002.npy: altered" in lodestone("convert", "bake", "-o", output, code=2).stderr
    assert 2 not in numbers(lodestone.folder / "out")
    assert not list(lodestone.folder.glob("*abc*"))


def test_a_damaged_bake_does_not_replace_a_good_one(lodestone, shot):
    for name in ("bake", "good"):
        shutil.copytree(shot / "npy", lodestone.folder / name)
    (lodestone.folder / "bake/shot.0003.npy").unlink()
    before = snapshot(lodestone.folder)
    refusal = lodestone("convert", "bake", "-o", "good", "--force", code=2)
    assert "0003.npy: missing" in refusal.stderr
    assert snapshot(lodestone.folder) == before


def test_an_array_is_named_as_in_a_scene(lodestone, plain_lodestone):
    links = {"type": "int", "size": 11, "default": list(range(11))}
    scene = {"time": {"frames": 1}, "attributes": {"links": links}, "particles": [{"count": 3}]}
    for folder, names in (("all", ["P", "v", "links"]), ("run", ["links", "P"])):
        lodestone.write("s.json", scene | {"output": {"attributes": names}})
        plain_lodestone("run", "s.json", "-o", folder)
    lodestone("convert", "all", "-o", "some", "--attributes", "links,P")
    assert files(lodestone.folder / "some") == files(lodestone.folder / "run")
    twice = lodestone("convert", "all", "-o", "x", "--attributes", "links3,links", code=2)
    assert '"links3" is listed twice' in twice.stderr


def test_a_killed_conversion_resumes(lodestone, shot):
    arguments = ["convert", shot / "npy", "-o", "out", "--format", EVERYTHING, "--threads", "1"]
    process = start(lodestone, *arguments)
    wait_for(lodestone.folder / "out/shot.0001.npy", process)
    process.send_signal(signal.SIGKILL)
    finish(process)
    whole = files(shot / "all")
    left = frame_files(lodestone.folder / "out")
    assert all(whole[name] == data for name, data in left.items() if name[5] in "-0")
    assert lodestone(*arguments, "--resume", "--json").json["frames_kept"] >= 2
    assert files(lodestone.folder / "out") == whole


def test_the_result_says_how_it_was_made(lodestone, shot):
    lodestone("convert", shot / "npy", "-o", "ply", "--format", "ply")
    lodestone("convert", "ply", "-o", "lossy", "--format", "vtp")
    assert lodestone("init", "--from", "lossy", "-o", "s.json", "--json").json["reproduces"]
    assert json.loads((lodestone.folder / "s.json").read_text())["particles"] == SCENE["particles"]


def test_memory_does_not_grow_with_the_particles(plain_lodestone):
    lodestone, peaks = plain_lodestone, []
    for count in (200_000, 2_000_000):
        lodestone.write("s.json", {"time": {"frames": 1}, "particles": [{"count": count}]})
        lodestone("run", "s.json", "-o", "npy", "--format", "npy", "--force")
        commands = [
            ["convert", "npy", "-o", "out", "--format", "usdc,ply", "--force"],
            ["convert", "npy", "-o", "out.abc", "--force"],
            ["diff", "npy", "out"],
            ["diff", "out/s.0000.ply", "out/s.0000.usdc"],
            ["info", "out/s.0000.ply"],
        ]
        peaks.append([lodestone.measure(*command)[1] for command in commands])
    # The larger frame has 50 MB more.
    assert np.max(np.subtract(peaks[1], peaks[0])) < 2e6, peaks
