"""Seeded random scenes of colliders.

Starting a shader takes far longer than running a scene, so a bake plays several scenes in turn. Its
set, which has no keys, is theirs in common. Each scene brings its own particles and props, which
jump into place while nothing is alive. Every bake has the same list of kinds, with the unused ones
far away, so that the bakes of one profile share a shader.
"""

from dataclasses import dataclass, field

import numpy as np
from collider_geometry import Collider
from meshes import ball

FRAMES = 14  # of a scene; its particles die two before the end
SET_SLOTS = {("plane", False): 3, ("box", False): 5, ("box", True): 1, ("sphere", True): 1}
PROP_SLOTS = SET_SLOTS | {("plane", False): 2, ("sphere", False): 3}
KERNEL = """uniform float uStride;
void main() {
    const uint id = TDIndex();
    P[id] += sin(P[id].yzx * (7.0 / uStride) + float(PartId[id])) * uStride + v[id] / 48.0;
}
"""


@dataclass(frozen=True)
class Profile:
    """What the shader depends on."""

    integrator: str = "leapfrog"
    math: str = "exact"
    substeps: int = 1
    kernel: bool = False
    turns: bool = False  # props that move also turn
    meshes: bool = False  # a closed one hangs in the room


@dataclass
class Scene:
    first: int  # frame
    speed: float  # the most that a particle is born with
    props: list = field(default_factory=list)
    sources: list = field(default_factory=list)
    walls: list = field(default_factory=list)  # boxes whose middle in x nothing may pass


def random_unit(random):
    vector = random.normal(size=3)
    return vector / np.linalg.norm(vector)


class Bake:
    """Lengths are drawn for a room from -1 to 1, and then scaled and moved."""

    def __init__(self, seed, profile, scene_count):
        self.random = random = np.random.default_rng(seed)
        self.seed, self.profile = seed, profile
        self.scale = float(random.choice([1, 1, 1, 0.01, 0.3, 7, 100]))
        self.middle = self.scale * random.choice([0, 0, 1, 20]) * random.uniform(-1, 1, 3)
        self.fps = float(random.choice([4, 24, 24, 60]))
        tilt = random.choice([0, 0, 0.3]) * random_unit(random)
        self.gravity = self.scale * random.choice([0, 2, 10, 10, 50]) * (tilt - [0, 1, 0])
        self.walls = []
        self.set = self.build_set()
        for collider in self.set:
            collider.fixed = True
        self.scenes = [self.build_scene(index * FRAMES) for index in range(scene_count)]
        self.shell = self.build_shell() if profile.meshes else None

    def build_shell(self):
        """It keeps clear of floors and walls, so that there is room on both its sides."""
        vertices, triangles = ball(9)
        for center in ([0.8, 0.5, 0], [0, 0.5, 0]):  # the second is within a groove or a funnel
            heights = [collider.heights(self.place(center), 0) for collider in self.set]
            room = min(heights) / self.scale
            if room > 0.05:
                break
        vertices = vertices * self.random.uniform(0.1, 0.25, (9, 1)) * min(room / 0.3, 1) + center
        return np.float32(self.place(vertices)), triangles

    def collider(self, kind, *poses, inside=False, first=0):
        """`poses` are (frame, center, shape)."""
        scale = 1 if kind == "plane" else self.scale
        keys = [
            [first + frame, *self.place(center), *np.broadcast_to(shape, 3) * scale]
            for frame, center, shape in poses
        ]
        bounce = self.random.choice([0, 1, self.random.uniform(), self.random.uniform()])
        friction = self.random.choice([0, 0, self.random.uniform(), 3])
        return Collider(kind, inside, np.array(keys), float(bounce), float(friction))

    def place(self, point):
        return self.middle + self.scale * np.asarray(point, float)

    def still(self, kind, center, shape, **keys):
        return self.collider(kind, (0, center, shape), **keys)

    def tiles(self, axis, place, thickness):
        """The centers and sizes of two boxes that touch, and span the room across `axis`."""
        along = (axis + self.random.integers(1, 3)) % 3
        seam = self.random.choice([0, self.random.uniform(-0.5, 0.5)])
        for low, high in ((-4, seam), (seam, 4)):
            center, size = np.zeros(3), np.full(3, 8.0)
            center[axis], size[axis] = place, thickness
            center[along], size[along] = (low + high) / 2, high - low
            yield center, size

    def build_set(self):
        """Always with a floor at about -1, and with room above it."""
        random, colliders = self.random, []
        floor = random.choice(["plane", "tiles", "box", "sphere", "groove", "funnel"])
        if floor == "plane":
            colliders.append(self.still("plane", [0, -1, 0], [0, 1, 0]))
        elif floor == "tiles":
            thickness = random.choice([1e-3, 0.3])
            tiles = self.tiles(1, -1 - thickness / 2, thickness)
            colliders += [self.still("box", *tile) for tile in tiles]
        elif floor in ("groove", "funnel"):
            rise, turn = random.choice([0.02, 0.1, 0.5, 2]), random.choice([0, random.uniform()])
            sides = 2 if floor == "groove" else 3
            for angle in 2 * np.pi * (turn + np.arange(sides) / sides):
                normal = [np.cos(angle), rise, np.sin(angle)]
                colliders.append(self.still("plane", [0, -1, 0], normal))
        self.closed = floor in ("box", "sphere") or random.uniform() < 0.5
        if floor == "sphere":
            colliders.append(self.still("sphere", [0, 0.3, 0], 1.3, inside=True))
        elif self.closed:
            height = 2 if floor == "box" else 3
            colliders.append(self.still("box", [0, 0, 0], [2.4, height, 2.4], inside=True))
        if self.closed and floor not in ("groove", "funnel") and random.uniform() < 0.5:
            # It stands on the floor, and on a floor of tiles it has a way round underneath.
            center, size = np.array([random.uniform(-0.5, 0.5), 1, 0]), [1e-3, 4, 3]
            size[0] = random.choice([1e-3, 0.02, 0.3])
            wall = [self.still("box", center + [0, 0, z], size) for z in (-1.5, 1.5)]
            colliders += wall
            self.walls = wall[:1]
        return colliders

    def moving(self, kind, center, shape, first, inside=False):
        """Now and then it pauses, or jumps."""
        random, poses = self.random, []
        stride, growth = random.choice([0, 0.1, 0.6]), random.choice([0, 0.3])
        for frame in np.sort(random.choice(FRAMES - 2, 4, replace=False)):
            poses.append((frame, center, shape))
            if random.uniform() < 0.8:
                center = center + stride * random_unit(random) * (0.3 if inside else 1)
                change = growth * random.uniform(-1, 1, 1 if kind == "sphere" else 3)
                shape = shape + change if kind == "plane" else shape * np.exp(change)
        collider = self.collider(kind, *poses, inside=inside, first=first)
        if self.profile.turns and kind != "plane":
            steps = random.choice([0, 3, 25]) * random.uniform(-1, 1, (len(poses), 3))
            collider.turns = random.uniform(-90, 90, 3) + steps.cumsum(axis=0)
        return collider

    def clutter(self, first):
        random = self.random
        for kind, most in (("box", 4), ("sphere", 3), ("plane", 2)):
            for _ in range(random.integers(most + 1)):
                center, shape = random.uniform(-1, 1, 3), random.uniform(0.1, 0.6)
                if kind == "box":
                    shape = random.choice([1e-3, 0.3, 0.6, 1.2], 3) * random.uniform(0.5, 1, 3)
                elif kind == "plane":
                    shape = random_unit(random)
                    center = -shape * random.uniform(0.7, 1.2)
                yield self.moving(kind, center, shape, first)

    def blocks(self, first):
        """Boxes on a grid, which touch the floor and each other."""
        random = self.random
        cell = random.choice([0.5, random.uniform(0.3, 0.7)])
        for index in random.choice(12, random.integers(2, 6), replace=False):
            x, y, z = np.unravel_index(index, (3, 2, 2))
            center = [(x - 1) * cell, (y + 0.5) * cell - 1, (z - 0.5) * cell]
            yield self.still("box", center, cell, first=first)

    def press(self, first):
        """Something lands on the floor or goes through it, and may then slide along it."""
        random = self.random
        kind, size = random.choice(["box", "sphere", "plane"]), random.uniform(0.3, 1)
        shape = [0, -1, 0] if kind == "plane" else size
        low = {"box": size / 2, "sphere": size, "plane": 0}[kind] - random.choice([1, 1, 1.2])
        frames = np.sort(random.choice(FRAMES - 2, 3, replace=False))
        centers = [[0, 1, 0], [0, low, 0], [random.choice([0, 0.8]), low, 0]]
        poses = [(frame, center, shape) for frame, center in zip(frames, centers, strict=True)]
        yield self.collider(str(kind), *poses, first=first)

    def containers(self, first):
        for kind, size in (("box", 1.8), ("sphere", 1.1)):
            if self.random.uniform() < 0.7:
                yield self.moving(kind, np.zeros(3), np.array(size), first, inside=True)

    def paddle(self, first):
        """A thin wall in two pieces, which sweeps to and fro."""
        places = self.random.uniform(-0.6, 0.6, 3)
        for center, size in self.tiles(0, 0, self.random.choice([1e-3, 0.1])):
            poses = [(4 * i, center + [x, 0, 0], size) for i, x in enumerate(places)]
            yield self.collider("box", *poses, first=first)

    def build_scene(self, first):
        random = self.random
        speed = self.scale * float(random.choice([0, 1, 3, 10, 100, 3000]))
        scene = Scene(first, speed, walls=self.walls)
        recipes = [[self.clutter], [self.blocks], [self.press], [self.containers], []]
        recipes += [[self.clutter, self.containers], [self.blocks, self.containers]]
        # Against a flat wall or in a closing wedge, a paddle would leave no room.
        if self.closed and not self.walls and sum(c.kind == "plane" for c in self.set) < 2:
            recipes.append([self.paddle])
        recipe = recipes[random.integers(len(recipes))]
        scene.props = [collider for part in recipe for collider in part(first)]
        if recipe == [self.paddle]:
            scene.walls = scene.props[:1]
        elif scene.props and random.uniform() < 0.15:
            scene.props[0].kill = (scene.props[0].kind, scene.props[0].inside) == ("sphere", False)
        scene.sources = self.build_sources(first, speed)
        return scene

    def build_sources(self, first, speed):
        """A cloud, some of it born on the wrong side; a lattice, aimed at seams; and a stream."""
        random = self.random
        start, life = f"{first}f", FRAMES - 2
        box = {"type": "box", "center": self.place([0, 0, 0]).tolist(), "size": 2.2 * self.scale}
        lattice = box | {"type": "grid", "size": [2 * self.scale] * 3, "resolution": [5, 2, 5]}
        push = speed * np.eye(3)[random.integers(3)] * random.choice([-1, 0, 1])
        return [
            {"count": 60, "shape": box, "at": start, "life": f"{life}f", "velocity_spread": speed},
            {"shape": lattice, "at": start, "life": f"{life}f", "velocity": push.tolist()},
            {"rate": 6 * self.fps, "from": start, "until": f"{first + 3}f", "shape": box}
            | {"life": f"{life - 3}f", "velocity_spread": speed, "release": self.release(first)},
        ]

    def release(self, first):
        """The age at which the stream of a scene is let go."""
        return 1.3 / self.fps if first // FRAMES % 2 else 0

    def colliders_json(self):
        items = []
        for (kind, inside), count in SET_SLOTS.items():
            chosen = [c for c in self.set if (c.kind, c.inside) == (kind, inside)]
            chosen += [self.parked(kind, inside)] * (count - len(chosen))
            items += [collider_json(kind, inside, [(0, each)], True) for each in chosen]
        for (kind, inside), count in PROP_SLOTS.items():
            for slot in range(count):
                items.append(self.prop_json(kind, inside, slot, False))
        items.append(self.prop_json("sphere", False, 0, True))
        order = np.random.default_rng(self.profile.substeps).permutation(len(items))
        shell = [{"type": "mesh", "file": "shell.obj"}] * self.profile.meshes
        return [items[index] for index in order] + shell

    def prop_json(self, kind, inside, slot, kill):
        turns = []
        for scene in self.scenes:
            chosen = [c for c in scene.props if (c.kind, c.inside, c.kill) == (kind, inside, kill)]
            turns.append((scene.first, (chosen[slot:] or [self.parked(kind, inside)])[0]))
        return collider_json(kind, inside, turns, False) | {"kill": kill}

    def parked(self, kind, inside):
        center = np.zeros(3) if inside else [0, -1e6, 0]
        shape = [0, 1, 0] if kind == "plane" else 1e7 if inside else 1
        keys = [0, *self.place(center), *np.broadcast_to(shape, 3) * self.scale]
        return Collider(kind, inside, np.array([keys]))

    def json(self):
        profile = self.profile
        scene = {
            "seed": self.seed,
            "math": profile.math,
            "integrator": profile.integrator,
            "time": {"frames": FRAMES * len(self.scenes) - 1, "fps": self.fps}
            | {"substeps": profile.substeps},
            "particles": [source for scene in self.scenes for source in scene.sources],
            "colliders": self.colliders_json(),
            "output": {"attributes": ["P", "v", "id", "age", "life"]},
        }
        if profile.integrator != "none":
            scene["forces"] = [{"type": "gravity", "acceleration": self.gravity.tolist()}]
        if profile.kernel:
            stride = self.scale * float(np.random.default_rng(self.seed).choice([0.02, 0.3]))
            scene["kernels"] = [{"kernel": "stir.glsl", "uniforms": {"uStride": stride}}]
        return scene


def collider_json(kind, inside, turns, fixed):
    """`turns` are pairs of a first frame and the collider that plays from then."""
    shape_key = {"plane": "normal", "sphere": "radius", "box": "size"}[kind]
    keys = {"center": [], shape_key: [], "bounce": [], "friction": [], "rotate": []}
    for first, collider in turns:
        frames = {first, first + FRAMES - 1} | {f for f in collider.keys[:, 0] if f > first}
        for frame in sorted(frames):
            center, shape = (part.tolist() for part in collider.pose(frame))
            shape = shape[0] if kind == "sphere" else shape
            values = (
                center,
                shape,
                collider.bounce,
                collider.friction,
                collider.degrees(frame).tolist(),
            )
            for pairs, value in zip(keys.values(), values, strict=True):
                pairs.append([f"{frame:.0f}f", value])
    if all(collider.turns is None for _, collider in turns):
        del keys["rotate"]
    values = {name: pairs[0][1] if fixed else {"keys": pairs} for name, pairs in keys.items()}
    return {"type": kind, "inside": inside} | values
