# mypy: ignore-errors
# Warp reads these annotations as its own types, which are calls and so no types to mypy.
"""Rays against a mesh in NVIDIA Warp, with its SAH tree."""

import warp as wp
from near_warp import best_seconds


@wp.kernel(enable_backward=False, module="unique")
def cast(
    mesh: wp.uint64,
    starts: wp.array(dtype=wp.vec3),
    ways: wp.array(dtype=wp.vec3),
    travel: float,
    distances: wp.array(dtype=float),
):
    i = wp.tid()
    query = wp.mesh_query_ray(mesh, starts[i], ways[i], travel)
    distances[i] = wp.where(query.result, query.t, -1.0)


def hits(vertices, triangles, starts, ways, travel):
    """Which rays hit, and the best seconds for casting them all."""
    corners = wp.array(triangles.ravel(), dtype=int)
    mesh = wp.Mesh(wp.array(vertices, dtype=wp.vec3), corners, bvh_constructor="sah")
    rays = [wp.array(each, dtype=wp.vec3) for each in (starts, ways)]
    distances = wp.zeros(len(starts), dtype=float)
    seconds = best_seconds(
        lambda: wp.launch(cast, len(starts), [mesh.id, *rays, travel, distances]), 10
    )
    return distances.numpy() >= 0, seconds
