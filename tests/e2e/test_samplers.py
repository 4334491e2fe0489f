"""Samplers in kernels."""

import itertools

import numpy as np
import pytest
from PIL import Image
from voxel_files import (
    FIXTURES,
    Grid,
    around_ragged,
    cube,
    evaluate,
    filtered,
    kernel_scene,
    openvdb_samples,
    ragged,
    refusal,
    write_vdb,
)

MODES = list(itertools.product(["linear", "nearest"], ["hold", "zero", "repeat", "mirror"]))


def coordinates(random, sizes):
    """Anywhere, near the borders, and exactly on them and on texels' centres."""
    exact = random.integers(-8, 16, (200, 3)) / 8
    points = np.concatenate([random.uniform(-3, 4, (500, 3)), random.uniform(-0.2, 1.2, (800, 3))])
    clear = (np.abs(points[:, : len(sizes)] * sizes % 1 - 0.5) < 0.499).all(axis=1)
    return np.concatenate([points[clear], exact]).astype(np.float32)


def in_every_mode(lodestone, name, texels):
    points = coordinates(np.random.default_rng(1), texels.shape[:-1])
    place = "p.xy" if texels.ndim == 3 else "p"
    uniforms = {f"s{i}": {"file": name, "filter": f, "extend": e} for i, (f, e) in enumerate(MODES)}
    found = evaluate(lodestone, points, [f"texture({s}, {place})" for s in uniforms], uniforms)
    for mode, ours in zip(MODES, found, strict=True):
        expected = filtered(texels, points[:, : texels.ndim - 1], *mode)
        np.testing.assert_allclose(ours, expected, atol=1e-5, err_msg=str(mode))


def texels_of(image):
    """By column and then row, from the bottom left."""
    return np.asarray(image.convert("RGBA"))[::-1].swapaxes(0, 1) / 255


def test_an_image_in_every_mode(lodestone):
    image = Image.fromarray(np.random.default_rng(2).integers(0, 256, (5, 7, 4), np.uint8))
    image.save(lodestone.folder / "a.png")
    in_every_mode(lodestone, "a.png", texels_of(image))


def test_a_grid_in_every_mode(lodestone):
    texels = np.random.default_rng(3).random((9, 3, 8, 4)).astype(np.float32)
    np.save(lodestone.folder / "a.npy", texels)
    in_every_mode(lodestone, "a.npy", texels)


def test_every_kind_of_image_gives_its_stored_values(lodestone):
    random, expected = np.random.default_rng(4), {}
    image = Image.fromarray(random.integers(0, 256, (5, 7, 4), np.uint8))
    for mode in ("1", "L", "LA", "P", "RGB"):
        image.convert(mode).save(lodestone.folder / f"{mode}.png")
    for mode in ("L", "RGB"):
        image.convert(mode).save(lodestone.folder / f"{mode}.JPG", progressive=mode == "L")
    for path in sorted(lodestone.folder.iterdir()):
        with Image.open(path) as saved:
            expected[path.name] = texels_of(saved)
    deep = random.integers(0, 65536, (5, 7), np.uint16)
    Image.fromarray(deep).save(lodestone.folder / "deep.png")
    expected["deep.png"] = np.dstack([deep[::-1].T / 65535] * 3 + [np.ones((7, 5))])
    for name in ("float.exr", "half.exr"):
        expected[str(FIXTURES / name)] = np.load(FIXTURES / "truth.npz")["pixels"].swapaxes(0, 1)
    points = np.array(list(itertools.product(range(-1, 8), range(-1, 6), [0])))
    uniforms = {f"s{i}": {"file": name} for i, name in enumerate(expected)}
    calls = [f"texelFetch({name}, ivec2(p.xy), 0)" for name in uniforms]
    *found, size = evaluate(lodestone, points, [*calls, "textureSize(s0, 0).xyxy"], uniforms)
    assert (size == [7, 5, 7, 5]).all()
    for (name, texels), ours in zip(expected.items(), found, strict=True):
        padded = np.pad(texels, [(1, 1), (1, 1), (0, 0)])
        np.testing.assert_allclose(ours, padded.reshape(-1, 4), atol=2e-7, err_msg=name)


def test_lodestone_sample_is_openvdbs_sampler(lodestone):
    """With the background, and the values of voxels that are not active."""
    random = np.random.default_rng(5)
    scalars = ragged(random, name="sdf", type="float", background=3)
    scalars.boxes += ((12, 19, -3, False), (4096, 8191, 9, True))
    write_vdb(lodestone.folder / "a.vdb", scalars, ragged(random, kind="staggered", background=1))
    points = np.vstack([around_ragged(random), [6000, 6000, 6000] @ scalars.matrix[:3]])
    uniforms = {name: {"file": "a.vdb", "grid": name} for name in ("sdf", "vel")}
    found = evaluate(lodestone, points, [f"lodestone_sample({s}, p)" for s in uniforms], uniforms)
    assert found[0][-1, 0] == 9
    for name, ours in zip(uniforms, found, strict=True):
        theirs = openvdb_samples(lodestone, "a.vdb", name, points.astype(np.float32))
        np.testing.assert_allclose(ours[:, :3], theirs, atol=4e-4)


def test_a_vdbs_texture_is_the_box_of_its_active_voxels(lodestone):
    random, indices = np.random.default_rng(6), cube(-3, 6)
    values = random.random((1000, 1)).astype(np.float32)
    write_vdb(lodestone.folder / "a.vdb", Grid("density", "float", indices, values))
    points = coordinates(random, (10, 10, 10))
    calls = ["textureLod(s, p, 0.0)", "textureSize(s, 0).xyzz", "texelFetch(s, ivec3(1, 2, 9), 0)"]
    ours, size, texel = evaluate(
        lodestone, points, calls, {"s": {"file": "a.vdb", "extend": "repeat"}}
    )
    expected = filtered(values.reshape(10, 10, 10, 1), points, extend="repeat")
    np.testing.assert_allclose(ours[:, :1], expected, atol=1e-5)
    assert (size == 10).all()
    assert (texel == [values[129, 0], 0, 0, 1]).all()


def test_a_sequence_is_blended_only_by_the_linear_filter(lodestone):
    for frame, grey in enumerate([0, 255, 51]):
        Image.new("L", (frame + 1, 2), grey).save(lodestone.folder / f"a.{frame}.png")
    lodestone.write(
        "k.glsl",
        """uniform sampler2D held;
        float red(sampler2D map) { return texture(map, vec2(0.5)).r; }
        void main() {
            force[TDIndex()] = vec3(red(blended), red(held), textureSize(held, 0).x);
        }""",
    )
    uniforms = {"blended": {"file": "a.#.png"}, "held": {"file": "a.#.png", "filter": "nearest"}}
    scene = {
        "time": {"frames": 4, "fps": 1, "substeps": 2},
        "particles": [{"count": 1}],
        "kernels": [{"kernel": "k.glsl", "uniforms": uniforms}],
    }
    gains = np.diff([frame["v"][0] for frame in lodestone.bake(scene).values()], axis=0)
    np.testing.assert_allclose(gains, [[0.5, 0, 1], [0.6, 1, 2], [0.2, 0.2, 3]], atol=1e-6)


def test_a_texel_is_a_whole_colour_and_wild_coordinates_are_harmless(lodestone):
    Image.new("RGBA", (2, 2), (255, 0, 51, 102)).save(lodestone.folder / "a.png")
    lodestone.write("k.glsl", "void main() { Cd[TDIndex()] = texture(s, TDIn_P().xy * 1e30); }")
    scene = {
        "time": {"frames": 2},
        "particles": [{"count": 50, "shape": {"type": "sphere", "radius": 1e9}}],
        "kernels": [{"kernel": "k.glsl", "uniforms": {"s": {"file": "a.png"}}}],
        "output": {"attributes": ["P", "Cd", "Alpha"]},
    }
    frame = lodestone.bake(scene)[1]
    np.testing.assert_allclose(
        np.column_stack([frame["Cd"], frame["Alpha"]]), [[1, 0, 0.2, 0.4]] * 50, atol=1e-7
    )


def test_a_kernels_own_texture_and_samplers_that_never_run(lodestone):
    before = """uniform sampler3D unset;
    vec4 idle() { return textureLod(unset, vec3(0), 0.0); }
    vec4 texture(vec3 p) { return p.xyzx; }"""
    assert evaluate(lodestone, [[1, 2, 3]], ["texture(p)"], {}, before=before)[0].tolist() == [
        [1, 2, 3, 1]
    ]


@pytest.mark.parametrize(
    ("before", "call", "value", "message"),
    [
        (
            "uniform sampler3D s;",
            "texture(s, p)",
            {"file": "a.png"},
            "its file makes one sampler2D",
        ),
        ("uniform sampler2D s[2];", "texture(s[0], p.xy)", {"file": "a.png"}, "sampler2D[]"),
        ("uniform vec4 s;", "s", {"file": "a.png"}, "has the type vec4"),
        ("uniform sampler2D s;", "texture(s, p.xy)", 1, 'gives it no "file"'),
        ("uniform sampler2D t;", "texture(t, p.xy)", 1, '"t" has no value'),
        ("", "texture(s, p)", {"file": "a.png"}, "k.glsl:4: 'texture'"),
        ("", "textureGather(s, p.xy)", {"file": "a.png"}, "the only samplers are"),
        ("", "texture(s, p.xy)", {"file": "a.png", "extend": "clamp"}, "hold"),
    ],
)
def test_mistakes(lodestone, before, call, value, message):
    Image.new("L", (2, 2)).save(lodestone.folder / "a.png")
    scene = kernel_scene(lodestone, [[0, 0, 0]], [call], {"s": value}, before=before)
    assert message in refusal(lodestone, scene)
