"""A scheduler's variables, with two CPU drivers in place of a node's GPUs.

tests/unit/test_choice.c has the cases that take real GPUs.
"""

import pytest
from drivers import DRIVERS, loading
from harness import PLAIN_BUILD, Lodestone

BOTH = ":".join(DRIVERS[name]["VK_DRIVER_FILES"] for name in ("lavapipe", "swiftshader"))
SCENE = {"time": {"frames": 1}, "math": "fast", "particles": [{"points": [[0, 0, 0]]}]}


@pytest.fixture
def node(tmp_path, environment):
    own = {k: v for k, v in environment.items() if not k.endswith("_VISIBLE_DEVICES")}
    # An NVML with no GPUs, in case this machine has the real one.
    nvml = {"LD_LIBRARY_PATH": str(PLAIN_BUILD / "tests")}
    lodestone = Lodestone(tmp_path, own | loading(BOTH) | nvml, PLAIN_BUILD)
    lodestone.write("scene.json", SCENE)
    return lodestone


def run(node, visible, *arguments, code=0, **env):
    env["CUDA_VISIBLE_DEVICES"] = visible
    done = node("run", "scene.json", "--force", "--json", *arguments, env=env, code=code).json
    return done["error"]["message"] if code else done["device"]["name"]


def test_a_task_runs_where_it_is_told_or_fails(node):
    devices = node("devices", "--json").json["devices"]
    names = [device["name"] for device in devices]
    assert len(set(names)) == 2
    assert [run(node, "0"), run(node, "1,0")] == names
    (swift,) = [device for device in devices if "SwiftShader" in device["name"]]
    assert f"UUID {swift['uuid']}, PCI address none" in node("devices").stdout
    assert run(node, f"GPU-{swift['uuid'][:6]}") == swift["name"]
    assert run(node, "", "--device", swift["uuid"]) == swift["name"]
    assert run(node, "") in names
    assert "a GPU is required" in run(node, "", "--require-gpu", code=3)
    for unknown in ("2", "GPU-0123abcd", "MIG-0123abcd", "first"):
        assert f'CUDA_VISIBLE_DEVICES="{unknown}" names' in run(node, unknown, code=3)
    listing = node("devices", env={"CUDA_VISIBLE_DEVICES": "2"}, code=3)
    assert swift["name"] in listing.stdout and "(default)" not in listing.stdout

    # Where NVIDIA's driver counts the GPUs, Vulkan's order means nothing.
    order = {f"NVML_GPU_{i}": f"0123abc{i}" for i in range(2)} | {"NVML_GPU_2": swift["uuid"]}
    assert run(node, "2", **order) == swift["name"]
    assert "nvidia-smi lists and Vulkan does not" in run(node, "0", code=3, **order)
