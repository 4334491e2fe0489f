"""What the tests of bakes share: one scene with everything that makes resuming hard."""

import json
import subprocess
import time

from harness import assert_no_alarm

# Emitters, deaths, a custom attribute, a pre-roll, and frame numbers that cross zero.
SCENE = {
    "seed": 7,
    "time": {"start": -2, "end": 21, "substeps": 2, "preroll": 3},
    "attributes": {"heat": {"type": "float", "default": 1}},
    "particles": [
        {"count": 301, "shape": {"type": "box", "size": [1, 1, 1]}, "life": {"min": 0.2, "max": 2}},
        {
            "rate": 900,
            "shape": {"type": "sphere", "radius": 0.3},
            "velocity": [0, 1, 0],
            "velocity_spread": 0.5,
            "life": {"min": 0.1, "max": 0.5},
            "attributes": {"heat": {"min": 0, "max": 5}},
        },
    ],
    "attractors": [{"position": [1, 0.5, 0]}, {"position": [-1, 0, 0.5], "weight": 2}],
    "field": {"softening": 0.2},
    "output": {
        "formats": ["npy", "usdc"],
        "attributes": ["P", "v", "id", "age", "pscale", "heat"],
    },
}
FRAMES = list(range(-2, 22))


def files(folder):
    """The bytes of every visible file, by name."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def frame_files(folder):
    return {name: data for name, data in files(folder).items() if name != "manifest.json"}


def snapshot(folder):
    """Enough to tell that nothing in a folder was touched."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def numbers(folder):
    return [frame["number"] for frame in manifest(folder)["frames"]]


def checkpoints(folder):
    return sorted(int(path.stem) for path in folder.glob(".lodestone/checkpoints/*"))


def temporaries(folder):
    return list(folder.rglob("*.tmp"))


def start(lodestone, *arguments):
    return subprocess.Popen(
        [lodestone.program, *map(str, arguments)],
        cwd=lodestone.folder,
        env=lodestone.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finish(process):
    """Waits, and returns the exit code and the messages."""
    _, messages = process.communicate(timeout=300)
    assert_no_alarm(messages)
    return process.returncode, messages


def wait_for(path, process):
    deadline = time.monotonic() + 300
    while not path.exists() and process.poll() is None:
        assert time.monotonic() < deadline, path
        time.sleep(0.0002)
