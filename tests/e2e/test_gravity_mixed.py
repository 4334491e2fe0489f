"""Seeded random scenes that mix nbody and the field's tree with everything else in a step.

Each has a twin that needs none of their passes: a kernel sums the gravity, and the field is direct.
"""

import copy
import random

import numpy as np
import pytest
from gravity_scenes import bits
from harness import tuning
from marks import slow

GRAVITY = """
uniform float G, softening;
void main() {
    vec3 pull = vec3(0.0);
    for (uint row = 0; row < TDNumElements(); row++) {
        if (!lodestone_alive(row)) continue;
        vec3 d = TDIn_P(0, row) - TDIn_P();
        float weight = TDIn_mass(0, row) * TDIn_pulls(0, row);
        pull += d * weight * pow(dot(d, d) + softening * softening, -1.5);
    }
    force[TDIndex()] = G * TDIn_mass() * pull;
}"""
KERNELS = {
    "spring": "force[TDIndex()] = -TDIn_P() * TDIn_mass();",
    "link": "force[TDIndex()] = (TDIn_P(0, TDIndex() + 1u) - TDIn_P()) * 0.2 * TDIn_mass();",
    "grow": "mass[TDIndex()] = TDIn_mass() * 1.1;",
    "grow_and_push": "mass[TDIndex()] = TDIn_mass() * 1.1; force[TDIndex()] = vec3(TDIn_mass());",
    "cull": "if (TDIn_P().x > 0.8) lodestone_kill();",
}
INTEGRATORS = ["leapfrog", "rk4", "euler", "direct"]


def perhaps_animated(dice, least, most):
    first, last = dice.uniform(least, most), dice.uniform(least, most)
    return dice.choice([first, {"keys": [[0, first], [0.15, last]]}])


def some(dice, **keys):
    return {key: value for key, value in keys.items() if dice.random() < 0.5}


def random_source(dice, passive):
    count = dice.choice([3, 40, 280])
    amount = dice.choice([{"count": count}, {"count": count, "at": 0.03}, {"rate": 8 * count}])
    return (
        amount
        | {"shape": {"type": dice.choice(["sphere", "box", "disc"])}, "velocity_spread": 0.5}
        | {"mass": {"min": 0.5 / count, "max": 1 / count}}
        | {"passive": passive, "attributes": {"pulls": int(not passive)}}
        | some(dice, life={"min": 0.03, "max": 0.3}, release={"min": 0, "max": 0.06})
    )


def random_field(dice):
    center = dice.choice([[0.2, 0, 0], {"orbit": {"radius": 0.3}}])
    group = {"count": dice.choice([1, 20, 400]), "shape": {"type": "sphere", "center": center}}
    field = {"method": "tree", "accuracy": 1e-6, "scale_by_mass": True, "normalize": True}
    field["falloff"] = dice.choice([0, 1, 2, 3, perhaps_animated(dice, 0, 3)])
    field["softening"] = perhaps_animated(dice, 0.3, 0.5)
    return {
        "attractors": [group | some(dice, weight={"min": -1, "max": 2}, kill_radius=0.04)],
        "field": field | some(dice, max_radius=1.5, strength=perhaps_animated(dice, 1, 2)),
    }


def random_scene(seed):
    dice = random.Random(seed)
    gravity = {"type": "nbody", "method": dice.choice(["direct", "tree"]), "accuracy": 1e-6}
    gravity |= {"G": perhaps_animated(dice, 1, 3), "softening": perhaps_animated(dice, 0.2, 0.4)}
    scene = {
        "seed": seed,
        "integrator": INTEGRATORS[seed % 4],
        "time": {"frames": 4, "substeps": dice.choice([1, 3])} | some(dice, preroll=1),
        "attributes": {"pulls": {"type": "float"}},
        "particles": [random_source(dice, passive) for passive in (False, dice.random() < 0.5)],
        "forces": dice.sample([gravity, {"type": "gravity", "acceleration": [0, -0.5, 0]}], 2),
        "kernels": [{"kernel": f"{name}.glsl"} for name in dice.sample(list(KERNELS), seed % 3)],
    } | some(dice, colliders=[{"type": "plane", "center": [0, -0.4, 0]}], max_speed=3)
    return scene | (random_field(dice) if dice.random() < 0.6 else {})


def twin_of(scene):
    twin = copy.deepcopy(scene)
    gravity = next(force for force in twin["forces"] if force["type"] == "nbody")
    twin["forces"].remove(gravity)
    uniforms = {key: gravity[key] for key in ("G", "softening")}
    twin["kernels"].append({"kernel": "gravity.glsl", "uniforms": uniforms})
    twin.get("field", {}).pop("method", None)
    return twin


@slow
@pytest.mark.parametrize("seed", range(12))
def test_a_random_scene_moves_as_its_twin_does_however_it_is_cut(lodestone, seed):
    lodestone.write("gravity.glsl", GRAVITY)
    for name, body in KERNELS.items():
        lodestone.write(f"{name}.glsl", f"void main() {{ {body} }}")
    scene = random_scene(seed)
    frames, twin = lodestone.bake(scene), lodestone.bake(twin_of(scene))[3]
    assert frames[3]["id"].tolist() == twin["id"].tolist()
    assert np.allclose(frames[3]["v"], twin["v"], rtol=0, atol=2e-4)
    assert np.allclose(frames[3]["P"], twin["P"], rtol=0, atol=2e-5)
    cut = tuning(staged=2, one_group_rows=0, slice_rows=128, pull_tile=2, pull_splits=2)
    assert bits(lodestone.bake(scene, env=cut)) == bits(frames)
