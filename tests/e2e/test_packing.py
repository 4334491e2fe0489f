"""A frame that the device packs is the one that the host would have written: its bytes, its
digests and its bounds."""

import random

import numpy as np
import pytest
from baking import frame_files, manifest
from drivers import DRIVERS
from harness import FULL, tuning

TYPES = ["float", "vec2", "vec3", "vec4", "int", "uint"]
BUILTINS = ["P", "v", "id", "age", "life", "mass", "pscale", "Cd", "Alpha"]

# The count rises from none and falls again, and colours leave the range that a byte holds.
SCENE = {
    "time": {"frames": 7},
    "attributes": {kind + "s": {"type": kind, "default": {"min": 0, "max": 9}} for kind in TYPES},
    "particles": [
        {"count": 1531, "at": "0.5f", "life": {"min": 0.05, "max": 0.2}},
        {
            "rate": 7001,
            "shape": {"type": "sphere"},
            "velocity_spread": 1,
            "life": {"min": 0.05, "max": 0.1},
            "color": {"min": [0, 0, 0], "max": [1.2, 0.01, 1]},
        },
    ],
    "output": {"attributes": BUILTINS + [kind + "s" for kind in TYPES]},
}
# With no deaths, ids are row numbers and have no column.
STILL = {
    "time": {"frames": 2},
    "particles": [{"count": 2999, "shape": {"type": "box"}}],
    "output": {"attributes": ["P", "id"]},
}


def is_packed(lodestone, scene, *arguments, driver="lavapipe", **settings):
    """Bakes both ways, which must agree. What shows the way taken is the memory for staging, in a
    run of frame 1 alone: with more frames it depends on the threads' timing."""
    lodestone.write("scene.json", scene)
    bakes, staging = [], []
    for pack_rows in (0, 1):
        lodestone.bakes += 1
        out = f"bake{lodestone.bakes}"
        env = DRIVERS[driver] | tuning(pack_rows=pack_rows, **settings)
        run = ("run", "scene.json", "-o", out, "--json", *arguments)
        staging.append(lodestone(*run, "--frames", 1, env=env).json["staging_bytes"])
        lodestone(*run, "--resume", env=env)
        (folder,) = (path.parent for path in (lodestone.folder / out).rglob("manifest.json"))
        bakes.append((frame_files(folder), manifest(folder)["frames"]))
    (files, records), (packed_files, packed_records) = bakes
    assert files and files.keys() == packed_files.keys()
    assert [name for name in files if files[name] != packed_files[name]] == []
    assert records == packed_records
    return staging[0] != staging[1]


def with_output(scene, **keys):
    return scene | {"output": scene["output"] | keys}


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("kind", ["ply", "npy"])
def test_every_type_of_attribute(lodestone, driver, kind):
    assert is_packed(lodestone, SCENE, "--format", kind, driver=driver)


@pytest.mark.parametrize("driver", DRIVERS)
def test_in_slices_and_small_pieces(lodestone, driver):
    cuts = {"slice_rows": 211, "staging": 1, "chunk_bytes": 1, "groups": 1}
    assert is_packed(lodestone, SCENE, "--format", "ply", driver=driver, **cuts)


@pytest.mark.parametrize("shard", [(), ("--shard", "1/3")])
def test_ids_that_have_no_column(lodestone, shard):
    assert is_packed(lodestone, STILL, "--format", "ply", *shard, slice_rows=700)


@pytest.mark.parametrize("seed", range(40 if FULL else 4))
def test_some_of_the_attributes(lodestone, seed):
    dice = random.Random(seed)
    names = dice.sample(SCENE["output"]["attributes"], dice.randint(1, 5))
    kind = "ply" if "P" in names else "npy"
    assert is_packed(lodestone, with_output(SCENE, attributes=names), "--format", kind)


@pytest.mark.parametrize("driver", DRIVERS)
def test_colours_beside_every_change_of_their_byte(lodestone, driver):
    middles = (np.arange(255) + 0.5) / 255
    linear = np.where(middles <= 0.04045, middles / 12.92, ((middles + 0.055) / 1.055) ** 2.4)
    edges = np.concatenate([middles, linear]).astype(np.float32).view(np.int32)
    near = (edges[:, None] + np.arange(-3, 4, dtype=np.int32)).view(np.float32).ravel()
    values = np.concatenate([near, [0, -0.0, -1, 1e-30, 1, 2, 3e38, -3e38]])
    points = np.zeros(len(values), [("P", "f4", 3), ("Cd", "f4", 3), ("Alpha", "f4")])
    points["Cd"] = np.column_stack([values, values[::-1], np.roll(values, 99)])
    points["Alpha"] = values
    np.save(lodestone.folder / "points.npy", points)
    scene = {
        "time": {"frames": 2},
        "particles": [{"file": "points.npy"}],
        "output": {"attributes": ["P", "Cd", "Alpha"]},
    }
    assert is_packed(lodestone, scene, "--format", "ply", driver=driver)


@pytest.mark.parametrize(
    "output",
    [
        {"formats": ["npy", "ply"]},
        {"formats": ["vtp"]},
        {"formats": ["ply"], "keep": 0.5},
        {"formats": ["ply"], "scale": 2},
        {"formats": ["ply"], "up_axis": "Z"},
    ],
    ids=str,
)
def test_what_only_the_host_can_do_is_left_to_it(lodestone, output):
    assert not is_packed(lodestone, with_output(STILL, **output))


def test_frames_that_outgrow_their_copies_are_read_in_place(lodestone):
    growing = SCENE | {"particles": [{"rate": 24_000, "shape": {"type": "box"}}]}
    assert is_packed(lodestone, growing, "--format", "ply", snapshot_bytes=700_000)
