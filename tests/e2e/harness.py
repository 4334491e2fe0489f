"""Runs the program under test as a user would, in a scratch folder."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
CONFIGS = ROOT / "configs"
BUILD = Path(os.environ.get("LODESTONE_TEST_BUILD", ROOT / "build")).resolve()
# Without sanitizers, for memory caps and long runs.
PLAIN_BUILD = Path(os.environ.get("LODESTONE_TEST_PLAIN_BUILD", BUILD)).resolve()
DEPS = Path(os.environ.get("LODESTONE_DEPS", ROOT / ".deps")).resolve()
FULL = os.environ.get("LODESTONE_TEST_FULL") == "1"
# The environment in which `import lodestone` finds the checkout's package.
PACKAGE = {
    "LODESTONE_LIBRARY": str(PLAIN_BUILD / "src/library/liblodestone.so"),
    "PYTHONPATH": str(ROOT / "python"),
}
# A process's peak memory is at least that of the one that started it, so that must be small.
MEASURER = """
import os, sys
child = os.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
_, status, usage = os.wait4(child, 0)
print("", usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""


def assert_no_alarm(messages):
    for alarm in ("Sanitizer", "runtime error:", "validation layer:"):
        assert alarm not in messages, messages


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


class Lodestone:
    def __init__(self, folder, environment, build=BUILD):
        self.folder = folder
        self.environment = environment
        self.program = build / "lodestone"
        self.bakes = 0

    def __call__(self, *arguments, code=0, env=None, timeout=300, **options):
        """Runs a command, which must exit with `code` unless that is None."""
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
            **options,
        )
        assert_no_alarm(done.stderr)
        assert code is None or done.returncode == code, (done.returncode, done.stderr)
        return Result(done.returncode, done.stdout, done.stderr)

    def measure(self, *arguments, env=None):
        """Runs a command without validation or huge pages. Returns its result and its peak memory
        in bytes."""
        plain = {"LODESTONE_VALIDATE": "0", "GLIBC_TUNABLES": ""}
        done = subprocess.run(
            [sys.executable, "-S", "-c", MEASURER, self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment | plain | (env or {}),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return Result(0, done.stdout, ""), int(done.stderr.split()[-1]) * 1024

    def write(self, name, content):
        """Saves bytes, text, or anything else as JSON."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def bake(self, scene, *arguments, **options):
        """Bakes a scene as npy into a new folder, and returns {frame number: structured array}."""
        self.bakes += 1
        self.write("scene.json", scene)
        out = self.folder / f"bake{self.bakes}"
        self("run", "scene.json", "-o", out, "--format", "npy", *arguments, **options)
        frames = {int(path.name.split(".")[-2]): np.load(path) for path in out.glob("*.npy")}
        return dict(sorted(frames.items()))


def history(frames):
    """The frames of a bake as one array, indexed by frame and row."""
    return np.stack(list(frames.values()))


def tuning(**settings):
    """The environment that forces choices which the engine otherwise makes from the device."""
    return {"LODESTONE_TUNING": ",".join(f"{key}={value}" for key, value in settings.items())}
