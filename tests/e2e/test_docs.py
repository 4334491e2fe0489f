"""Runs what README.md and docs/ show, a page at a time, in a folder that holds a copy of configs/.

A `json` block that is a whole scene is baked. In a `console` block each `$ ` line is run, and must
succeed unless it ends with `# exit N` or is shown printing an error. `<!-- file: NAME -->` on the
line before any block saves it under that name. Other blocks, such as `sh` and `jsonc`, only show.
Nothing may give a warning that the page does not show, and a report of `check` must be as shown.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest
from harness import CONFIGS, PACKAGE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?:<!-- file: (?P<name>.+?) -->\n)?^ *```(?P<language>\w*)\n(?P<text>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)
REPORT = re.compile(r"^(?:FAILED|  ).*", re.MULTILINE)
WARNING = re.compile(r"^warning: .*", re.MULTILINE)


def label(page):
    return str(page.relative_to(ROOT))


def is_scene(text):
    return text.startswith("{") and re.search(r'"particles"\s*:\s*\[', text) and '"time"' in text


def run_session(lodestone, text):
    path = f"{lodestone.program.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    commands = list(COMMAND.finditer(text))
    assert commands, f"no line starts with a prompt:\n{text}"
    for command in commands:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command["line"]],
            cwd=lodestone.folder,
            env=lodestone.environment | PACKAGE | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        shown_warnings = re.findall(WARNING, command["shown"])
        assert re.findall(WARNING, done.stderr) == shown_warnings, command["line"]
        if command["line"].startswith("lodestone check") and command["shown"]:
            assert REPORT.findall(done.stdout) == REPORT.findall(command["shown"])
        stated = re.search(r"# exits? (\d+)$", command["line"])
        shown_error = re.search(r"^error: .*", command["shown"], re.MULTILINE)
        if shown_error:
            assert shown_error[0] in done.stderr, command["line"]
        if stated or not shown_error:
            expected = int(stated[1]) if stated else 0
            assert done.returncode == expected, f"{command['line']}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=label)
def test_a_page_works_as_shown_and_its_links_lead_somewhere(plain_lodestone, page):
    shutil.copytree(CONFIGS, plain_lodestone.folder / "configs")
    source = page.read_text()
    for number, block in enumerate(BLOCK.finditer(source)):
        text = textwrap.dedent(block["text"])
        name = block["name"] or f"block{number}.json"
        plain_lodestone.write(name, text)
        if block["language"] == "console":
            run_session(plain_lodestone, text)
        # A scene that the page's own commands use is left to them.
        elif (
            block["language"] == "json"
            and is_scene(text)
            and f" {name}" not in source[block.end() :]
        ):
            assert "warning" not in plain_lodestone("run", name, "-o", f"block{number}").stderr

    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", source))
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [label(page) for page in (ROOT / "docs").glob("*.md") if label(page) not in readme] == []
