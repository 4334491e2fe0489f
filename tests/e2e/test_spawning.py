"""Particles that beget particles, against closed forms."""

import numpy as np
import pytest
from baking import frame_files
from harness import tuning
from kernels import main
from marks import usual_then_slow
from meshes import ball, cuboid, is_inside, mesh_collider, sheet

FALL = [{"type": "gravity", "acceleration": [0, -10, 0], "only": "parents"}]
SHOWN = ["P", "v", "id", "age", "source", "parent", "hits", "hit_P", "hit_N"]


def spawn(on, **keys):
    return {"spawn": {"from": "parents", "on": on}} | keys


def scene_of(parents, children, seconds, steps, **keys):
    """Only the parents feel gravity or meet the colliders, so children mark their events."""
    colliders = [each | {"only": "parents"} for each in keys.pop("colliders", [])]
    return {
        "time": {"frames": 2, "fps": 1 / seconds, "substeps": steps},
        "particles": [parents | {"name": "parents"}, *children],
        "forces": FALL,
        "colliders": colliders,
        "output": {"attributes": SHOWN},
    } | keys


def outcome(lodestone, scene, **options):
    """The last frame's parents and children, the latter in order of parent."""
    rows = list(lodestone.bake(scene, **options).values())[-1]
    children = rows[rows["source"] > 0]
    return rows[rows["source"] == 0], children[np.argsort(children["parent"], kind="stable")]


def floors(lodestone):
    return {
        "plane": {"type": "plane"},
        "box": {"type": "box", "size": [40, 1, 40], "center": [0, -0.5, 0]},
        "mesh": mesh_collider(lodestone, *sheet(3, size=40)),
    }


@pytest.mark.parametrize("kind", ["plane", "box", "mesh"])
def test_each_bounce_spawns_once_at_any_step_rate(plain_lodestone, kind):
    """From 5 up with a bounce of a half: at 1, 2, 2.5 and 2.75 s, at 10, 5, 2.5 and 1.25."""
    floor = floors(plain_lodestone)[kind] | {"bounce": 0.5}
    drops = {"points": [[0, 5, 0], [1, 5, 2]], "velocity": [1, 0, 0]}
    for steps in (37, 96, 1500):
        scene = scene_of(
            drops, [spawn("collision", count=3, min_impact=2)], 4, steps, colliders=[floor]
        )
        parents, children = outcome(plain_lodestone, scene)
        times = np.tile(np.repeat([1, 2, 2.5], 3), 2)
        error = 10 * (4 / steps) ** 2 / 8 + 1e-3  # of a chord, at the speed of 1
        assert children["parent"].tolist() == [0] * 9 + [1] * 9
        np.testing.assert_allclose(4 - children["age"], times, atol=error)
        np.testing.assert_allclose(children["P"][:, 0] - children["parent"], times, atol=error)
        assert 0 < children["P"][:, 1].min() <= children["P"][:, 1].max() < 2e-4
        assert (parents["hits"] >= 4).all()
        assert parents["hit_N"].tolist() == [[0, 1, 0]] * 2


LAWS = [{"bounce": 0}, {"kill": True}, {"stick": True}, {"bounce": 0, "friction": 0.2}]
INTEGRATORS = ["leapfrog", "euler", "rk4", "adaptive"]
LANDINGS = list(zip(INTEGRATORS, LAWS, strict=True))
OTHER_LANDINGS = [
    (each, law) for each in INTEGRATORS for law in LAWS if (each, law) not in LANDINGS
]


@pytest.mark.parametrize(("integrator", "law"), usual_then_slow(LANDINGS, OTHER_LANDINGS))
def test_a_landing_spawns_once_and_keeps_its_normal(plain_lodestone, integrator, law):
    rain = {"count": 300, "shape": {"type": "box", "size": [1, 2, 1], "center": [0, 1.5, 0]}}
    slope = {"type": "plane", "normal": [0.28, 0.96, 0]} | law
    children = [spawn("collision", normal_speed=2)]
    scene = scene_of(rain, children, 1, 7, colliders=[slope], integrator=integrator)
    _, children = outcome(plain_lodestone, scene)
    assert children["parent"].tolist() == list(range(300))
    np.testing.assert_allclose(children["v"], [[0.56, 1.92, 0]] * 300, atol=1e-5)
    np.testing.assert_allclose(children["P"] @ [0.28, 0.96, 0], 2 * children["age"], atol=1e-5)


@pytest.mark.parametrize("meshes", [False, True])
def test_several_impacts_in_one_step_each_spawn(plain_lodestone, meshes):
    room = mesh_collider(plain_lodestone, *cuboid()) if meshes else {"type": "box", "inside": True}
    shot = {"points": [[0, 0, 0]], "velocity": [5, 1.2, 0]}
    for steps in (1, 50):
        keys = {"colliders": [room | {"bounce": 1}], "forces": []}
        parents, children = outcome(
            plain_lodestone, scene_of(shot, [spawn("collision")], 1, steps, **keys)
        )
        np.testing.assert_allclose(
            1 - children["age"], [0.1, 0.3, 5 / 12, 0.5, 0.7, 0.9], atol=1e-4
        )
        assert parents["hits"].tolist() == [6]
        np.testing.assert_allclose(parents["hit_P"], [[0.5, -0.08, 0]], atol=1e-4)


def resting_places(lodestone):
    spin = {"keys": [[0, [0, 0, 0]], [9, [0, 300, 0]]]}
    lift = {"keys": [[0, [0, 0, 0]], [2, [0, -0.5, 0]], [5, [0, 1, 0]]], "interpolation": "smooth"}
    bowl = sheet(24, lambda x, z: 0.2 * (x * x + z * z), 6)
    return {
        "slope": [{"type": "plane", "normal": [0.3, 1, 0]}],
        "shallow groove": [
            {"type": "plane", "normal": [x, 1, 0], "center": [0.5, 0, 0]} for x in (0.3, -0.3)
        ],
        "steep funnel": [
            {"type": "plane", "normal": [3, 1, 0], "rotate": [0, y, 0]} for y in (0, 120, 240)
        ],
        "bowl": [{"type": "sphere", "inside": True, "radius": 3, "center": [0, 3, 0]}],
        "lift": [{"type": "plane", "center": lift, "rotate": spin}],
        "paddle": [{"type": "plane"}, {"type": "box", "size": [6, 2, 0.1], "rotate": spin}],
        "mesh bowl": [mesh_collider(lodestone, *bowl, "bowl")],
        "mesh lift": [mesh_collider(lodestone, *sheet(8, size=20), center=lift, rotate=spin)],
    }


PLACES = usual_then_slow(
    ["shallow groove", "paddle", "mesh bowl"],
    ["slope", "steep funnel", "bowl", "lift", "mesh lift"],
)


@pytest.mark.parametrize("place", PLACES)
def test_resting_and_sliding_spawn_nothing(plain_lodestone, place):
    law = {"bounce": 0.3, "friction": 0.1}
    colliders = [each | law for each in resting_places(plain_lodestone)[place]]
    drops = {"count": 100, "shape": {"type": "box", "size": 0.2, "center": [0.5, 2, 0.2]}}
    for steps in (120, 1200):
        scene = scene_of(drops, [spawn("collision")], 5, steps, colliders=colliders)
        _, children = outcome(plain_lodestone, scene)
        assert len(children) >= 100
        # Swings across the groove are impacts, and end within four seconds.
        # The paddle may strike a particle, or come back to it, but not in every step.
        late = np.bincount(children["parent"][children["age"] < 1], minlength=1)
        assert late.max() <= (10 if place == "paddle" else 0), steps


def test_each_death_spawns_once_where_and_when_it_happens(lodestone):
    shells = {"count": 200, "velocity": [1, 8, 0], "life": {"min": 0.01, "max": 0.9}}
    for steps in (1, 7, 240):
        scene = scene_of(shells, [spawn("death", count=2, inherit_velocity=0.5)], 1, steps)
        scene["output"] = {"attributes": [*SHOWN, "life"]}
        lives = np.repeat(lodestone.bake(scene)[0]["life"], 2)[:, None]
        parents, children = outcome(lodestone, scene)
        assert (len(parents), children["parent"].tolist()) == (0, np.repeat(range(200), 2).tolist())
        v = 0.5 * ([1, 8, 0] + lives * [0, -10, 0])
        place = lives * [1, 8, 0] + lives**2 * [0, -5, 0]
        np.testing.assert_allclose(children["age"], 1 - lives[:, 0], atol=1e-6)
        np.testing.assert_allclose(children["v"], v, atol=3e-5)
        np.testing.assert_allclose(children["P"], place + v * (1 - lives), atol=5e-5)


@pytest.mark.parametrize("staged", [0, 2])
def test_every_kind_of_death_spawns_and_the_dead_hit_nothing(lodestone, staged):
    lodestone.write("kill.glsl", main("if (TDIn_P().x == 3.0) lodestone_kill();"))
    lodestone.write("p.csv", "x,y,z,life\n0,1,0,9\n3,1,0,9\n6,1,0,9\n9,1,0,0.2\n12,1,0,0.8\n")
    scene = scene_of(
        {"file": "p.csv", "velocity": [0, -2, 0]},
        [spawn("death"), spawn("collision")],
        1,
        1,
        forces=[],
        colliders=[
            {"type": "box", "kill": True, "center": [0, -0.5, 0]},
            {"type": "box", "bounce": 1},
        ],
        kernels=[{"kernel": "kill.glsl", "only": "parents"}],
        attractors=[{"position": [6, 0.5, 0], "kill_radius": 0.1}],
        field=False,
    )
    scene["colliders"][1] |= {"center": [10.5, -0.5, 0], "size": [5, 1, 1]}
    _, children = outcome(lodestone, scene, env=tuning(staged=staged))
    assert children[["parent", "source"]].tolist() == [
        (0, 1),
        (0, 2),
        (1, 1),
        (2, 1),
        (3, 1),
        (4, 1),
        (4, 2),
    ]
    np.testing.assert_allclose(children["P"][:, 1], [0, 0, -1, -1, 0.6, 0.6, 0], atol=1e-5)


def test_a_trail_is_laid_evenly_along_a_life(lodestone):
    rockets = {"rate": 3, "velocity": [2, 5, 0], "life": 0.5}
    for steps in (1, 11, 480):
        _, trail = outcome(lodestone, scene_of(rockets, [spawn("life", rate=100)], 1, steps))
        assert np.unique(trail["parent"], return_counts=True)[1].tolist() == [50, 50, 17]
        lived = (np.concatenate([range(50), range(50), range(17)])[:, None] + 0.5) / 100
        np.testing.assert_allclose(trail["P"], lived * [2, 5, 0] + lived**2 * [0, -5, 0], atol=3e-5)
        np.testing.assert_allclose(trail["age"][:50], 5 / 6 - lived[:50, 0], atol=1e-6)


@pytest.mark.parametrize("moves", [0, 1])
def test_children_stay_on_their_parents_side_of_a_mesh(plain_lodestone, moves):
    """Parents bounce and slide in a closed mesh, and their children are flung every way."""
    vertices, triangles = ball(12)
    center = {"keys": [[0, [0, 0, 0]], [1, [moves, 2 * moves, 0]]]}
    cage = mesh_collider(
        plain_lodestone, vertices, triangles, center=center if moves else [0, 0, 0]
    )
    flung = {"velocity_spread": 20, "inherit_velocity": 1}
    children = [
        spawn("collision", **flung),
        spawn("life", rate=20, **flung),
        spawn("death", **flung),
    ]
    scene = scene_of(
        {"count": 300, "velocity_spread": 9, "life": {"min": 0.2, "max": 1}}, children, 1, 12
    )
    _, children = outcome(plain_lodestone, scene | {"colliders": [cage]})
    assert np.bincount(children["source"])[1:].min() >= 300
    assert is_inside(children["P"], vertices + [moves, 2 * moves, 0], triangles).all()


def test_children_inherit_what_is_asked_and_take_keys_of_their_time(lodestone):
    parents = {
        "count": 20,
        "life": {"min": 0.1, "max": 0.9},
        "color": {"min": 0, "max": [1, 0.5, 1]},
    }
    parents |= {"radius": {"min": 1, "max": 2}, "attributes": {"heat": {"min": 0, "max": 1}}}
    child = spawn(
        "death", color=0.5, inherit=["Cd", "pscale", "heat"], mass={"keys": [[0, 1], [1, 2]]}
    )
    scene = scene_of(parents, [child | {"from": 0.3, "until": 0.7}], 1, 1000)
    scene["attributes"] = {"heat": {"type": "float"}, "cold": {"type": "float", "default": 3}}
    scene["output"] = {
        "attributes": ["P", "source", "parent", "life", "Cd", "pscale", "mass", "heat", "cold"]
    }
    first = lodestone.bake(scene)[0]
    _, children = outcome(lodestone, scene)
    assert children["parent"].tolist() == np.flatnonzero(np.abs(first["life"] - 0.5) < 0.2).tolist()
    theirs = first[children["parent"]]
    np.testing.assert_array_equal(children["Cd"], theirs["Cd"] / 2)
    assert (
        children[["pscale", "heat", "cold"]].tolist() == theirs[["pscale", "heat", "cold"]].tolist()
    )
    np.testing.assert_allclose(children["mass"], 1 + theirs["life"], atol=1e-3)


def chain_reaction(count=2, life=0.1):
    again = {"name": "cells", "spawn": {"from": ["seed", "cells"], "on": "death"}}
    return {
        "time": {"frames": 240},
        "particles": [
            {"name": "seed", "count": 1, "life": 0.1},
            again | {"count": count, "life": life},
        ],
    }


def test_generations_can_follow_each_other_within_a_step(lodestone):
    scene = chain_reaction() | {
        "time": {"frames": 2, "fps": 1 / 0.85},
        "output": {"attributes": SHOWN},
    }
    last = lodestone.bake(scene)[1]
    assert last["id"].tolist() == list(range(255, 511))
    assert last["parent"].tolist() == np.repeat(range(127, 255), 2).tolist()
    np.testing.assert_allclose(last["age"], 0.05, atol=1e-6)


@pytest.mark.parametrize(
    ("scene", "code", "words"),
    [
        (chain_reaction() | {"max_particles": 1000}, 5, "frame 24: 1024 particles would be alive"),
        (chain_reaction(count=45_000), 3, "spawns from itself without end"),
        (chain_reaction(count=1, life=1e-9), 5, "generations are born within one step"),
    ],
    ids=["max_particles", "memory", "generations"],
)
def test_an_endless_chain_stops_and_leaves_its_frames_whole(plain_lodestone, scene, code, words):
    plain_lodestone.write("s.json", scene)
    assert words in plain_lodestone("run", "s.json", "-o", "out", code=code).stderr
    assert len(list((plain_lodestone.folder / "out").glob("*.ply"))) >= 3
    plain_lodestone("run", "s.json", "-o", "whole", "--frames", "0-2")
    whole = frame_files(plain_lodestone.folder / "whole")
    assert whole.items() <= frame_files(plain_lodestone.folder / "out").items()


def test_a_dry_run_says_what_it_cannot_foresee(lodestone):
    lodestone.write("s.json", chain_reaction())
    assert "cannot be foreseen" in lodestone("run", "s.json", "--dry-run").stdout
    assert "cannot be sharded" in lodestone("run", "s.json", "--shard", "0/2", code=2).stderr


@pytest.mark.parametrize(
    ("child", "keys", "words"),
    [
        ({"spawn": {"from": "parent", "on": "death"}}, {}, 'did you mean "parents"'),
        ({"spawn": {"from": "parents", "on": "death", "count": 2}}, {}, 'belongs beside "spawn"'),
        ({"spawn": {"from": "parents"}}, {}, 'needs "on"'),
        (spawn("death", rate=3), {}, 'rate: needs spawn.on to be "life"'),
        (spawn("life"), {}, 'needs a "rate"'),
        (spawn("life", rate=1e6), {}, "raise time.substeps"),
        (spawn("life", rate={"keys": [[0, 1]]}), {}, "cannot have keys"),
        (spawn("death", min_impact=1), {}, 'needs spawn.on to be "collision"'),
        (spawn("death", shape={"type": "box"}), {}, "does not apply to a source that spawns"),
        (spawn("death", inherit=["pscal"]), {}, 'did you mean "pscale"'),
        (spawn("collision"), {"contacts": True}, "have no impacts"),
        ({"count": 1, "cone_angle": 20}, {}, 'needs the source to have a "speed"'),
        ({"count": 1, "orient": {"align": "N"}}, {}, "orient.align"),
    ],
)
def test_mistakes_are_named(lodestone, child, keys, words):
    lodestone.write("s.json", scene_of({"count": 1}, [child], 1, 1, **keys))
    assert words in lodestone("run", "s.json", code=2).stderr


def test_a_child_that_waits_for_the_steps_end_is_not_overtaken(plain_lodestone):
    wall = {
        "type": "box",
        "size": [0.02, 9, 9],
        "center": {"keys": [[0, [-0.1, 0, 0]], [1, [11.9, 0, 0]]]},
    }
    flock = {"type": "flock", "separation": 0, "alignment": 0, "cohesion": 0}
    scene = scene_of({"count": 1}, [spawn("collision")], 1 / 8, 3, forces=[flock])
    _, children = outcome(plain_lodestone, scene | {"colliders": [wall]})
    assert len(children) == 1
    assert children["P"][0, 0] > 1.4


def test_a_trail_keeps_to_where_its_parent_went(lodestone):
    drag = [{"type": "drag", "strength": 200}]
    scene = scene_of(
        {"count": 1, "velocity": [10, 0, 0]}, [spawn("life", rate=96)], 1 / 24, 1, forces=drag
    )
    parents, trail = outcome(lodestone, scene)
    assert len(trail) == 4
    assert 0 < trail["P"][:, 0].min() < trail["P"][:, 0].max() < parents["P"][0, 0]


def test_a_child_born_as_a_step_ends_is_first_moved_in_the_next(lodestone):
    lodestone.write("sink.glsl", main("P[id].y -= 0.5;"))
    parent = {"points": [[0, 0.1, 0]], "life": 0.25}
    scene = scene_of(parent, [spawn("death", name="child")], 1, 4, forces=[], integrator="none")
    scene |= {
        "kernels": [{"kernel": "sink.glsl", "only": "child"}],
        "colliders": [{"type": "box", "size": [1, 0.02, 1]}],
    }
    np.testing.assert_allclose(outcome(lodestone, scene)[1]["P"], [[0, 0.01, 0]], atol=1e-6)


def test_a_value_that_a_source_gives_is_not_inherited_even_if_it_is_the_default(lodestone):
    scene = scene_of(
        {"count": 1, "life": 0.5, "mass": 5},
        [spawn("death", inherit=["mass"], **keys) for keys in ({}, {"mass": 1})],
        1,
        1,
    )
    assert lodestone.bake(scene | {"output": {"attributes": ["P", "mass"]}})[1][
        "mass"
    ].tolist() == [5, 1]


def test_a_kernel_cannot_write_what_the_engine_keeps(lodestone):
    lodestone.write("k.glsl", main("hits[id] = 1;"))
    lodestone.write(
        "s.json", scene_of({"count": 1}, [spawn("death")], 1, 1, kernels=[{"kernel": "k.glsl"}])
    )
    assert "declare it" in lodestone("run", "s.json", code=2).stderr
    assert "nothing dies" in lodestone("compile", "s.json", "--set", "kernels=[]").stderr
