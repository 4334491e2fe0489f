"""Volumes and images as inputs: `info`, refusals, the bits of a bake, and what it knows of them."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from baking import frame_files, snapshot
from drivers import DRIVERS
from harness import CONFIGS, FULL, ROOT, tuning
from PIL import Image
from voxel_files import FIXTURES, Grid, cube, ragged, refusal, write_vdb


def advect(name, **keys):
    return {"forces": [{"type": "advect", "file": name} | keys]}


def sampled(lodestone, name):
    lodestone.write("k.glsl", "void main() { force[TDIndex()] = vec3(textureSize(s, 0).x); }")
    return {"kernels": [{"kernel": "k.glsl", "uniforms": {"s": {"file": name}}}]}


def test_info_lists_grids_bounds_and_ranges(lodestone):
    vectors = Grid(indices=cube(-1, 0), values=cube(-1, 0) * [1, 2, 3], kind="staggered")
    vectors.matrix, vectors.boxes = np.eye(4, 3) / 2, ((8, 15, 4, True),)
    others = [Grid("far", "float", frustum=True), Grid("ids", "Tree_int32_5_4_3")]
    write_vdb(lodestone.folder / "a.vdb", vectors, *others)
    grids = {grid["name"]: grid for grid in lodestone("info", "a.vdb", "--json").json["grids"]}
    assert grids["vel"] == {
        "name": "vel",
        "type": "vec3s",
        "components": 3,
        "class": "staggered",
        "active_voxels": 520,
        "leaf_bytes": 8 * 8192,
        "voxel_size": [0.5] * 3,
        "first_voxel": [-1] * 3,
        "last_voxel": [15] * 3,
        "bounds": {"min": [-0.75] * 3, "max": [7.75] * 3},
        "least": [-1, -2, -3],
        "most": [4] * 3,
    }
    assert "frustum" in grids["far"]["unreadable"]
    assert "neither floats" in grids["ids"]["unreadable"]
    np.save(lodestone.folder / "a.npy", [[[np.nan, 2, 5]]])
    (grid,) = lodestone("info", "a.npy", "--json").json["grids"]
    assert (grid["last_voxel"], grid["least"], grid["not_finite"]) == ([0, 0, 2], [2], 1)
    image = lodestone("info", FIXTURES / "half.exr", "--json").json
    assert (image["width"], image["height"], image["alpha"]) == (7, 5, True)
    assert "density" in lodestone("info", FIXTURES / "smoke.vdb").stdout


def test_a_missing_or_ambiguous_grid_lists_those_that_there_are(lodestone):
    write_vdb(lodestone.folder / "a.vdb", Grid("a"), Grid("b"), Grid("heat", "float"))
    listed = 'its grids are "a" (vec3s), "b" (vec3s), "heat" (float)'
    assert f'several vector grids; choose one with "grid"; {listed}' in refusal(
        lodestone, advect("a.vdb")
    )
    for name in ("vel", "heat"):
        message = refusal(lodestone, advect("a.vdb", grid=name))
        assert f'a.vdb: has no vector grid named "{name}"; {listed}' in message


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (Grid(indices=cube(0, 1), frustum=True), 'a.vdb: grid "vel": it is a frustum'),
        (
            Grid(indices=np.array([[-3, 9, 200]]), values=np.nan),
            "voxel (-3, 9, 200) is not a finite",
        ),
        (Grid(indices=np.array([[0, 0, 0], [2**23, 0, 0]])), "further than the limit"),
        (Grid(indices=np.array([[0, 0, 0], [40000] * 3])), "spread over more than the limit"),
    ],
)
def test_grids_that_are_refused(lodestone, grid, message):
    write_vdb(lodestone.folder / "a.vdb", grid)
    assert message in refusal(lodestone, advect("a.vdb"))


@pytest.mark.parametrize(
    "name", ["a.vdb", "streamed.vdb", "a.npy", "a.fga", "a.png", "a.jpg", "a.exr"]
)
def test_a_file_that_is_cut_short_is_refused(lodestone, plain_lodestone, name):
    if name == "streamed.vdb":  # OpenVDB leaks the node that it was reading
        lodestone = plain_lodestone
    path, random = lodestone.folder / name, np.random.default_rng(1)
    if path.suffix == ".vdb":
        write_vdb(path, ragged(random), how="write" if name == "a.vdb" else "stream")
    elif path.suffix == ".npy":
        np.save(path, np.ones((3, 3, 3)))
    elif path.suffix == ".fga":
        path.write_text("2,2,2,0,0,0,1,1,1," + "0.25," * 24)
    elif path.suffix == ".exr":
        shutil.copy(FIXTURES / "float.exr", path)
    else:
        Image.fromarray(random.integers(0, 256, (20, 20, 3), np.uint8)).save(path)
    whole = path.read_bytes()
    lodestone("info", name)
    for length in [0, 20, *random.integers(21, len(whole) - 9, 50 if FULL else 2), len(whole) - 9]:
        path.write_bytes(whole[:length])
        assert f"{name}: " in refusal(lodestone, sampled(lodestone, name)), length


def test_other_mistakes(lodestone):
    np.save(lodestone.folder / "a.npy", np.ones((2, 2, 2)))
    np.save(lodestone.folder / "b.npy", np.ones((3, 8, 8, 8)))
    np.save(lodestone.folder / "c.npy", np.ones((2, 2, 2, 3)))
    for scene, message in [
        (advect("a.npy"), "a vector needs 3"),
        (advect("b.npy"), "move the components to the last axis"),
        (advect("c.npy", grid="vel"), "only an OpenVDB file has named grids"),
        (advect("a.png"), "is a .vdb, .fga or .npy file"),
        (advect("gone.vdb"), "gone.vdb"),
        (advect("c.npy") | {"integrator": "direct"}, "wind needs inertia"),
        (advect("c.npy", mode="velocity") | {"integrator": "adaptive"}, "use rk4"),
    ]:
        assert message in refusal(lodestone, scene)


def test_modules_are_loaded_only_for_their_files(lodestone):
    def loads(*arguments):
        messages = lodestone(*arguments, env={"LD_DEBUG": "files"}).stderr
        return [name for name in ("libopenvdb", "libOpenEXR", "libjpeg") if name in messages]

    assert (
        loads(
            "run", lodestone.write("s.json", {"time": {"frames": 2}, "particles": [{"count": 1}]})
        )
        == []
    )
    assert loads("info", FIXTURES / "turned.vdb") == ["libopenvdb"]
    without = {"LODESTONE_MODULES": str(lodestone.folder)}
    assert (
        "needs the module lodestone-vdb.so"
        in lodestone("info", FIXTURES / "turned.vdb", env=without, code=2).stderr
    )


def test_a_field_too_large_for_the_device_is_refused(plain_lodestone):
    """lavapipe binds 128 MiB, and each voxel here has a leaf of 8 KiB."""
    lodestone = plain_lodestone
    lodestone.environment = lodestone.environment | DRIVERS["lavapipe"]
    write_vdb(lodestone.folder / "a.vdb", Grid(indices=8 * cube(0, 25)))
    message = refusal(lodestone, advect("a.vdb"), code=3)
    assert "a.vdb: takes 144" in message
    assert "can bind 134" in message
    assert "a.vdb: takes 144" in lodestone("run", "s.json", "--dry-run").stderr


def busy(lodestone, seed, frames=range(5)):
    """All of it at once, from sequences."""
    for frame in frames:
        random = np.random.default_rng([seed, frame])
        grids = [ragged(random, kind="staggered"), ragged(random, name="d", type="float", boxes=())]
        write_vdb(lodestone.folder / f"a.{frame}.vdb", *grids)
        pixels = random.integers(0, 256, (6, 5 + frame, 4), np.uint8)
        Image.fromarray(pixels).save(lodestone.folder / f"a.{frame}.png")
    np.save(lodestone.folder / "b.npy", np.random.default_rng(seed).normal(size=(5, 9, 4, 3)))
    lodestone.write(
        "k.glsl",
        """void main() {
            vec3 p = TDIn_P();
            force[TDIndex()] = texture(image, p.xy).rgb - texture(grid, p).xyz;
        }""",
    )
    uniforms = {
        "image": {"file": "a.#.png", "extend": "mirror"},
        "grid": {"file": "b.npy", "extend": "repeat"},
    }
    image = {"type": "image", "file": "a.#.png", "size": 4, "axis": [1, 2, 3], "center": [1, -2, 0]}
    turning = {"keys": [[0, [0, 0, 0]], [1, [20, 50, 0]]]}
    return {
        "seed": seed,
        "time": {"frames": 5, "fps": 8, "substeps": 2},
        "particles": [
            {"rate": 300, "shape": {"type": "volume", "file": "a.#.vdb"}},
            {"count": 150, "shape": image, "inherit": ["Cd"]},
        ],
        "forces": [
            {"type": "advect", "file": "a.#.vdb", "strength": 4, "rotate": turning},
            {
                "type": "advect",
                "file": "b.npy",
                "mode": "velocity",
                "size": 2,
                "center": [1, -2, 0],
            },
        ],
        "kernels": [{"kernel": "k.glsl", "uniforms": uniforms}],
        "output": {"formats": ["npy"], "attributes": ["P", "v", "id", "Cd"]},
    }


@pytest.mark.parametrize("seed", range(4 if FULL else 1))
def test_the_same_bits_on_every_driver_across_shards_and_a_resume(lodestone, plain_lodestone, seed):
    scene = busy(lodestone, seed) | {"integrator": ["leapfrog", "rk4", "euler"][seed % 3]}
    lodestone.write("s.json", scene)

    def run(out, *arguments, env=DRIVERS["lavapipe"], program=lodestone):
        program("run", "s.json", "-o", out, *arguments, env=env)
        return lodestone.folder / out

    whole = frame_files(run("whole"))
    ways = DRIVERS | {"staged": tuning(staged=2, steps_per_dispatch=1, slice_rows=128, division=0)}
    del ways["lavapipe"]
    for name, env in ways.items():
        assert frame_files(run(name, env=env, program=plain_lodestone)) == whole, name
    run("parts", "--frames", "0-2", "--checkpoint-every", 2)
    assert frame_files(run("parts", "--resume")) == whole
    for shard in ("0/2", "1/2"):
        run("shards", "--shard", shard)
    lodestone("merge", "shards", "-o", "merged")
    assert frame_files(lodestone.folder / "merged") == whole


def test_a_bake_knows_its_volumes(lodestone):
    def write(frame, value):
        np.save(lodestone.folder / f"a.{frame}.npy", np.full((2, 2, 2, 3), value))

    for frame in range(3):
        write(frame, frame)
    lodestone.write(
        "s.json", {"time": {"frames": 3}, "particles": [{"count": 1}]} | advect("a.#.npy")
    )
    lodestone("run", "s.json", "-o", "out")
    before, longer = snapshot(lodestone.folder / "out"), ["--set", "time.frames=4"]
    resume = ["run", "s.json", "-o", "out", "--resume", *longer]
    write(3, np.nan)
    assert "a.3.npy: voxel (0, 0, 0)" in lodestone(*resume, code=2).stderr
    write(3, 3)
    write(2, 9)
    assert "a.2.npy" in lodestone(*resume, code=2).stderr
    assert snapshot(lodestone.folder / "out") == before
    write(2, 2)
    lodestone(*resume)
    lodestone("run", "s.json", "-o", "whole", *longer)
    assert frame_files(lodestone.folder / "out") == frame_files(lodestone.folder / "whole")


def test_all_that_changes_the_frames_is_in_the_fingerprint(lodestone):
    write_vdb(
        lodestone.folder / "a.vdb",
        *(Grid(n, indices=cube(0, 1), values=len(n)) for n in ("a", "bb")),
    )
    for name, grey in (("a.png", 9), ("b.png", 10)):
        Image.new("L", (2, 2), grey).save(lodestone.folder / name)
    changes = [{}, {"grid": "bb"}, {"up_axis": "Z"}, {"mode": "force"}, {"scale": 2}, {"size": 2}]
    scenes = [advect("a.vdb", **{"grid": "a"} | change) for change in changes]
    for change in [{}, {"file": "b.png"}, {"filter": "nearest"}, {"extend": "zero"}]:
        scenes.append(sampled(lodestone, "a.png"))
        scenes[-1]["kernels"][0]["uniforms"]["s"] |= change
    for change in [{}, {"file": "b.png"}, {"size": [1, 2]}, {"color_space": "linear"}]:
        shape = {"type": "image", "file": "a.png"} | change
        scenes.append({"particles": [{"count": 1, "shape": shape, "inherit": ["Cd"]}]})
    found = set()
    for scene in scenes:
        lodestone.write("s.json", {"time": {"frames": 2}, "particles": [{"count": 1}]} | scene)
        found.add(str(lodestone("info", "s.json", "--json").json["fingerprint"]))
    assert len(found) == len(scenes)


@pytest.mark.parametrize(
    "more",
    [{"math": "fast", "precision": "extended"}] + [{"integrator": "adaptive"}] * FULL,
    ids=str,
)
def test_among_meshes_and_neighbours(lodestone, more):
    """Volumes share their buffer with meshes, and images their `inherit`."""
    floor = [f"v {x} -2.5 {z} 0 1 0" for x, z in [(-90, -90), (0, 90), (90, -90)]]
    lodestone.write("floor.obj", "\n".join([*floor, "f 1 2 3\n"]))
    scene = busy(lodestone, 0, range(2)) | more | {"time": {"frames": 3, "fps": 8, "substeps": 2}}
    scene["forces"] = scene["forces"][: 1 if "integrator" in more else 2] + [{"type": "gravity"}]
    alone = lodestone.bake(scene)
    mesh = {"type": "mesh", "file": "floor.obj"}
    scene["particles"].append(
        {"count": 9, "shape": mesh | {"center": [0, 500, 0]}, "inherit": ["Cd"]}
    )
    scene["colliders"] = [mesh | {"center": [0, -500, 0]}]
    scene["forces"].append({"type": "flock", "radius": 1e-6})
    among = lodestone.bake(scene)[2]
    assert (among["Cd"][150:159] == [0, 1, 0]).all()
    for attribute in ("P", "Cd"):
        others = np.delete(among[attribute], range(150, 159), axis=0)
        np.testing.assert_allclose(others, alone[2][attribute], atol=1e-3)


def test_the_examples_files_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/example_volumes.py", tmp_path], check=True)
    assert sorted(os.listdir(tmp_path)) == sorted(os.listdir(CONFIGS / "volumes"))
    for path in tmp_path.iterdir():
        load = np.load if path.suffix == ".npy" else Image.open
        assert np.array_equal(load(path), load(CONFIGS / "volumes" / path.name)), path.name
