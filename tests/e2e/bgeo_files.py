"""Reads and writes bgeo with Partio, which has a Python of its own."""

import json
import platform
import subprocess
from pathlib import Path

import pytest
from harness import DEPS

needs_partio = pytest.mark.skipif(platform.machine() != "x86_64", reason="Partio is for x86-64")


def partio(verb, path, columns=None):
    command = [DEPS / "partio/bin/python", Path(__file__).with_name("partio_bridge.py"), verb, path]
    done = subprocess.run(
        command, input=json.dumps(columns), capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
