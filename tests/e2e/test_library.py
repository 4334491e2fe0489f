"""The C library: the example of the docs, under the sanitizers and against an installation."""

import os
import subprocess

import numpy as np
from harness import BUILD, PLAIN_BUILD, ROOT, Lodestone

SCENE = {
    "time": {"frames": 3},
    "particles": [{"count": 1, "velocity": [0, 3, 0]}],
    "forces": [{"type": "gravity"}],
}


def heights(output):
    return {int(line.split()[0]): float(line.split()[1]) for line in output.splitlines()}


def test_the_example_frees_everything_whether_it_succeeds_or_fails(plain_lodestone):
    baked = plain_lodestone.bake(SCENE, "--set", "time.fps=10")
    example = Lodestone(plain_lodestone.folder, plain_lodestone.environment)
    example.program = BUILD / "src/library/heights"
    found = heights(example("scene.json", "time.fps=10").stdout)
    assert found == {number: np.float64(rows["P"][0, 1]) for number, rows in baked.items()}
    assert "error: set time.fsp: " in example("scene.json", "time.fsp=1", code=2).stderr
    assert (
        "NaN"
        in example("scene.json", "forces.0.acceleration=[3e38,0,0]", "time.fps=0.01", code=5).stderr
    )


def test_the_example_builds_against_an_installation(plain_lodestone):
    folder, baked = plain_lodestone.folder, plain_lodestone.bake(SCENE)
    install = [
        "meson",
        "install",
        "-C",
        PLAIN_BUILD,
        "--no-rebuild",
        "--quiet",
        "--destdir",
        folder,
    ]
    subprocess.run(install, check=True)
    (description,) = folder.rglob("lodestone.pc")
    libraries = description.parents[1]
    environment = os.environ | {
        "PKG_CONFIG_LIBDIR": str(description.parent),
        "PKG_CONFIG_SYSROOT_DIR": str(folder),
    }
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "lodestone"], env=environment, text=True
    )
    source = ROOT / "docs/examples/heights.c"
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    subprocess.run(["cc", *strict, source, *flags.split(), "-o", folder / "heights"], check=True)
    example = Lodestone(folder, plain_lodestone.environment | {"LD_LIBRARY_PATH": str(libraries)})
    example.program = folder / "heights"
    assert heights(example("scene.json").stdout)[2] == baked[2]["P"][0, 1]
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", libraries / "liblodestone.so"], text=True
    )
    assert {line.split()[-1].split("_")[0] for line in symbols.splitlines()} == {"lodestone"}
