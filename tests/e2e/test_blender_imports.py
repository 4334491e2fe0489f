"""Blender itself opens what we deliver. It is large, so only --full installs and runs it."""

import math
import subprocess

import pytest
from delivery import SCENE, arrow
from harness import DEPS, FULL, ROOT

pytestmark = pytest.mark.skipif(not FULL, reason="needs Blender, which --full installs")


def blender(*arguments, script="check_blender_delivery.py"):
    command = [DEPS / "blender/bin/python", ROOT / "tests/formats" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_alembic_file_equals_npy_on_every_frame(lodestone):
    lodestone.write("shot.json", SCENE)
    lodestone("run", "shot.json", "-o", "npy", "--format", "npy")
    lodestone("convert", "npy", "-o", "shot.abc")
    said = blender("alembic", lodestone.folder / "shot.abc", lodestone.folder / "npy")
    assert "12 frames are equal" in said


@pytest.mark.parametrize("up", ["Y", "Z"])
def test_instances_are_rendered_turned_the_right_way(lodestone, up):
    around = [(math.cos(angle), math.sin(angle), 0) for angle in range(6)]
    sources = [
        {
            "points": [[1.5 * x, 1.5 * y, 0]],
            "velocity": [-y, x, 0],
            "radius": 0.6 + 0.05 * i,
            "orient": {"align": "v", "up": [0, 0, 1]},
        }
        for i, (x, y, _) in enumerate(around)
    ]
    output = {"formats": ["npy", "usdc"], "instance": "arrow.usda", "up_axis": up}
    scene = {"time": {"frames": 6}, "particles": sources, "output": output}
    lodestone.write("arrow.usda", arrow(up))
    lodestone.write("ring.json", scene | {"forces": [{"type": "gravity"}]})
    lodestone("run", "ring.json", "-o", "ring")
    said = blender("instances", lodestone.folder / "ring", lodestone.folder / "ring.png")
    assert "6 instances point along" in said


@pytest.mark.parametrize("script", ["check_blender.py", "check_blender_roles.py"])
def test_points_arrive_with_their_size_colour_and_attributes(lodestone, script):
    assert "npy" in blender(lodestone.program, script=script)
