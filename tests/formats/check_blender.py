"""Measures the size, colour and motion blur that scripts/blender_bake.py gives particles.

    blender -b --python-exit-code 1 -P tests/formats/check_blender.py -- build/lodestone

`scripts/test --full` runs it too.
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
import blender_bake  # noqa: E402

PIXELS_PER_UNIT = 64
SPEED = 24
BALLS = [(-2, 0.8, [1, 0.2, 0.05]), (0, 0.4, [0.1, 0.6, 0.2]), (2, 0.2, [0.05, 0.3, 0.9])]


def photograph(folder, shutter):
    """From the front, 6 by 4 units, with each particle glowing in its own colour."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    blender_bake.load(blender_bake.Bake(folder), 0)
    scene, tree = bpy.context.scene, bpy.data.materials["Particles"].node_tree
    tree.links.new(
        tree.nodes["Attribute"].outputs["Color"], tree.nodes["Material Output"].inputs["Surface"]
    )
    bpy.ops.object.camera_add(location=(0, -10, 0.5), rotation=(math.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 6
    scene.render.resolution_x, scene.render.resolution_y = 6 * PIXELS_PER_UNIT, 4 * PIXELS_PER_UNIT
    scene.render.film_transparent = True
    scene.render.image_settings.file_format = "OPEN_EXR"
    blender_bake.render(folder / "picture.exr", 32, shutter)
    pixels = np.array(bpy.data.images.load(str(folder / "picture.exr")).pixels)
    return np.split(pixels.reshape(4 * PIXELS_PER_UNIT, -1, 4), len(BALLS), axis=1)


def height_variance(panel):
    weights = panel[..., 3].sum(axis=1)
    return np.cov(np.arange(len(weights)) / PIXELS_PER_UNIT, aweights=weights, ddof=0)


def check(folder):
    for (_, radius, color), still, blurred in zip(
        BALLS, photograph(folder, 0), photograph(folder, 1), strict=True
    ):
        coverage = still[..., 3].sum()
        seen_radius = math.sqrt(coverage / math.pi) / PIXELS_PER_UNIT
        seen_color = still[..., :3].sum(axis=(0, 1)) / coverage
        # A uniform streak of length L adds L^2 / 12 to the variance.
        streak = math.sqrt(12 * max(height_variance(blurred) - height_variance(still), 0))
        print(f"{folder.name}: radius {seen_radius:.4f}, colour {seen_color}, streak {streak:.3f}")
        assert abs(seen_radius / radius - 1) < 0.01
        assert np.abs(seen_color - color).max() < 0.005
        assert abs(streak - SPEED / 24) < 0.03


with tempfile.TemporaryDirectory() as scratch:
    sources = [
        {"points": [[x, 0.5, 0]], "velocity": [0, SPEED, 0], "radius": radius, "color": color}
        for x, radius, color in BALLS
    ]
    scene_file = Path(scratch, "balls.json")
    scene_file.write_text(json.dumps({"time": {"frames": 1}, "particles": sources}))
    for name in ("npy", "ply"):
        out = Path(scratch, name)
        subprocess.run([sys.argv[-1], "run", scene_file, "-o", out, "--format", name], check=True)
        check(out)
