"""output.instance and output.prim, as OpenUSD sees them."""

import shutil

import numpy as np
import pytest
from baking import frame_files
from delivery import FRAMES, SCENE, arrow
from harness import PLAIN_BUILD, Lodestone
from numpy.testing import assert_allclose, assert_array_equal
from pxr import Gf, Usd, UsdGeom, UsdValidation

MODEL = "assets/a @b@@@ 'c' 粒子.usda"
OUTPUT = SCENE["output"] | {"formats": ["npy", "usdc"], "instance": f"../{MODEL}", "prim": "birds"}


@pytest.fixture(scope="module")
def job(tmp_path_factory, environment):
    """Made in one folder and then moved, as a whole, to another."""
    lodestone = Lodestone(tmp_path_factory.mktemp("made"), environment, PLAIN_BUILD)
    lodestone.write(MODEL, arrow())
    lodestone.write("scenes/shot.json", SCENE | {"output": OUTPUT})
    assert "warning" not in lodestone("run", lodestone.folder / "scenes/shot.json").stderr
    return shutil.move(lodestone.folder, tmp_path_factory.mktemp("moved") / "job")


def complaints(path):
    context = UsdValidation.ValidationContext(
        UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    )
    return [error.GetMessage() for error in context.Validate(Usd.Stage.Open(str(path)))]


def check_instances(folder, forward=(0, 0, 1)):
    """Each arrow starts at its particle, and reaches a radius along its velocity."""
    stage = Usd.Stage.Open(str(folder / "shot.usda"))
    instancer = UsdGeom.PointInstancer(stage.GetDefaultPrim())
    (model,) = instancer.GetPrototypesRel().GetTargets()
    assert stage.GetPrimAtPath(model.AppendChild("spike")).IsA(UsdGeom.Mesh)
    for number in FRAMES:
        rows = np.load(folder / f"shot.{number:04}.npy")
        assert list(instancer.GetIdsAttr().Get(number)) == rows["id"].tolist()
        if len(rows) == 0:
            assert len(instancer.GetProtoIndicesAttr().Get(number)) == 0
            continue
        matrices = np.array(instancer.ComputeInstanceTransformsAtTime(number, number))
        heading = rows["v"] / np.linalg.norm(rows["v"], axis=1, keepdims=True)
        assert_array_equal(matrices[:, 3, :3], rows["P"])
        # The first frame is empty, so OpenUSD goes by the float16: each component is within 2^-12.
        reached = forward @ matrices[:, :3, :3] / rows["pscale"][:, None]
        assert_allclose(reached, heading, atol=2**-9)
        assert_allclose(instancer.GetOrientationsfAttr().Get(number), rows["orient"], atol=1e-6)
        halves = instancer.GetOrientationsAttr().Get(number)
        assert_allclose(np.array(halves), rows["orient"], atol=2**-12 + 1e-6)
    return stage


def test_each_particle_places_turns_and_sizes_the_model(job):
    stage = check_instances(job / "out/shot")
    prim = stage.GetPrimAtPath("/birds")
    rows = np.load(job / "out/shot/shot.0000.npy")
    primvars = UsdGeom.PrimvarsAPI(prim)
    assert_array_equal(primvars.GetPrimvar("displayColor").Get(0), rows["Cd"])
    assert_array_equal(primvars.GetPrimvar("user:indices_").Get(0), rows["indices"])
    box = UsdGeom.BBoxCache(0, ["default"]).ComputeWorldBound(prim).ComputeAlignedRange()
    assert all(box.Contains(Gf.Vec3d(*map(float, position))) for position in rows["P"])


def test_the_validators_pass_and_a_frame_is_still_points(lodestone, job):
    lodestone("convert", job / "out/shot", "-o", "points", "--points")
    for folder in (job / "out/shot", lodestone.folder / "points"):
        for name in ("shot.usda", "shot.0000.usdc", "shot.-002.usdc"):
            assert complaints(folder / name) == []
        frame = Usd.Stage.Open(str(folder / "shot.0000.usdc"))
        assert frame.GetPrimAtPath("/birds").IsA(UsdGeom.Points)
        lodestone("diff", folder / "shot.0000.usdc", folder / "shot.0000.npy")
    assert complaints(lodestone.write("bad.usda", "#usda 1.0\n")) != []


def test_the_model_is_found_after_a_merge_or_a_conversion(lodestone, plain_lodestone, job):
    for shard in ("0/2", "1/2"):
        plain_lodestone("run", job / "scenes/shot.json", "-o", "a/b/shards", "--shard", shard)
    lodestone("merge", "a/b/shards", "-o", "merged")
    check_instances(lodestone.folder / "merged")
    lodestone("convert", "merged", "-o", "c/d/converted")
    check_instances(lodestone.folder / "c/d/converted")
    model = lodestone.write("upright.usda", arrow("Z"))
    lodestone("convert", "merged", "-o", "z", "--up-axis", "Z", "--instance", model)
    check_instances(shutil.move(lodestone.folder / "z", lodestone.folder / "c/z"), (0, -1, 0))


def test_another_model_needs_no_new_frames(lodestone, job):
    folder = shutil.copytree(job / "out/shot", lodestone.folder / "shot")
    before = frame_files(folder)
    run = ["run", job / "scenes/shot.json", "-o", "shot", "--resume"]
    result = lodestone(*run, "--set", "output.instance=moth.usdz", "--json")
    assert result.json["frames_written"] == 0
    assert "moth.usdz: there is no such model" in result.stderr
    changed = [name for name, data in frame_files(folder).items() if data != before[name]]
    assert changed == ["shot.usda"] and "@../moth.usdz@" in (folder / "shot.usda").read_text()
    assert "output.instance" in lodestone(*run, "--set", "output.instance=null", code=2).stderr
    assert "output.prim" in lodestone(*run, "--set", "output.prim=moths", code=2).stderr


@pytest.mark.parametrize(
    ("output", "code", "message"),
    [
        ({"prim": 'a" {'}, 2, "letters, digits"),
        ({"prim": "a" * 64}, 2, "up to 63"),
        ({"instance": "bird.obj"}, 2, "export the model as one of those"),
        ({"instance": "a\nb.usd"}, 2, "control character"),
        ({"formats": ["abc"]}, 2, "lodestone convert BAKE -o FILE.abc"),
        ({"instance": "bird.usd"}, 0, "only the format usdc has instances"),
        ({"name": "a\\b", "formats": ["usdc"]}, 0, "USD takes a backslash for a slash"),
    ],
)
def test_what_usd_could_not_open_is_pointed_out(lodestone, output, code, message):
    lodestone.write(
        "s.json", {"time": {"frames": 1}, "particles": [{"count": 1}], "output": output}
    )
    assert message in lodestone("run", "s.json", "-o", "out", "--dry-run", code=code).stderr
