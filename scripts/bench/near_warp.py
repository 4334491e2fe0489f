# mypy: ignore-errors
# Warp reads these annotations as its own types, which are calls and so no types to mypy.
"""Neighbours in NVIDIA Warp: near_sum.glsl's sum by its HashGrid, and its own example of grains."""

import contextlib
import io
import time

import warp as wp

wp.init()


@wp.kernel(enable_backward=False, module="unique")
def sum_near(
    grid: wp.uint64, points: wp.array(dtype=wp.vec3), sums: wp.array(dtype=wp.vec3), radius: float
):
    i = wp.hash_grid_point_id(grid, wp.tid())
    p = points[i]
    total = wp.vec3()
    for j in wp.hash_grid_query(grid, p, radius):
        d = points[j] - p
        square = wp.dot(d, d)
        if square > 0.0 and square < radius * radius:
            total += d * (1.0 / wp.sqrt(square) - 1.0 / radius)
    sums[i] = total


def best_seconds(work, repeats):
    times = []
    for _ in range(repeats + 1):
        wp.synchronize()
        started = time.perf_counter()
        work()
        wp.synchronize()
        times.append(time.perf_counter() - started)
    return min(times[1:])


def near_sums(positions, radius):
    """The sums, and the best seconds for building the grid and making them."""
    points = wp.array(positions, dtype=wp.vec3)
    sums, grid = wp.zeros_like(points), wp.HashGrid(128, 128, 128)

    def work():
        grid.build(points, radius)
        wp.launch(sum_near, len(points), [grid.id, points, sums, radius])

    seconds = best_seconds(work, 10)
    return sums.numpy(), seconds


def grains(side, frames):
    """Its DEM example with a cube of grains: where they start, and the seconds that it takes."""
    from warp.examples.core.example_dem import Example

    class Cube(Example):
        def particle_grid(self, _x, _y, _z, *rest):
            return super().particle_grid(side, side, side, *rest)

    example = Cube(stage_path=None)
    with contextlib.redirect_stdout(io.StringIO()):
        example.grid.build(example.x, example.grid_cell_size)
        wp.synchronize()
        started = time.perf_counter()
        for _ in range(frames):
            example.step()
        wp.synchronize()
    return example.points, time.perf_counter() - started
