"""The .deb, unpacked and used as it would be on a machine that never saw the checkout."""

import json
import os
import shutil
import subprocess

import pytest
from harness import CONFIGS, FULL, PLAIN_BUILD, ROOT, Lodestone


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def build_package(checkout, *arguments):
    return output_of(checkout / "scripts" / "package", *arguments).splitlines()[-1]


@pytest.fixture
def package(tmp_path):
    """From this checkout's build; in a full run from a fresh clone, which is then deleted."""
    if not FULL:
        return build_package(ROOT, tmp_path, PLAIN_BUILD)
    clone = tmp_path / "a clone"
    output_of("git", "clone", "--quiet", ROOT.as_uri(), clone)
    built = build_package(clone, tmp_path)
    shutil.rmtree(clone)
    return built


def test_the_package_does_the_main_job_by_itself(package, tmp_path, environment):
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root" / "usr"
    # With no path into the checkout anywhere in the package, nothing in it can reach back.
    for path in usr.rglob("*"):
        assert not path.is_symlink()
        assert path.is_dir() or f"{ROOT}/".encode() not in path.read_bytes(), path
    assert "RUNPATH" not in output_of("readelf", "--dynamic", usr / "bin" / "lodestone")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libc6", "libcjson1", "libvulkan1", "vulkan-icd"))

    home = tmp_path / "home"
    home.mkdir()
    lodestone = Lodestone(home, {"HOME": str(home), "PATH": os.defpath}, usr / "bin")
    version = output_of("dpkg-deb", "--field", package, "Version")
    assert lodestone("--version").stdout == f"lodestone {version}"
    lodestone("init", "galaxy")
    small = ["--set", "particles.0.count=500", "--substeps", 1, "--steps", 3]
    lodestone("run", "galaxy.json", "-o", "out", *small)
    lodestone("verify", "out")
    lodestone("preview", "out", "-o", "out.png")
    assert len(list(home.glob("out/*.ply"))) == 4

    assert "libopenvdb" in output_of("dpkg-deb", "--field", package, "Recommends")
    for name in ("turned.vdb", "half.exr"):
        lodestone("info", ROOT / "tests/fixtures/volumes" / name)

    share = usr / "share"
    assert ".TH LODESTONE 1" in output_of("zcat", share / "man" / "man1" / "lodestone.1.gz")
    assert "complete" in (share / "bash-completion" / "completions" / "lodestone").read_text()
    assert "properties" in json.loads((share / "lodestone" / "scene.schema.json").read_text())
    assert sorted(os.listdir(share / "lodestone" / "examples")) == sorted(os.listdir(CONFIGS))
    assert (share / "doc" / "lodestone" / "docs" / "scene.md").exists()
