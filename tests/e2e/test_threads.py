"""Everything that works on frames in several threads, under ThreadSanitizer.

scripts/test names that build. The validation layer is off, since its locks would order the threads
and so hide their races.
"""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from baking import FRAMES, SCENE, frame_files, numbers
from drivers import DRIVERS
from harness import BUILD, tuning

PROGRAM = Path(os.environ.get("LODESTONE_TEST_THREADS_BUILD", BUILD)).resolve() / "lodestone"
EVERY_FORMAT = ("--format", "npy,ply,bgeo,bhclassic,usdc,vtp")
THREADS = ("--threads", "4")
MOST_STARTS = 500

READ_BACKS = {
    "in place": {},
    "in pieces": tuning(staging=1, chunk_bytes=2048, slice_rows=96),
    "few snapshots": tuning(staging=1, snapshot_bytes=100_000),
    "no snapshots": tuning(staging=1, snapshot_bytes=0),
}


def failed_to_start(done):
    """Where the kernel randomises 32 bits of an address, gcc 12's sanitizer can use about one
    layout in ten, and dies before main in the others. A container may forbid `setarch -R`."""
    silent_crash = done.returncode == -signal.SIGSEGV and not done.stderr
    return silent_crash or done.stderr.startswith("FATAL: ThreadSanitizer: unexpected memory")


@pytest.fixture
def threaded(lodestone):
    """Runs a command, which must exit with `code`, beside scene.json."""
    lodestone.write("scene.json", SCENE)
    usual = lodestone.environment | DRIVERS["lavapipe"] | {"LODESTONE_VALIDATE": "0"}

    def run(*arguments, env=None, code=0):
        for _ in range(MOST_STARTS):
            done = subprocess.run(
                [PROGRAM, *arguments],
                cwd=lodestone.folder,
                env=usual | (env or {}),
                capture_output=True,
                text=True,
                timeout=300,
                check=False,
            )
            if not failed_to_start(done):
                break
        assert "Sanitizer" not in done.stderr, done.stderr
        assert done.returncode == code, done.stderr

    return run


def test_the_frames_are_the_same_however_they_are_read_back(threaded, tmp_path):
    bake = ("run", "scene.json", *EVERY_FORMAT, *THREADS, "--checkpoint-every", "5")
    for name, setting in READ_BACKS.items():
        threaded(*bake, "-o", name, env=setting)
        assert numbers(tmp_path / name) == FRAMES
        assert frame_files(tmp_path / name) == frame_files(tmp_path / "in place")


def test_packed_frames(threaded, tmp_path):
    for packs in (0, 1):
        setting = tuning(pack_rows=packs, staging=1, chunk_bytes=2048)
        threaded("run", "scene.json", "--format", "ply", *THREADS, "-o", f"{packs}", env=setting)
    assert numbers(tmp_path / "1") == FRAMES
    assert frame_files(tmp_path / "1") == frame_files(tmp_path / "0")


def test_verifying_and_resuming(threaded, tmp_path):
    bake = ("run", "scene.json", "-o", "bake", *THREADS, "--set", "output.up_axis=Z")
    threaded(*bake, "--set", "output.keep=0.5", "--checkpoint-every", "5", "--sync")
    whole = frame_files(tmp_path / "bake")
    for path in (tmp_path / "bake").glob("*.002?.*"):
        path.write_bytes(b"damaged")
    threaded("verify", "bake", *THREADS, code=1)
    threaded(*bake, "--set", "output.keep=0.5", "--resume")
    assert frame_files(tmp_path / "bake") == whole


def test_merging_and_checking(threaded):
    for shard in ("0/2", "1/2"):
        threaded("run", "scene.json", "-o", "parts", "--shard", shard, *THREADS)
    threaded("merge", "parts", "-o", "joined", *THREADS)
    threaded("check", "scene.json", "--golden", "joined")
    threaded("check", "scene.json", "--golden", "joined", "--atol", "0", env=tuning(staging=1))


def test_a_first_run_with_a_busy_emitter(threaded, lodestone, tmp_path):
    """The self-test and the payloads of the next frame have threads of their own."""
    shape = {"type": "point", "center": {"orbit": {}}}
    lodestone.write(
        "busy.json", {"time": {"frames": 5}, "particles": [{"rate": 2e5, "shape": shape}]}
    )
    threaded("run", "busy.json", "-o", "bake", env={"LODESTONE_CACHE_DIR": str(tmp_path / "cache")})


def test_idle_threads_help_to_write_long_files(threaded, lodestone, tmp_path):
    particles = [{"count": 600_000, "shape": {"type": "box"}}]
    lodestone.write("long.json", {"time": {"frames": 3}, "particles": particles})
    bake = ("run", "long.json", "--format", "ply,usdc")
    threaded(*bake, "-o", "alone", "--threads", "1")
    threaded(*bake, "-o", "helped", *THREADS)
    assert frame_files(tmp_path / "helped") == frame_files(tmp_path / "alone")
    assert len(frame_files(tmp_path / "alone")) >= 6


def test_a_writer_that_fails_stops_the_others(threaded, tmp_path):
    (tmp_path / "bake/scene.0009.npy/in the way").mkdir(parents=True)
    threaded("run", "scene.json", "-o", "bake", "--force", *THREADS, code=4)
