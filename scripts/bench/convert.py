"""Converting a bake, beside copying its files."""

import os
import shutil
from pathlib import Path

from workload import Bench, run_process

FRAMES, PARTICLES = 24, 1 << 20


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))


def convert(bench: Bench) -> None:
    """Rates are of the bytes read, from the page cache and to it, by the whole process."""
    folder, target = bench.scratch / "convert", bench.scratch / "convert" / "to"
    scene = {
        "time": {"frames": FRAMES},
        "particles": [{"count": PARTICLES, "shape": {"type": "sphere"}, "velocity_spread": 1}],
        "output": {"attributes": ["P", "v", "id", "Cd", "pscale"]},
    }
    bench.bake(scene, "--format", "npy")
    folder.mkdir()
    bench.out.rename(folder / "npy")
    run_process([bench.program, "convert", folder / "npy", "-o", folder / "usdc", "--format=usdc"])

    def best(*command: str | Path) -> float:
        times = []
        for _ in range(bench.repeats + 1):
            shutil.rmtree(target, ignore_errors=True)
            target.mkdir()
            os.sync()
            times.append(run_process(list(command)).seconds)
        return min(times)

    for source in (folder / "npy", folder / "usdc"):
        gigabytes = size_of(source) / 1e9
        copying = gigabytes / best("cp", "-r", "--reflink=never", source, target)
        bench.record(f"convert: cp -r of {gigabytes:.1f} GB of {source.name}", copying, "GB/s")
        for kind in ("npy", "ply", "usdc", "bgeo", "vtp", "abc"):
            output = [f"{target}/all.abc"] if kind == "abc" else [f"{target}", f"--format={kind}"]
            rate = gigabytes / best(bench.program, "convert", source, "-o", *output)
            bench.record(f"convert: {source.name} to {kind}", rate, "GB/s", copying)
    shutil.rmtree(folder)
