"""Spawning, against the same scene with a plain emitter."""

from workload import PARTICLES, Bench, Json

LIFE_STEPS = 100  # so that 1% of the parents end in each step
DT = 1 / 96


def rain(count: int, on: str, spawns: bool) -> Json:
    """Drops that die as they fall, or on a floor, each with one brief child."""
    rate, life = count / LIFE_STEPS / DT, LIFE_STEPS * DT
    cloud = {"type": "box", "size": [10, 0, 10], "center": [0, 5 * life**2, 0]}
    drops = {"name": "drops", "rate": rate, "shape": cloud, "life": life * (1 + (on != "death"))}
    child = {"life": 5 * DT, "velocity": [0, 2, 0], "velocity_spread": 1}
    child |= {"spawn": {"from": "drops", "on": on}} if spawns else {"rate": rate, "shape": cloud}
    return {
        "particles": [drops, child],
        "forces": [{"type": "gravity", "acceleration": [0, -10, 0]}],
        "colliders": [{"type": "plane", "kill": True}] * (on == "collision"),
        "output": {"keep": 1e-6},
    }


def step_seconds(bench: Bench, scene: Json, substeps: int, steps: int) -> float:
    """By the wall clock, as the difference between a long run and a short one."""

    def best(length: int) -> float:
        frames = length // substeps
        timed = scene | {"time": {"frames": frames + 1, "substeps": substeps, "dt": DT}}
        return min(bench.bake(timed, "--frames", frames).seconds for _ in range(bench.repeats))

    return (best(2 * LIFE_STEPS + steps) - best(2 * LIFE_STEPS)) / steps


def spawn(bench: Bench, count: int = PARTICLES, steps: int = 1600) -> None:
    for on, substeps in (("death", 1), ("collision", 1), ("collision", 4)):
        name = f"1% spawn on {on}, {substeps} to a frame: a step"
        plain = step_seconds(bench, rain(count, on, False), substeps, steps) * 1e3
        bench.record(f"{name} with an emitter", plain, "ms")
        bench.record(
            name, step_seconds(bench, rain(count, on, True), substeps, steps) * 1e3, "ms", plain
        )
