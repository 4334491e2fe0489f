"""Files of every released format version must still open, and be reproduced."""

import shutil

import pytest
from baking import frame_files
from harness import ROOT


@pytest.mark.parametrize("version", ["v1"])
def test_old_files_open_and_are_reproduced(lodestone, version):
    kept = ROOT / "tests/fixtures" / version
    shutil.copytree(kept, lodestone.folder, dirs_exist_ok=True)
    lodestone("verify", "bake")
    assert lodestone("info", "bake", "--json").json["scene"] is None
    assert "with --resume to add it" in lodestone("init", "--from", "bake", code=2).stderr
    lodestone("check", "scene.json")
    lodestone("run", "scene.json", "-o", "fresh")
    lodestone("diff", "bake", "fresh")
    assert frame_files(lodestone.folder / "fresh") == frame_files(kept / "bake")

    (lodestone.folder / "bake/scene.0005.npy").unlink()
    report = lodestone("run", "scene.json", "-o", "bake", "--resume", "--json").json
    assert report["bakes"][0]["resumed_from"] == 3
    assert frame_files(lodestone.folder / "bake") == frame_files(kept / "bake")
    assert lodestone("init", "--from", "bake", "-o", "kept.json", "--json").json["reproduces"]
