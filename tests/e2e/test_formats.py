"""Frames as other programs' readers see them, and point files as other programs write them."""

import json
import resource
import struct
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import plyfile
import pytest
from bgeo_files import needs_partio, partio
from harness import Lodestone
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Sdf, Usd, UsdGeom
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

NAME = "a \"b\" 'c' <d> & @e@@@@f 粒子"
FORMATS = ["npy", "ply", "usdc", "bgeo", "bhclassic", "vtp"]
FPS = 30000 / 1001
FRAMES = range(-2, 6)
CUSTOM = {
    "heat": ("float", 0.25),
    "uv": ("vec2", [1, 2]),
    "rest": ("vec3", "P"),
    "orient": ("vec4", [0, 0.6, 0, 0.8]),
    "kind": ("int", -7),
    "flags": ("uint", 4000000000),
}
# Nobody is born until the second frame, and from then on some die in every frame.
SCENE = {
    "time": {"fps": FPS, "start": FRAMES[0], "end": FRAMES[-1]},
    "attributes": {
        name: {"type": kind, "default": value} for name, (kind, value) in CUSTOM.items()
    },
    "particles": [
        {
            "rate": 1500,
            "from": 0.01,
            "shape": {"type": "sphere", "radius": 1},
            "velocity_spread": 2,
            "life": {"min": 0.03, "max": 0.2},
            "radius": {"min": 0.01, "max": 0.3},
            "color": {"min": [0, 0, 0], "max": [1, 0.5, 0.1]},
        }
    ],
    "output": {
        "name": NAME,
        "pattern": NAME + ".#",
        "formats": FORMATS,
        "attributes": ["id", "Cd", "P", *CUSTOM, "pscale", "v", "age", "life", "mass", "Alpha"],
        "up_axis": "Z",
        "meters_per_unit": 0.01,
        "scale": 1,
    },
}


@pytest.fixture(scope="module")
def bake(tmp_path_factory, environment):
    lodestone = Lodestone(tmp_path_factory.mktemp("formats"), environment)
    lodestone.write("scene.json", SCENE)
    lodestone("run", "scene.json", "-o", "out")
    return lodestone.folder / "out"


def frames_of(bake, extension):
    """Each frame's number, its rows as numpy reads them, and its file in the other format."""
    for number in FRAMES:
        rows = np.load(bake / f"{NAME}.{number}.npy")
        yield number, rows, str(bake / f"{NAME}.{number}.{extension}")


def srgb_codes(linear):
    linear = linear.astype(np.float64)
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.round(255 * encoded)


def test_numpy_reads_npy(bake):
    counts = []
    for _, rows, path in frames_of(bake, "npy"):
        assert list(rows.dtype.names) == SCENE["output"]["attributes"]
        assert (Path(path).stat().st_size - rows.nbytes) % 64 == 0
        counts.append(len(rows))
    assert counts[0] == 0 and len(set(counts)) > 5
    assert (rows["P"].dtype, rows["id"].dtype, rows["flags"].dtype) == ("<f4", "<i4", "<u4")
    for name, (_, value) in CUSTOM.items():
        assert value == "P" or (rows[name] == np.array(value, rows[name].dtype)).all()


def test_plyfile_and_vtk_read_ply(bake):
    spelled = {"P": "x y z", "v": "vx vy vz", "pscale": "radius", "uv": "uv_x uv_y"}
    spelled |= {"rest": "rest_x rest_y rest_z", "orient": "orient_x orient_y orient_z orient_w"}
    for _, rows, path in frames_of(bake, "ply"):
        vertices = plyfile.PlyData.read(path)["vertex"].data
        for name in set(rows.dtype.names) - {"Cd", "Alpha"}:
            found = np.stack([vertices[key] for key in spelled.get(name, name).split()], axis=-1)
            assert_array_equal(found.ravel(), rows[name].ravel(), strict=True)
        rgba = np.column_stack([srgb_codes(rows["Cd"]), 255 * rows["Alpha"]])
        assert_array_equal(vertices[["red", "green", "blue", "alpha"]].tolist(), rgba.tolist())
        reader = vtkPLYReader(file_name=path)
        reader.Update()
        assert reader.GetOutput().GetNumberOfPoints() == len(rows)
        if len(rows):
            assert_array_equal(vtk_to_numpy(reader.GetOutput().GetPoints().GetData()), rows["P"])
            assert_array_equal(vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()), rgba)


def test_vtk_reads_vtp_and_the_collection_lists_it(bake, capfd):
    listed = ElementTree.parse(bake / f"{NAME}.pvd").findall("Collection/DataSet")
    for (number, rows, path), entry in zip(frames_of(bake, "vtp"), listed, strict=True):
        assert bake / entry.get("file") == Path(path)
        reader = vtkXMLPolyDataReader(file_name=path)
        reader.Update()
        data = reader.GetOutput()
        time = data.GetFieldData().GetArray("TimeValue").GetValue(0)
        assert time == float(entry.get("timestep")) == pytest.approx((number - FRAMES[0]) / FPS)
        assert (data.GetNumberOfPoints(), data.GetNumberOfVerts()) == (len(rows), len(rows) > 0)
        assert_array_equal(vtk_to_numpy(data.GetVerts().GetConnectivityArray()), range(len(rows)))
        for name in rows.dtype.names if len(rows) else ():
            array = data.GetPointData().GetArray(name) or data.GetPoints().GetData()
            assert_array_equal(vtk_to_numpy(array), rows[name], strict=True)
    assert capfd.readouterr().err == ""


def assert_points_hold(stage, time, rows):
    assert UsdGeom.GetStageUpAxis(stage) == "Z"
    assert UsdGeom.GetStageMetersPerUnit(stage) == 0.01
    assert stage.GetTimeCodesPerSecond() == stage.GetFramesPerSecond() == FPS
    points = UsdGeom.Points(stage.GetDefaultPrim())
    assert points.GetWidthsInterpolation() == "vertex"
    found = {
        "P": points.GetPointsAttr().Get(time),
        "v": points.GetVelocitiesAttr().Get(time),
        "id": np.array(points.GetIdsAttr().Get(time)).astype(np.int32),
        "pscale": np.array(points.GetWidthsAttr().Get(time), np.float32) / 2,
    }
    for primvar in UsdGeom.PrimvarsAPI(points).GetPrimvars():
        assert primvar.GetInterpolation() == "vertex"
        name = primvar.GetPrimvarName()
        found[{"displayColor": "Cd", "displayOpacity": "Alpha"}.get(name, name)] = primvar.Get(time)
    assert set(found) == set(rows.dtype.names)
    for name, values in found.items():
        assert len(values) == len(rows)
        if len(rows):
            assert_array_equal(np.array(values), rows[name], strict=True)
    if len(rows):
        radius = rows["pscale"][:, None]
        extent = [(rows["P"] - radius).min(axis=0), (rows["P"] + radius).max(axis=0)]
        assert_array_equal(points.GetExtentAttr().Get(time), extent)


def test_usd_reads_each_frame_by_itself(bake, capfd):
    for number, rows, path in frames_of(bake, "usdc"):
        stage = Usd.Stage.Open(path)
        assert not stage.HasAuthoredTimeCodeRange()
        assert stage.GetDefaultPrim().GetAttribute("points").GetTimeSamples() == [number]
        assert_points_hold(stage, number, rows)
        assert_points_hold(stage, Usd.TimeCode.Default(), rows)
        assert Sdf.Layer.CreateAnonymous(".usda").ImportFromString(stage.ExportToString())
    assert capfd.readouterr().err == ""


def test_usd_plays_the_clips_and_moves_points_between_frames(bake, capfd):
    stage = Usd.Stage.Open(str(bake / f"{NAME}.usda"))
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode()) == (FRAMES[0], FRAMES[-1])
    points = UsdGeom.Points(stage.GetDefaultPrim())
    assert points.GetPointsAttr().GetTimeSamples() == list(FRAMES)
    assert points.GetVelocitiesAttr().GetTimeSamples() == list(FRAMES)
    for number, rows, _ in frames_of(bake, "usdc"):
        assert_points_hold(stage, number, rows)
        for offset in (-0.25, 0.25) if len(rows) else ():
            moved = points.ComputePointsAtTime(number + offset, number)
            assert_allclose(moved, rows["P"] + rows["v"] * offset / FPS, atol=1e-6)
    assert capfd.readouterr().err == ""


def read_classic_bgeo(data):
    """From the format's layout alone: Partio does not look at the fourth coordinate or the end."""
    magic, version, count, *others = struct.unpack_from(">5s9i", data)
    assert (magic, version) == (b"BgeoV", 5)
    attribute_count = others.pop(3)
    assert others == [0] * 6
    fields, kinds, offset = [("P", ">f4", (4,))], {}, 41
    for _ in range(attribute_count):
        (length,) = struct.unpack_from(">H", data, offset)
        name, size, kind = struct.unpack_from(f">{length}sHi", data, offset + 2)
        offset += 2 + length + 6 + 4 * size
        kinds[name.decode()] = kind
        fields.append((name.decode(), {0: ">f4", 1: ">i4", 5: ">f4"}[kind], (size,)))
    points = np.frombuffer(data, np.dtype(fields), count, offset)
    assert data[offset + points.nbytes :] == b"\x00\xff"
    return points, kinds


def test_bgeo_follows_the_classic_layout(bake):
    for _, rows, path in frames_of(bake, "bgeo"):
        data = Path(path).read_bytes()
        assert data == Path(path).with_suffix(".bhclassic").read_bytes()
        points, kinds = read_classic_bgeo(data)
        assert (kinds["v"], kinds["Cd"], kinds["id"]) == (5, 0, 1)
        assert_array_equal(points["P"], np.column_stack([rows["P"], np.ones(len(rows))]))
        for name in set(rows.dtype.names) - {"P"}:
            assert_array_equal(points[name].astype(rows[name].dtype).ravel(), rows[name].ravel())


@needs_partio
def test_partio_reads_bgeo(bake):
    for _, rows, path in frames_of(bake, "bgeo"):
        columns = json.loads(partio("read", path))
        columns["P"] = columns.pop("position")
        assert set(columns) == set(rows.dtype.names)
        kinds = [columns[name]["type"] for name in ("v", "Cd", "id")]
        assert kinds == ["VECTOR", "FLOAT", "INT"]
        for name, column in columns.items():
            found = np.array(column["rows"]).astype(rows[name].dtype)
            assert_array_equal(found.ravel(), rows[name].ravel())


@needs_partio
def test_points_that_partio_wrote_become_particles(lodestone):
    points, velocities, colours = np.random.default_rng(2).random((3, 50, 3), np.float32)
    columns = {
        "position": {"type": "VECTOR", "rows": points.tolist()},
        "Cd": {"type": "FLOAT", "rows": colours.tolist()},
        "v": {"type": "VECTOR", "rows": velocities.tolist()},
        "kind": {"type": "INT", "rows": [[-row] for row in range(50)]},
    }
    partio("write", lodestone.folder / "points.bgeo", columns)
    rows = lodestone.bake(
        {
            "time": {"frames": 1},
            "attributes": {"kind": {"type": "int"}},
            "particles": [{"file": "points.bgeo"}],
            "output": {"attributes": ["P", "v", "Cd", "kind"]},
        }
    )[0]
    for name, values in {"P": points, "v": velocities, "Cd": colours}.items():
        assert_array_equal(rows[name], values)
    assert_array_equal(rows["kind"], -np.arange(50))


@pytest.mark.parametrize("extension", FORMATS[1:])
def test_diff_reads_back_what_was_written(lodestone, bake, extension):
    lodestone("diff", bake / f"{NAME}.5.npy", bake / f"{NAME}.5.{extension}")
    lodestone("diff", bake / f"{NAME}.4.npy", bake / f"{NAME}.5.{extension}", code=1)


def write_foreign_files(folder, points, velocities):
    """Yields each file's name, and whether it holds the velocities."""
    for kind in ("<f4", ">f4", "<f8", ">f8"):
        for order in "CF":
            np.save(folder / (name := f"{kind}{order}.npy"), points.astype(kind, order))
            yield name, False
    fields = [("label", "U3"), ("velocity", ">f8", (3,)), ("on", "?"), ("position", "<f4", (3,))]
    rows = np.zeros(len(points), np.dtype(fields, align=True))
    rows["position"], rows["velocity"] = points, velocities
    with (folder / "aligned.npy").open("wb") as file:
        np.lib.format.write_array(file, rows, version=(3, 0))
    yield "aligned.npy", True
    names = ["z", "vx", "x", "vz", "y", "vy"]
    table = np.column_stack([points, velocities])[:, [2, 3, 0, 5, 1, 4]]
    rows = np.rec.fromarrays(table.T, names=names, formats=["f8", "f4"] * 3)
    np.save(folder / "records.NPY.npy", rows)
    yield "records.NPY.npy", True
    for name, options in {"a": {"text": True}, "b": {"byte_order": ">"}, "c": {}}.items():
        element = plyfile.PlyElement.describe(rows, "vertex")
        plyfile.PlyData([element], **options).write(folder / f"{name}.PLY")
        yield f"{name}.PLY", True
    np.savetxt(folder / "saved.txt", table, header=" ".join(names))
    yield "saved.txt", True


def test_points_that_numpy_and_plyfile_wrote_become_particles(lodestone):
    points, velocities = np.random.default_rng(1).normal(size=(2, 50, 3)).astype(np.float32)
    files = dict(write_foreign_files(lodestone.folder, points, velocities))
    lodestone.write("more.csv", "X;Y;Z;Heat\n1;2;3;123456789\n")
    sources = [{"file": name} for name in [*files, "more.csv"]]
    scene = {"time": {"frames": 1}, "particles": sources, "attributes": {"heat": {"type": "float"}}}
    rows = lodestone.bake(scene | {"output": {"attributes": ["P", "v", "heat"]}})[0]
    assert rows["heat"][-1] == np.float32(123456789)
    for part, moving in zip(np.split(rows[:-1], len(files)), files.values(), strict=True):
        assert_array_equal(part["P"], points)
        assert_array_equal(part["v"], velocities if moving else 0)


def test_a_false_header_and_a_huge_file_are_refused_under_a_memory_cap(plain_lodestone):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    header = "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n1\n"
    plain_lodestone.write("false.ply", header)
    with plain_lodestone.write("huge.csv", "").open("wb") as file:
        file.truncate(65 * 10**9)
    for name, words in (
        ("false.ply", "promises 2000000000 rows"),
        ("huge.csv", "limit of 64.0 GB"),
    ):
        assert words in plain_lodestone("diff", name, name, code=2, preexec_fn=cap).stderr
