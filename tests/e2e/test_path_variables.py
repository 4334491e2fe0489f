"""Environment variables in a scene's paths."""

import subprocess
import sys
from pathlib import Path

import pytest
from harness import FULL

ONE_FRAME = {"time": {"frames": 1}}
KERNEL = "void main() { Cd[TDIndex()] = TDIn_P(); }\n"


def count_attractors(lodestone, path, **variables):
    lodestone.write(
        "shot/scene.json", ONE_FRAME | {"particles": [{"count": 1}], "attractors": [{"file": path}]}
    )
    return lodestone("info", "shot/scene.json", "--json", env=variables).json["attractors"]


def test_inputs_kernels_and_the_output_folder(plain_lodestone):
    lodestone = plain_lodestone
    scene = {
        "time": {"frames": 1},
        "particles": [{"file": "$JOB/a.csv"}],
        "kernels": [{"kernel": "${JOB}/k_${TAKE}b.glsl"}],
        "output": {"directory": "$JOB/cache"},
    }
    lodestone.write("scene.json", scene)
    for job in ("one job", "$other"):
        lodestone.write(f"{job}/a.csv", "1,2,3\n")
        lodestone.write(f"{job}/k_2b.glsl", KERNEL)
    first = {"JOB": str(lodestone.folder / "one job"), "TAKE": "2", "other": "nowhere"}
    second = first | {"JOB": "$other"}
    assert "not set" not in lodestone("run", "scene.json", env=first).stderr
    assert (lodestone.folder / "one job/cache/scene.0000.ply").exists()
    # Only what the files hold is in the fingerprint.
    lodestone("check", "scene.json", "--golden", "one job/cache", env=second)
    lodestone("run", "scene.json", "-o", "one job/cache", "--resume", env=second)
    lodestone.write("$other/a.csv", "1,2,4\n")
    lodestone("run", "scene.json", "-o", "one job/cache", "--resume", env=second, code=2)


@pytest.mark.parametrize(
    ("path", "file"),
    [
        ("$JOB/a.$F4.csv", "shot/job/a.0000.csv"),
        ("$JOB/a.${F4}.csv", "shot/job/a.0000.csv"),
        ("$JOB/a.$F.csv", "shot/job/a.0.csv"),
        ("a.${F}.csv", "shot/a.0.csv"),
        ("$F2_left.csv", "shot/00_left.csv"),
        ("$FOLDER/$FILE.$F2.csv", "shot/f/g.00.csv"),
        ("$JOB/$UNSET$.csv", "shot/job/$UNSET$.csv"),
    ],
)
def test_frame_numbers_are_no_variables(lodestone, path, file):
    lodestone.write(file, "1,2,3\n")
    variables = {"JOB": "job", "FOLDER": "f", "FILE": "g", "F": "x", "F4": "x", "F2_left": "x"}
    assert count_attractors(lodestone, path, **variables) == 1


@pytest.mark.parametrize("name", ["a.csv", "a.#.csv"])
def test_a_path_of_that_very_name_wins(lodestone, name):
    lodestone.write("shot/job/" + name.replace("#", "0"), "1,2,3\n")
    lodestone.write("shot/$JOB/other.csv", "1,2,3\n")
    assert count_attractors(lodestone, f"$JOB/{name}", JOB="job") == 1
    lodestone.write("shot/$JOB/" + name.replace("#", "0"), "1,2,3\n4,5,6\n")
    assert count_attractors(lodestone, f"$JOB/{name}", JOB="job") == 2


@pytest.mark.parametrize("variables", [{}, {"SHOT_ROOT": ""}])
def test_a_variable_without_a_value_is_named(lodestone, variables):
    scene = ONE_FRAME | {
        "particles": [{"file": "${SHOT_ROOT}/a.$F4.csv"}],
        "kernels": [{"kernel": "$SHOT_ROOT/k"}],
    }
    lodestone.write("scene.json", scene)
    message = lodestone("info", "scene.json", env=variables, code=2).stderr
    assert message.count("$SHOT_ROOT is not set") == len(message.splitlines()) == 2
    lodestone.write(
        "scene.json",
        ONE_FRAME | {"particles": [{"count": 1}], "output": {"directory": "$SHOT_ROOT/c"}},
    )
    assert "$SHOT_ROOT is not set" in lodestone("info", "scene.json", env=variables).stderr


def test_a_path_from_windows(lodestone):
    lodestone.write("data/a.csv", "1,2,3\n")
    lodestone.write("scene.json", ONE_FRAME | {"particles": [{"file": "data\\a.csv"}]})
    assert "with / between folders" in lodestone("info", "scene.json", code=2).stderr
    lodestone("info", "scene.json", "--set", "particles.0.file=data/a.csv")


@pytest.mark.parametrize("manager", ["--slurm", "--openjd"] if FULL else ["--slurm"])
def test_a_farm_job_keeps_the_values_that_it_was_made_with(plain_lodestone, manager):
    lodestone = plain_lodestone
    job = "a 'b' $(touch expanded) {{Param.Scene}}"
    lodestone.write(f"{job}/take2.csv", "1,2,3\n")
    lodestone.write("scene.json", ONE_FRAME | {"particles": [{"file": "$JOB/$scene.csv"}]})
    variables = {"JOB": job, "scene": "take2"}
    lodestone("farm", "scene.json", manager, "-o", "out", env=variables)
    command = ["sh", "out/farm/task.sbatch"]
    if manager == "--openjd":
        command = [Path(sys.executable).with_name("openjd"), "run", "out/farm/template.json"]
    node = {"JOB": "elsewhere", "SLURM_ARRAY_TASK_ID": "0", "LODESTONE_VALIDATE": "0"}
    subprocess.run(command, cwd=lodestone.folder, env=lodestone.environment | node, check=True)
    lodestone("check", "scene.json", "--golden", "out", env=variables)
    assert not list(lodestone.folder.rglob("expanded"))
