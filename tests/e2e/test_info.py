import numpy as np
import pytest
from clouds import cloud, save
from drivers import NO_DEVICE

SCENE = {
    "time": {"frames": 5, "start": 10, "substeps": 3},
    "particles": [{"count": 50, "shape": {"type": "box"}, "velocity": [1, 0, 0]}],
    "attractors": [{"position": [3, 0, 0]}],
}


def info(lodestone, *arguments):
    return lodestone("info", *arguments, "--json", env=NO_DEVICE).json


def test_point_file(lodestone):
    frame = cloud(P=[[1, 2, 3], [-1, 0, 5], [0, 1, 1]], heat=[1, np.nan, 2], id=[4, 5, 2**31 - 1])
    found = info(lodestone, save(lodestone, "f.npy", frame))
    assert (found["kind"], found["format"], found["count"]) == ("frame", "npy", 3)
    assert found["bounds"] == {"min": [-1, 0, 1], "max": [1, 2, 5]}
    assert found["attributes"]["P"]["mean"] == [0, 1, 3]
    assert found["attributes"]["id"]["max"] == [2**31 - 1]
    heat = found["attributes"]["heat"]
    assert (heat["type"], heat["mean"], heat["not_finite"]) == ("float", [1.5], 1)
    lines = [line.split() for line in lodestone("info", "f.npy").stdout.splitlines()]
    assert ["count", "3"] in lines
    assert ["max", "1,", "2,", "5"] in lines


def test_scene(lodestone):
    lodestone.write("s.json", SCENE | {"wedges": {"seed": [4, 5]}})
    found = info(lodestone, "s.json", "--set", "particles.0.count=70")
    assert (found["kind"], found["births"], found["attractors"]) == ("scene", 70, 1)
    assert (found["time"]["end"], found["time"]["steps"]) == (14, 12)
    assert found["output"]["attributes"] == {"P": "vec3", "v": "vec3", "id": "int"}
    assert found["wedges"] == [{"seed": 4}, {"seed": 5}]


def test_bake_and_golden(lodestone):
    frames = lodestone.bake(SCENE, "--frames", "10-12")
    bake = info(lodestone, "bake1")
    assert (bake["kind"], bake["complete"], bake["most_particles"]) == ("bake", False, 50)
    assert (bake["frames"], bake["missing_frames"]) == ("10-12", "13-14")
    positions = np.concatenate([frame["P"] for frame in frames.values()])
    assert np.float32(bake["bounds"]["max"]).tolist() == positions.max(axis=0).tolist()
    assert bake["bytes"] == sum(path.stat().st_size for path in lodestone.folder.glob("*/*.npy"))
    assert info(lodestone, "bake1/manifest.json")["frames"] == "10-12"

    lodestone("check", "scene.json", "--update")
    golden = info(lodestone, "scene.golden")
    assert (golden["kind"], golden["runs"][0]["frames"]) == ("golden", "10-14")
    assert golden["runs"][0]["fingerprint"] == info(lodestone, "scene.json")["fingerprint"]
    digest = info(lodestone, "bake1/scene.0012.npy")["attributes"]["P"]["digest"]
    assert f'[12, 50, "{digest}"' in (lodestone.folder / "scene.golden").read_text()


@pytest.mark.parametrize("name", ["missing.ply", "notes.md", "cut.json", "folder"])
def test_what_is_none_of_these(lodestone, name):
    lodestone.write("notes.md", "hello")
    lodestone.write("cut.json", '{"time": ')
    lodestone.write("folder/file", "")
    assert name in lodestone("info", name, code=2).stderr
