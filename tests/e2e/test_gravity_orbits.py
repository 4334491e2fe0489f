"""Motion under nbody, against REBOUND's leapfrog in float64, and the sources that start it."""

import json

import numpy as np
import pytest
import rebound
from bodies import energy, half_mass_radius, pulls
from gravity_scenes import nbody
from harness import CONFIGS, FULL
from marks import slow, usual_then_slow

OUTPUT = {"output": {"attributes": ["P", "v", "id", "mass"]}}
CLUSTER = {"total_mass": 1, "virial": True, "shape": {"type": "plummer"}}


def by_rebound(first, dt, steps, softening=0.0):
    """The frame that so many steps make of the first."""
    simulation = rebound.Simulation()
    simulation.integrator, simulation.dt, simulation.softening = "leapfrog", dt, softening
    for (x, y, z), (vx, vy, vz), m in zip(
        *(first[n].tolist() for n in ("P", "v", "mass")), strict=True
    ):
        simulation.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    simulation.steps(steps)
    last = first.copy()
    last["P"] = [particle.xyz for particle in simulation.particles]
    last["v"] = [particle.vxyz for particle in simulation.particles]
    return last


def first_and_last(lodestone, sources, dt, steps, method, **keys):
    time = {"dt": dt, "substeps": steps, "frames": 2}
    frames = lodestone.bake({"time": time, "particles": sources} | nbody(method, **keys) | OUTPUT)
    return frames[0], frames[1]


@pytest.mark.parametrize("method", usual_then_slow(["auto"], ["tree"]))
def test_the_figure_eight_agrees_to_rounding(lodestone, method):
    sources = json.loads((CONFIGS / "figure_eight.json").read_text())["particles"]
    dt = 6.325914 / 240
    first, last = first_and_last(lodestone, sources, dt, 240, method, softening=0, accuracy=1e-6)
    assert abs(last["P"] - by_rebound(first, dt, 240)["P"]).max() < 2e-5
    assert abs(last["P"] - first["P"]).max() < 0.01


def test_a_planetary_system_agrees_to_rounding(lodestone):
    """Two turns of the innermost planet. Without the planets' pulls the gap is over 0.01."""
    radii, angles = np.array([1, 1.6, 2.7, 5.2]), np.array([0, 2, 4, 1])
    outward = np.stack([np.cos(angles), 0.02 * angles, np.sin(angles)], 1)
    along = np.stack([-np.sin(angles), 0 * angles, np.cos(angles)], 1)
    source = {
        "points": [[0, 0, 0], *(outward * radii[:, None]).tolist()],
        "velocities": [[0, 0, 0], *(along / np.sqrt(radii)[:, None]).tolist()],
        "masses": [1, 3e-6, 1e-3, 3e-4, 1e-3],
    }
    first, last = first_and_last(lodestone, [source], 0.025, 500, "auto", softening=0)
    assert abs(last["P"] - by_rebound(first, 0.025, 500)["P"]).max() < 1e-4
    first["mass"][1:] = 0
    assert abs(last["P"] - by_rebound(first, 0.025, 500)["P"]).max() > 0.01


@pytest.mark.parametrize("method", usual_then_slow(["direct"], ["tree"]))
def test_a_plummer_sphere_keeps_its_energy_and_its_size(plain_lodestone, method):
    count, steps = (1000, 300) if FULL else (400, 80)
    sources = [CLUSTER | {"count": count}]
    first, last = first_and_last(plain_lodestone, sources, 0.04, steps, method, softening=0.1)
    theirs = by_rebound(first, 0.04, steps, 0.1)
    drift, their_drift = (abs(energy(f, 0.1) / energy(first, 0.1) - 1) for f in (last, theirs))
    assert drift < their_drift + 2e-4
    assert half_mass_radius(last) == pytest.approx(half_mass_radius(theirs), rel=0.02)
    assert half_mass_radius(last) == pytest.approx(half_mass_radius(first), rel=0.15)


def test_plummer_and_virial_draw_the_known_distributions(lodestone):
    count, radius, constant, mass, center = 40_000, 2.0, 3.0, 5.0, [1, -2, 3]
    shape = {"type": "plummer", "radius": radius, "center": center}
    source = CLUSTER | {"count": count, "total_mass": mass, "shape": shape, "velocity": [0, 9, 0]}
    scene = {"time": {"frames": 1}, "particles": [source]} | nbody("direct", G=constant) | OUTPUT
    frame = lodestone.bake(scene)[0]
    assert frame["mass"].astype(float).sum() == pytest.approx(mass, rel=1e-6)
    offsets, velocities = frame["P"] - np.array(center), frame["v"] - np.array([0, 9, 0])
    distances, speeds = np.linalg.norm(offsets, axis=1), np.linalg.norm(velocities, axis=1)
    ranks, gap = (np.arange(count) + 0.5) / count, 2 / np.sqrt(count)

    within = (distances / np.hypot(distances, radius)) ** 3 / 0.999
    assert within.max() < 1.0001
    assert abs(np.sort(within) - ranks).max() < gap

    shares = speeds / np.sqrt(2 * constant * mass / np.hypot(distances, radius))
    grid = np.linspace(0, 1, 4001)
    slower = np.cumsum(grid**2 * (1 - grid**2) ** 3.5)
    assert abs(np.interp(np.sort(shares), grid, slower / slower[-1]) - ranks).max() < gap

    outward, heading = offsets / distances[:, None], velocities / speeds[:, None]
    for cosines in (*outward.T, *heading.T, (outward * heading).sum(axis=1)):
        assert abs((np.sort(cosines) + 1) / 2 - ranks).max() < gap


def test_total_mass_is_shared_among_listed_points(lodestone):
    sources = [{"points": [[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]], "total_mass": 10}]
    frame = lodestone.bake({"time": {"frames": 1}, "particles": sources} | OUTPUT)[0]
    assert frame["mass"].tolist() == [2.5] * 4


@pytest.mark.parametrize(
    ("method", "field"),
    usual_then_slow([("direct", None)], [("tree", "direct"), ("direct", "tree")]),
)
def test_circular_orbit_balances_the_pull_of_a_disc_on_itself(lodestone, method, field):
    shape = {"type": "disc", "inner_radius": 0.3}
    disc = {"count": 500, "total_mass": 0.5, "shape": shape, "circular_orbit": True}
    scene = {"time": {"frames": 1}, "particles": [disc, {"points": [[0, 0, 0]], "mass": 3}]}
    scene |= nbody(method, softening=0.1, accuracy=1e-5) | OUTPUT
    if field:
        scene["attractors"] = [{"position": [0, 0, 0], "weight": 2}]
        scene["field"] = {"method": field, "softening": 0.1, "scale_by_mass": True}
    frame = lodestone.bake(scene)[0]
    frame["mass"][-1] += 2 if field else 0
    points = frame["P"][:-1]
    inward = -(pulls(points, frame["P"], frame["mass"], 0.1)[0] * points).sum(axis=1)
    along = np.cross([0, 1, 0], points) / np.linalg.norm(points, axis=1, keepdims=True)
    assert np.allclose(frame["v"][:-1], along * np.sqrt(inward)[:, None], atol=1e-4)


@slow
@pytest.mark.parametrize("method", ["direct", "tree"])
def test_what_an_emitter_puts_into_orbit_stays_there(lodestone, method):
    ring = {"rate": 50, "passive": True, "shape": {"type": "ring"}, "circular_orbit": True}
    sources = [{"points": [[0, 0, 0]], "mass": 9}, ring]
    scene = {"time": {"frames": 25, "substeps": 4}, "particles": sources} | nbody(method)
    last = lodestone.bake(scene)[24][1:]
    assert len(last) == 50
    assert np.allclose(np.linalg.norm(last["P"], axis=1), 1, atol=1e-3)
    assert np.allclose(np.linalg.norm(last["v"], axis=1), 3, atol=3e-3)
