"""Files of volumes and images, reference samplers, and what a scene finds in them."""

import itertools
import subprocess
from dataclasses import dataclass, field

import numpy as np
from harness import PLAIN_BUILD, ROOT

FIXTURES = ROOT / "tests/fixtures/volumes"
SHEARED = np.array([[0.2, 0.1, 0], [-0.1, 0.3, 0.02], [0, 0.05, -0.25], [1, -2, 0.5]])
INSTANT = {"frames": 2, "dt": 1e-20}


def words(*arrays):
    return " ".join(str(number) for array in arrays for number in np.ravel(array))


def three(value):
    return np.broadcast_to(value, 3)


def vdb_tool(folder, commands):
    tool = PLAIN_BUILD / "tests/formats/vdb_tool"
    subprocess.run([tool], input="\n".join(commands), text=True, check=True, cwd=folder)


@dataclass
class Grid:
    name: str = "vel"
    type: str = "vec3s"
    indices: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    values: object = 1
    boxes: tuple = ()  # first, last, value and whether it is active
    matrix: np.ndarray = field(default_factory=lambda: np.eye(4, 3))
    kind: str = "plain"
    half: bool = False
    background: float = 0
    frustum: bool = False


def write_vdb(path, *grids, how="write"):
    commands = []
    for number, grid in enumerate(grids):
        rows = np.zeros((len(grid.indices), 6), np.float32)
        rows[:, :3], rows[:, 3:] = grid.indices, grid.values
        rows.tofile(path.parent / f"rows{number}")
        head = f"grid {grid.name} {grid.type} {grid.kind} {grid.half:d}"
        commands.append(f"{head} {words(three(grid.background), grid.matrix)}")
        for first, last, value, active in grid.boxes:
            commands.append(f"fill {words(three(first), three(last), three(value))} {active:d}")
        commands += [f"voxels rows{number}"] + ["frustum"] * grid.frustum
    vdb_tool(path.parent, [*commands, f"{how} {path.name}"])


def openvdb_samples(lodestone, path, grid, points):
    points.astype(float).tofile(lodestone.folder / "points")
    vdb_tool(lodestone.folder, [f"sample {path} {grid} points results"])
    return np.fromfile(lodestone.folder / "results").reshape(-1, 3)


def cube(first, last):
    return np.array(list(itertools.product(range(first, last + 1), repeat=3)))


def ragged(random, **more):
    """Half the voxels about the corner that eight nodes share; tiles of two sizes beside them."""
    indices = cube(-10, 9)[random.random(8000) < 0.5]
    boxes = (((16, 0, 0), (23, 7, 7), (1, 2, 3), True), ((0, 0, -256), (127, 127, -129), -2, True))
    usual = {"indices": indices, "values": random.normal(size=indices.shape), "boxes": boxes}
    return Grid(**usual | {"matrix": SHEARED} | more)


def around_ragged(random):
    """Points in and about it, in the file's space."""
    voxels = np.concatenate(
        [
            random.uniform(-13, 26, (3000, 3)),
            random.uniform([-3, -3, -132], [3, 3, -126], (300, 3)),
            random.integers(-12, 12, (200, 3)),
            random.normal(size=(100, 3)) * 1e3,
        ]
    )
    return (voxels @ SHEARED[:3] + SHEARED[3]).astype(np.float32)


def source_at(lodestone, points, **more):
    np.save(lodestone.folder / "points.npy", np.asarray(points, np.float32))
    return {"file": "points.npy"} | more


def flow_at(lodestone, points, env=None, **keys):
    """The field's vectors, as forces in a step too short to move anything."""
    force = {"type": "advect", "mode": "force"} | keys
    scene = {"integrator": "direct", "time": INSTANT, "forces": [force]}
    return lodestone.bake(scene | {"particles": [source_at(lodestone, points)]}, env=env)[1]["v"]


def kernel_scene(lodestone, points, expressions, uniforms, time=INSTANT, before=""):
    """Attribute aN is the Nth expression of the point p."""
    lines = "".join(f"a{i}[TDIndex()] = {each};\n" for i, each in enumerate(expressions))
    lodestone.write("k.glsl", f"{before}\nvoid main() {{\nvec3 p = TDIn_P();\n{lines}}}")
    names = [f"a{i}" for i in range(len(expressions))]
    return {
        "time": time,
        "particles": [source_at(lodestone, points)],
        "attributes": {name: {"type": "vec4"} for name in names},
        "kernels": [{"kernel": "k.glsl", "uniforms": uniforms}],
        "output": {"attributes": ["P", *names]},
    }


def evaluate(lodestone, points, expressions, uniforms, **more):
    frame = lodestone.bake(kernel_scene(lodestone, points, expressions, uniforms, **more))[1]
    return [frame[f"a{i}"] for i in range(len(expressions))]


def filtered(texels, coordinates, how="linear", extend="hold"):
    """`texels` has one axis for each coordinate, and then the channels."""
    sizes = np.array(texels.shape[:-1])
    mode = {"hold": "edge", "zero": "constant", "repeat": "wrap", "mirror": "symmetric"}[extend]
    padded = np.pad(texels.astype(float), [(5 * n, 5 * n) for n in sizes] + [(0, 0)], mode)
    position = (coordinates.astype(float) + 5) * sizes
    if how == "nearest":
        return padded[tuple(np.floor(position).astype(int).T)]
    whole, share = np.divmod(position - 0.5, 1)
    return sum(
        padded[tuple((whole.astype(int) + corner).T)]
        * np.where(corner, share, 1 - share).prod(axis=1, keepdims=True)
        for corner in itertools.product((0, 1), repeat=len(sizes))
    )


def centres(*sizes):
    """Of the voxels of an npy grid, which fills the unit cube about the origin."""
    return (np.moveaxis(np.indices(sizes), 0, -1) + 0.5) / sizes - 0.5


def refusal(lodestone, scene, code=2):
    """The message, after checking that nothing was written."""
    scene = {"time": {"frames": 3}, "particles": [{"count": 1}]} | scene
    result = lodestone("run", lodestone.write("s.json", scene), "-o", "out", code=code)
    assert not list(lodestone.folder.glob("out/*"))
    return result.stderr
