"""The types vector, normal, point and quaternion: how they convert, and how files name them."""

import json
import shutil

import numpy as np
import plyfile
import pytest
from bgeo_files import needs_partio, partio
from harness import Lodestone
from meshes import cuboid, rotated
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Gf, Usd, UsdGeom
from shape_scenes import refusal, still, warnings_of
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOPLY import vtkPLYReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

TYPES = {
    "push": "vector",
    "side": "normal",
    "N": "normal",
    "rest": "point",
    "orient": "quaternion",
    "plain": "vec3",
    "tint": "vec4",
}
GLSL_TYPES = {"vector": "vec3", "normal": "vec3", "point": "vec3", "quaternion": "vec4"}
FORMATS = ["npy", "ply", "usdc", "bgeo", "vtp"]
SCALE, LAST = 2.5, 3
TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]], np.float32)
KERNEL = """void main() {
    uint row = TDIndex();
    orient[row] = normalize(TDIn_orient() + vec4(0.1 * TDIn_push(), 0.0));
    N[row] = normalize(TDIn_N() + TDIn_rest());
}"""


def scene_of(types=TYPES, **output):
    declared = {
        name: {"type": kind, "default": {"min": [-1] * width, "max": [1] * width}}
        for name, kind in types.items()
        for width in [int(GLSL_TYPES.get(kind, kind)[-1])]
    }
    declared["rest"]["default"] = "P"
    return {
        "time": {"start": 0, "end": LAST},
        "attributes": declared,
        "particles": [{"rate": 600, "from": 0.01, "shape": {"type": "sphere"}, "radius": 0.1}],
        "kernels": [{"kernel": "turn.glsl"}],
        "output": {"name": "a", "formats": FORMATS, "attributes": ["P", "id", *types]} | output,
    }


CONVERTED = scene_of(up_axis="Z", scale=SCALE)


@pytest.fixture(scope="module")
def baked(tmp_path_factory, environment):
    lodestone = Lodestone(tmp_path_factory.mktemp("roles"), environment)
    lodestone.write("turn.glsl", KERNEL)
    plain = {name: GLSL_TYPES.get(kind, kind) for name, kind in TYPES.items()}
    scenes = {
        "plain": scene_of(plain, up_axis="Z", scale=SCALE),
        "asis": scene_of(),
        "scaled": scene_of(scale=SCALE),
        "both": CONVERTED,
    }
    for name, scene in scenes.items():
        lodestone.write(f"{name}.json", scene)
        lodestone("run", f"{name}.json", "-o", name)
    return lodestone


def path_of(baked, bake, extension, frame=LAST):
    return str(baked.folder / bake / f"a.{frame:04}.{extension}")


def rows_of(baked, bake, frame=LAST):
    return np.load(path_of(baked, bake, "npy", frame))


def test_a_role_changes_no_value_and_plain_types_are_never_converted(baked):
    asis, plain = rows_of(baked, "asis"), rows_of(baked, "plain")
    assert len(asis) > 50
    for name in TYPES:
        assert asis[name].std(axis=0).min() > 0.1
        assert_array_equal(plain[name], asis[name], strict=True)


@pytest.mark.parametrize(("bake", "turn"), [("scaled", np.eye(3, dtype="f4")), ("both", TO_Z_UP)])
def test_each_role_is_converted_as_it_should_be(baked, bake, turn):
    asis, rows = rows_of(baked, "asis"), rows_of(baked, bake)
    for name, scale in {"P": SCALE, "push": SCALE, "rest": SCALE, "N": 1, "side": 1}.items():
        assert_array_equal(rows[name], asis[name] @ turn.T * np.float32(scale))
    for name in ("plain", "tint"):
        assert_array_equal(rows[name], asis[name])
    for corner in np.eye(3):
        expected = rotated(asis["orient"], corner) @ turn.T
        assert_allclose(rotated(rows["orient"], turn @ corner), expected, atol=1e-12)


def test_usd_has_each_role(baked, capfd):
    expected = ["vector3f", "normal3f", "normal3f", "point3f", "quatf", "float3", "float4"]
    for frame in (0, LAST):
        rows = rows_of(baked, "both", frame)
        assert (len(rows) == 0) == (frame == 0)
        for path in (path_of(baked, "both", "usdc", frame), str(baked.folder / "both/a.usda")):
            stage = Usd.Stage.Open(path)
            primvars = UsdGeom.PrimvarsAPI(stage.GetDefaultPrim())
            for name, kind in zip(TYPES, expected, strict=True):
                primvar = primvars.GetPrimvar(name)
                assert (primvar.GetTypeName(), primvar.GetInterpolation()) == (
                    f"{kind}[]",
                    "vertex",
                )
                values = primvar.Get(frame)
                if name == "orient":
                    turned = [q.Transform(Gf.Vec3f(1, 2, 3)) for q in values]
                    wanted = rotated(rows[name], np.array([1, 2, 3]))
                    assert_allclose(np.reshape(turned, (-1, 3)), wanted, atol=1e-5)
                    values = [[*q.GetImaginary(), q.GetReal()] for q in values]
                assert_array_equal(np.ravel(values), rows[name].ravel())
    assert capfd.readouterr().err == ""


def test_vtk_and_plyfile_find_the_normals(baked, capfd):
    rows = rows_of(baked, "both")
    for extension, kind in (("ply", vtkPLYReader), ("vtp", vtkXMLPolyDataReader)):
        reader = kind(file_name=path_of(baked, "both", extension))
        reader.Update()
        assert_array_equal(vtk_to_numpy(reader.GetOutput().GetPointData().GetNormals()), rows["N"])
    for name in TYPES:
        array = reader.GetOutput().GetPointData().GetArray(name)
        assert_array_equal(vtk_to_numpy(array), rows[name])
    vertices = plyfile.PlyData.read(path_of(baked, "both", "ply"))["vertex"]
    assert_array_equal(vertices["orient_w"], rows["orient"][:, 3])
    assert "N_x" in plyfile.PlyData.read(path_of(baked, "plain", "ply"))["vertex"]
    assert capfd.readouterr().err == ""


@needs_partio
def test_partio_finds_the_vectors(baked):
    rows, columns = (
        rows_of(baked, "both"),
        json.loads(partio("read", path_of(baked, "both", "bgeo"))),
    )
    for name, kind in TYPES.items():
        assert columns[name]["type"] == ("VECTOR" if kind in ("vector", "normal") else "FLOAT")
        assert_array_equal(columns[name]["rows"], rows[name])


def test_info_and_diff_read_the_roles_back(baked):
    declared = {"P": "vec3", "id": "int"} | TYPES
    assert json.loads((baked.folder / "both/manifest.json").read_text())["attributes"] == declared
    assert baked("info", "both.json", "--json").json["output"]["attributes"] == declared
    for extension in FORMATS[1:]:
        for frame in (0, LAST):
            found = baked("info", path_of(baked, "both", extension, frame), "--json").json
            assert {name: entry["type"] for name, entry in found["attributes"].items()} == declared
        baked("diff", path_of(baked, "both", "npy"), path_of(baked, "both", extension))
    baked("verify", "both")


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("a.*")}


def test_merge_and_resume_write_the_same_files(baked):
    for shard in ("0/2", "1/2"):
        baked("run", "both.json", "-o", "parts", "--shard", shard)
    baked("merge", "parts", "-o", "merged")
    assert files(baked.folder / "merged") == files(baked.folder / "both")
    baked("run", "both.json", "-o", "resumed", "--frames", "0-1", "--checkpoint-every", "1")
    baked("run", "both.json", "-o", "resumed", "--resume")
    assert files(baked.folder / "resumed") == files(baked.folder / "both")
    other = ("--resume", "--set", "attributes.push.type=normal")
    assert "attributes" in baked("run", "both.json", "-o", "resumed", *other, code=2).stderr


@pytest.mark.parametrize("pattern", ["in.npy", "in.####.ply"])
def test_a_z_up_file_comes_back_upright(baked, lodestone, pattern):
    extension = pattern[-3:]
    for frame in (0, 1):
        name = pattern.replace("####", f"{frame:04}")
        shutil.copy(path_of(baked, "both", extension), lodestone.folder / name)
    scene = {
        "time": {"frames": 1},
        "attributes": {name: {"type": kind} for name, kind in TYPES.items()},
        "particles": [{"file": pattern, "up_axis": "Z"}],
        "output": {"attributes": ["P", *TYPES]},
    }
    rows, upright = lodestone.bake(scene)[0], rows_of(baked, "scaled")
    for name in rows.dtype.names:
        assert_array_equal(rows[name], upright[name])


def test_a_quaternion_starts_as_the_identity(lodestone):
    turn = [0, 0.6, 0, 0.8]
    scene = {
        "time": {"frames": 1},
        "attributes": {"q": {"type": "quaternion"}, "pair": {"type": "quaternion", "size": 2}},
        "particles": [{"count": 1}, {"count": 1, "attributes": {"q": turn}}],
        "output": {"attributes": ["q", "pair"], "up_axis": "Z", "scale": 3},
    }
    rows = lodestone.bake(scene)[0]
    assert_array_equal(rows["q"], np.float32([[0, 0, 0, 1], [0, 0, 0.6, 0.8]]))
    assert (
        rows["pair0"].tobytes() == rows["pair1"].tobytes() == np.float32([0, 0, 0, 1] * 2).tobytes()
    )
    scene["attributes"]["q"]["default"] = 0
    assert "attributes.q.default" in refusal(lodestone, scene)
    scene["attributes"]["q"] = {"type": "quaternoin"}
    assert '"quaternion"' in refusal(lodestone, scene)


def test_an_inherited_normal_is_turned_unless_declared_plain(lodestone):
    source = {"count": 50, "shape": still(lodestone, *cuboid([1, 1, 1])), "inherit": ["N"]}
    scene = {"time": {"frames": 1}, "particles": [source]}
    normals = lodestone.bake(scene)[0]["N"]
    scene["output"] = {"up_axis": "Z", "scale": SCALE, "attributes": ["P", "N"]}
    assert warnings_of(lodestone, scene) == ""
    assert_array_equal(lodestone.bake(scene)[0]["N"], normals @ TO_Z_UP.T)
    scene["attributes"] = {"N": {"type": "vec3"}}
    assert_array_equal(lodestone.bake(scene)[0]["N"], normals)


def test_types_that_blender_drops_from_usd_get_a_warning(lodestone):
    def warnings(kind, formats, written):
        output = {"formats": formats, "attributes": written}
        scene = {"attributes": {"q": {"type": kind, "size": 2}}, "particles": [{"count": 1}]}
        return warnings_of(lodestone, scene | {"output": output})

    warning = warnings("vec4", "npy,usdc", "P,q")
    assert "attributes.q" in warning and warning.count('"type": "quaternion"') == 1
    assert '"type": "int"' in warnings("uint", "usdc", "P,q")
    assert warnings("quaternion", "usdc", "P,q") == ""
    assert warnings("vec4", "npy", "P,q") == ""
    assert warnings("vec4", "usdc", "P") == ""
