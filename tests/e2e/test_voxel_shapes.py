"""The shapes `volume` and `image`."""

import numpy as np
import pytest
from PIL import Image
from voxel_files import FIXTURES, SHEARED, Grid, cube, refusal, write_vdb

COUNT = 200_000


def born(lodestone, shape, count=COUNT, **more):
    source = {"count": count, "shape": shape} | more
    return lodestone.bake({"time": {"frames": 1}, "particles": [source]})[0]


def assert_follows(counts, weights):
    """Pearson's statistic, within five deviations; and nothing where there is no weight."""
    counts, expected = np.ravel(counts), np.ravel(weights) * np.sum(counts) / np.sum(weights)
    assert not counts[expected == 0].any()
    counts, expected = counts[expected > 10], expected[expected > 10]
    assert np.sum((counts - expected) ** 2 / expected) < len(counts) + 5 * np.sqrt(2 * len(counts))


def count_in_cells(positions, shape):
    """Cell i goes from i to i + 1."""
    counts = np.histogramdd(positions, shape, [(0, size) for size in shape])[0]
    assert counts.sum() == len(positions)
    return counts


def cell_means(values):
    """Of the trilinear field, between the centres of the voxels."""
    for axis in range(3):
        values = np.delete(values, 0, axis) + np.delete(values, -1, axis)
    return values


def test_points_follow_a_volumes_filtered_density(lodestone):
    random = np.random.default_rng(1)
    values = random.random((1000, 1)) ** 3 * (random.random((1000, 1)) < 0.3) - 0.01
    boxes = (((8, 0, -8), (15, 7, -1), 0.05, True), ((8, 0, 0), (15, 7, 7), 9, False))
    write_vdb(
        lodestone.folder / "a.vdb", Grid(), Grid("d", "float", cube(-5, 4), values, boxes, SHEARED)
    )
    dense = np.zeros((30, 30, 30))  # from voxel -10
    dense[5:15, 5:15, 5:15] = np.maximum(values, 0).reshape(10, 10, 10)
    dense[18:26, 10:18, 2:10] = 0.05
    shape = {"type": "volume", "file": "a.vdb", "size": [2, 1, 1], "center": [0, 3, 0]}
    points = (born(lodestone, shape)["P"] - [0, 3, 0]) / [2, 1, 1]
    voxels = (points - SHEARED[3]) @ np.linalg.inv(SHEARED[:3])
    assert_follows(count_in_cells(voxels + 10, (29, 29, 29)), cell_means(dense))


def test_a_dense_grid_keeps_its_points_in_its_box(lodestone):
    values = np.random.default_rng(2).random((3, 9, 2))
    np.save(lodestone.folder / "a.npy", values)
    x, y, z = born(lodestone, {"type": "volume", "file": "a.npy", "up_axis": "Z"})["P"].T
    voxels = (np.transpose([x, -z, y]) + 0.5) * values.shape
    for axis in range(3):  # the mean over each voxel, with the edges held
        padded = np.pad(values, [(int(i == axis),) * 2 for i in range(3)], "edge")
        values = np.apply_along_axis(np.convolve, axis, padded, [1, 6, 1], "valid")
    assert_follows(count_in_cells(voxels, values.shape), values)


def test_a_level_set_is_filled_and_large_tiles_count_by_their_volume(lodestone):
    boxes = ((0, 127, -1, False), ((-64, 0, 0), (-1, 127, 127), -0.1, True), (-20, -9, 2, True))
    write_vdb(
        lodestone.folder / "a.vdb", Grid("d", "float", boxes=boxes, kind="level_set", background=3)
    )
    points = born(lodestone, {"type": "volume", "file": "a.vdb"}, 20_000)["P"]
    assert (points > [-65, -1, -1]).all()
    assert_follows(np.histogram(points[:, 0], 12, (-64.5, 127.5))[0], np.ones(12))


def test_blenders_smoke_gives_points_where_it_is(lodestone):
    truth = np.load(FIXTURES / "truth.npz")
    values, first, matrix = (
        truth[f"smoke.vdb/density/{key}"] for key in ("values", "first", "matrix")
    )
    shape = {"type": "volume", "file": str(FIXTURES / "smoke.vdb"), "grid": "density"}
    voxels = (born(lodestone, shape)["P"] - matrix[3]) @ np.linalg.inv(matrix[:3]) - first
    means = cell_means(np.pad(values, 1))
    assert_follows(count_in_cells(voxels + 1, means.shape), means)


def linear(encoded):
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize(
    ("channels", "keys", "right", "up"),
    [
        (4, {"size": 7}, [1, 0, 0], [0, 1, 0]),
        (3, {"size": [14, 2.5], "axis": [0, 1, 0]}, [2, 0, 0], [0, 0, -0.5]),
        (4, {"size": 7, "axis": [3, 0, 0], "density": "brightness"}, [0, 0, -1], [0, 1, 0]),
        (4, {"size": 7, "rotate": [0, 0, 90], "density": "even"}, [0, 1, 0], [-1, 0, 0]),
    ],
)
def test_points_follow_an_image_and_take_its_colours(lodestone, channels, keys, right, up):
    pixels = np.random.default_rng(3).integers(0, 256, (5, 7, channels), np.uint8)
    pixels[0], pixels[2, -2:] = 0, 0
    Image.fromarray(pixels).save(lodestone.folder / "a.png")
    texels = pixels[::-1].swapaxes(0, 1) / 255
    alpha, colors = texels[..., 3] if channels == 4 else 1, linear(texels[..., :3])
    brightness = colors @ [0.2126, 0.7152, 0.0722] * alpha
    weights = {
        "auto": alpha if channels == 4 else brightness,
        "brightness": brightness,
        "even": np.ones((7, 5)),
    }
    frame = born(
        lodestone, {"type": "image", "file": "a.png"} | keys, inherit=["Cd"], color=[1, 0.5, 1]
    )
    assert not (frame["P"] @ np.cross(right, up)).any()
    places = frame["P"] @ np.linalg.pinv([right, up]) + [3.5, 2.5]
    assert_follows(count_in_cells(places, (7, 5)), weights[keys.get("density", "auto")])
    clear = (np.abs(places % 1 - 0.5) < 0.499).all(axis=1)
    expected = colors[tuple(places[clear].astype(int).T)] * [1, 0.5, 1]
    np.testing.assert_allclose(frame["Cd"][clear], expected, atol=1e-6)


def test_an_exrs_colours_are_linear_and_freed_of_its_alpha(lodestone):
    texels = np.load(FIXTURES / "truth.npz")["pixels"].swapaxes(0, 1)
    shape = {"type": "image", "file": str(FIXTURES / "half.exr"), "size": 7}
    frame = born(lodestone, shape, 500, inherit=["Cd"])
    found = texels[tuple((frame["P"][:, :2] + [3.5, 2.5]).astype(int).T)]
    np.testing.assert_allclose(frame["Cd"], found[:, :3] / found[:, 3:], rtol=1e-6)


def write_steps(lodestone, places):
    """Frame i has one voxel at X = places[i], or none."""
    for frame, place in enumerate(places):
        indices = np.zeros((0, 3)) if place is None else np.array([[place, 0, 0]])
        write_vdb(lodestone.folder / f"a.{frame}.vdb", Grid("d", "float", indices))
    return {"type": "volume", "file": "a.#.vdb"}


def test_a_sequence_fades_from_each_frame_to_the_next(lodestone):
    shape = write_steps(lodestone, [None, 10, 20, 30])
    scene = {
        "time": {"frames": 4, "fps": 1, "substeps": 2},
        "particles": [{"rate": 8000, "shape": shape}],
    }
    places = np.round(lodestone.bake(scene)[3]["P"][:24000, 0] / 10).reshape(12, -1)
    expected = np.maximum((np.arange(12) + 0.5) / 4, 1)
    np.testing.assert_allclose(places.mean(axis=1), expected, atol=0.05)
    assert (np.abs(places - expected[:, None]) < 1).all()
    bursts = [{"count": 50, "at": at, "shape": shape} for at in (1, 2)]
    places = lodestone.bake(scene | {"particles": bursts})[3]["P"][:, 0]
    assert (np.abs(places - np.repeat([10, 20], 50)) < 1).all()


def test_goals_and_attractors_take_a_still_image(lodestone):
    Image.fromarray(np.array([[0, 255], [0, 0]], np.uint8)).save(lodestone.folder / "a.png")
    shape = {"type": "image", "file": "a.png", "size": 2}
    scene = {"time": {"frames": 2, "fps": 0.25, "substeps": 100}, "particles": [{"count": 100}]}
    goal = {"type": "goal", "shape": shape, "strength": 25, "damping": 10}
    points = lodestone.bake(scene | {"forces": [goal]})[1]["P"]
    assert ((points[:, :2] > 0) & (points[:, :2] < 1)).all()
    assert points[:, :2].std(axis=0).min() > 0.2
    lure = {
        "attractors": [{"count": 20, "shape": shape | {"center": [0, 0, 0]}}],
        "time": {"frames": 2},
    }
    assert (lodestone.bake(scene | lure)[1]["v"][:, :2] > 0).all()


def test_where_there_is_nothing_to_draw_from(lodestone):
    shape = write_steps(lodestone, [None, 1, None, None])
    time = {"time": {"frames": 4, "fps": 1}}
    assert "above 0 at frame 2" in refusal(
        lodestone, time | {"particles": [{"rate": 9, "shape": shape}]}
    )
    assert "above 0 at frame 0" in refusal(
        lodestone, time | {"particles": [{"count": 9, "shape": shape}]}
    )
    assert "only a source" in refusal(lodestone, {"forces": [{"type": "goal", "shape": shape}]})
    frames = lodestone.bake(time | {"particles": [{"rate": 9, "until": 2, "shape": shape}]})
    assert (np.abs(frames[3]["P"] - [1, 0, 0]) < 1).all()
    Image.new("RGB", (2, 2)).save(lodestone.folder / "a.png")
    source = {"count": 1, "shape": {"type": "image", "file": "a.png"}}
    assert "clear or black" in refusal(lodestone, {"particles": [source]})
    assert "an image gives only Cd" in refusal(
        lodestone, {"particles": [source | {"inherit": ["N"]}]}
    )
