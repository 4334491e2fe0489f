"""The force `advect`: what it finds in a field, and how particles follow it."""

import os

import numpy as np
import pytest
from clouds import save
from harness import FULL
from voxel_files import (
    FIXTURES,
    SHEARED,
    Grid,
    around_ragged,
    centres,
    cube,
    filtered,
    flow_at,
    openvdb_samples,
    ragged,
    source_at,
    write_vdb,
)


@pytest.mark.parametrize(
    ("more", "how"),
    [({}, "write"), ({"kind": "staggered"}, "write"), ({"half": True}, "stream")],
    ids=str,
)
def test_samples_are_openvdbs(lodestone, more, how):
    random = np.random.default_rng(1)
    write_vdb(lodestone.folder / "a.vdb", Grid("density", "float"), ragged(random, **more), how=how)
    points = around_ragged(random)
    theirs = openvdb_samples(lodestone, "a.vdb", "vel", points)
    assert 0.1 < np.mean(theirs[:, 0] != 0) < 0.9
    # Positions are rounded as floats of up to 256 voxels.
    np.testing.assert_allclose(flow_at(lodestone, points, file="a.vdb"), theirs, atol=3e-4)


def test_three_scalar_grids_on_the_faces_are_one_field(lodestone):
    random = np.random.default_rng(2)
    grids = [ragged(random, name=f"vel.{axis}", type="float") for axis in "xyz"]
    for axis, grid in enumerate(grids):
        grid.matrix, grid.boxes = (
            np.vstack([SHEARED[:3], SHEARED[3] - SHEARED[axis] / 2]),
            grid.boxes[:1],
        )
    write_vdb(lodestone.folder / "a.vdb", *grids[::-1])
    points = around_ragged(random)
    theirs = np.transpose(
        [openvdb_samples(lodestone, "a.vdb", g.name, points)[:, 0] for g in grids]
    )
    for keys in ({}, {"grid": "vel"}):
        np.testing.assert_allclose(
            flow_at(lodestone, points, file="a.vdb", **keys), theirs, atol=3e-4
        )


@pytest.mark.parametrize(("name", "grid"), [("turned.vdb", "vel"), ("smoke.vdb", "velocity")])
def test_blenders_files_give_blenders_voxels(lodestone, name, grid):
    truth = np.load(FIXTURES / "truth.npz")
    values, first, matrix = (truth[f"{name}/{grid}/{key}"] for key in ("values", "first", "matrix"))
    shifts = np.eye(3) / 2 * (grid == "velocity")
    voxels = np.random.default_rng(3).uniform(-2, np.array(values.shape[:3]) + 1, (2000, 3))
    x, y, z = (
        filtered(values, (voxels + shifts[i] + 0.5) / values.shape[:3], extend="zero")[:, i]
        for i in range(3)
    )
    points = ((voxels + first) @ matrix[:3] + matrix[3])[:, [0, 2, 1]] * [1, 1, -1]
    ours = flow_at(lodestone, points, file=str(FIXTURES / name), up_axis="Z")
    assert np.abs(z).max() > 0.1
    np.testing.assert_allclose(ours, np.transpose([x, z, -y]), atol=1e-4 * np.abs(values).max())


@pytest.mark.parametrize("stored", ["<f4", "<f2", ">f8", "fortran", "fga"])
def test_a_dense_grid_fills_its_box_and_is_placed(lodestone, stored):
    random = np.random.default_rng(4)
    values = random.normal(size=(9, 16, 3, 3)).astype(np.float16).astype(float)
    size, center, low, span = np.array([2, 3, 0.5]), np.array([5, -1, 2]), -0.5, 1
    if stored == "fga":
        name, low, span = "a.fga", np.array([-1, 0, 2]), np.array([3, 2, 4])
        rows = [values.shape[:3], low, low + span, *values.transpose(2, 1, 0, 3).reshape(-1, 3)]
        lodestone.write(name, "".join(f"{x},{y},{z},\r\n" for x, y, z in rows))
    else:
        array = np.asfortranarray(values) if stored == "fortran" else values.astype(stored)
        name = save(lodestone, "a.npy", array)
    within = random.uniform(-0.1, 1.1, (2000, 3))
    turn = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])  # where a quarter about Z takes each axis
    expected = filtered(values, within) * (np.abs(within - 0.5) < 0.5).all(axis=1, keepdims=True)
    keys = {"size": size.tolist(), "center": center.tolist(), "rotate": [0, 0, 90]}
    points = (low + within * span) * size @ turn + center
    ours = flow_at(lodestone, points, file=name, strength=2, scale=-1.5, **keys)
    np.testing.assert_allclose(ours, -3 * expected @ turn, atol=3e-4)


def whirl(lodestone, **keys):
    """One radian a second about Y, which trilinear filtering gives exactly."""
    name = save(lodestone, "whirl.npy", np.cross([0, 1, 0], centres(12, 4, 12) * 6))
    return {"type": "advect", "file": name, "size": 6} | keys


@pytest.mark.parametrize(("integrator", "order"), [("euler", 1), ("leapfrog", 2), ("rk4", 4)])
def test_a_rigid_rotation_stays_a_circle_at_the_integrators_order(lodestone, integrator, order):
    def miss(steps):
        scene = {
            "integrator": integrator,
            "time": {"frames": 2, "fps": 0.25, "substeps": steps},
            "particles": [source_at(lodestone, [[1, 0, 0]], velocity=[3, 3, 3])],
            "forces": [whirl(lodestone, mode="velocity"), {"type": "gravity"}, {"type": "drag"}],
        }
        return np.linalg.norm(lodestone.bake(scene)[1]["P"][0] - [np.cos(4), 0, -np.sin(4)])

    steps = 64 // order
    assert np.log2(miss(steps) / miss(2 * steps)) == pytest.approx(order, abs=0.15)


@pytest.mark.parametrize(
    ("integrator", "strength"), [("leapfrog", 3), ("euler", 3), ("rk4", 5000), ("adaptive", 3)]
)
def test_an_even_field_is_wind(lodestone, integrator, strength):
    name = save(lodestone, "a.npy", np.tile([1, 2, -0.5], (2, 2, 2, 1)))
    scene = {
        "integrator": integrator,
        "time": {"frames": 4, "fps": 4, "substeps": 4},
        "particles": [{"rate": 40, "velocity_spread": 2, "mass": {"min": 1, "max": 3}}],
    }
    others = [{"type": "gravity"}, {"type": "wind", "velocity": [0, 0, 4]}]
    field = {"type": "advect", "file": name, "size": 100, "strength": strength / 2}
    wind = {"type": "wind", "velocity": [1, 2, -0.5], "strength": strength}
    ours = lodestone.bake(scene | {"forces": [field, *others, field]})[3]
    theirs = lodestone.bake(scene | {"forces": [wind, *others]})[3]
    for attribute in "Pv":
        np.testing.assert_allclose(ours[attribute], theirs[attribute], atol=2e-5)


@pytest.mark.parametrize("mode", ["wind", "velocity", "force"])
def test_outside_the_field_it_does_nothing(lodestone, mode):
    """Not in a hole among the active voxels either, whatever the background."""
    boxes = ((-40, 39, 1, True), (-20, 19, 7, False))
    write_vdb(lodestone.folder / "a.vdb", Grid(boxes=boxes, background=5))
    points = [[0, 0, 0], [100, 0, 0], [-1e30, 1e9, 0], [30, 0, 0]]
    scene = {"time": {"frames": 3}, "particles": [source_at(lodestone, points, velocity=[0, 1, 2])]}
    alone = lodestone.bake(scene | {"forces": [{"type": "gravity"}]})[2]
    forces = [{"type": "gravity"}, {"type": "advect", "file": "a.vdb", "mode": mode}]
    ours = lodestone.bake(scene | {"forces": forces})[2]
    assert ours[:3].tobytes() == alone[:3].tobytes()
    assert ours["v"][3, 0] > 0.05


def test_particles_leave_a_sparse_field_at_its_speed(lodestone):
    write_vdb(lodestone.folder / "a.vdb", Grid(indices=cube(-2, 2), values=[4, 0, 0]))
    for keys in ({"mode": "velocity"}, {"strength": 200}):
        force = {"type": "advect", "file": "a.vdb"} | keys
        last = lodestone.bake(
            {"time": {"frames": 49}, "particles": [{"count": 1}], "forces": [force]}
        )
        np.testing.assert_allclose(last[48]["v"], [[4, 0, 0]], rtol=1e-5)
        assert last[48]["P"][0, 0] > 7.9


@pytest.mark.parametrize(
    ("integrator", "mode"), [("leapfrog", "force"), ("adaptive", "force"), ("rk4", "velocity")]
)
def test_a_sequence_is_interpolated_and_held_at_its_ends(lodestone, integrator, mode):
    """Each frame has voxels and a transform of its own."""
    speeds = {2: 1.0, 3: 5.0, 4: -2.0, 5: 3.0}
    for frame, speed in speeds.items():
        grid = Grid(boxes=((-30 - frame, 30, (speed, 0, 0), True),), matrix=np.eye(4, 3) * frame)
        write_vdb(lodestone.folder / f"a.{frame:04d}.vdb", grid)
    scene = {
        "integrator": integrator,
        "time": {"start": 1, "end": 6, "fps": 2, "substeps": 3},
        "particles": [{"count": 1}],
        "forces": [{"type": "advect", "file": "a.####.vdb", "mode": mode}],
    }
    frames = lodestone.bake(scene)
    at_frames = np.interp(list(frames), list(speeds), list(speeds.values()))
    gains = np.diff([frame["v" if mode == "force" else "P"][0, 0] for frame in frames.values()])
    np.testing.assert_allclose(gains, (at_frames[1:] + at_frames[:-1]) / 4, atol=1e-5)
    if integrator == "adaptive":  # which also sees the field change within a step
        start, moved = frames[2]["v"][0, 0], frames[3]["P"][0, 0] - frames[2]["P"][0, 0]
        assert moved == pytest.approx(start / 2 + (2 * 1 + 5) / 24, abs=1e-5)


def test_a_moving_field_is_where_its_keys_say(lodestone):
    center = {"keys": [[0, [0, 0, 0]], [1, [0, 0, 1]]]}
    force = whirl(lodestone, mode="force", center=center, scale=1e-3)
    scene = {"time": {"frames": 2, "fps": 1, "substeps": 8}, "particles": [{"count": 1}]}
    velocity = lodestone.bake(scene | {"forces": [force]})[1]["v"]
    np.testing.assert_allclose(velocity, [[-0.5e-3, 0, 0]], atol=1e-6)


def run_measured(lodestone, name, frames):
    """The most bytes that the process held."""
    forces = [{"type": "advect", "file": name}]
    scene = {"time": {"frames": frames}, "particles": [{"count": 1}], "forces": forces}
    command = ["run", lodestone.write("s.json", scene), "-q", "--force"]
    frees_at_once = {"MALLOC_MMAP_THRESHOLD_": "131072"}
    lodestone.measure(*command)  # which compiles
    return lodestone.measure(*command, env=frees_at_once)[1]


def test_a_sparse_field_needs_memory_only_for_its_leaves(plain_lodestone):
    lodestone, along = plain_lodestone, np.arange(-1000, 1000)
    write_vdb(lodestone.folder / "wide.vdb", Grid(indices=np.transpose([along, -along, along])))
    write_vdb(lodestone.folder / "small.vdb", Grid(indices=cube(0, 0)))
    leaves = lodestone("info", "wide.vdb", "--json").json["grids"][0]["leaf_bytes"]
    assert leaves == 500 * 8192
    more = run_measured(lodestone, "wide.vdb", 2) - run_measured(lodestone, "small.vdb", 2)
    assert more < 6 * leaves  # as a dense grid it would be 30,000 times that


def test_a_sequence_needs_memory_for_three_frames(plain_lodestone):
    """Two on the device, which here is the host's memory too, and one on its way there. That one
    is also in the reader's hands for a moment: here, as a file of three eighths the size."""
    lodestone, side, frames = plain_lodestone, 128, 60 if FULL else 6
    random = np.random.default_rng(5)
    for frame in range(frames):
        save(lodestone, f"small.{frame:04d}.npy", np.ones((2, 2, 2, 3)))
        if frame < 2:
            save(lodestone, f"a.{frame:04d}.npy", random.random((side, side, side, 3)).astype("f2"))
        else:
            os.link(
                lodestone.folder / f"a.{frame % 2:04d}.npy", lodestone.folder / f"a.{frame:04d}.npy"
            )
    large, small = (run_measured(lodestone, f"{name}.####.npy", frames) for name in ("a", "small"))
    assert large - small < 3.6 * side**3 * 16 + 2**24  # and the ring that uploads go through
