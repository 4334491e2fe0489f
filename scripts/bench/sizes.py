"""How time and memory follow the number of particles, from none to a thousand million."""

from workload import Bench, Problem


def scale(bench: Bench) -> None:
    least = None
    for millions in (10, 1, 100, 1000):
        problem = Problem(millions * 1_000_000, 8, 4, 25)
        run = bench.bake(problem.scene(), "--frames", 24)
        each = run.report["seconds"]["simulate"] / run.report["particle_steps"] * 1e12
        least = least or each
        name = f"scale, {millions}M particles:"
        bench.record(f"{name} a particle's step", each, "ps", least)
        bench.record(
            f"{name} device memory", run.report["device_bytes"] / problem.particles, "B each"
        )
        bench.record(f"{name} staging", run.report["staging_bytes"] / 1e6, "MB")
        if run.peak_bytes:  # a short run ends before the first poll
            bench.record(f"{name} host memory", run.peak_bytes / 1e6, "MB")
        bench.record(f"{name} whole process", run.seconds, "s")


def emitter(bench: Bench) -> None:
    source = {"rate": 1e6, "life": 1, "shape": {"type": "sphere"}, "velocity_spread": 1}
    for seconds in (10, 100):
        scene = Problem(0, 8, 4, 24 * seconds + 1).scene(particles=[source], output={})
        bench.lodestone("check", scene, "--update")
        run = bench.lodestone("check", scene)
        device = bench.bake(scene, "--frames", 24 * seconds).report["device_bytes"]
        name = f"emitter, 1M a second for {seconds} s:"
        bench.record(f"{name} check", run.seconds, "s")
        bench.record(f"{name} host memory", run.peak_bytes / 1e6, "MB")
        bench.record(f"{name} device memory", device / 1e6, "MB")


def start_up(bench: Bench) -> None:
    scene = Problem(1000, 8, 4, 2).scene()
    reports = [bench.bake(scene).report["seconds"] for _ in range(bench.repeats + 3)][1:]
    bench.record("start-up: opening the device", min(r["device"] for r in reports) * 1e3, "ms")
    bench.record("start-up: closing it at the end", min(r["close"] for r in reports) * 1e3, "ms")
    over = min(r["total"] - r["device"] - r["close"] for r in reports)
    bench.record("start-up: all else in a two-frame bake, caches warm", over * 1e3, "ms")
