"""The `lodestone` command. It lies outside the package, so that starting it imports no numpy."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "lodestone", "lodestone")
    os.execv(program, ["lodestone", *sys.argv[1:]])
