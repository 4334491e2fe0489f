"""The .deb and the tarball, unpacked and used as on a machine that never saw the checkout."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys

import pytest
from harness import CONFIGS, FULL, PLAIN_BUILD, ROOT, Lodestone
from PIL import Image


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def names_the_checkout(path):
    """Which may be /src, and so the end of a relative path."""
    return re.search(rb"(?<![\w.])" + re.escape(f"{ROOT}/".encode()), path.read_bytes())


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
    assert built.endswith(".deb")
    assert len(list(tmp_path.glob("*.tar.gz"))) == (platform.machine() == "x86_64")
    shutil.rmtree(clone)
    return built


def test_the_package_does_the_main_job_by_itself(package, tmp_path, environment):
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root" / "usr"
    # With no path into the checkout anywhere in the package, nothing in it can reach back.
    for path in usr.rglob("*"):
        assert not path.is_symlink() or os.readlink(path) in os.listdir(path.parent), path
        assert path.is_dir() or path.suffix == ".md" or not names_the_checkout(path), path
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


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the tarball is made only on x86-64")
def test_the_tarball_needs_only_an_old_c_library_and_vulkan(tmp_path):
    tarball = output_of(ROOT / "scripts/package-tarball", tmp_path).splitlines()[-1]
    top = tmp_path / "any folder"
    top.mkdir()
    output_of("tar", "-xzf", tarball, "-C", top, "--strip-components=1")
    program = top / "bin/lodestone"
    for binary in [program, *top.glob("lib/lodestone/*")]:
        assert not names_the_checkout(binary), binary
        versions = re.findall(r"\bGLIBC_2\.(\d+)", output_of("objdump", "-T", binary))
        assert max(map(int, versions)) <= 28, binary
        for name, path in re.findall(r"(\S+) => (.*)", output_of("ldd", binary)):
            assert path.startswith(str(top)) or re.match(r"lib(c|m|dl|rt|pthread)\.so", name), path
    licences = top / "share/doc/lodestone/licenses"
    for name in ("openvdb", "openexr", "libjpeg-turbo", "shaderc", "libstdcxx", "libcjson1"):
        assert any((licences / name).iterdir()) and name in (licences / "README").read_text()

    # Through a link, and beside another program's libraries of the same names.
    environment = {"HOME": str(tmp_path), "LD_LIBRARY_PATH": str(tmp_path / "other")}
    lodestone = Lodestone(tmp_path, environment, tmp_path)
    lodestone.program.symlink_to(program)
    for name in ("libstdc++.so.6", "libtbb.so.12"):
        lodestone.write(f"other/{name}", "not the one that it needs" * 100)
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.jpg")
    volumes = ROOT / "tests/fixtures/volumes"
    for path in (volumes / "turned.vdb", volumes / "half.exr", "red.jpg"):
        lodestone("info", path)
    lodestone("check", top / "share/lodestone/examples/figure_eight.json")


def test_the_tarballs_check_refuses_what_needs_more(tmp_path):
    (tmp_path / "bin").mkdir()
    shutil.copy(PLAIN_BUILD / "lodestone", tmp_path / "bin")
    command = [sys.executable, ROOT / "scripts/bundle.py", "check", "2.28", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "needs GLIBC_2.34" in done.stderr and "libcjson.so.1, which is not" in done.stderr


@pytest.mark.parametrize("script", ["demo", "test"])
def test_a_system_that_falls_short_is_told_before_anything_is_installed(tmp_path, script):
    """With stand-ins for apt, on which meson is too old and volk is missing."""
    for name, body in {
        "id": "echo 0",
        "dpkg-query": "case $* in *meson) echo 'ii  0.61.2-1' ;; *) exit 1 ;; esac",
        "apt-cache": "case $2 in meson) v=0.61.2-1 ;; *volk*) exit ;; *) v=1:12.0 ;; esac\n"
        'echo "  Candidate: $v"',
        "apt-get": 'echo "$1" >>"$0.log"',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}"}
    done = subprocess.run(
        ROOT / "scripts" / script, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 2 and "Debian 12 or 13" in done.stderr
    assert re.findall(r"^    (\S+)", done.stderr, re.MULTILINE) == ["meson", "libvulkan-volk-dev"]
    assert (tmp_path / "apt-get.log").read_text() == "update\n"
