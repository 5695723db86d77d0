"""A real `memlake serve` in a process of its own, on loopback."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

_ANNOUNCEMENT = "Serving on "


class TeamServer:
    def __init__(self, database, *options):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        command = [sys.executable, "-m", "memlake", "serve", "--db", database, "--port", "0", *options]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def __enter__(self):
        while _ANNOUNCEMENT not in self.log():
            assert self.process.poll() is None, self.log()
            time.sleep(0.02)
        self.url = self.log().partition(_ANNOUNCEMENT)[2].split()[0]
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()

    def log(self):
        return self._log.read_text(encoding="utf-8")
