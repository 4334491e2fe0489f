"""What every command shares, and the commands that set things up: help, init, compile, devices."""

import json
import os
import pty
import re
import resource
import shlex
import signal
import subprocess
import time
from contextlib import suppress

import pytest
from drivers import NO_DEVICE
from harness import CONFIGS, ROOT

SCENE = {
    "time": {"frames": 4, "start": -3},
    "particles": [{"count": 200, "shape": {"type": "sphere", "radius": 1}}],
    "attractors": [{"position": [2, 0, 0]}],
}


@pytest.fixture(autouse=True)
def scene(lodestone):
    return lodestone.write("scene.json", SCENE)


def start(lodestone, *arguments, env=None, **options):
    return subprocess.Popen(
        [lodestone.program, *arguments],
        cwd=lodestone.folder,
        env=lodestone.environment | (env or {}),
        **options,
    )


def test_a_bad_command_line_names_the_cure_in_words_and_in_json(lodestone):
    for line, words in [
        ("", "no command given"),
        ("rnu", 'did you mean "run"'),
        ("scene.json", 'put "run" before it'),
        ("run", "usage: lodestone run SCENE"),
        ("run a b", "b: one argument too many"),
        ("run ''", "an argument is empty"),
        ("run a --framse 1", 'did you mean "--frames"'),
        ("run a -resume", 'did you mean "--resume"'),
        ("run a --gpu", 'did you mean "--require-gpu"'),
        ("run a -z", "lodestone run --help"),
        ("run a -o", "--output: needs a value"),
        ("run a -o --force", "--output: needs a value"),
        ("run a --force=yes", "--force: takes no value"),
        ("run a --math slow", "not one of exact|fast"),
        ("run scene.json --timeout 1,5", '"1,5" is not a number'),
        ("run scene.json --timeout=nan", "is not a number"),
        ("run scene.json --timeout -1", "must be at least"),
        ("farm a --slurm --chunk 1.5", "not a whole number from 1"),
        ("farm a --slurm --chunk 1e99", "not a whole number from 1"),
        ("run -- --odd.json", "--odd.json: cannot read"),
    ]:
        result = lodestone("--json", *shlex.split(line), code=2)
        document = result.json
        assert (document["ok"], document["exit_code"]) == (False, 2)
        assert document["error"]["kind"] == "invalid" and words in document["error"]["message"]
        assert result.stderr == f"error: {document['error']['message']}\n"
    assert lodestone("rnu", code=2).stdout == ""
    assert "both need stdout" in lodestone("devices", "--json", "--progress=tractor", code=2).stderr


def test_any_bytes_in_an_argument_stay_text(lodestone):
    result = lodestone("compile", "--json", os.fsdecode(b'\xff"\x1b[2J'), code=2)
    assert "\x1b" not in result.stderr and '"\x1b[2J' in result.json["error"]["message"]


def test_help_manual_completion_and_docs_agree(lodestone):
    overview = lodestone("--help").stdout
    commands = re.findall(r"^  ([a-z]+) ", overview, re.MULTILINE)
    assert {"run", "check", "diff", "verify", "info", "preview", "merge", "farm"} < set(commands)
    roff = lodestone("help", "--man").stdout
    groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=1000n"]
    rendered = subprocess.run(groff, input=roff, capture_output=True, text=True, check=True)
    assert rendered.stderr == ""
    completion = lodestone.write("completion", lodestone("help", "--bash-completion").stdout)
    docs = (ROOT / "docs" / "command-line.md").read_text()

    def complete(*words):
        script = (
            '. "$0"; COMP_WORDS=(lodestone "$@") COMP_CWORD=$#; _lodestone; echo "${COMPREPLY[@]}"'
        )
        return subprocess.check_output(
            ["bash", "-c", script, completion, *words], text=True
        ).split()

    for command in commands:
        text = lodestone(command, "--help").stdout
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)
        assert complete(command, "--") == options
        assert f"lodestone {command}" in docs
        assert [option for option in options if option not in docs] == []
        examples = re.findall(r"^  (lodestone .*)", text, re.MULTILINE)
        assert examples and all(example in rendered.stdout for example in examples)
        assert set(re.findall(r" (--[\w-]+)", " ".join(examples))) <= set(options)
    assert complete("ver") == ["verify"]
    assert complete("run", "--math", "") == complete("run", "--math", "=") == ["exact", "fast"]
    assert complete("run", "-o", "") == []


def test_farm_progress_goes_to_stdout_and_negative_frames_are_values(plain_lodestone):
    styles = {
        "openjd": "openjd_progress: {}",
        "deadline": "Progress: {}%",
        "tractor": "TR_PROGRESS {}%",
    }
    for style, form in styles.items():
        arguments = ["-o", style, "--frames", "-3--1", f"--progress={style}"]
        lines = plain_lodestone("run", "scene.json", *arguments).stdout
        pattern = "^" + form.format(r"(\d+)") + "$"
        percentages = list(map(int, re.findall(pattern, lines, re.MULTILINE)))
        assert percentages == sorted(set(percentages)) and percentages[-1] == 100
        assert len(list(plain_lodestone.folder.glob(f"{style}/*.ply"))) == 3
    assert "4/4 frames" in plain_lodestone("run", "scene.json", "--progress", "plain").stderr
    assert plain_lodestone("run", "scene.json", "--force", "--quiet").stderr == ""


def on_a_terminal(lodestone, *arguments, **env):
    ours, theirs = pty.openpty()
    shown = b""
    env = {"TERM": "xterm", "NO_COLOR": ""} | env
    with start(lodestone, *arguments, env=env, stderr=theirs), suppress(OSError):
        os.close(theirs)
        while piece := os.read(ours, 4096):
            shown += piece
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_a_bar_and_colour_unless_it_declines(lodestone):
    shown = on_a_terminal(lodestone, "run", "scene.json")
    assert re.search(r"\r\[ +\] .*0/4 frames", shown) and "\r\x1b[K" in shown
    assert "\x1b[1;31merror:" in on_a_terminal(lodestone, "rnu")
    assert "\x1b" not in on_a_terminal(lodestone, "rnu", NO_COLOR="1")
    assert "\x1b" not in on_a_terminal(lodestone, "rnu", TERM="dumb")


def test_output_that_is_lost_is_exit_4(plain_lodestone):
    def outcome(*arguments, **options):
        with start(
            plain_lodestone, *arguments, stderr=subprocess.PIPE, text=True, **options
        ) as run:
            return run.stderr.read(), run.wait()

    with open("/dev/full", "w") as full:
        message, code = outcome("help", "--json", stdout=full)
    assert code == 4 and "stdout: cannot write: No space left" in message
    reader, writer = os.pipe()
    os.close(reader)
    assert outcome("help", stdout=writer)[1] == 4
    os.close(writer)
    assert outcome("help", preexec_fn=lambda: os.close(1))[1] == 4
    message, code = outcome(
        "init", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))
    )
    assert code == 4 and "File too large" in message


@pytest.mark.parametrize("command", ["compile", "run"])
def test_a_signal_ends_a_command_that_waits_for_its_input(lodestone, command):
    pipe = lodestone.folder / "pipe.json"
    os.mkfifo(pipe)
    with start(lodestone, command, "pipe.json") as process, open(pipe, "w"):
        process.send_signal(signal.SIGINT)
        if command == "run":  # it might be saving a checkpoint, so it has to be asked twice
            time.sleep(4)
            process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 128 + signal.SIGINT


def test_devices_are_listed_or_their_absence_explained(lodestone):
    devices = lodestone("devices", "--json").json["devices"]
    (default,) = [device for device in devices if device["default"]]
    assert f"{default['index']}: {default['name']} (default)" in lodestone("devices").stdout
    result = lodestone("devices", "--json", env=NO_DEVICE, code=3)
    assert result.json["error"]["kind"] == "device" and "mesa-vulkan-drivers" in result.stderr


def test_compile_needs_no_device_and_writes_valid_spirv(lodestone):
    result = lodestone("compile", "scene.json", "--glsl", "-o", "step.spv", env=NO_DEVICE)
    assert result.stdout.startswith("#version 450")
    subprocess.run(
        ["spirv-val", "--target-env", "vulkan1.2", "step.spv"], cwd=lodestone.folder, check=True
    )

    lodestone.write("good.glsl", "void main() { P[TDIndex()] = vec3(1); }\n")
    lodestone.write("bad.glsl", "void main() {\n  P[TDIndex()] = oops;\n}\n")
    wedges = {"kernels.0.kernel": ["good.glsl", "bad.glsl"]}
    lodestone.write("wedged.json", SCENE | {"kernels": [{"kernel": "good.glsl"}], "wedges": wedges})
    assert "bad.glsl:2" in lodestone("compile", "wedged.json", code=2).stderr
    assert "--wedge" in lodestone("compile", "wedged.json", "--glsl", code=2).stderr
    assert lodestone("compile", "wedged.json", "--wedge", 0, "--json").json["spirv_bytes"] > 0


def test_every_example_is_a_template_that_brings_its_files(plain_lodestone):
    lodestone = plain_lodestone
    templates = lodestone("init", "--list", "--json").json["templates"]
    assert [t["name"] for t in templates] == [path.stem for path in sorted(CONFIGS.glob("*.json"))]
    for name in (template["name"] for template in templates):
        scene, *_ = lodestone("init", name, "-o", f"{name}/mine.json", "--json").json["files"]
        assert (lodestone.folder / scene).read_bytes() == (CONFIGS / f"{name}.json").read_bytes()
        lodestone("compile", scene)
    for folder in filter(os.path.isdir, CONFIGS.glob("meshes/*")):
        (copy,) = lodestone.folder.glob(f"*/meshes/{folder.name}")
        assert sorted(os.listdir(copy)) == sorted(os.listdir(folder))


def test_init_never_replaces_a_file(lodestone):
    with_kernel = next(p for p in sorted(CONFIGS.glob("*.json")) if ".glsl" in p.read_text()).stem
    scene, kernel, *_ = lodestone("init", with_kernel).stdout.splitlines()
    lodestone("init", with_kernel, "-o", "second.json")
    lodestone.write(kernel, "mine")
    assert kernel in lodestone("init", with_kernel, "-o", "third.json", code=2).stderr
    assert (lodestone.folder / kernel).read_text() == "mine"
    assert not (lodestone.folder / "third.json").exists()
    assert "already exists" in lodestone("init", "-o", scene, code=2).stderr
    assert 'did you mean "galaxy"' in lodestone("init", "galxy", code=2).stderr
    assert "particles" in json.loads(lodestone("init", "--schema").stdout)["properties"]
