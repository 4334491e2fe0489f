"""A bake can say how it was made, and what it says makes it again."""

import json
import shutil

from baking import frame_files, snapshot

TRIANGLE = "v -9 {0} -9\nv 0 {0} 9\nv 9 {0} -9\nf 1 2 3\n"
COMMENT = 'a "quote", a \\, \x1b[31m, $HOME, é and\na line'
SCENE = {
    "comment": COMMENT,
    "time": {"frames": 3},
    "particles": [{"count": 9, "shape": {"type": "box"}, "velocity": [0.1 + 0.2, -30, 1e-7]}],
    "forces": [{"type": "gravity"}],
    "output": {"directory": "elsewhere"},
}


def kept(lodestone, bake):
    return lodestone("info", bake, "--json").json["scene"]


def recover(lodestone, bake, name):
    return lodestone("init", "--from", bake, "-o", name, "--json")


def test_a_wedge_is_made_again_wherever_it_moves_and_changed_inputs_are_told(lodestone):
    folder = lodestone.folder.resolve()
    attractors = [{"file": "absent.obj"}]
    lodestone.write(
        "job/shots/s.json", SCENE | {"attractors": attractors, "wedges": {"seed": [3, 4]}}
    )
    for frame in range(3):
        lodestone.write(f"job/geo/floor.{frame}.obj", TRIANGLE.format(-1 + frame / 10))
    # A path on the command line starts from the working directory, and not from the scene's.
    flags = ["--set", "attractors.0.file=job/geo/floor.#.obj", "--substeps", 2, "--format", "npy"]
    lodestone("run", "job/shots/s.json", "-o", "job/out", "--wedge", 1, *flags)

    scene = kept(lodestone, "job/out/wedge-1")
    assert scene["source"] == f"{folder}/job/shots/s.json"
    assert (scene["wedge"], scene["values"]) == (1, {"seed": 4})
    assert scene["resolved"] == SCENE | {
        "seed": 4,
        "time": {"frames": 3, "substeps": 2},
        "attractors": [{"file": f"{folder}/job/geo/floor.#.obj"}],
        "output": {"name": "s", "formats": "npy"},
    }
    text = lodestone("info", "job/out/wedge-1").stdout
    assert json.dumps(COMMENT, ensure_ascii=False) in text and "\x1b" not in text
    assert "wedge-0" in lodestone("init", "--from", "job/out", code=2).stderr

    (folder / "job").rename(folder / "moved")
    assert recover(lodestone, "moved/out/wedge-1", "far/away.json").json["reproduces"]
    lodestone("run", "far/away.json", "-o", "again")
    assert frame_files(folder / "again") == frame_files(folder / "moved/out/wedge-1")

    shutil.move(folder / "again", folder / "far/alone")
    assert recover(lodestone, "far/alone", "a.json").json["reproduces"]
    lodestone.write("moved/geo/floor.2.obj", TRIANGLE.format(-2))
    changed = recover(lodestone, "far/alone", "a.json")
    assert not changed.json["reproduces"] and "floor.2.obj" in changed.stderr
    shutil.rmtree(folder / "moved/geo")
    gone = recover(lodestone, "far/alone", "a.json")
    assert not gone.json["reproduces"] and "moved/geo" in gone.stderr


def test_it_follows_the_bake_through_merge_resume_and_force(lodestone):
    lodestone.write("s.json", SCENE)
    for shard in range(2):
        lodestone("run", "s.json", "-o", "parts", "--shard", f"{shard}/2", "--set", "seed=5")
    lodestone("merge", "parts", "-o", "out")
    assert kept(lodestone, "out")["resolved"]["seed"] == 5

    path = lodestone.folder / "out/.lodestone/scene.json"
    resume = ("run", "s.json", "-o", "out", "--resume", "--set", "seed=5")
    before = snapshot(path.parent)
    lodestone(*resume)
    lodestone(*resume, "--set", "seed=6", code=2)
    assert snapshot(path.parent) == before
    lodestone(*resume, "--set", "time.frames=4")
    assert kept(lodestone, "out")["resolved"]["time"] == {"frames": 4}

    old = path.read_bytes()
    lodestone("run", "s.json", "-o", "out", "--force")
    assert "seed" not in kept(lodestone, "out")["resolved"]
    for content, cause in ((old, "left by an earlier bake"), (old[:99], "scene.json:")):
        path.write_bytes(content)
        result = lodestone("info", "out", "--json")
        assert result.json["scene"] is None and cause in result.stderr
    lodestone("verify", "out")
    assert lodestone("run", "s.json", "-o", "out", "--resume", "--json").json["frames_written"] == 0
    assert kept(lodestone, "out")["resolved"]["time"] == SCENE["time"]

    # Shards from release 1.0.0 have none to hand on, and that of the replaced bake must not stay.
    (lodestone.folder / "parts/shard-0-of-2/.lodestone/scene.json").unlink()
    lodestone("merge", "parts", "-o", "out", "--force")
    assert not path.exists()
