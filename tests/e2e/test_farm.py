"""Jobs that `farm` writes, run by a real Slurm and by Open Job Description's own runner."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import fileseq
import pytest
from drivers import DRIVERS
from slurm import cluster, wait_until

SCENE = {
    "time": {"frames": 6, "start": -2},
    "particles": [{"count": 300, "shape": {"type": "sphere", "radius": 1}}],
    "attractors": [{"position": [2, 0, 0]}],
    "output": {"name": "shot"},
}
WEDGED = SCENE | {"wedges": {"seed": [1, 2]}}

# Whatever expands any of this makes a file named "expanded", or loses the path.
AWKWARD = """a b 'c' "d" $HOME $(touch expanded) `touch expanded` %j {{Param.Scene}} é;#*"""
SETTINGS = ["--set", 'field={"falloff":{"keys":[[0,1],[1,2]]}}', "--set", f"comment={AWKWARD}"]


def frames_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*.ply")
        if path.relative_to(folder).parts[0] != "shards"
    }


def prepare(lodestone, scene, *arguments):
    """Writes a job in an awkward place; returns it, its folder and the right frames."""
    path = lodestone.write(f"{AWKWARD}/{AWKWARD}.json", scene).relative_to(lodestone.folder)
    lodestone("run", path, "-o", "whole", *SETTINGS)
    out = path.parent / f"out {AWKWARD}"
    job = lodestone("farm", path, "-o", out, "--json", *SETTINGS, *arguments).json
    whole = frames_in(lodestone.folder / "whole")
    assert whole
    return job, lodestone.folder / out, whole


def test_slurm_survives_a_cancelled_and_a_requeued_task(plain_lodestone):
    lodestone = plain_lodestone
    lodestone.environment = lodestone.environment | DRIVERS["lavapipe"]
    # The first attempt of the first task takes many dispatches a step, so it is caught running.
    program = lodestone.write(
        "hindered",
        f"""#!/bin/sh
        if [ "$1" = run ] && mkdir {shlex.quote(str(lodestone.folder / "tried"))} 2>/dev/null; then
            export LODESTONE_TUNING=steps_per_dispatch=1,slice_rows=4
        fi
        exec {shlex.quote(str(lodestone.program))} "$@"
        """,
    )
    program.chmod(0o755)
    slow = SCENE | {"time": {"frames": 24, "start": -2, "substeps": 3000}}
    job, out, whole = prepare(lodestone, slow, "--slurm", "--chunk", 5, "--program", program)
    assert job["tasks"] == 5
    # Three jobs in arrays of two stand in for five thousand in arrays of a thousand.
    submit = Path(job["files"][0])
    limits = "max_jobs=5000\narray_size=1000", "max_jobs=3\narray_size=2"
    submit.write_text(submit.read_text().replace(*limits))
    lodestone("run", lodestone.write("plain.json", SCENE), "-o", "unsplit")
    logs = out / "farm" / "logs"

    with cluster(lodestone.environment) as slurm:
        # The arrays are accepted, and then the finishing job is not.
        last = Path(job["files"][2])
        last.rename(last.with_suffix(".away"))
        assert slurm("bash", "-c", f"! {job['submit']} -- --hold") == ""
        assert set(slurm("squeue", "-h", "--states=all", "-o", "%T").split()) == {"CANCELLED"}
        last.with_suffix(".away").rename(last)

        first, second, finish = slurm("bash", "-c", job["submit"] + " -- --hold").split()
        slurm("scancel", f"{first}_1")
        slurm("scontrol", "release", f"{first}_0")
        wait_until(lambda: any(out.glob("*.ply")), "the task is under way")
        slurm("scontrol", "requeue", f"{first}_0")
        slurm("scontrol", "release", f"{second}_0")
        ends = [slurm.outcome(job) for job in (f"{first}_0", f"{second}_0", finish)]
        assert ends == ["COMPLETED", "COMPLETED", "CANCELLED"]
        assert "signal 15" in (logs / f"task-{first}_0.log").read_text()
        assert "missing" in lodestone("verify", out, code=1).stderr
        assert len(frames_in(out)) == 14

        *_, finish = slurm("bash", "-c", job["submit"]).split()
        assert slurm.outcome(finish) == "COMPLETED"
        assert "24 frames intact" in (logs / f"finish-{finish}.log").read_text()
        assert frames_in(out) == whole

        job = lodestone(
            "farm", "plain.json", "-o", "joined", "--slurm", "--shards", 2, "--json"
        ).json
        *_, finish = slurm("bash", "-c", job["submit"]).split()
        assert slurm.outcome(finish) == "COMPLETED"
        assert frames_in(lodestone.folder / "joined") == frames_in(lodestone.folder / "unsplit")
    assert not list(lodestone.folder.rglob("expanded"))


def submit_to_stand_ins(lodestone, job, sbatch):
    """Runs submit.sh where sbatch and scancel only record their arguments, a line for each call."""
    for name, rest in {"sbatch": sbatch, "scancel": ""}.items():
        record = f'#!/bin/sh\necho "$@" >>"$0.log"\nn=$(wc -l <"$0.log")\n{rest}\n'
        lodestone.write(f"bin/{name}", record).chmod(0o755)
        lodestone.write(f"bin/{name}.log", "")
    done = subprocess.run(
        ["bash", "-c", 'export SUBMITTER=$$; exec bash "$0"', job["files"][0]],
        env={"PATH": f"{lodestone.folder}/bin:{os.defpath}"},
        capture_output=True,
        text=True,
        check=False,
    )
    logs = (lodestone.folder / f"bin/{name}.log" for name in ("sbatch", "scancel"))
    return done, *(log.read_text().splitlines() for log in logs)


def test_a_script_too_long_for_slurm_is_refused(plain_lodestone):
    lodestone = plain_lodestone
    scattered = ",".join(str(1_000_000 + i * (i + 1) // 2) for i in range(1000))
    long = {"time": {"start": 1_000_000, "frames": 500_000}, "output": {"frames": scattered}}
    lodestone.write("long.json", SCENE | long | {"wedges": {"seed": list(range(512))}})
    result = lodestone("farm", "long.json", "-o", "out", "--slurm", "--chunk", 1000, code=2)
    assert "Slurm takes 4 MB" in result.stderr and not (lodestone.folder / "out").exists()


def test_the_largest_job_stays_within_slurms_defaults(plain_lodestone):
    lodestone = plain_lodestone
    lodestone.write("scene.json", WEDGED | {"time": {"start": 100_001, "frames": 99_997}})
    job = lodestone(
        "farm", "scene.json", "--slurm", "--chunk", 2, "--program", "echo", "--json"
    ).json
    assert job["tasks"] == 99_998
    assert all(os.path.getsize(path) < 4e6 for path in job["files"])
    done, calls, cancelled = submit_to_stand_ins(lodestone, job, "echo $n")
    assert (done.returncode, done.stdout.split(), cancelled) == (0, list("123456"), [])
    assert "--dependency=afterok:1:2:3:4:5 " in calls.pop()
    assert [(call.split()[1], *call.split()[-2:]) for call in calls] == [
        ("--array=0-999", str(first), "20") for first in range(0, 5000, 1000)
    ]
    environment = os.environ | {"SLURM_ARRAY_TASK_ID": "999"}
    made = subprocess.check_output(
        ["sh", job["files"][1], "4000", "20"], env=environment, text=True
    )
    assert [line.split(" --wedge ")[1] for line in made.splitlines()] == [
        *(f"1 --frames={frame}-{frame + 1}" for frame in range(199_963, 199_997, 2)),
        "1 --frames=199997",
    ]


@pytest.mark.parametrize(
    ("sbatch", "code", "cancelled"),
    [
        ("exit 1", 1, []),
        ("[ $n = 3 ] && exit 1; echo $n", 1, ["1", "2"]),
        ('[ $n = 4 ] && exit 1; echo "$n;east"', 1, [f"--clusters=east {n}" for n in "123"]),
        ("[ $n = 2 ] && kill $SUBMITTER; echo $n", 143, ["1", "2"]),
    ],
    ids=["at once", "an array", "the finishing job, on another cluster", "interrupted"],
)
def test_a_submission_that_fails_leaves_nothing_queued(lodestone, sbatch, code, cancelled):
    lodestone.write("scene.json", SCENE | {"time": {"frames": 2500}})
    job = lodestone("farm", "scene.json", "--slurm", "--chunk", 1, "--json").json
    done, _, calls = submit_to_stand_ins(lodestone, job, sbatch)
    assert (done.returncode, done.stdout, calls) == (code, "", cancelled)


def openjd(lodestone, *arguments):
    command = [sys.executable, "-m", "openjd", *arguments]
    done = subprocess.run(
        command,
        cwd=lodestone.folder,
        env=lodestone.environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("scene", "split", "tasks"),
    [(SCENE, ["--shards", 2], 2), (WEDGED, ["--chunk", 4], 4)],
    ids=["shards", "wedges in chunks"],
)
def test_openjd_runs_the_template(plain_lodestone, scene, split, tasks):
    job, out, whole = prepare(plain_lodestone, scene, "--openjd", *split)
    assert job["tasks"] == tasks
    log = openjd(plain_lodestone, "run", job["files"][0])
    assert "openjd_progress: 100" in log
    assert frames_in(out) == whole
    assert not list(plain_lodestone.folder.rglob("expanded"))


@pytest.mark.parametrize(
    ("manager", "ending", "formats"),
    [("--openjd", ".abc", []), ("--slurm", "", ["vtp"]), ("--openjd", "", ["vtp"])],
)
def test_a_job_can_end_by_converting(plain_lodestone, manager, ending, formats):
    lodestone, name = plain_lodestone, f"for render {AWKWARD}{ending}"
    options = ["--convert", name, *(f"--convert-format={each}" for each in formats)]
    job, out, _ = prepare(lodestone, SCENE, manager, *options)
    if manager == "--openjd":
        openjd(lodestone, "run", job["files"][0])
    else:
        for script in job["files"][1:]:
            environment = lodestone.environment | {"SLURM_ARRAY_TASK_ID": "0"}
            subprocess.run(["sh", script], env=environment, check=True)
    again = ["convert", out, "-o", name, "--resume", *(f"--format={each}" for each in formats)]
    assert lodestone(*again, "--json").json["frames_kept"] == 6
    assert not list(lodestone.folder.rglob("expanded"))
    wrong = ["--convert", "x", "--convert-format", "{{Param.Scene}}"]
    scene = f"{AWKWARD}/{AWKWARD}.json"
    assert "choose among" in lodestone("farm", scene, manager, *wrong, code=2).stderr


def test_openjd_accepts_every_kind_of_template(lodestone):
    for number, (scene, *options) in enumerate(
        [(SCENE,), (WEDGED, "--require-gpu", "--sync"), (SCENE, "--shards", 1)]
    ):
        lodestone.write("scene.json", scene)
        lodestone("farm", "scene.json", "--openjd", "-o", number, *options)
        assert "passes validation" in openjd(lodestone, "check", f"{number}/farm/template.json")


def test_chunks_cover_the_scenes_frames_once_in_order(lodestone):
    frames = "-7--3,0-40x4,41,43"
    lodestone.write("scene.json", SCENE | {"time": {"start": -9, "end": 50}})
    lodestone("farm", "scene.json", "--openjd", "--chunk", 4, "--set", f"output.frames={frames}")
    template = json.loads((lodestone.folder / "out/shot/farm/template.json").read_text())
    (parameter,) = template["steps"][0]["parameterSpace"]["taskParameterDefinitions"]
    chunks = [list(fileseq.FrameSet(chunk)) for chunk in parameter["range"]]
    assert [len(chunk) for chunk in chunks] == [4, 4, 4, 4, 2]
    assert sum(chunks, []) == list(fileseq.FrameSet(frames))


def test_a_slurm_task_gets_its_words_unchanged(lodestone):
    odd = AWKWARD + " \\ \n#SBATCH --hold\n"
    recorder = lodestone.write(f"{odd}/record", '#!/bin/sh\nprintf "%s\\0" "$@"\n')
    recorder.chmod(0o755)
    scene = lodestone.write(f"{odd}/scene.json", WEDGED)
    options = ["--program", recorder, "--set", f"comment={odd}", "--timeout", 9, "--require-gpu"]
    job = lodestone("farm", scene, "-o", AWKWARD, "--slurm", "--chunk", 4, "--json", *options).json
    environment = os.environ | {"SLURM_ARRAY_TASK_ID": "1"}
    words = subprocess.check_output(["sh", job["files"][1], "2"], env=environment, text=True)
    assert words.split("\0")[:-1] == [
        *(
            "run",
            str(scene),
            "--resume",
            "--progress",
            "plain",
            "-o",
            str(lodestone.folder / AWKWARD),
        ),
        *("--wedge", "1", "--frames=2-3", f"--set=comment={odd}", "--require-gpu", "--timeout=9"),
    ]


def test_refusals_come_before_any_file_and_edits_are_kept(lodestone):
    lodestone.write("scene.json", SCENE)
    lodestone.write("wedged.json", WEDGED)
    lodestone.write("bad.glsl", "void main() {\n  oops;\n}\n")
    for words, *arguments in [
        ("--slurm or --openjd", "scene.json"),
        ("do not go together", "scene.json", "--slurm", "--chunk", 2, "--shards", 2),
        ("backslash", "scene.json", "--slurm", "-o", "out/a\\b"),
        ("has wedges", "wedged.json", "--slurm", "--shards", 2),
        ("bad.glsl:2", "scene.json", "--slurm", "--set", 'kernels=[{"kernel":"bad.glsl"}]'),
        ("larger --chunk", "scene.json", "--openjd", "--chunk", 1, "--steps", 2000),
        ("larger --chunk", "scene.json", "--slurm", "--chunk", 1, "--steps", 200000),
    ]:
        assert words in lodestone("farm", "-o", "out", *arguments, code=2).stderr
    assert not (lodestone.folder / "out").exists()

    command = ["farm", "scene.json", "-o", "out", "--slurm"]
    lodestone(*command)
    lodestone(*command)
    edited = lodestone.write("out/farm/task.sbatch", "edited")
    assert "--force" in lodestone(*command, code=2).stderr
    assert edited.read_text() == "edited"
    lodestone(*command, "--force")
    assert "--resume" in edited.read_text()
