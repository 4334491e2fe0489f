"""Bakes and goldens from before a correction.

Those in tests/fixtures/v1-corrections were made by release 1.0.0, with `check --update`, with
`run --frames 0-2 --checkpoint-every 2`, and with `run floor.json -o shards --shard 0/2`.
"""

import json
import shutil
import xml.etree.ElementTree as ET

import pytest
from baking import checkpoints, frame_files, manifest, snapshot
from drivers import NO_DEVICE
from harness import ROOT

CORRECTIONS = ["colliders", "uniform_index"]


@pytest.fixture
def lodestone(lodestone):
    shutil.copytree(ROOT / "tests/fixtures/v1-corrections", lodestone.folder, dirs_exist_ok=True)
    return lodestone


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def resume(lodestone, name, *arguments, **options):
    return lodestone("run", f"{name}.json", "-o", name, "--resume", *arguments, **options)


def assert_like_a_fresh_bake(lodestone, name, folder):
    lodestone("run", f"{name}.json", "-o", "fresh")
    assert frame_files(lodestone.folder / folder) == frame_files(lodestone.folder / "fresh")
    assert manifest(lodestone.folder / folder)["corrections"] != []


def assert_refused(lodestone, arguments, *words, **options):
    before = snapshot(lodestone.folder)
    message = lodestone(*arguments, "--json", code=2, **options).json["error"]["message"]
    assert all(word in message for word in (*words, "--force", "docs/upgrading.md")), message
    assert snapshot(lodestone.folder) == before


@pytest.mark.parametrize(
    ("index", "collider", "expected"),
    [
        ("0", {}, []),
        ("LAST - 1 + 1", {"type": "box", "kill": True}, ["colliders"]),
        ("LAST + 1", {}, ["uniform_index"]),
        ("-1 + int(TDIndex())", {"type": "sphere"}, CORRECTIONS),
    ],
)
def test_a_bake_records_the_corrections_that_can_touch_it(lodestone, index, collider, expected):
    kernel = "const int LAST = 1; uniform float u[]; void main() { P[TDIndex()].x = u[%s]; }"
    lodestone.write("k.glsl", kernel % index)
    scene = {
        "integrator": "none",
        "time": {"frames": 1},
        "particles": [{"count": 1}],
        "kernels": [{"kernel": "k.glsl", "uniforms": {"u": [1, 2]}}],
        "colliders": [{"type": "plane"} | collider],
    }
    lodestone.bake(scene)
    assert manifest(lodestone.folder / "bake1")["corrections"] == expected


def test_every_correction_is_explained():
    page = (ROOT / "docs/upgrading.md").read_text()
    assert all(f"### `{name}`" in page for name in CORRECTIONS)


def test_a_bake_that_was_right_continues_from_its_checkpoint(lodestone):
    done = resume(lodestone, "floor", "--frames", 3, "--json")
    assert done.json["bakes"][0]["resumed_from"] == 2
    assert "changes none of the frames" in done.stderr
    assert "correction" not in resume(lodestone, "floor").stderr
    assert_like_a_fresh_bake(lodestone, "floor", "floor")


def test_a_golden_that_was_right_passes_and_is_kept(lodestone):
    before = snapshot(lodestone.folder)
    (result,) = lodestone("check", "floor.json", "--json").json["results"]
    assert result["corrections"] == []
    assert "kept" in lodestone("check", "floor.json", "--update").stdout
    assert snapshot(lodestone.folder) == before


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_bake_that_was_wrong_is_not_continued(lodestone, name):
    run = ["run", f"{name}.json", "-o", name]
    for more in (["--resume"], ["--force", "--frames", 4]):
        assert_refused(lodestone, [*run, *more], f'"{name}"', "frame 1")
    lodestone(*run, "--force")
    assert_like_a_fresh_bake(lodestone, name, name)


@pytest.mark.parametrize("name", CORRECTIONS)
def test_check_names_the_correction(lodestone, name):
    for golden in (f"{name}.golden", name):
        check = ["check", f"{name}.json", "--golden", golden]
        (result,) = lodestone(*check, "--json", code=1).json["results"]
        assert result["corrections"] == [name]
    text = lodestone("check", f"{name}.json", "--junit", "report.xml", code=1).stdout
    for said in (text, ET.parse(lodestone.folder / "report.xml").find(".//failure").text):
        assert f'"{name}"' in said and "docs/upgrading.md" in said
    lodestone("check", f"{name}.json", "--update")
    edited = lodestone("check", f"{name}.json", "--set", "particles.0.points.0.2=1", code=1)
    assert "correction" not in edited.stdout


def test_a_wrong_checkpoint_behind_right_frames_is_dropped(lodestone):
    report = resume(lodestone, "hidden", "--frames", 3, "--json").json
    assert report["bakes"][0]["resumed_from"] is None
    assert checkpoints(lodestone.folder / "hidden") == []
    resume(lodestone, "hidden")
    assert_like_a_fresh_bake(lodestone, "hidden", "hidden")


@pytest.mark.parametrize("frame", [0, 2])
def test_every_frame_that_is_there_is_compared(lodestone, frame):
    record = lodestone.folder / f"floor/.lodestone/frames/{frame}.json"
    edit(record, lambda document: document["digests"].update(v="0" * 16))
    arguments = ["run", "floor.json", "-o", "floor", "--force", "--frames", 1]
    assert_refused(lodestone, arguments, f"frame {frame}", "in v")


def test_a_resume_with_nothing_to_do_succeeds_and_vouches_for_nothing(lodestone):
    resume(lodestone, "colliders", "--frames", "0-2", env=NO_DEVICE)
    lodestone("verify", "shards/shard-0-of-2")
    for folder in ("colliders", "shards/shard-0-of-2"):
        assert "corrections" not in manifest(lodestone.folder / folder)
    assert checkpoints(lodestone.folder / "colliders") == [2]


def test_what_cannot_be_compared_is_refused_without_a_device(lodestone):
    shorter = ["run", "floor.json", "-o", "floor", "--force", "--frames", 1, "--set=time.frames=2"]
    assert_refused(lodestone, shorter, "frame 2 cannot be compared", env=NO_DEVICE)
    fast = ["run", "floor.json", "-o", "fast", "--math", "fast", "--resume"]
    lodestone(*fast, "--frames", 0)
    edit(lodestone.folder / "fast/.lodestone/bake.json", lambda bake: bake.pop("corrections"))
    assert_refused(lodestone, fast, "fast math", env=NO_DEVICE)


def test_old_and_new_shards_are_joined_only_once_compared(lodestone):
    lodestone("run", "floor.json", "-o", "shards", "--shard", "1/2")
    for arguments in (["merge", "shards", "-o", "merged"], ["verify", "shards"]):
        assert_refused(lodestone, arguments, '"colliders"', "in shards/shard-0-of-2 again")
    lodestone("run", "floor.json", "-o", "shards", "--shard", "0/2", "--force", "--frames", 0)
    lodestone("verify", "shards")
    assert_refused(lodestone, ["merge", "shards", "-o", "floor", "--resume"], '"colliders"')
    lodestone("merge", "shards", "-o", "merged")
    assert_like_a_fresh_bake(lodestone, "floor", "merged")


def test_old_and_new_shards_of_an_untouched_scene_merge(lodestone):
    for shard in ("0/2", "1/2"):
        lodestone("run", "floor.json", "-o", "free", "--shard", shard, "--set", "colliders=[]")
    old = lodestone.folder / "free/shard-0-of-2/.lodestone/bake.json"
    edit(old, lambda bake: bake.pop("corrections"))
    lodestone("merge", "free", "-o", "merged")


@pytest.mark.parametrize("value", ["colliders", [1], ["x" * 32], ["a\nb"], ["a"] * 33])
def test_a_damaged_list_is_named(lodestone, value):
    edit(lodestone.folder / "floor/.lodestone/bake.json", lambda b: b.update(corrections=value))
    assert '"corrections" is missing or damaged' in lodestone("verify", "floor", code=2).stderr
