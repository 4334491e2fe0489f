"""What the tests of gravity share. Scenes that differ only in numbers share their shaders."""

import numpy as np
from clouds import cloud, save

METHODS = ["direct", "tree"]

# In this step nothing moves, and frame 1's v is the acceleration at frame 0.
INSTANT = {"integrator": "direct", "time": {"frames": 2, "dt": 1e-20}}


def nbody(method, **keys):
    return {"forces": [{"type": "nbody", "method": method} | keys]}


def accelerations(lodestone, points, masses, method, env=None, **keys):
    """Of bodies under their own gravity."""
    source = {"file": save(lodestone, "bodies.npy", cloud(P=points, mass=masses))}
    scene = INSTANT | {"particles": [source]} | nbody(method, **keys)
    return lodestone.bake(scene, "--frames", 1, env=env)[1]["v"]


def field_pulls(lodestone, targets, points, weights, env=None, **keys):
    scene = INSTANT | {
        "particles": [{"file": save(lodestone, "targets.npy", cloud(P=targets))}],
        "attractors": [{"file": save(lodestone, "points.npy", cloud(P=points, weight=weights))}],
        "field": {"method": "tree"} | keys,
    }
    return lodestone.bake(scene, "--frames", 1, env=env)[1]["v"]


def draw(shape, count, seed=1, least_weight=0.5):
    """Points and weights, as floats hold them."""
    dice = np.random.default_rng(seed)
    points = shape(dice, count).astype(np.float32)
    return points, (dice.uniform(least_weight, 1, count) / count).astype(np.float32)


def bits(frames):
    return {number: frame.tobytes() for number, frame in frames.items()}
