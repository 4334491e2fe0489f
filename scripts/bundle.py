"""Make an installed tree independent of the system, for scripts/package-tarball.

bundle.py keep-licences SDK    copy each conda package's licences out of the installer's cache
bundle.py fill SDK TREE        add the libraries that TREE needs, and their licences
bundle.py check GLIBC TREE     fail if TREE needs more of the system than that C library
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LIBRARIES = Path("lib/lodestone")
LICENCES = Path("share/doc/lodestone/licenses")
GLIBC_FILES = re.compile(r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread))\.so\.\d")
# Boost's streams, which OpenVDB needs, name these 40 MB and call nothing in them.
UNUSED = re.compile(r"lib(icu|boost_regex|boost_random).*")
# The Debian packages of which something is bundled or compiled in.
BORROWED = ["libcjson1", "libvulkan-volk-dev", "libvulkan-dev", "spirv-headers"]


def output_of(*command: str | Path) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.check_output(command, env=environment, text=True)


def binaries(tree: Path) -> list[Path]:
    return sorted([*(tree / "bin").iterdir(), *(tree / "lib").rglob("*.so*")])


def needed(binary: Path) -> list[str]:
    names = re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", binary))
    return [name for name in names if not GLIBC_FILES.fullmatch(name)]


def conda_packages(sdk: Path) -> list[dict[str, Any]]:
    return [json.loads(path.read_text()) for path in sorted(sdk.glob("conda-meta/*.json"))]


def keep_licences(sdk: Path) -> None:
    for package in conda_packages(sdk):
        unpacked = Path(package["extracted_package_dir"])
        for folder in (unpacked / "info/licenses", unpacked / "share/licenses"):
            if folder.is_dir():
                shutil.copytree(folder, sdk / "licenses" / package["name"], dirs_exist_ok=True)


def add_licences(sdk: Path, tree: Path, bundled: set[str]) -> None:
    folder = tree / LICENCES
    lines = ["Lodestone's tarball holds parts of these. Each has its licence in a folder here.", ""]
    for package in conda_packages(sdk):
        if bundled & set(package["files"]):
            name = package["name"]
            shutil.copytree(sdk / "licenses" / name, folder / name)
            origin = f"conda-forge's build {package['build']}"
            lines.append(f"{name} {package['version']}, {origin}: {package['license']}")
    for name in BORROWED:
        (folder / name).mkdir()
        shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)
        lines.append(f"{name} {output_of('dpkg-query', '-W', '-f${Version}', name)}, from Debian")
    # The texts that some of those only refer to.
    for name in ("GPL-3", "Apache-2.0"):
        shutil.copy(f"/usr/share/common-licenses/{name}", folder)
    (folder / "README").write_text("\n".join(lines) + "\n")


def fill(sdk: Path, tree: Path) -> None:
    bundled: set[str] = set()
    waiting = binaries(tree)
    while waiting:
        binary = waiting.pop()
        for name in needed(binary):
            copy = tree / LIBRARIES / name
            if UNUSED.fullmatch(name):
                output_of("patchelf", "--remove-needed", name, binary)
            elif not copy.exists():
                output_of("strip", "--strip-unneeded", "-o", copy, sdk / "lib" / name)
                bundled.add(f"lib/{(sdk / 'lib' / name).resolve().name}")
                waiting.append(copy)
        # An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH of a farm's other programs.
        path = "$ORIGIN/" + os.path.relpath(tree / LIBRARIES, binary.parent)
        output_of("patchelf", "--force-rpath", "--set-rpath", path, binary)
    add_licences(sdk, tree, bundled)


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def faults_of(binary: Path, tree: Path, glibc: str) -> Iterator[str]:
    for name in needed(binary):
        if not (tree / LIBRARIES / name).exists():
            yield f"{binary}: needs {name}, which is not bundled"
    needs = output_of("readelf", "--version-info", binary).partition("Version needs")[2]
    for version in sorted(set(re.findall(r"Name: GLIBC_(\S+)", needs))):
        # Those without a number, such as GLIBC_ABI_DT_RELR, are all newer.
        if not version[0].isdigit() or version_numbers(version) > version_numbers(glibc):
            yield f"{binary}: needs GLIBC_{version}, which glibc {glibc} lacks"


def main() -> None:
    match sys.argv[1:]:
        case ["keep-licences", sdk]:
            keep_licences(Path(sdk))
        case ["fill", sdk, tree]:
            fill(Path(sdk), Path(tree))
        case ["check", glibc, tree]:
            top = Path(tree)
            faults = [fault for path in binaries(top) for fault in faults_of(path, top, glibc)]
            sys.exit("\n".join(faults) or None)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
