"""Has Blender import an Alembic cache and render instanced USD, for test_blender_imports.py.

python check_blender_delivery.py alembic FILE.abc NPY-BAKE
python check_blender_delivery.py instances BAKE PICTURE.png
"""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

PIXELS, HALF_WIDTH = 240, 3


def upright(vectors, up="Y"):
    return vectors if up == "Z" else vectors[:, [0, 2, 1]] * np.float32([1, -1, 1])


def open_bake(folder):
    """Sets Blender's frame rate, and gives the manifest and each frame's number and rows."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    manifest = json.loads((folder / "manifest.json").read_text())
    render = bpy.context.scene.render
    render.fps = round(manifest["fps"])
    render.fps_base = render.fps / manifest["fps"]
    names = {frame["number"]: frame["files"][0]["name"] for frame in manifest["frames"]}
    return manifest, [(number, np.load(folder / name)) for number, name in names.items()]


def values_of(cloud, name, key, width):
    values = np.empty(len(cloud.points) * width, np.float32)
    cloud.attributes[name].data.foreach_get(key, values)
    return values.reshape(-1, width)


def check_alembic(path, folder):
    _, frames = open_bake(folder)
    bpy.ops.wm.alembic_import(filepath=path, as_background_job=False, set_frame_range=False)
    (thing,) = bpy.context.scene.objects
    assert np.array_equal(thing.matrix_world, np.eye(4))
    for number, rows in frames + frames[::-1]:
        bpy.context.scene.frame_set(number)
        cloud = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        assert len(cloud.points) == len(rows), (number, len(cloud.points), len(rows))
        if len(rows) == 0:
            continue
        assert_array_equal(values_of(cloud, "position", "vector", 3), upright(rows["P"]))
        assert_array_equal(values_of(cloud, "velocity", "vector", 3), upright(rows["v"]))
        assert_array_equal(values_of(cloud, "radius", "value", 1).ravel(), rows["pscale"])
        others = sorted(cloud.attributes.keys())
        assert_array_equal(values_of(cloud, "Cd", "color", 4)[:, :3], rows["Cd"])
    print(f"{len(frames)} frames are equal; attributes: {others}")


def photograph(path):
    """From the front. Gives the coverage, with its first row at the bottom."""
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, -10, 0), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2 * HALF_WIDTH
    scene.render.resolution_x = scene.render.resolution_y = PIXELS
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.cycles.samples, scene.cycles.use_denoising = 8, False
    scene.render.filepath = path
    bpy.ops.render.render(write_still=True)
    return np.array(bpy.data.images.load(path).pixels).reshape(PIXELS, PIXELS, 4)[..., 3]


def check_instances(folder, picture):
    """The model is a spike, and the particles fly in the plane that the camera faces."""
    manifest, frames = open_bake(folder)
    bpy.ops.wm.usd_import(filepath=str(folder / f"{manifest['name']}.usda"))
    for number, rows in frames:
        bpy.context.scene.frame_set(number)
        bases, headings = (upright(rows[name], manifest["up_axis"]) for name in ("P", "v"))
        headings = headings / np.linalg.norm(headings, axis=1, keepdims=True)
        reaches = headings * rows["pscale"][:, None]
        tips = [
            tuple(each.matrix_world @ each.object.data.vertices[3].co)
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.is_instance and each.object.type == "MESH"
        ]
        assert_allclose(np.reshape(tips, (-1, 3)), bases + reaches, atol=2e-3)
    coverage = photograph(picture)

    def covered(points):
        columns, lines = ((points[:, ::2] / HALF_WIDTH + 1) * PIXELS / 2).astype(int).T
        return coverage[lines, columns]

    assert covered(bases + 0.3 * reaches).min() > 0.9
    assert covered(bases - 0.3 * reaches).max() == covered(bases + 1.2 * reaches).max() == 0
    print(f"{len(rows)} instances point along their velocities")


if sys.argv[1] == "alembic":
    check_alembic(sys.argv[2], Path(sys.argv[3]))
else:
    check_instances(Path(sys.argv[2]), sys.argv[3])
