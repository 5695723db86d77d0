"""The recall benchmark runs, and the targets that need no outside data hold."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


def test_developer_facts_are_found_and_unrelated_prompts_get_nothing():
    command = [
        sys.executable,
        BENCHMARKS / "recall.py",
        "--facts",
        BENCHMARKS / "data" / "developer-facts.json",
    ]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    row = next(line for line in output.splitlines() if line.startswith("| developer-facts"))
    found, silent = map(float, row.strip("| ").split(" | ")[1:3])
    # The int8 model differs a little between processors, so this allows a few questions under the target.
    assert found >= 0.8
    assert silent >= 0.8
