"""What import and export cost as their input grows: processor time and peak memory, without the model.

    python benchmarks/moving.py [--rows 2000 20000] [--megabytes 50 500]

The files are generated. In the transcripts one byte in fifty is conversation, and the rest tool output.
Needs Linux or macOS.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
TOOL_OUTPUT = 50_000  # bytes in each exchange, whose two turns have about 1,000
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def sentences(seed):
    """Made-up words, the first of which are the most common, as in real text."""
    chance = random.Random(seed)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
    while True:
        drawn = [words[int(len(words) ** chance.random()) - 1] for _ in range(10)]
        yield "The {} {} {} of {} {} uses {} {} for the {} {} {}.".format(*drawn)


def write_table(path, rows):
    said = sentences(rows)
    path.write_text("text\n" + "".join(f"{next(said)}\n" for _ in range(rows)), encoding="utf-8")


def write_transcript(path, megabytes):
    said = sentences(megabytes)
    with path.open("w", encoding="utf-8") as file:
        for number in range(megabytes * 10**6 // TOOL_OUTPUT):
            exchange = (
                ("user", next(said)),
                ("user", [{"type": "tool_result", "content": "x" * TOOL_OUTPUT}]),
                ("assistant", " ".join(next(said) for _ in range(10))),
            )
            for step, (speaker, content) in enumerate(exchange):
                line = {"type": speaker, "uuid": f"{number}-{step}", "message": {"content": content}}
                file.write(json.dumps(line) + "\n")


def measure(label, folder, store, *arguments):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("MEMLAKE_", "XDG_"))
    }
    command = [sys.executable, "-m", "memlake", *arguments, "--db", store]
    process = subprocess.Popen(
        command, cwd=folder, env=environment | {"HOME": str(folder)}, stderr=subprocess.PIPE
    )
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said.decode())
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_UNIT / 10**6
    print(f"| {label} | {seconds:.1f} | {megabytes:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="*", default=[2_000, 20_000])
    parser.add_argument("--megabytes", type=int, nargs="*", default=[50, 500])
    options = parser.parse_args()
    print("| Work | CPU seconds | Peak MB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "memlake.json").write_text('{"embedding": {"enabled": false}}', encoding="utf-8")
        for size in options.megabytes:
            write_transcript(folder / "t.jsonl", size)
            measure(f"Import a transcript of {size} MB", folder, f"t{size}.db", "import", "t.jsonl")
        for size in options.rows:
            write_table(folder / "r.csv", size)
            measure(f"Import {size:,} facts from CSV", folder, f"r{size}.db", "import", "r.csv")
            measure("The same again, adding nothing", folder, f"r{size}.db", "import", "r.csv")
            measure("Export them as JSONL", folder, f"r{size}.db", "export", "-o", "e.jsonl")
            measure("Import that into a new store", folder, f"e{size}.db", "import", "e.jsonl")


if __name__ == "__main__":
    main()
