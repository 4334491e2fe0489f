#!/usr/bin/env python3
"""Runs Lodestone beside its peers, checks that each computes the same thing, and prints ratios.

With no workload named, it runs those for an NVIDIA GPU, which need CuPy, JAX and PyTorch.
ci and compiles are for the CPU, and ci uses warp-lang if it is there. against and ci-against need
--other.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from accuracy import adaptive, extended
from advect import advect
from against import against, ci_against
from bakes import bake, shots
from convert import convert
from forces import falloff, jax, kernel
from mesh import mesh
from nbody import nbody
from near import grains, neighbors
from package import python
from runner import ci, compiles
from scenes import births, colliders, others, watchdog
from sizes import emitter, scale, start_up
from sort import sort
from spawn import spawn
from workload import HERE, Bench, Problem

USUAL: dict[str, Callable[[Bench], None]] = {
    "shots": shots,
    "bake": bake,
    "convert": convert,
    "kernel": kernel,
    "falloff": falloff,
    "jax": jax,
    "others": others,
    "nbody": nbody,
    "neighbors": neighbors,
    "grains": grains,
    "colliders": colliders,
    "mesh": mesh,
    "advect": advect,
    "births": births,
    "spawn": spawn,
    "watchdog": watchdog,
    "adaptive": adaptive,
    "extended": extended,
    "scale": scale,
    "emitter": emitter,
    "start-up": start_up,
    "python": python,
    "sort": sort,
}
WORKLOADS = USUAL | {"ci": ci, "compiles": compiles, "against": against, "ci-against": ci_against}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    parser.add_argument("--program", type=Path, default=HERE.parents[1] / "build/lodestone")
    parser.add_argument("--other", type=Path, help="another build of the program")
    parser.add_argument("--kernel", type=Path, default=HERE / "attract.glsl")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to measure")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--json", type=Path, help="also save the figures here")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"unknown workload: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        bench = Bench(
            options.program, Path(scratch), options.kernel.resolve(), options.repeats, options.other
        )
        print(bench.bake(Problem(1, 1, 1, 1).scene()).report["device"])
        for name in options.workloads or USUAL:
            WORKLOADS[name](bench)
            if options.json:
                options.json.write_text(json.dumps(bench.rows, indent=1))


if __name__ == "__main__":
    main()
