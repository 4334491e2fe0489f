"""Every example, baked on a GPU, comes out the same to the bit on each CPU driver."""

import json
import subprocess
import sys

import pytest
from drivers import DRIVERS
from harness import CONFIGS, ROOT

SCENES = sorted(CONFIGS.glob("*.json"))


def test_every_example_has_a_golden_from_a_gpu():
    assert SCENES
    assert sorted(CONFIGS.glob("*.golden")) == sorted(s.with_suffix(".golden") for s in SCENES)
    for scene in SCENES:
        assert "NVIDIA" in json.loads(scene.with_suffix(".golden").read_text())["device"], scene


def test_the_examples_meshes_are_what_their_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/example_meshes.py", tmp_path], check=True)
    made = list(tmp_path.rglob("*.*"))
    assert len(made) > 30
    for path in made:
        assert path.read_bytes() == (CONFIGS / "meshes" / path.relative_to(tmp_path)).read_bytes()


@pytest.mark.parametrize("driver", DRIVERS)
def test_driver_reproduces_the_goldens(plain_lodestone, driver):
    done = plain_lodestone("check", *SCENES, "--json", env=DRIVERS[driver], code=None, timeout=900)
    results = done.json["results"]
    assert {result["scene"]: result["message"] for result in results if result["message"]} == {}
    assert done.code == 0, done.stderr
    assert done.json["warnings"] == []
    assert {result["scene"] for result in results} == {str(scene) for scene in SCENES}
