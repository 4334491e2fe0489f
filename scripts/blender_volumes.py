"""Has Blender write small volumes and images to tests/fixtures/volumes.

    blender -b --python-exit-code 1 -P scripts/blender_volumes.py

or with a Python that has the `bpy` module. truth.npz holds what Blender's own OpenVDB reads back
from them, as "FILE/GRID/values", ".../first" and ".../matrix"; and the images' pixels. The
committed files are from Blender 5.0.1.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

bpy.utils.expose_bundled_modules()
import openvdb  # noqa: E402

FOLDER = Path(__file__).resolve().parents[1] / "tests/fixtures/volumes"

Truth = dict[str, Any]


def write_smoke(random: np.random.Generator) -> None:
    """Grids named and stored as in a smoke cache: halves, and a staggered velocity."""
    radii = np.linalg.norm(np.indices((12, 12, 12)) - 5.5, axis=0)
    puff = np.maximum(1 - radii / 6, 0).astype(np.float32)
    density, velocity = openvdb.FloatGrid(), openvdb.Vec3SGrid()
    density.name, density.gridClass = "density", openvdb.GridClass.FOG_VOLUME
    velocity.name, velocity.gridClass = "velocity", openvdb.GridClass.STAGGERED
    density.copyFromArray(puff, ijk=(2, 3, 1))
    rising = puff[..., None] * random.normal([0, 0, 2], 1, (*puff.shape, 3))
    velocity.copyFromArray(rising.astype(np.float32), ijk=(2, 3, 1))
    for grid in (density, velocity):
        grid.saveFloatAsHalf = True
        grid.transform = openvdb.createLinearTransform(voxelSize=0.125)
    openvdb.write(str(FOLDER / "smoke.vdb"), grids=[density, velocity])


def write_turned(random: np.random.Generator) -> None:
    """Halves, at negative indices, with a tile."""
    grid = openvdb.Vec3SGrid()
    grid.name, grid.saveFloatAsHalf = "vel", True
    grid.copyFromArray(random.normal(size=(9, 6, 7, 3)).astype(np.float32), ijk=(-5, -3, -7))
    grid.fill((8, 0, -8), (15, 7, -1), (1, -2, 0.5))
    grid.transform = openvdb.createLinearTransform(
        [[0.2, 0.1, 0, 0], [-0.1, 0.3, 0, 0], [0, 0.05, 0.25, 0], [1, -2, 0.5, 1]]
    )
    openvdb.write(str(FOLDER / "turned.vdb"), grids=[grid])


def read_back(path: Path, name: str, truth: Truth) -> None:
    grid = openvdb.read(str(path), name)
    first, last = map(np.array, grid.evalActiveVoxelBoundingBox())
    values = np.zeros((*(last - first + 1), *np.shape(grid.background)), np.float32)
    grid.copyToArray(values, ijk=first.tolist())
    origin, *axes = (np.array(grid.transform.indexToWorld(tuple(i))) for i in np.eye(4, 3, -1))
    truth[f"{path.name}/{name}/values"] = values
    truth[f"{path.name}/{name}/first"] = first
    truth[f"{path.name}/{name}/matrix"] = np.array([*(axis - origin for axis in axes), origin])


def write_images(random: np.random.Generator, truth: Truth) -> None:
    pixels = truth["pixels"] = (random.integers(1, 256, (5, 7, 4)) / [64, 64, 64, 256]).astype("f4")
    image = bpy.data.images.new("image", 7, 5, alpha=True, float_buffer=True)
    image.pixels = pixels.ravel().tolist()
    settings = bpy.context.scene.render.image_settings
    settings.file_format, settings.color_mode = "OPEN_EXR", "RGBA"
    for name, depth, codec in (("float", "32", "ZIP"), ("half", "16", "PIZ")):
        settings.color_depth, settings.exr_codec = depth, codec
        image.save_render(str(FOLDER / f"{name}.exr"))


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    FOLDER.mkdir(exist_ok=True)
    random = np.random.default_rng(1)
    truth: Truth = {}
    write_smoke(random)
    write_turned(random)
    write_images(random, truth)
    read_back(FOLDER / "turned.vdb", "vel", truth)
    for name in ("density", "velocity"):
        read_back(FOLDER / "smoke.vdb", name, truth)
    np.savez_compressed(FOLDER / "truth.npz", **truth)


if __name__ == "__main__":
    main()
