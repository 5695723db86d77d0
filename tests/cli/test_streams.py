"""Closed streams and Ctrl-C end a command without a traceback."""

import os
import subprocess
import sys

import pytest

from memlake.cli import main
from memlake.config import save_settings

MEMLAKE = [sys.executable, "-m", "memlake"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("line", "code", "said"),
    [("add - <&-", 1, "The text is empty"), ("reset <&-", 1, "--yes"), ("list >&-", 0, "")],
)
def test_a_closed_stream_is_an_empty_one(cli, line, code, said):
    save_settings({"embedding.enabled": False})
    cli("add", "We use uv")
    result = subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *MEMLAKE], capture_output=True, text=True)
    assert result.returncode == code
    assert said in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("command", ["stats", "conformance"])
def test_a_reader_that_has_gone_is_no_error_to_print(database, command):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        result = subprocess.run([*MEMLAKE, command], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, b"")


def test_ctrl_c_outside_click_is_one_word(monkeypatch):
    def interrupted(arguments):
        raise KeyboardInterrupt

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # so that `main` leaves nothing behind
    monkeypatch.setattr("memlake.conformance.command.main", interrupted)
    monkeypatch.setattr(sys, "argv", ["memlake", "conformance"])
    with pytest.raises(SystemExit, match="Aborted"):
        main()
