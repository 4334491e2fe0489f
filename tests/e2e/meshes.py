"""Small meshes, and where points lie towards them, in float64."""

import itertools

import numpy as np


def obj(vertices, triangles):
    lines = [f"v {x:.9g} {y:.9g} {z:.9g}" for x, y, z in np.float32(vertices)]
    return "\n".join(lines + [f"f {a} {b} {c}" for a, b, c in np.add(triangles, 1)]) + "\n"


def mesh_collider(lodestone, vertices, triangles, name="mesh", **keys):
    """`vertices` may be a function of the frame, for which `frames` files are written."""
    if not callable(vertices):
        lodestone.write(f"{name}.obj", obj(vertices, triangles))
        return {"type": "mesh", "file": f"{name}.obj"} | keys
    for frame in range(keys.pop("frames")):
        lodestone.write(f"{name}.{frame:04d}.obj", obj(vertices(frame), triangles))
    return {"type": "mesh", "file": f"{name}.####.obj"} | keys


def outward(points, triangles):
    """Makes the triangles of a convex mesh around the origin anticlockwise from outside."""
    inward = np.linalg.det(points[triangles]) < 0
    return points, np.where(inward[:, None], triangles[:, ::-1], triangles)


def hull(points):
    """Of a few points around the origin, no four of which share a plane."""
    _, triangles = outward(points, np.array(list(itertools.combinations(range(len(points)), 3))))
    a, b, c = points[triangles].transpose(1, 0, 2)
    heights = np.einsum("tx,tpx->tp", np.cross(b - a, c - a), points - a[:, None])
    return points, triangles[heights.max(axis=1) < 1e-12]


def cuboid(size=1):
    points = np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * size
    sides = np.array([np.flatnonzero(side) for side in np.vstack([points.T < 0, points.T > 0])])
    return outward(points, np.vstack([sides[:, :3], sides[:, 1:]]))


def ball(count):
    """Points spread evenly over the unit sphere."""
    height = 1 - (2 * np.arange(count) + 1) / count
    angle, across = np.arange(count) * np.pi * (3 - 5**0.5), np.sqrt(1 - height**2)
    return hull(np.stack([across * np.cos(angle), height, across * np.sin(angle)], axis=1))


def sheet(cells, height=lambda x, z: 0 * x, size=1):
    """A square about the origin, facing up."""
    x, z = np.meshgrid(*[np.linspace(-size / 2, size / 2, cells + 1)] * 2, indexing="ij")
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    triangles = np.hstack([corner + [0, 1, cells + 2], corner + [0, cells + 2, cells + 1]])
    return np.stack([x, height(x, z), z], axis=-1).reshape(-1, 3), triangles.reshape(-1, 3)


def turned(points, degrees):
    """About X, then Y, then Z."""
    points = np.array(points, float)
    for axis, angle in enumerate(np.radians(degrees)):
        plane = (axis + 1) % 3, (axis + 2) % 3
        moved = (points[..., plane[0]] + 1j * points[..., plane[1]]) * np.exp(1j * angle)
        points[..., plane[0]], points[..., plane[1]] = moved.real, moved.imag
    return points


def rotated(quaternions, vector):
    axis, w = quaternions[:, :3].astype(float), quaternions[:, 3:]
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + w * vector)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def is_inside(points, vertices, triangles):
    """Of a closed mesh, by the solid angle that it takes up."""
    total = np.zeros(len(points))
    points = np.asarray(points, float).reshape(-1, 3).T[:, None]
    corners = np.asarray(vertices, float)[triangles].transpose(1, 2, 0)[..., None]
    normals = np.cross(corners[1] - corners[0], corners[2] - corners[0], axis=0)
    at_once = 1 + 10_000 // (1 + len(total))
    for first in range(0, len(triangles), at_once):
        some = slice(first, first + at_once)
        a, b, c = corners[:, :, some] - points  # by axis, triangle and point
        la, lb, lc = (np.sqrt(_dot(each, each)) for each in (a, b, c))
        dots = _dot(a, b) * lc + _dot(b, c) * la + _dot(c, a) * lb
        total += np.arctan2(_dot(normals[:, some], a), la * lb * lc + dots).sum(axis=0)
    return np.abs(total) > np.pi


def distances(points, vertices, triangles):
    nearest = np.full(len(points), np.inf)
    for corners in np.asarray(vertices, float)[triangles]:
        edges = np.roll(corners, -1, axis=0) - corners
        normal = np.cross(edges[0], edges[1])
        over_face = np.full(len(points), normal.any())
        for corner, edge in zip(corners, edges, strict=True):
            offsets = points - corner
            along = np.clip(offsets @ edge / max(edge @ edge, 1e-300), 0, 1)
            nearest = np.minimum(nearest, np.linalg.norm(offsets - along[:, None] * edge, axis=1))
            over_face &= offsets @ np.cross(normal, edge) > 0
        heights = np.abs((points[over_face] - corners[0]) @ normal) / np.linalg.norm(normal)
        nearest[over_face] = heights.clip(max=nearest[over_face])
    return nearest


def binary_ply(vertices, triangles):
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    return header.encode() + np.asarray(vertices, "<f4").tobytes() + faces.tobytes()
