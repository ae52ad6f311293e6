# SPDX-License-Identifier: GPL-2.0-only
"""Run the module's examples from Python."""

import csv
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


def run_example(program: str, *flags: str) -> list[dict[str, str]]:
    """Run an example with `flags`, and return the rows of its CSV output."""
    command = [str(REPOSITORY / "utils/run"), program, *flags, "--csv=-"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader(output.splitlines()))
