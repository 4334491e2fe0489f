"""Loads a bake into Blender as a point cloud, and renders a frame of it with Cycles.

    blender -b --python-exit-code 1 -P scripts/blender_bake.py -- BAKE -o picture.png
    blender -P scripts/blender_bake.py -- BAKE

The bake needs npy or ply frames. Without -o nothing is rendered, and the cloud follows the
timeline for as long as Blender stays open.
"""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

DEFAULT_RADIUS = 0.01
DEFAULT_COLOR = (0.8, 0.8, 0.8)
PLY_TYPES = {"float": "<f4", "int": "<i4", "uint": "<u4", "uchar": "u1"}
WIDTHS = {"vec2": 2, "vec3": 3, "vec4": 4, "vector": 3, "normal": 3, "point": 3, "quaternion": 4}

Columns = dict[str, Any]


def read_ply(path: Path) -> Columns:
    """Our own frames only: their comments say which properties make each attribute."""
    with path.open("rb") as file:
        lines = [line.decode().split() for line in iter(file.readline, b"end_header\n")]
        types = iter([PLY_TYPES[words[1]] for words in lines if words[0] == "property"])
        fields = []
        for _, _, kind, name in (words for words in lines if words[0] == "comment"):
            width = WIDTHS.get(kind, 1)
            scalar, *_ = [next(types) for _ in range(width)]
            fields.append((name, scalar, (width,) if width > 1 else ()))
        rows = np.fromfile(file, np.dtype(fields))
    columns: Columns = {name: rows[name] for name, *_ in fields}
    if "Cd" in columns:
        code = columns["Cd"] / 255
        columns["Cd"] = np.where(code <= 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)
    if "Alpha" in columns:
        columns["Alpha"] = columns["Alpha"] / 255
    return columns


class Bake:
    def __init__(self, folder: Path) -> None:
        if not (folder / "manifest.json").is_file():
            raise SystemExit(f"{folder}: not a bake: it has no manifest.json")
        self.folder = folder.resolve()
        self.manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
        self.frames = {frame["number"]: frame for frame in self.manifest["frames"]}
        formats = self.manifest["formats"]
        usable = [formats.index(name) for name in ("npy", "ply") if name in formats]
        if not usable or not self.frames:
            raise SystemExit(f"{folder}: has no npy or ply frames; bake with --format npy")
        self.format_index = usable[0]

    def read(self, number: int) -> Columns:
        file = self.frames[number]["files"][self.format_index]
        path = self.folder / file["name"]
        if not path.is_file() or path.stat().st_size != file["size"]:
            raise SystemExit(f"{path}: missing or damaged; run lodestone verify")
        if path.suffix == ".ply":
            columns = read_ply(path)
        else:
            rows = np.load(path)
            columns = {name: rows[name] for name in rows.dtype.names}
        if "P" not in columns:
            raise SystemExit(f'{path}: has no positions; add "P" to output.attributes')
        return columns


def set_attribute(mesh: Any, name: str, values: Any, declared: str | None) -> None:
    if declared == "quaternion":
        kind, key, values = "QUATERNION", "value", values[:, [3, 0, 1, 2]]
    elif values.dtype.kind in "iu":
        kind, key, values = "INT", "value", values.astype(np.int32)
    else:
        kind, key = {
            (): ("FLOAT", "value"),
            (2,): ("FLOAT2", "vector"),
            (3,): ("FLOAT_VECTOR", "vector"),
            (4,): ("FLOAT_COLOR", "color"),
        }[values.shape[1:]]
        values = values.astype(np.float32)
    mesh.attributes.new(name, kind, "POINT").data.foreach_set(key, values.ravel())


def fill_mesh(mesh: Any, columns: Columns, manifest: dict[str, Any]) -> None:
    count = len(columns["P"])
    mesh.clear_geometry()
    mesh.vertices.add(count)
    mesh.vertices.foreach_set("co", columns.pop("P").ravel())
    color = np.empty((count, 4))
    color[:, :3] = columns.pop("Cd", DEFAULT_COLOR)
    color[:, 3] = columns.pop("Alpha", 1)
    columns["Cd"] = color
    columns.setdefault("pscale", np.full(count, DEFAULT_RADIUS * manifest["scale"]))
    if "v" in columns:
        columns["velocity"] = columns.pop("v")  # the name that Cycles blurs by
    declared = manifest["attributes"] if bpy.app.version >= (4, 0) else {}  # 3 has no quaternions
    for name, values in columns.items():
        set_attribute(mesh, name, values, declared.get(name))
    mesh.update()


def make_material() -> Any:
    material = bpy.data.materials.new("Particles")
    material.use_nodes = True
    tree = material.node_tree
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    color = tree.nodes.new("ShaderNodeAttribute")
    color.attribute_name = "Cd"
    tree.links.new(color.outputs["Color"], surface.inputs["Base Color"])
    tree.links.new(color.outputs["Alpha"], surface.inputs["Alpha"])
    return material


def make_points_group(material: Any) -> Any:
    """Geometry nodes that turn vertices into points, which Cycles draws as true spheres."""
    group = bpy.data.node_groups.new("Particles", "GeometryNodeTree")
    if hasattr(group, "interface"):  # Blender 4 and later
        group.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
        group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    else:
        group.inputs.new("NodeSocketGeometry", "Geometry")
        group.outputs.new("NodeSocketGeometry", "Geometry")
    kinds = ["NodeGroupInput", "GeometryNodeMeshToPoints", "GeometryNodeSetMaterial"]
    chain = [group.nodes.new(kind) for kind in [*kinds, "NodeGroupOutput"]]
    for place, node in enumerate(chain[1:]):
        group.links.new(chain[place].outputs[0], node.inputs[0])
        node.location.x = 200 * (place + 1)
    radius = group.nodes.new("GeometryNodeInputNamedAttribute")
    radius.location.y = -150
    radius.inputs["Name"].default_value = "pscale"
    value = next(socket for socket in radius.outputs if socket.enabled)
    group.links.new(value, chain[1].inputs["Radius"])
    chain[2].inputs["Material"].default_value = material
    return group


def load(bake: Bake, number: int) -> Any:
    """Adds the cloud to the scene, at frame `number`, and returns its object."""
    scene, manifest = bpy.context.scene, bake.manifest
    cloud = bpy.data.objects.new(manifest["name"], bpy.data.meshes.new(manifest["name"]))
    scene.collection.objects.link(cloud)
    cloud.modifiers.new("Particles", "NODES").node_group = make_points_group(make_material())
    cloud.rotation_euler.x = math.pi / 2 if manifest["up_axis"] == "Y" else 0
    cloud.scale = [manifest["meters_per_unit"]] * 3
    scene.render.fps = max(round(manifest["fps"]), 1)
    scene.render.fps_base = scene.render.fps / manifest["fps"]
    scene.frame_start, scene.frame_end = min(bake.frames), max(bake.frames)
    scene.frame_set(number)
    fill_mesh(cloud.data, bake.read(number), manifest)
    bpy.context.view_layer.update()
    return cloud


def follow_timeline(bake: Bake, cloud: Any) -> None:
    def show_frame(scene: Any, *_: Any) -> None:
        if scene.frame_current in bake.frames:
            fill_mesh(cloud.data, bake.read(scene.frame_current), bake.manifest)
        else:
            cloud.data.clear_geometry()

    bpy.context.scene.render.use_lock_interface = True
    bpy.app.handlers.frame_change_pre.append(show_frame)


def add_camera(cloud: Any, columns: Columns) -> None:
    """Frames all but the farthest strays."""
    scene = bpy.context.scene
    positions = columns["P"] if len(columns["P"]) else np.zeros((1, 3))
    center = np.percentile(positions, [2, 98], axis=0).mean(axis=0)
    reach = np.percentile(np.linalg.norm(positions - center, axis=1), 98)
    reach = float(reach + np.max(columns.get("pscale", 0), initial=DEFAULT_RADIUS)) * cloud.scale.x
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    direction = Vector((0.5, -1, 0.55)).normalized()
    shortest = min(scene.render.resolution_x, scene.render.resolution_y)
    longest = max(scene.render.resolution_x, scene.render.resolution_y)
    distance = 1.1 * reach / (math.tan(camera.data.angle / 2) * shortest / longest)
    camera.location = cloud.matrix_world @ Vector(center) + distance * direction
    camera.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
    camera.data.clip_start, camera.data.clip_end = distance / 1000, distance * 1000
    scene.collection.objects.link(camera)
    scene.camera = camera


def add_light() -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = (0.02, 0.02, 0.025)
    for energy, direction in ((3, (1, -0.6, 1.4)), (1, (-1, -0.8, 0.2))):
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy = energy
        sun.rotation_euler = Vector(direction).to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(sun)


def render(path: Path, samples: int, shutter: float) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = samples
    scene.cycles.use_denoising = False  # Debian's Blender has no denoiser
    scene.view_settings.view_transform = "Standard"
    scene.render.use_motion_blur = shutter > 0
    scene.render.motion_blur_shutter = shutter
    scene.render.filepath = str(path.resolve())
    bpy.ops.render.render()
    # Rendering with write_still would take a # in the name for a frame number.
    bpy.data.images["Render Result"].save_render(scene.render.filepath)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="blender_bake.py", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("bake", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="the PNG to render")
    parser.add_argument("--frame", type=int, help="the frame (the last)")
    parser.add_argument("--size", type=int, nargs=2, default=(960, 540), metavar=("W", "H"))
    parser.add_argument("--samples", type=int, default=32, help="a pixel (32)")
    parser.add_argument("--shutter", type=float, default=0.5, help="in frames; 0 for no blur (0.5)")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    bake = Bake(options.bake)
    number = max(bake.frames) if options.frame is None else options.frame
    if number not in bake.frames:
        raise SystemExit(f"{options.bake}: has no frame {number}")
    if not options.output:
        follow_timeline(bake, load(bake, number))
        return
    # A scene of the user's own keeps its camera and lights.
    staged = not bpy.data.filepath
    if staged:
        bpy.ops.wm.read_factory_settings(use_empty=True)
    cloud = load(bake, number)
    settings = bpy.context.scene.render
    if staged:
        settings.resolution_x, settings.resolution_y = options.size
        add_light()
    if not bpy.context.scene.camera:
        add_camera(cloud, bake.read(number))
    render(options.output, options.samples, options.shutter)


if __name__ == "__main__":
    main()
