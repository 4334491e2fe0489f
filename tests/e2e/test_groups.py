"""Named sources, and the keys that limit forces, colliders and kernels to groups, times, places."""

import numpy as np
import pytest
from harness import tuning
from kernels import main
from meshes import mesh_collider, sheet, turned

CLOUD = {"count": 60, "shape": {"type": "box", "center": [0, 0.6, 0]}, "velocity_spread": 2}
SOURCES = [CLOUD | {"name": "a"}, CLOUD, CLOUD | {"name": "b"}, CLOUD | {"name": "a"}]
FALL = {"type": "gravity", "acceleration": [0, -10, 0]}
SHOWN = {"output": {"attributes": ["P", "v", "source"]}}


def limited_things(lodestone):
    lodestone.write("push.glsl", main("force[id] = TDIn_P().yzx;"))
    lodestone.write("slow.glsl", main("v[id] *= 0.9;"))
    return {
        "forces": [
            {"type": "gravity", "acceleration": [3, 0, 0]},
            {"type": "wind", "velocity": [1, 2, 3], "strength": 2},
            {"type": "vortex"},
            {"type": "turbulence"},
        ],
        "colliders": [
            {"type": "plane", "center": [0, -0.5, 0]},
            {"type": "sphere", "radius": 0.4},
            mesh_collider(lodestone, *sheet(2), rotate=[20, 0, 0]),
        ],
        "kernels": [{"kernel": "push.glsl"}, {"kernel": "slow.glsl"}],
    }


@pytest.mark.parametrize("staged", [0, 2])
def test_a_group_moves_as_it_would_in_a_scene_of_its_own(plain_lodestone, staged):
    lodestone = plain_lodestone
    things = limited_things(lodestone)
    base = {"time": {"frames": 10, "substeps": 2}, "particles": SOURCES} | SHOWN
    limited = {key: [each | {"only": ["a"]} for each in items] for key, items in things.items()}
    everyone, no_one, mixed = (
        lodestone.bake(base | keys | {"forces": [FALL, *keys["forces"]]}, env=env)[9]
        for keys, env in ((things, None), ({"forces": []}, None), (limited, tuning(staged=staged)))
    )
    named = np.isin(mixed["source"], [0, 3])
    assert mixed["source"].tolist() == np.repeat(range(4), 60).tolist()
    np.testing.assert_allclose(mixed["P"][~named], no_one["P"][~named], atol=1e-6)
    assert np.median(np.abs(mixed["P"] - everyone["P"])[named]) < 1e-5
    assert np.median(np.abs(no_one["P"] - everyone["P"])[named]) > 0.1


@pytest.mark.parametrize(("integrator", "substeps"), [("leapfrog", 1), ("rk4", 3), ("adaptive", 2)])
def test_a_timed_force_gives_its_impulse_at_any_step(lodestone, integrator, substeps):
    scene = {"integrator": integrator, "time": {"frames": 13, "substeps": substeps}}
    scene |= {"particles": [{"count": 1}], "forces": [FALL | {"from": 0.11, "until": 0.33}]}
    frames = lodestone.bake(scene)
    assert not frames[2]["v"].any()
    np.testing.assert_allclose(frames[12]["v"], [[0, -2.2, 0]], rtol=1e-5)


def test_a_collider_and_a_kernel_come_and_go(lodestone):
    lodestone.write("count.glsl", main("steps[id] += 1;"))
    scene = {
        "time": {"frames": 25, "substeps": 2},
        "attributes": {"steps": {"type": "int"}},
        "particles": [{"points": [[0, 0.01, 0], [5, 0.01, 0]]}],
        "forces": [FALL],
        "colliders": [
            {"type": "box", "center": [0, -0.5, 0], "bounce": 0, "until": "12f"},
            {"type": "box", "center": [5, -0.5, 0], "stick": True, "until": "12f"},
            {"type": "plane", "center": [0, 9, 0], "from": 5},
        ],
        "kernels": [{"kernel": "count.glsl", "from": "3f", "until": "7f"}],
        "output": {"attributes": ["P", "steps"]},
    }
    frames = lodestone.bake(scene)
    np.testing.assert_allclose(frames[12]["P"][:, 1], 0, atol=1e-5)
    np.testing.assert_allclose(frames[24]["P"][:, 1], -1.25, atol=1e-4)
    assert [frames[f]["steps"][0] for f in (3, 4, 24)] == [0, 2, 8]


@pytest.mark.parametrize("kind", ["sphere", "box"])
def test_a_force_fades_around_its_region(lodestone, kind):
    region = {"type": kind, "center": [0.2, 0, 0.1], "rotate": [10, 40, 70], "fade": 0.4}
    region |= {"radius": 0.5} if kind == "sphere" else {"size": [1, 0.2, 0.6]}
    scene = {
        "integrator": "direct",
        "time": {"frames": 2, "dt": 1e-9},
        "particles": [{"count": 3000, "shape": {"type": "box", "size": 2}}],
        "forces": [FALL | {"region": region}],
    }
    last = lodestone.bake(scene)[1]
    own = (last["P"] - region["center"]) @ turned(np.eye(3), region["rotate"]).T
    beyond = np.maximum(np.abs(own) - np.divide(region.get("size", 0), 2), 0)
    out = np.clip((np.linalg.norm(beyond, axis=1) - region.get("radius", 0)) / 0.4, 0, 1)
    assert min((out == 0).sum(), (out == 1).sum()) > 20
    np.testing.assert_allclose(last["v"][:, 1], -10 * (1 - out**2 * (3 - 2 * out)), atol=1e-4)


def test_winds_add_up_where_their_regions_overlap(lodestone):
    def wind(velocity, x):
        region = {"type": "box", "size": [2, 99, 99], "center": [x, 0, 0]}
        return {"type": "wind", "velocity": velocity, "strength": 500, "region": region}

    scene = {
        "time": {"frames": 3},
        "particles": [{"points": [[x, 0, 0] for x in (-0.5, 0.5, 1.5, 9)]}],
    }
    last = lodestone.bake(scene | {"forces": [wind([0, 2, 0], 0), wind([0, 0, 4], 1)]})[2]
    np.testing.assert_allclose(last["v"], [[0, 2, 0], [0, 1, 2], [0, 0, 4], [0, 0, 0]], atol=1e-5)


def test_what_a_scene_or_a_kernel_already_calls_so_wins(lodestone):
    body = "hits[id] = source + parent;"
    lodestone.write("k.glsl", "const float parent = 4.0;\n" + main(body))
    scene = {
        "time": {"frames": 2},
        "attributes": {"hits": {"type": "float"}},
        "particles": [{"count": 1}],
        "kernels": [{"kernel": "k.glsl", "uniforms": {"source": 0.5}}],
        "output": {"attributes": ["P", "hits", "parent"]},
    }
    assert lodestone.bake(scene)[1][["hits", "parent"]].tolist() == [(4.5, -1)]


def test_a_name_that_nothing_refers_to_changes_no_golden(lodestone):
    scene = {"time": {"frames": 2}, "particles": [CLOUD]}
    lodestone.write("s.json", scene)
    lodestone("check", "s.json", "--update")
    lodestone.write(
        "s.json", scene | {"particles": [CLOUD | {"name": "dust"}], "max_particles": 60}
    )
    assert "changed" not in lodestone("check", "s.json").stdout


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"forces": [FALL | {"only": ["spark"]}]}, ["forces[0].only[0]", 'did you mean "sparks"']),
        ({"colliders": [{"type": "box", "only": []}]}, ["only", "at least one name"]),
        ({"forces": [FALL | {"from": 2, "until": 1}]}, ['forces[0].until: is before "from"']),
        ({"forces": [{"type": "nbody", "only": "sparks"}]}, ["nbody is mutual"]),
        ({"forces": [FALL | {"region": {"shape": {}}}]}, ["a region is the shape itself"]),
        ({"forces": [FALL | {"region": {"type": "ring"}}]}, ["region.type", "sphere"]),
        ({"particles": [CLOUD], "forces": [FALL | {"only": "a"}]}, ['no source has a "name"']),
        (
            {
                "particles": [CLOUD | {"name": str(i)} for i in range(32)],
                "forces": [FALL | {"only": [str(i) for i in range(32)]}],
            },
            ["only[31]", "at most 31 names"],
        ),
    ],
)
def test_mistakes_are_named(lodestone, keys, words):
    lodestone.write(
        "s.json", {"time": {"frames": 2}, "particles": [CLOUD | {"name": "sparks"}]} | keys
    )
    said = lodestone("run", "s.json", code=2).stderr
    assert [each for each in words if each not in said] == []


@pytest.mark.parametrize("mode", ["wind", "velocity", "force"])
def test_advect_takes_a_scope_too(lodestone, mode):
    np.save(lodestone.folder / "up.npy", np.tile(np.float32([0, 2, 0]), (2, 2, 2, 1)))
    flow = {"type": "advect", "file": "up.npy", "size": 99, "mode": mode}
    sources = [{"points": [[0, 0, 0], [5, 0, 0]], "name": "a"}, {"points": [[0, 0, 0]]}]
    limits = {"only": "a", "region": {"type": "sphere", "radius": 3}}
    free, limited = (
        lodestone.bake({"time": {"frames": 4}, "particles": sources, "forces": [flow | keys]})[3][
            "v"
        ]
        for keys in ({}, limits)
    )
    assert free[:, 1].min() > 0.1
    np.testing.assert_allclose(limited, free * [[1], [0], [0]], atol=1e-6)


def test_a_newborn_feels_a_timed_force_only_since_its_birth(lodestone):
    sources = [{"count": 1, "at": at} for at in ("0.25f", "0.6f")]
    scene = {
        "time": {"frames": 2, "fps": 1},
        "particles": sources,
        "forces": [FALL | {"until": "0.5f"}],
    }
    np.testing.assert_allclose(lodestone.bake(scene)[1]["v"][:, 1], [-2.5, 0], atol=1e-6)
