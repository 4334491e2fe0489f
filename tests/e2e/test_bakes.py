"""A bake on disk: its manifest, verifying it, refusing to harm it, and splitting the work."""

import json
import random
import resource
import shutil
import signal
import time

import fileseq
import numpy as np
import pytest
import xxhash
from baking import (
    FRAMES,
    SCENE,
    checkpoints,
    files,
    finish,
    frame_files,
    manifest,
    numbers,
    snapshot,
    start,
    temporaries,
    wait_for,
)
from drivers import DRIVERS, NO_DEVICE
from harness import FULL, Lodestone

RUN = ("run", "scene.json", "-o", "out")


@pytest.fixture(scope="module")
def whole(tmp_path_factory, environment):
    """The scene, baked in one go."""
    lodestone = Lodestone(tmp_path_factory.mktemp("whole"), environment)
    lodestone.write("scene.json", SCENE)
    report = lodestone(*RUN, "--json").stdout
    lodestone.write("report.json", report)
    return lodestone.folder / "out"


@pytest.fixture
def out(lodestone):
    """Where the scene's bake goes."""
    lodestone.write("scene.json", SCENE)
    return lodestone.folder / "out"


@pytest.fixture
def baked(out, whole):
    shutil.copytree(whole, out)
    return out


def test_the_manifest_describes_the_files(whole):
    described = manifest(whole)
    assert (described["version"], described["math"], described["fps"]) == (1, "exact", 24)
    assert described["expected_frames"] == "-2-21"
    assert described["complete"]
    assert numbers(whole) == FRAMES
    for frame in described["frames"]:
        rows = np.load(whole / f"scene.{frame['number']:04d}.npy")
        assert frame["count"] == len(rows)
        assert frame["time"] == pytest.approx((frame["number"] + 2) / 24)
        assert np.array_equal(np.float32(frame["bounds"]["min"]), rows["P"].min(axis=0))
        assert np.array_equal(np.float32(frame["bounds"]["max"]), rows["P"].max(axis=0))
        assert frame["digests"] == {
            name: xxhash.xxh3_64_hexdigest(rows[name].tobytes()) for name in rows.dtype.names
        }
        for file in frame["files"]:
            data = (whole / file["name"]).read_bytes()
            assert (file["size"], file["xxh3"]) == (len(data), xxhash.xxh3_64_hexdigest(data))
    assert "scene.0021.usdc" in (whole / "scene.usda").read_text()
    assert not temporaries(whole)
    assert not checkpoints(whole)


def test_the_report_accounts_for_the_run(whole):
    report = json.loads((whole.parent / "report.json").read_text())
    sizes = [file["size"] for frame in manifest(whole)["frames"] for file in frame["files"]]
    assert (report["frames_written"], report["bytes_written"]) == (24, sum(sizes))
    seconds = report["seconds"]
    assert list(seconds) == [
        "setup",
        "device",
        "compile",
        "simulate",
        "read_back",
        "write",
        "close",
        "total",
    ]
    assert all(value > 0 for value in seconds.values())
    assert report["pairs_per_second"] == pytest.approx(report["pairs"] / seconds["simulate"])
    assert report["device"]["name"] == manifest(whole)["device"]["name"]
    assert sum(sizes) <= report["bakes"][0]["estimate"]["disk_bytes"] < 3 * sum(sizes)


def test_verify_names_each_fault_and_resume_repairs_only_those(lodestone, baked, whole):
    lodestone("verify", "out", env=NO_DEVICE)
    (baked / "scene.0003.npy").unlink()
    lodestone.write("out/scene.0005.usdc", (baked / "scene.0005.usdc").read_bytes()[:-1])
    altered = bytearray((baked / "scene.0008.npy").read_bytes())
    altered[-9] ^= 1
    lodestone.write("out/scene.0008.npy", bytes(altered))
    lodestone.write("out/.lodestone/frames/10.json", "")
    for frame in (12, 13):
        (baked / f".lodestone/frames/{frame}.json").unlink()

    result = lodestone("verify", "out", "--json", code=1)
    found = [(p["frames"], p["problem"], p["file"]) for p in result.json["bakes"][0]["problems"]]
    assert found == [
        ("3", "missing", "scene.0003.npy"),
        ("5", "truncated", "scene.0005.usdc"),
        ("8", "altered", "scene.0008.npy"),
        ("10", "damaged_record", None),
        ("12-13", "missing", None),
    ]
    assert "scene.0005.usdc: truncated" in result.stderr
    assert not manifest(baked)["complete"]

    intact = (baked / "scene.0004.npy").stat()
    report = lodestone(*RUN, "--resume", "--sync", "--json").json
    assert (report["frames_written"], report["frames_kept"]) == (6, 18)
    assert (baked / "scene.0004.npy").stat().st_ino == intact.st_ino
    assert files(baked) == files(whole)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "--resume"),
        (("--resume", "--force"), "--force"),
        (("--resume", "--set", "field.falloff=1"), "scene.field"),
        (("--resume", "--format", "ply"), "output.formats"),
        (("--resume", "--math", "fast"), "math"),
        (("--force", "--frames", "3", "--set", "seed=8"), "seed"),
        (("--resume", "--frames", "20-22"), "frame 22 is outside"),
        (("--resume", "--frames", "1-"), "--frames"),
        (("--resume", "--shard", "2/2"), "K/N"),
        (("--resume", "--wedge", "0"), "no wedges"),
        (("--force", "--set", "output.name=../x"), "output.name"),
        (("--force", "-o", ""), "needs a value"),
    ],
)
def test_a_refusal_comes_before_the_device_and_touches_nothing(lodestone, baked, arguments, words):
    before = snapshot(lodestone.folder)
    assert words in lodestone(*RUN, *arguments, code=2, env=NO_DEVICE).stderr
    assert snapshot(lodestone.folder) == before


def test_a_finished_bake_resumes_without_a_device(lodestone, baked, whole):
    before = snapshot(baked)
    report = lodestone(*RUN, "--resume", "--format", "usdc,npy", "--json", env=NO_DEVICE).json
    assert (report["frames_written"], report["frames_kept"], report["device"]) == (0, 24, None)
    assert snapshot(baked) == before

    shutil.rmtree(baked / ".lodestone")  # as `cp out/*` leaves it
    lodestone("verify", "out")
    lodestone(*RUN, "--resume", env=NO_DEVICE)
    (baked / "manifest.json").unlink()
    lodestone("verify", "out")
    assert files(baked) == files(whole)


def test_force_removes_the_bake_and_nothing_else(lodestone, baked):
    strangers = ["notes.txt", "scene.0099.npy", "scene.0001.ply", "scene.01.npy"]
    for name in strangers:
        lodestone.write(f"out/{name}", "mine")
    lodestone.write("bad.glsl", "void main() { nonsense; }")
    before = snapshot(baked)
    for env in ({}, NO_DEVICE):
        bad = ("--set", 'kernels=[{"kernel": "bad.glsl"}]')
        assert "bad.glsl:1" in lodestone(*RUN, "--force", *bad, code=2, env=env).stderr
    assert "scene.0099.npy" in lodestone(*RUN, "--resume", "--set", "time.end=99", code=2).stderr
    assert snapshot(baked) == before

    assert lodestone(*RUN, "--force", "--frames", "2,4", "--json").json["frames_written"] == 2
    assert numbers(baked) == FRAMES
    lodestone(*RUN, "--force", "--format", "npy", "--set", "time.end=-1")
    expected = [*strangers, "manifest.json", "scene.-002.npy", "scene.-001.npy"]
    assert sorted(files(baked)) == sorted(expected)
    assert all(files(baked)[name] == b"mine" for name in strangers)


@pytest.mark.parametrize("name", ["scene.0004.npy", "scene.usda", "manifest.json"])
def test_a_strangers_file_is_not_overwritten(lodestone, out, name):
    lodestone.write(f"out/{name}", "{}")
    for arguments in ((), ("--resume",)):
        lodestone(*RUN, *arguments, code=2, env=NO_DEVICE)
    assert [path.name for path in out.iterdir()] == [name]
    assert (out / name).read_text() == "{}"


def test_a_manifest_cannot_reach_outside_its_folder(lodestone, baked):
    victims = [lodestone.write(name, "mine") for name in ("victim.0000.npy", "victim.usda")]
    shutil.rmtree(baked / ".lodestone")
    text = (baked / "manifest.json").read_text()
    for old in ('"scene.0000', '"scene'):
        lodestone.write("out/manifest.json", text.replace(old, old.replace("scene", "../victim")))
        assert "damaged" in lodestone("verify", "out", code=2).stderr
        lodestone(*RUN, "--resume", code=2)
    assert "warning" in lodestone(*RUN, "--force", "--set", "time.end=-2").stderr
    assert [path.read_text() for path in victims] == ["mine", "mine"]


def test_a_newer_bake_is_refused_by_name(lodestone, baked):
    path = baked / ".lodestone/bake.json"
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    assert "version 2 is newer" in lodestone("verify", "out", code=2).stderr


def test_a_dry_run_estimates_and_warns(lodestone):
    scene = {"time": {"frames": 100001}, "particles": [{"count": 2e9, "shape": {"type": "point"}}]}
    lodestone.write("scene.json", scene)
    result = lodestone(*RUN, "--dry-run", "--format", "npy", "--json", env=NO_DEVICE)
    estimate = result.json["bakes"][0]["estimate"]
    assert (estimate["frames"], estimate["particles"]) == (100001, 2e9)
    assert estimate["disk_bytes"] == pytest.approx(100001 * 2e9 * 28, rel=1e-3)
    assert estimate["device_bytes"] >= 2e9 * 24
    assert "100001 frames" in result.stderr
    assert "may not fit" in result.stderr
    assert "radius" not in result.stderr
    usd = (*RUN, "--dry-run", "--format", "usdc", "--steps", 1)
    assert "radius" in lodestone(*usd).stderr
    assert "radius" not in lodestone(*usd, "--set", "particles.0.radius=0.1").stderr
    assert not (lodestone.folder / "out").exists()


def test_frame_lists_agree_with_fileseq(lodestone, baked):
    chance = random.Random(5)

    def item():
        first, last, step = chance.randint(-30, 30), chance.randint(-30, 30), chance.randint(1, 9)
        return chance.choice([f"{first}", f"{first}-{last}", f"{first}-{last}x{step}"])

    # A description that expects the list, and has no records, makes verify spell it out.
    described = json.loads((baked / ".lodestone/bake.json").read_text())
    shutil.rmtree(baked / ".lodestone/frames")
    for _ in range(300 if FULL else 25):
        text = ",".join(item() for _ in range(chance.randint(1, 4)))
        lodestone.write("out/.lodestone/bake.json", described | {"expected_frames": text})
        problems = lodestone("verify", "out", "--json", code=1).json["bakes"][0]["problems"]
        listed = [frame for problem in problems for frame in fileseq.FrameSet(problem["frames"])]
        assert listed == sorted(fileseq.FrameSet(text)), text


def test_tasks_that_share_a_folder_make_the_whole_bake(lodestone, out, whole):
    chunks = ["-2-9x2", "-1-9x2", "10-21", "10-21"]
    tasks = [start(lodestone, *RUN, "--resume", f"--frames={chunk}") for chunk in chunks]
    assert [finish(task)[0] for task in tasks] == [0] * len(tasks)
    assert files(out) == files(whole)
    assert not temporaries(out)


def test_a_bake_is_extended_from_its_best_sound_checkpoint(lodestone, out, whole):
    lodestone(*RUN, "--set", "time.end=11", "--checkpoint-every", 4)
    assert checkpoints(out) == [10, 11]
    newest = out / ".lodestone/checkpoints/11.checkpoint"
    newest.write_bytes(newest.read_bytes()[:-20] + bytes(20))
    result = lodestone(*RUN, "--resume", "--json")
    assert "11.checkpoint: a damaged checkpoint" in result.stderr
    assert (result.json["bakes"][0]["resumed_from"], result.json["frames_written"]) == (10, 10)
    assert files(out) == files(whole)
    assert not checkpoints(out)


def test_another_driver_finishes_an_exact_bake_but_not_a_fast_one(lodestone, out, whole):
    lodestone(*RUN, "--frames=-2-8", "--checkpoint-every", 100, env=DRIVERS["lavapipe"])
    report = lodestone(*RUN, "--resume", "--json", env=DRIVERS["swiftshader"]).json
    assert "SwiftShader" in report["device"]["name"]
    assert report["bakes"][0]["resumed_from"] == 8
    assert frame_files(out) == frame_files(whole)

    lodestone.write("fast.json", {"math": "fast", "time": {"frames": 2}, "particles": []})
    fast = ("run", "fast.json", "-o", "fast", "--resume")
    lodestone(*fast, "--frames", 0, env=DRIVERS["lavapipe"])
    assert "device" in lodestone(*fast, code=2, env=DRIVERS["swiftshader"]).stderr
    assert numbers(lodestone.folder / "fast") == [0]


def test_a_signal_leaves_a_checkpoint(lodestone, out, whole):
    task = start(
        lodestone, *RUN, "--set", "time.end=1000000", "--set", "output.frames=-2-0,1000000"
    )
    wait_for(out / ".lodestone/frames/0.json", task)
    time.sleep(0.05)
    task.send_signal(signal.SIGTERM)
    code, messages = finish(task)
    assert (code, "--resume" in messages) == (143, True)
    assert numbers(out) == [-2, -1, 0]
    (stopped,) = checkpoints(out)

    later = ("--set", "time.end=1000000", "--frames", stopped + 2)
    report = lodestone(*RUN, "--resume", *later, "--json").json
    assert report["bakes"][0]["resumed_from"] == stopped
    lodestone("run", "scene.json", "-o", "unbroken", *later)
    name = f"scene.{stopped + 2:04d}.npy"
    assert files(out)[name] == files(lodestone.folder / "unbroken")[name]


def test_no_kill_leaves_a_partial_frame(lodestone, out, whole):
    chance, expected = random.Random(11), files(whole)
    resume = (*RUN, "--resume", "--checkpoint-every", 3)
    kills = 0
    while kills < (200 if FULL else 5):
        shutil.rmtree(out, ignore_errors=True)
        # Start-up dwarfs the rest, so each moment is counted from some step of the work.
        steps = [
            f".lodestone/frames/{frame}.json" for frame in sorted(chance.sample(FRAMES[:-3], 4))
        ]
        for step in [".lodestone", *steps]:
            task = start(lodestone, *resume)
            wait_for(out / step, task)
            time.sleep(chance.uniform(0, 0.002))
            task.kill()
            kills += finish(task)[0] == -signal.SIGKILL
            for name, data in files(out).items():
                assert data == expected[name] or not name.endswith((".npy", ".usdc")), name
        lodestone(*resume)
        assert files(out) == expected
        assert not temporaries(out)


def test_a_full_disk_leaves_a_bake_that_resumes(lodestone, out, whole):
    sizes = [frame["files"][1]["size"] for frame in manifest(whole)["frames"]]
    limit = (sizes[0] + max(sizes)) // 2

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    # The limit would also hit the file that lavapipe keeps its caches in.
    quiet_driver = {"MESA_SHADER_CACHE_DISABLE": "true"}
    result = lodestone(*RUN, code=4, preexec_fn=fill_disk, env=quiet_driver)
    assert "cannot write" in result.stderr
    assert not temporaries(out)
    report = lodestone(*RUN, "--resume", "--json").json
    assert 0 < report["frames_kept"] < 24
    assert files(out) == files(whole)


def test_shards_merge_into_the_kept_and_converted_bake(lodestone, out, whole):
    output = SCENE["output"] | {
        "attributes": ["P", "v", "pscale", "heat"],
        "keep": 0.3,
        "up_axis": "Z",
        "meters_per_unit": 0.01,
        "pattern": "it's $F2 <a>",
    }
    lodestone.write("scene.json", SCENE | {"output": output})
    lodestone(*RUN)
    lodestone(*RUN, "--resume", "--set", "output.scale=100", env=NO_DEVICE)
    assert "in output.scale;" in lodestone(*RUN, "--resume", "--set=output.scale=1", code=2).stderr
    shard = ("run", "scene.json", "-o", "parts", "--shard")
    lodestone(*shard, "1/2")
    assert "shard 0 of 2 is missing" in lodestone("merge", "parts", "-o", "joined", code=2).stderr
    assert "shard-0-of-2: missing" in lodestone("verify", "parts", code=1).stderr
    lodestone("verify", "parts/shard-1-of-2")
    lodestone(*shard, "0/2")
    lodestone("verify", "parts")
    folders = ["parts/shard-1-of-2", "parts/shard-0-of-2"]
    lodestone("merge", *folders, "-o", "joined", "--frames", "3-9", env=NO_DEVICE)
    lodestone("merge", "parts", "-o", "joined", code=2)
    assert (
        lodestone("merge", "parts", "-o", "joined", "--resume", "--json").json["frames_kept"] == 7
    )
    assert files(lodestone.folder / "joined") == files(out)

    kept, dropped = set(), set()
    for frame in manifest(out)["frames"]:
        name = frame["files"][0]["name"]
        assert name == f"it's {frame['number']:02d} <a>.npy"
        ids = np.concatenate([np.load(lodestone.folder / part / name)["id"] for part in folders])
        everything = np.load(whole / f"scene.{frame['number']:04d}.npy")
        source, rows = everything[np.isin(everything["id"], ids)], np.load(out / name)
        for vector in ("P", "v"):
            turned = source[vector][:, [0, 2, 1]] * np.float32([100, -100, 100])
            assert np.array_equal(rows[vector], turned)
        assert np.array_equal(rows["pscale"], source["pscale"] * np.float32(100))
        assert np.array_equal(rows["heat"], source["heat"])
        assert np.array_equal(np.float32(frame["bounds"]["min"]), rows["P"].min(axis=0))
        assert frame["digests"]["P"] == xxhash.xxh3_64_hexdigest(source["P"].tobytes())
        kept |= set(ids)
        dropped |= set(everything["id"]) - set(ids)
    assert not kept & dropped
    assert len(kept) / len(kept | dropped) == pytest.approx(0.3, abs=0.05)

    for inputs, words in (((folders[0], folders[0]), "both shard 1"), (("out",), "not a shard")):
        assert words in lodestone("merge", *inputs, "-o", "bad", code=2).stderr
    lodestone("merge", "parts", "-o", folders[0], "--force", code=2)
    lodestone.write(f"{folders[0]}/it's 05 <a>.npy", "")
    assert "05 <a>.npy: truncated" in lodestone("merge", "parts", "-o", "bad", code=2).stderr


def test_wedges_get_a_folder_each_and_an_index(lodestone, out, whole):
    lodestone.write("scene.json", SCENE | {"wedges": {"seed": [6, 7], "time.end": [0, 21]}})
    lodestone(*RUN, "--wedge", 3)
    assert frame_files(out / "wedge-3") == frame_files(whole)
    index = json.loads((out / "wedges.json").read_text())["wedges"]
    assert index[1] == {"wedge": 1, "directory": "wedge-1", "values": {"seed": 6, "time.end": 21}}
    assert "wedge-0: missing" in lodestone("verify", "out", code=1).stderr
    assert "wedges 0 to 3" in lodestone(*RUN, "--wedge", 4, code=2).stderr
    assert "wedge-3: already holds" in lodestone(*RUN, code=2).stderr
    assert not (out / "wedge-0").exists()

    report = lodestone(*RUN, "--resume", "--json").json
    assert [bake["frames_written"] for bake in report["bakes"]] == [3, 24, 3, 0]
    lodestone("verify", "out")
    first = "scene.0000.npy"
    assert files(out / "wedge-0")[first] != files(out / "wedge-2")[first] == files(whole)[first]

    lodestone.write("scene.json", SCENE | {"wedges": {"time.end": [-2]}})
    assert "wedges have changed" in lodestone(*RUN, "--resume", code=2).stderr
    lodestone(*RUN, "--force")
    assert [path.parent.name for path in out.rglob("*.npy")] == ["wedge-0"]

    single = (*RUN, "--set=wedges=null", "--set=time.end=-2")
    assert "holds a sweep" in lodestone(*single, "--resume", code=2).stderr
    lodestone(*single, "--force")
    assert [path.parent.name for path in out.rglob("*.npy")] == ["out"]
    assert "holds a single bake" in lodestone(*RUN, code=2).stderr
    lodestone(*RUN, "--force")
    assert [path.parent.name for path in out.rglob("*.npy")] == ["wedge-0"]
    assert "such as out/wedge-0" in lodestone("merge", "out", "-o", "joined", code=2).stderr
    assert lodestone("info", "out/wedges.json", "--json").json["kind"] == "wedges"


def test_a_wrong_path_is_explained(lodestone, baked):
    lodestone.write("site/manifest.json", {"name": "mine"})
    other = ["seed=9", "time.fps=7", "integrator=rk4", "max_speed=99"]
    for arguments, words in (
        (("verify", "."), "did you mean ./out?"),
        (("verify", "uot"), "no such folder"),
        (("verify", "scene.json"), "this is a file"),
        (("preview", "scene.json", "-o", "a.png"), "name a bake's folder"),
        (("run", "scene"), "did you mean scene.json?"),
        (("run", "out"), "this is a folder"),
        (("run", "out/manifest.json"), "not a scene"),
        (("run", "scene.json", "-o", "site"), "another program's"),
        ((*RUN, "--resume", *(f"--set={setting}" for setting in other)), "another scene"),
    ):
        (line,) = lodestone(*arguments, code=2, env=NO_DEVICE).stderr.splitlines()
        assert words in line


def test_a_wedge_that_blows_up_does_not_stop_the_sweep(lodestone):
    scene = {
        "time": {"frames": 3, "dt": 100},
        "particles": [{"points": [[0, 0, 0]], "velocity": [1, 0, 0]}],
        "wedges": {"particles.0.velocity.0": [3e38, 1]},
    }
    lodestone.write("scene.json", scene)
    result = lodestone(*RUN, "--json", code=5)
    assert "wedge 0: " in result.stderr
    assert [bake["frames_written"] for bake in result.json["bakes"]] == [1, 3]
