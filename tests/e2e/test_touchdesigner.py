"""TouchDesigner's array attributes, dimensions and particle attributes."""

import numpy as np
import pytest
from harness import tuning
from kernels import POINTS, ROWS, main, scene_of
from marks import both_modes
from numpy.testing import assert_allclose, assert_array_equal


def with_kernels(lodestone, scene, *texts, **uniforms):
    """Each text is a whole kernel, or the body of its main."""
    for i, text in enumerate(texts):
        lodestone.write(f"k{i}.glsl", text if "void main" in text else main(text))
    kernels = [{"kernel": f"k{i}.glsl", "uniforms": uniforms} for i in range(len(texts))]
    return scene | {"kernels": kernels}


def declaring(scene, **attributes):
    """Declares them, and writes them too."""
    return scene | {
        "attributes": scene["attributes"] | attributes,
        "output": {"attributes": scene["output"]["attributes"] + list(attributes)},
    }


def elements(frame, name, size):
    """Indexed by row and element."""
    return np.stack([frame[f"{name}{k}"] for k in range(size)], axis=1)


def compiled(lodestone, scene, code=0):
    lodestone.write("scene.json", scene)
    return lodestone("compile", "scene.json", code=code)


TRAIL = """
    for (uint k = cTDArraySize_trail - 1u; k > 0u; k--)
        trail[id * cTDArraySize_trail + k] = TDIn_trail(0, id, k - 1u);
    oTDPoint_trail[id * cTDArraySizePoint_trail] = TDIn_P();
"""


def trail_scene(lodestone, math="exact"):
    scene = scene_of(0, math, integrator="euler", time={"frames": 15, "fps": 1})
    scene["particles"][0]["velocity"] = [1, 0, -2]
    scene = declaring(scene, trail={"type": "vec3", "size": 12, "default": "P"})
    return with_kernels(lodestone, scene, TRAIL)


@both_modes
def test_an_array_keeps_a_trail(lodestone, math):
    for step, frame in enumerate(lodestone.bake(trail_scene(lodestone, math)).values()):
        times = np.maximum(step - np.arange(12), 0)
        expected = POINTS[:, None] + times[:, None] * [1, 0, -2]
        assert_array_equal(elements(frame, "trail", 12), expected)


def test_an_array_is_sharded_and_resumed(lodestone):
    whole = lodestone.bake(trail_scene(lodestone))[14]
    shard = ["run", "scene.json", "-o", "part", "--format", "npy", "--shard", "1/2"]
    lodestone(*shard, "--set", "time.frames=6", "--checkpoint-every", 5)
    assert lodestone(*shard, "--resume", "--json").json["bakes"][0]["resumed_from"] == 5
    part = np.load(max(lodestone.folder.glob("part/**/*.npy")))
    assert 0 < len(part) < len(whole)
    assert_array_equal(part, whole[part["id"]])


@both_modes
def test_elements_are_chosen_as_the_kernel_runs(lodestone, math):
    body = """
        uint next = (id + 1u) % TDNumElements();
        int copy[cTDArraySize_w + cTDArraySize_P];
        w[3u * id + id % 3u] += 100;
        r0[id] = vec4(TDIn_w(0, id, id), TDIn_w(0, next, 2 - int(id)), TDIn_w(), copy.length());
        r1[id] = vec4(w[3u * id + 1u], w[3u * next + 1u], w[1000u], TDIn_w(0, next));"""
    scene = declaring(scene_of(2, math), w={"type": "int", "size": 3})
    start = 10 * ROWS[:, None] + [1, 2, 3]
    scene["particles"] = [{"count": 1, "attributes": {"w": row}} for row in start.tolist()]
    frame = lodestone.bake(with_kernels(lodestone, scene, body), env=tuning(staged=2))[1]
    after, following = start + 100 * (ROWS[:, None] % 3 == range(3)), np.roll(start, -1, axis=0)
    assert_array_equal(elements(frame, "w", 3), after)
    own, other = start[ROWS, [0, 1, 2, 2, 2]], following[ROWS, [2, 1, 0, 2, 2]]
    assert_array_equal(frame["r0"], np.c_[own, other, start[:, 0], np.full(5, 4)])
    last = np.r_[np.full(4, start[4, 1]), after[4, 1]]
    assert_array_equal(frame["r1"], np.c_[after[:, 1], following[:, 1], last, following[:, 0]])


def test_elements_share_a_value_or_have_one_each(lodestone):
    scene = declaring(
        scene_of(0, "exact"),
        a={"type": "vec3", "size": 3, "default": [1, 2, 3]},
        b={"type": "vec3", "size": 3, "default": [[4, 5, 6], 7, "P"]},
        c={"size": 11, "default": list(range(11))},
        c1x={"default": -1},
        d={"size": 2, "default": {"min": 1, "max": 2}},
    )
    scene["particles"] += [{"count": 500, "attributes": {"a": [[0, 0, 9], 8, 7], "c": 0.5}}]
    frame = lodestone.bake(scene)[0]
    assert_array_equal(elements(frame, "a", 3)[0], [[1, 2, 3]] * 3)
    assert_array_equal(elements(frame, "a", 3)[-1], [[0, 0, 9], [8] * 3, [7] * 3])
    assert_array_equal(elements(frame, "b", 3)[1], [[4, 5, 6], [7] * 3, POINTS[1]])
    assert_array_equal(elements(frame, "c", 11)[[0, -1]], [range(11), [0.5] * 11])
    drawn = elements(frame, "d", 2)
    assert 1 <= drawn.min() < 1.02 and 1.98 < drawn.max() <= 2
    assert abs(np.corrcoef(drawn.T)[0, 1]) < 0.2


@pytest.mark.parametrize("kind", ["ply", "npy", "bgeo", "bhclassic", "usdc", "vtp"])
def test_a_frame_with_arrays_is_a_source(lodestone, kind):
    spread = {"min": 0, "max": 99}
    scene = declaring(
        scene_of(0, "exact"),
        pos={"size": 3, "default": spread},
        path={"type": "vec3", "size": 2, "default": spread},
        links={"type": "uint", "size": 4, "default": spread},
    )
    first = lodestone.bake(scene)[0]
    lodestone("run", "scene.json", "-o", "out", "--format", kind)
    scene["particles"] = [{"file": f"out/scene.0000.{kind}", "attributes": {"links": 7}}]
    again = lodestone.bake(scene | {"seed": 5})[0]
    for name, size in ("pos", 3), ("path", 2):
        assert_array_equal(elements(again, name, size), elements(first, name, size))
    assert (elements(again, "links", 4) == 7).all()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"attributes": {"w": {"size": 0}}}, "attributes.w.size: "),
        ({"attributes": {"u": {"size": 40}, "w": {"size": 25}}}, "attributes.w: this makes 65"),
        ({"attributes": {"w1": {}, "w": {"size": 2}}}, 'this and "w1" would both be "w1"'),
        ({"attributes": {"w" * 62: {"size": 11}}}, "with an element's index, a name takes"),
        ({"attributes": {"w": {"size": 2, "default": [1, 2, 3]}}}, "w.default: has 3 entries"),
        ({"attributes": {"w": {"size": 2, "default": [1, "P"]}}}, "w.default[1]: a default of"),
        ({"particles": [{"count": 1, "attributes": {"w": [1]}}]}, "the array's size is 2"),
        ({"particles": [{"count": 1, "attributes": {"w1": 1}}]}, "unknown attribute"),
        ({"attractors": [{"count": 1, "attributes": {"w": 1}}]}, "only particles can have"),
    ],
)
def test_a_bad_array_is_refused(lodestone, keys, words):
    scene = {"time": {"frames": 1}, "particles": [{"count": 1}], "attributes": {"w": {"size": 2}}}
    assert words in compiled(lodestone, scene | keys, code=2).stderr


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("w[id] = 1.0;", '"w" is an array; write element k as w[TDIndex() * cTDArraySize_w + k]'),
        ("w[id * 2u][1] = 1.0;", 'an element of "w" is one float'),
        ("w[id * 2u + 2u] = 1.0;", "this writes to another particle's row"),
    ],
)
def test_a_bad_element_names_its_line(lodestone, body, words):
    scene = declaring(scene_of(0, "exact"), w={"size": 2})
    lodestone.write("scene.json", with_kernels(lodestone, scene, body))
    assert f"k0.glsl:3: {words}" in lodestone("run", "scene.json", code=2).stderr


GRID = """
    uint sizes[cTDDimSize] = TDDimension(), at[cTDDimSize] = TDDimCoords(id);
    for (uint i = 0u; i < cTDDimSize; i++) {
        r0[id][i] = sizes[i];
        r1[id][i] = at[i];
    }
    at[cTDDimSize - 1u] = (at[cTDDimSize - 1u] + 1u) % sizes[cTDDimSize - 1u];
    r2[id] = vec4(TDIn_id(0, TDDimPointIndex(at)), cTDDimSize1, TDDimension1()[0], 0.0);
"""


def grid(*resolution, **keys):
    return {"shape": {"type": "grid", "resolution": resolution}} | keys


@pytest.mark.parametrize(
    ("sources", "sizes"),
    [
        ([grid(4, 3, 2)], (4, 3, 2)),
        ([grid(4, 1, 3)], (4, 3)),
        ([grid(1, 5, 1)], (5, 1)),
        ([{"count": 9, "shape": {"type": "grid", "size": [1, 1, 0]}}], (3, 3)),
        ([grid(2, 2, 1, count=6)], (6,)),
        ([grid(2, 2, 1), {"count": 3}], (7,)),
    ],
)
def test_dimensions_follow_a_grid(lodestone, sources, sizes):
    scene = scene_of(3, "exact", particles=sources, attractors=[grid(7, 2, 1)])
    frame = lodestone.bake(with_kernels(lodestone, scene, GRID))[1]
    rows, unused = np.arange(np.prod(sizes)), [0] * (4 - len(sizes))
    assert_array_equal(frame["r0"], [[*sizes, *unused]] * len(rows))
    at = np.transpose(np.unravel_index(rows, sizes, order="F"))
    assert_array_equal(frame["r1"][:, : len(sizes)], at)
    following = np.roll(rows.reshape(sizes, order="F"), -1, axis=-1).ravel(order="F")
    assert_array_equal(frame["r2"], [[row, 2, 7, 0] for row in following])
    if sizes == (4, 3):
        assert_allclose(frame["P"][:, ::2], at / [3, 2] - 0.5, atol=1e-7)


def test_the_wrong_number_of_dimensions_is_explained(lodestone):
    scene = scene_of(0, "exact", particles=[grid(4, 1, 3)])
    scene = with_kernels(lodestone, scene, "uint at[3] = TDDimCoords(id);")
    message = compiled(lodestone, scene, code=2).stderr
    assert "k0.glsl:3: " in message and "the input of TDDimCoords has two dimensions" in message


@pytest.mark.parametrize("force", ["", "force[id].x = 0.0;"])
def test_part_death_kills_if_it_is_left_set(lodestone, force):
    body = f"""{force}
        PartDeath[id] = TDIn_PartDeath() + 1;
        if (TDIn_PartId() % 2 == 0 && PartDeath[id] == 1u) PartDeath[id] = 0u;"""
    frames = lodestone.bake(with_kernels(lodestone, scene_of(0, "exact", integrator="euler"), body))
    assert [frame["id"].tolist() for frame in frames.values()] == [[0, 1, 2, 3, 4], [0, 2, 4]]


def test_part_drag_slows_each_particle_by_its_speed_squared(lodestone):
    scene = scene_of(1, "exact", integrator="euler", time={"frames": 2, "fps": 1, "substeps": 1000})
    scene["particles"][0] |= {"velocity": [3, 0, -4], "mass": 2}
    scene["output"]["attributes"].append("v")
    sets = "r0[id].x += TDIn_PartDrag() == 0.0 ? 1.0 : 0.0; PartDrag[id] = 0.25 * id;"
    reads = "r0[id].yz = vec2(TDIn_PartDrag(0, 4), PartDrag[(id + 1u) % 5u]);"
    frame = lodestone.bake(with_kernels(lodestone, scene, sets, reads))[1]
    drag = 0.25 * ROWS
    assert_allclose(frame["v"], np.outer(1 / (1 + drag / 2 * 5), [3, 0, -4]), rtol=2e-3)
    steps_without = [1000, 1, 1, 1, 1]
    assert_array_equal(frame["r0"][:, :3], np.c_[steps_without, np.ones(5), np.roll(drag, -1)])


def test_neighbours_bring_their_arrays(lodestone):
    body = """
        for (uint k = 0u; k < TDIn_NumNebrs(); k++)
            r0[id][k] = TDIn_w(0, TDIn_Nebr(0, id, k), k);
        lodestone_for_neighbors(j) r1[id].x += w[j * cTDArraySize_w + 1u];
        r1[id].yz = vec2(Nebr[id * cTDArraySize_Nebr] == TDIn_Nebr(), NumNebrs[id]);"""
    points = np.random.default_rng(1).uniform(-1, 1, (60, 3)).astype(np.float32)
    scene = scene_of(2, "exact", neighbors={"radius": 0.6, "max": 4})
    scene = declaring(scene, w={"type": "int", "size": 4, "default": {"min": 1, "max": 999}})
    scene["particles"] = [{"points": points.tolist()}]
    frame = lodestone.bake(with_kernels(lodestone, scene, body))[1]
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(len(points))
    near, nearest, w = distances < 0.6, distances.argsort()[:, :4], elements(frame, "w", 4)
    assert near.sum(1).min() < 4 < near.sum(1).max()
    assert_array_equal(frame["r0"], w[nearest, range(4)] * np.take_along_axis(near, nearest, 1))
    expected = np.c_[near @ w[:, 1], np.ones(len(points)), near.sum(1).clip(max=4)]
    assert_array_equal(frame["r1"][:, :3], expected)


def test_code_that_cannot_run_needs_no_neighbours(lodestone):
    text = """void unused() {
        lodestone_for_neighbors(j) PartDrag[TDIndex()] += TDIn_Nebr(0, j, cTDArraySize_Nebr);
        PartDeath[TDIndex()] = NumNebrs[0] + uint(TDIn_PartDrag(0, 1));
    }""" + main("r0[id].x = 1.0;")
    scene = with_kernels(lodestone, scene_of(1, "exact"), text)
    assert "coupled" not in compiled(lodestone, scene).stdout


def test_the_scenes_and_the_kernels_own_names_win(lodestone):
    text = "float TDSineLookup(float x) { return 7.0; }\nconst int cTDDimSize = 9;\n" + main(
        """PartDeath[id] = 1.0; PartDrag[id] = vec2(50.0);
        r0[id] = vec4(TDSineLookup(0.0), cTDDimSize, Nebr[1], TDIn_NumNebrs(id % 1u + 1u, 0));"""
    )
    scene = scene_of(1, "exact", integrator="euler", time={"frames": 3, "fps": 1})
    scene["particles"][0]["velocity"] = [1, 0, 0]
    scene["attractors"] = [{"count": 1, "attributes": {"NumNebrs": 0.5}}]
    scene = declaring(scene, PartDeath={}, PartDrag={"type": "vec2"})
    frame = lodestone.bake(with_kernels(lodestone, scene, text, Nebr=[3, 4]))[2]
    assert_array_equal(frame["P"], POINTS + np.array([2, 0, 0]))
    assert_array_equal(frame["r0"], [[7, 9, 4, 0.5]] * len(ROWS))
    assert (frame["PartDeath"] == 1).all() and (frame["PartDrag"] == 50).all()


@both_modes
def test_sine_lookup_is_a_clamped_ramp(lodestone, math):
    scene = scene_of(1, math, particles=[{"count": 49}])
    scene = with_kernels(lodestone, scene, "r0[id].x = TDSineLookup(id / 32.0 - 0.25);")
    ramp, x = lodestone.bake(scene)[1]["r0"][:, 0], np.arange(49) / 32 - 0.25
    assert_allclose(ramp, np.sin(np.pi / 2 * x.clip(0, 1)) ** 2, atol=1e-6)
    assert set(ramp[x <= 0]) == {0} and set(ramp[x >= 1]) == {1}


def test_part_id_is_a_uint_or_an_int_as_the_kernel_needs(lodestone):
    text = """
        float kind(uint x) { return x; }
        float kind(float x) { return -1.0; }
        float both(int x) { return x; }
        float both(uint x) { return -1.0; }
        float both(float x) { return -2.0; }
    """ + main(
        """int same = TDIn_PartId();
        uint mixed = PartId[id] * 2654435761u >> 28;
        r0[id] = vec4(kind(TDIn_PartId()), kind((PartId[id] + same) / 2), both(PartId[id]), mixed);
        r1[id].xy = vec2(TDIn_PartId() - 5, float(TDIn_PartId() % 3 - 1));"""
    )
    frame = lodestone.bake(with_kernels(lodestone, scene_of(2, "exact"), text))[1]
    assert_array_equal(frame["r0"], np.c_[ROWS, ROWS, ROWS, ROWS * 2654435761 % 2**32 >> 28])
    assert_array_equal(frame["r1"][:, :2], np.c_[ROWS - 5, ROWS % 3 - 1])


@pytest.mark.parametrize(
    ("value", "warns"),
    [
        ("float(TDIn_PartId() - 5)", True),
        ("(PartId[id] * 1103515245 + 12345) >> 16", True),
        ("float(int(TDIn_PartId()) - 5) + float(TDIn_id() - 5)", False),
        ("float(TDIn_PartId() * 1103515245u) + TDIn_PartId() * 0.5 - 1.0", False),
        ("float(TDIn_PartId(0, id - 0u) % 3) + uint(TDIn_PartId() * 77)", False),
    ],
)
def test_a_sign_that_touchdesigner_would_lose_is_a_warning(lodestone, value, warns):
    scene = with_kernels(lodestone, scene_of(1, "exact"), f"r0[id].x = {value};")
    assert ("k0.glsl:3: among ints, PartId" in compiled(lodestone, scene).stderr) == warns
