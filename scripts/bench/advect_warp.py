# mypy: ignore-errors
# Warp reads these annotations as its own types, which are calls and so no types to mypy.
"""Advection in NVIDIA Warp: Euler steps through a NanoVDB volume, by volume_sample."""

import warp as wp
from near_warp import best_seconds


@wp.kernel(enable_backward=False, module="unique")
def take_steps(volume: wp.uint64, points: wp.array(dtype=wp.vec3), dt: float, steps: int):
    p = points[wp.tid()]
    for _ in range(steps):
        index = wp.volume_world_to_index(volume, p)
        p += wp.volume_sample(volume, index, wp.Volume.LINEAR, dtype=wp.vec3) * dt
    points[wp.tid()] = p


class Flow:
    """The field fills the unit cube about the origin."""

    def __init__(self, field, dt):
        voxel = 1 / len(field)
        self.volume = wp.Volume.load_from_numpy(field, (voxel / 2 - 0.5,) * 3, voxel, (0.0,) * 3)
        self.dt = dt

    def launch(self, points, steps):
        wp.launch(take_steps, len(points), [self.volume.id, points, self.dt, steps])

    def carry(self, positions, steps):
        points = wp.array(positions, dtype=wp.vec3)
        self.launch(points, steps)
        return points.numpy()

    def time(self, positions, steps):
        """The best seconds a step, by each way of launching."""
        points = wp.array(positions, dtype=wp.vec3)
        ways = {
            "a launch a step": lambda: [self.launch(points, 1) for _ in range(steps)],
            "one launch": lambda: self.launch(points, steps),
        }
        return {how: best_seconds(work, 2) / steps for how, work in ways.items()}
