"""Seeded closed meshes that spin and deform, and particles that try to get in or out."""

import numpy as np
from meshes import ball, is_inside, mesh_collider, turned
from neighbor_scenes import source_of

FRAMES = 7


class Cage:
    """Every point of it can be seen from its center, so it never passes through itself."""

    def __init__(self, seed, moves=True):
        self.random = random = np.random.default_rng(seed)
        self.moves = moves
        self.directions, self.triangles = ball(int(random.choice([5, 12, 40])))
        self.scale = float(random.choice([1, 1, 0.01, 50]))
        self.middle = self.scale * random.choice([0, 0, 10]) * random.uniform(-1, 1, 3)
        self.size = random.choice([1, 1, -1, 0.2], 3) * self.scale
        self.radii = random.uniform(random.choice([0.2, 0.9]), 1, len(self.directions))
        self.phases = random.uniform(0, 7, len(self.directions))
        self.wobble = random.choice([0.02, 0.3]) * moves
        self.spin = random.choice([1, 10, 30]) * random.uniform(-1, 1, 3) * moves
        self.drift = self.scale * random.choice([0, 0.1, 2]) * random.uniform(-1, 1, 3) * moves

    def own_vertices(self, frame):
        radii = self.radii * (1 + self.wobble * np.sin(self.phases + 0.7 * frame))
        return np.float32(self.directions * radii[:, None])

    def vertices(self, frame):
        placed = turned(self.own_vertices(frame) * self.size, 20 + self.spin * frame)
        return placed + self.middle + self.drift * frame

    def holds(self, points, frame):
        return is_inside(points, self.vertices(frame), self.triangles)

    def collider(self, lodestone, **keys):
        def keyed(first, change):
            last = first + change * FRAMES
            keys = [["0f", first.tolist()], [f"{FRAMES}f", last.tolist()]]
            return {"keys": keys} if self.moves else first.tolist()

        keys |= {"center": keyed(self.middle, self.drift), "size": self.size.tolist()}
        keys |= {"rotate": keyed(np.full(3, 20.0), self.spin)}
        if not self.moves:
            return mesh_collider(lodestone, self.own_vertices(0), self.triangles, **keys)
        return mesh_collider(lodestone, self.own_vertices, self.triangles, frames=FRAMES, **keys)

    def shots(self, count):
        """A third each is aimed at vertices, edges and faces, to arrive within the first frame or,
        if it is slow, perhaps never."""
        random = self.random
        weights = random.dirichlet([1, 1, 1], count) * (
            np.arange(3) <= np.arange(count)[:, None] % 3
        )
        weights /= weights.sum(axis=1, keepdims=True)
        corners = random.permuted(
            self.triangles[random.integers(len(self.triangles), size=count)], axis=1
        )
        first, last = (np.einsum("pc,pcx->px", weights, self.vertices(f)[corners]) for f in (0, 1))
        near = np.einsum(
            "pc,pcx->px", random.dirichlet([1, 1, 1], count), self.vertices(0)[corners]
        )
        depth = random.choice([0, 0.5, 0.99, 0.99, 1.01, 3], (count, 1))
        starts = np.float32(self.middle + (near - self.middle) * depth)
        arrival = 10 ** random.uniform(-random.choice([1, 7], (count, 1)), 1)
        targets = first + (last - first) * np.minimum(arrival, 1)
        return starts, np.float32((targets - starts) / arrival * 24)

    def scene(self, lodestone, count, **keys):
        random = self.random
        law = {
            "bounce": float(random.choice([0, 0.5, 1])),
            "friction": float(random.choice([0, 0.5])),
        }
        pull = [0, -self.scale * float(random.choice([0, 10, 500])), 0]
        starts, velocities = self.shots(count)
        return {
            "time": {"frames": FRAMES, "substeps": int(random.choice([1, 1, 3]))},
            "particles": [source_of(lodestone, P=starts, v=velocities)],
            "forces": [{"type": "gravity", "acceleration": pull}],
            "colliders": [self.collider(lodestone, **law)],
            "output": {"attributes": ["P", "v", "id"]},
        } | keys
