"""Brings every type of attribute into Blender, by its USD import and by scripts/blender_bake.py.

    blender -b --python-exit-code 1 -P tests/formats/check_blender_roles.py -- build/lodestone

It needs Blender 5. `scripts/test --full` runs it too.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion, Vector

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))
import blender_bake  # noqa: E402

FRAME = 2
TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
CORNER = np.array([1.0, 2, 3])  # of a model made with Y up
# Our type, and Blender's type. Most follow `orient` in the alphabet.
CUSTOM = {
    "N": ("normal", "FLOAT_VECTOR"),
    "heat": ("float", "FLOAT"),
    "orient": ("quaternion", "QUATERNION"),
    "plain": ("vec3", "FLOAT_VECTOR"),
    "push": ("vector", "FLOAT_VECTOR"),
    "rest": ("point", "FLOAT_VECTOR"),
    "sort": ("int", "INT"),
    "uv": ("vec2", "FLOAT2"),
    "wear": ("float", "FLOAT"),
}
BUILT_IN = ["P", "v", "id", "pscale", "Cd", "Alpha", "age", "life", "mass"]
USD_NAMES = {"P": "position", "v": "velocity", "pscale": "radius"}
USD_NAMES |= {"Cd": "displayColor", "Alpha": "displayOpacity"}
SCENE = {
    "time": {"frames": FRAME + 1},
    "attributes": {
        name: {"type": kind, "default": {"min": 0, "max": 9}} for name, (kind, _) in CUSTOM.items()
    }
    | {"orient": {"type": "quaternion", "default": {"min": [-1] * 4, "max": [1] * 4}}},
    "particles": [
        {"rate": 500, "shape": {"type": "sphere"}, "velocity_spread": 1, "radius": 0.1, "life": 5}
    ],
    "kernels": [{"kernel": "unit.glsl"}],
    "output": {"formats": ["npy", "usdc"], "attributes": [*BUILT_IN, *CUSTOM]},
}


def values_of(attribute):
    key = {"FLOAT_VECTOR": "vector", "FLOAT2": "vector", "FLOAT_COLOR": "color"}
    values = np.array(
        [getattr(row, key.get(attribute.data_type, "value")) for row in attribute.data]
    )
    return np.roll(values, -1, axis=1) if attribute.data_type == "QUATERNION" else values


def check(label, cloud, attributes, rows, corner, expected):
    """`expected` is where each instance's `corner` belongs in Blender's world."""
    for name, (_, kind) in CUSTOM.items():
        assert attributes[name].data_type == kind, (label, name)
        assert np.array_equal(values_of(attributes[name]), rows[name]), (label, name)
    pairs = zip(attributes["position"].data, attributes["orient"].data, strict=True)
    corners = [
        cloud.matrix_world @ (p.vector + Quaternion(q.value) @ Vector(corner)) for p, q in pairs
    ]
    error = np.abs(np.array(corners) - expected).max()
    print(f"{label}: {len(corners)} instances, within {error:.1e}: {sorted(attributes.keys())}")
    assert error < 1e-5


def import_usd(folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(folder / "all.usda"))
    bpy.context.scene.frame_set(FRAME)
    return bpy.data.objects["particles"].evaluated_get(bpy.context.evaluated_depsgraph_get())


def check_usd(folder, rows, *placement):
    cloud = import_usd(folder)
    attributes = cloud.data.attributes
    check(f"{folder.name}, usd", cloud, attributes, rows, *placement)
    for name in set(BUILT_IN) - {"id"}:  # Blender does not read `ids`
        found = values_of(attributes[USD_NAMES.get(name, name)])
        assert np.array_equal(found[:, :3] if name == "Cd" else found, rows[name]), name


def check_script(folder, rows, *placement):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    cloud = blender_bake.load(blender_bake.Bake(folder), FRAME)
    check(f"{folder.name}, script", cloud, cloud.data.attributes, rows, *placement)


def bake(scratch, name, *arguments):
    command = [sys.argv[-1], "run", scratch / "all.json", "-o", scratch / name, "--quiet"]
    subprocess.run([*command, *arguments], check=True)
    return scratch / name


def main(scratch):
    (scratch / "all.json").write_text(json.dumps(SCENE))
    kernel = "void main() { orient[TDIndex()] = normalize(TDIn_orient()); }"
    (scratch / "unit.glsl").write_text(kernel)
    for axis, corner in (("Y", CORNER), ("Z", TO_Z_UP @ CORNER)):
        setting = f"--set=output.up_axis={axis}"
        folder = bake(scratch, f"{axis}-up", setting)
        rows = np.load(folder / f"all.{FRAME:04}.npy")
        if axis == "Y":
            u, w = rows["orient"][:, :3], rows["orient"][:, 3:]
            turned = CORNER + 2 * np.cross(u, np.cross(u, CORNER) + w * CORNER)
            expected = (rows["P"] + turned) @ TO_Z_UP.T
        check_usd(folder, rows, corner, expected)
        check_script(folder, rows, corner, expected)
        check_script(
            bake(scratch, f"{axis}-up-ply", setting, "--format=ply"), rows, corner, expected
        )
    for kind in ("vec4", "uint"):  # as Lodestone warns
        cloud = import_usd(bake(scratch, kind, f"--set=attributes.sort.type={kind}"))
        assert set(CUSTOM) - set(cloud.data.attributes.keys()) == {"sort", "uv", "wear"}


with tempfile.TemporaryDirectory() as temporary:
    main(Path(temporary))
