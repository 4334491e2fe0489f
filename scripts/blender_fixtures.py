"""Exports a small shot from Blender in every format that geometry is read from.

    blender -b --python-exit-code 1 -P scripts/blender_fixtures.py

or with a Python that has the `bpy` module. Beside the files, in tests/fixtures/blender, it saves
what Blender itself evaluates on each frame, in world space with Y up, as truth.npz. Its keys are
"SHOT/OBJECT/FRAME/ATTRIBUTE". The committed files are from Blender 5.0.1.
"""

import math
import shutil
from pathlib import Path
from typing import Any

import bpy
import numpy as np

# isort: split
import bmesh  # only there once bpy is imported

FOLDER = Path(__file__).resolve().parents[1] / "tests/fixtures/blender"
Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])

Truth = dict[str, Any]


def link(name: str, data: Any = None, **settings: Any) -> Any:
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    for key, value in settings.items():
        setattr(thing, key, value)
    return thing


def animate(owner: Any, key: str, values: dict[int, Any]) -> None:
    for frame, value in values.items():
        setattr(owner, key, value)
        owner.keyframe_insert(key, frame=frame)


def solid(name: str, operator: Any, **settings: Any) -> Any:
    mesh, built = bpy.data.meshes.new(name), bmesh.new()
    operator(built, **settings)
    built.to_mesh(mesh)
    built.free()
    return mesh


def cube(name: str) -> Any:
    return solid(name, bmesh.ops.create_cube, size=1)


def add_figure(first: int, last: int) -> Any:
    """It deforms, on a parent that turns and is stretched."""
    rig = link("rig", scale=(1, 1.5, 0.75))
    animate(rig, "rotation_euler", {first: (0.1, 0, 0), last: (0.4, 0.3, 1.2)})
    animate(rig, "location", {first: (0, 0, 1), last: (2, -1, 1.5)})
    mesh = solid("body", bmesh.ops.create_uvsphere, u_segments=5, v_segments=3, radius=0.5)
    points = np.array([vertex.co for vertex in mesh.vertices])
    corners = points[[loop.vertex_index for loop in mesh.loops]]
    mesh.uv_layers.new().data.foreach_set("uv", (corners[:, [0, 2]] + 0.5).ravel())
    paint = np.column_stack([corners + 0.5, np.ones(len(corners))])
    mesh.color_attributes.new("Paint", "BYTE_COLOR", "CORNER").data.foreach_set(
        "color", paint.ravel()
    )
    weights = np.clip(corners[:, [2, 2, 2, 2]] * 2, 0, 1)
    mesh.color_attributes.new("Weight", "BYTE_COLOR", "CORNER").data.foreach_set(
        "color_srgb", weights.ravel()
    )
    mesh.color_attributes.active_color_index = 0
    mesh.attributes.new("dust", "FLOAT", "POINT").data.foreach_set("value", points[:, 2] + 0.5)
    mesh.shade_smooth()
    mesh.normals_split_custom_set_from_vertices(points * 2)
    figure = link("figure", mesh, parent=rig, location=(0.5, 0, 0), rotation_euler=(0, 0.5, 0.2))
    figure.shape_key_add(name="rest")
    lean = figure.shape_key_add(name="lean")
    for point in lean.data:
        point.co.x += point.co.z * point.co.z
        point.co.z *= 1.6
    animate(lean, "value", {first: 0, last: 1})
    return figure


def add_props(rig: Any) -> None:
    mirrored = link("mirrored", cube("mirrored"), parent=rig, location=(-2, 0, 0))
    mirrored.scale = (-1, 0.5, 2)
    link("twice_mirrored", cube("twice"), parent=mirrored, location=(0, 3, 0), scale=(1, -1, 1))
    link("floor", cube("floor"), scale=(8, 8, 0.1))
    row = link("growing", cube("growing"), location=(0, 4, 0)).modifiers.new("row", "ARRAY")
    row.relative_offset_displace = (1.5, 0, 0)
    animate(row, "count", {1: 1, 2: 1, 3: 2, 4: 2, 5: 3})
    animate(link("blinking", cube("blinking")), "hide_render", {1: False, 3: True, 5: False})
    link("camera", bpy.data.cameras.new("lens"))
    kit = bpy.data.collections.new("kit")
    kit.objects.link(bpy.data.objects.new("pillar", cube("pillar")))
    for name, x in (("left", -3), ("right", 3)):
        place = link(name, instance_type="COLLECTION", instance_collection=kit)
        place.location, place.rotation_euler = (x, -4, 0), (0, 0, x / 10)


def add_points() -> None:
    """Blender exports particles, but not point clouds."""
    emitter = link("emitter", cube("emitter"), location=(1, 2, 3), rotation_euler=(0.5, 0, 0))
    settings = emitter.modifiers.new("sparks", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_start, settings.frame_end = 8, 1, 4
    settings.particle_size, settings.size_random = 0.25, 0.5


def add_spline(name: str, kind: str, closed: bool) -> None:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new(kind)
    points = spline.bezier_points if kind == "BEZIER" else spline.points
    points.add(4)
    for i, point in enumerate(points):
        place = (math.cos(i), math.sin(i) * 2, i / 4)
        point.radius = 0.1 * (i + 1)
        if kind == "BEZIER":
            point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
        else:
            point.co = (*place, 1 + i % 2)
    spline.use_cyclic_u, spline.use_endpoint_u, spline.order_u = closed, not closed, 4
    link(name, curve, location=(0, 0, 3), rotation_euler=(0.3, 0, 0))


def add_curves() -> None:
    for kind in ("POLY", "BEZIER", "NURBS"):
        add_spline(kind.lower(), kind, closed=False)
        add_spline(kind.lower() + "_loop", kind, closed=True)
    hair = bpy.data.hair_curves.new("hair")
    hair.add_curves([4, 3])
    places = [(i, i * i / 5, i % 2) for i in range(7)]
    hair.attributes["position"].data.foreach_set("vector", np.ravel(places))
    link("hair", hair, location=(1, 1, 1))


def select(thing: Any) -> None:
    for other in bpy.context.scene.objects:
        other.select_set(other == thing)
    bpy.context.view_layer.objects.active = thing


def column(items: Any, key: str) -> Any:
    return np.array([getattr(item, key) for item in items])


def by_vertex(mesh: Any, corners: Any, key: str) -> Any:
    """Of something that is the same at all the corners of a vertex."""
    _, first = np.unique(column(mesh.loops, "vertex_index"), return_index=True)
    return column(corners, key)[first]


def evaluated_curves(thing: Any) -> Any:
    """The vertices of the polylines that Blender draws."""
    tree = bpy.data.node_groups.new("polylines", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [
        tree.nodes.new(kind)
        for kind in ("NodeGroupInput", "GeometryNodeCurveToMesh", "NodeGroupOutput")
    ]
    for before, after in zip(nodes, nodes[1:], strict=False):
        tree.links.new(before.outputs[0], after.inputs[0])
    modifier = thing.modifiers.new("polylines", "NODES")
    modifier.node_group = tree
    geometry = thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    points = column(geometry.mesh.vertices, "co")
    thing.modifiers.remove(modifier)
    return points


def in_world(points: Any, matrix: Any) -> Any:
    matrix = np.array(matrix)
    return (points @ matrix[:3, :3].T + matrix[:3, 3]) @ Y_UP


def evaluate(thing: Any, matrix: Any) -> Truth:
    data = thing.data
    found = {"P": in_world(column(data.vertices, "co"), matrix)}
    for system in thing.particle_systems:
        alive = [particle for particle in system.particles if particle.alive_state == "ALIVE"]
        found["particles"] = column(alive, "location").reshape(-1, 3) @ Y_UP
        found["v"] = column(alive, "velocity").reshape(-1, 3) @ Y_UP
        found["size"] = column(alive, "size")
    if thing.name == "figure":
        normals = by_vertex(data, data.corner_normals, "vector")
        normals = normals @ np.linalg.inv(np.array(matrix)[:3, :3])
        found["N"] = normals / np.linalg.norm(normals, axis=1, keepdims=True) @ Y_UP
    return found


def painted(mesh: Any) -> Truth:
    return {
        "uv": by_vertex(mesh, mesh.uv_layers[0].data, "uv"),
        "Cd": by_vertex(mesh, mesh.color_attributes["Paint"].data, "color")[:, :3],
        "Weight": by_vertex(mesh, mesh.color_attributes["Weight"].data, "color_srgb")[:, 0],
        "dust": column(mesh.attributes["dust"].data, "value"),
    }


def record(shot: str, frames: list[float]) -> Truth:
    truth = {}
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            thing = instance.object
            if thing.type == "MESH" and not thing.hide_render:
                name = instance.parent.name if instance.is_instance else thing.name
                for key, values in evaluate(thing, instance.matrix_world).items():
                    truth[f"{shot}/{name}/{frame:g}/{key}"] = values
    return truth


def start(fps: int, first: int, last: int) -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = fps, first, last
    return add_figure(first, last)


def export_sequences(figure: Any, frames: range) -> None:
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        for thing in (bpy.data.objects["growing"], figure):
            select(thing)
            bpy.ops.wm.obj_export(
                filepath=str(FOLDER / f"{thing.name}.{frame:04}.obj"),
                export_selected_objects=True,
                export_materials=False,
            )
        name = str(FOLDER / f"figure.{frame:04}.ply")
        bpy.ops.wm.ply_export(filepath=name, export_selected_objects=True)
    bpy.ops.wm.stl_export(filepath=str(FOLDER / "figure.stl"), export_selected_objects=True)


def export_shot() -> Truth:
    figure, frames = start(24, 1, 5), range(1, 6)
    add_props(figure.parent)
    add_points()
    add_curves()
    bpy.ops.wm.alembic_export(filepath=str(FOLDER / "shot.abc"), vcolors=True, orcos=False)
    export_sequences(figure, frames)
    truth = record("shot", list(frames))
    truth |= {f"shot/figure/1/{key}": values for key, values in painted(figure.data).items()}
    for thing in bpy.context.scene.objects:
        if thing.type in ("CURVE", "CURVES"):
            truth[f"shot/{thing.name}/1/P"] = in_world(evaluated_curves(thing), thing.matrix_world)
    return truth


def export_blurred() -> Truth:
    """Another rate and range, two samples a frame, and the figure as a subdivision surface."""
    start(30, 1001, 1004)
    bpy.ops.wm.alembic_export(
        filepath=str(FOLDER / "blurred.abc"),
        xsamples=2,
        gsamples=2,
        sh_close=0.5,
        subdiv_schema=True,
        orcos=False,
    )
    return record("blurred", [frame + part for frame in range(1001, 1005) for part in (0, 0.25)])


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    truth = export_shot() | export_blurred()
    arrays: dict[str, Any] = {name: np.float32(values) for name, values in truth.items()}
    np.savez_compressed(FOLDER / "truth.npz", **arrays)


if __name__ == "__main__":
    main()
